package pins

import (
	"context"
	"net/url"
	"os"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/sharedcomponent"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

const (
	// minSaveInterval coalesces a burst of changes into one write.
	minSaveInterval   = 50 * time.Millisecond
	saveRetryInterval = 10 * time.Second
)

// The Collector creates a processor for each pipeline. Processors with the same component ID share
// one store, because separate stores would overwrite each other's files.
var sharedStores sharedcomponent.Map[storeKey, *PersistentStore]

type storeKey struct{ stateDirectory, name string }

// PersistentStore is a Store that Start loads from the state directory, and that is saved in the
// background until Shutdown.
type PersistentStore struct {
	*Store
	// directory holds the path elements below the state directory.
	directory  []string
	logger     *zap.Logger
	cancelSave context.CancelFunc
	saveLoop   sync.WaitGroup
}

// AcquireStore returns a reference-counted handle on the store called name. The caller must shut the handle down.
func AcquireStore(name string, logger *zap.Logger) (*sharedcomponent.Handle[*PersistentStore], error) {
	return sharedStores.Get(storeKey{os.Getenv(statedir.Variable), name}, func() (*PersistentStore, error) {
		return &PersistentStore{Store: newStore(), directory: []string{"pins", url.QueryEscape(name)}, logger: logger}, nil
	})
}

// Start never fails: if the files are unusable, the store logs a warning and operates in memory.
func (s *PersistentStore) Start(context.Context, component.Host) error {
	if path, err := statedir.CreateDirectory(s.directory...); err != nil {
		s.logger.Warn("Failed to create the pins directory; pins are in memory only, so changes across a restart are not detected", zap.Error(err))
	} else if err := s.loadFiles(path); err != nil {
		s.logger.Warn("Failed to load some pin files; their definitions will be pinned again", zap.Error(err))
	}
	ctx, cancel := context.WithCancel(context.Background())
	s.cancelSave = cancel
	s.saveLoop.Go(func() { s.runSaveLoop(ctx) })
	return nil
}

// Shutdown waits for the final save.
func (s *PersistentStore) Shutdown(context.Context) error {
	if s.cancelSave != nil {
		s.cancelSave()
		s.saveLoop.Wait()
	}
	return nil
}

// runSaveLoop saves after each change, and once more when ctx is done.
func (s *PersistentStore) runSaveLoop(ctx context.Context) {
	isRetrying := false
	for {
		if !isRetrying {
			select {
			case <-s.dirtySignal:
			case <-ctx.Done():
			}
		}
		isFinalSave := ctx.Err() != nil
		err := s.saveDirtyFiles(s.directory)
		if err != nil && !isRetrying {
			s.logger.Warn("Failed to save pins; keeping them in memory and retrying", zap.Error(err))
		}
		if isFinalSave {
			return
		}
		isRetrying = err != nil
		delay := minSaveInterval
		if isRetrying {
			delay = saveRetryInterval
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
}
