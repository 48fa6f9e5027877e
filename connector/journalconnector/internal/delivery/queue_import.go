package delivery

import (
	"context"
	"errors"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/otlpwire"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/rangeset"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/stockqueue"
)

// importPollInterval is the delay before an import that lacks space tries again.
const importPollInterval = 200 * time.Millisecond

// startImports imports the stock persistent queues in ImportDirectory, each at the pace of its own pipeline.
func (d *Dispatcher) startImports(ctx context.Context) {
	if d.options.ImportDirectory == "" {
		return
	}
	paths, err := stockqueue.FindQueues(d.options.ImportDirectory)
	if err != nil {
		d.options.Logger.Warn("Cannot list import_directory", zap.Error(err))
	}
	for pipelineName, path := range paths {
		logger := d.options.Logger.With(zap.String("pipeline", pipelineName), zap.String("path", path))
		index := slices.IndexFunc(d.destinations, func(target *destination) bool { return target.Name == pipelineName && !target.isOrphaned() })
		d.background.Go(func() {
			var err error
			if index >= 0 {
				err = d.importQueue(ctx, d.destinations[index], path)
			} else {
				err = warnOfUnclaimedQueue(ctx, logger, path)
			}
			if err != nil && ctx.Err() == nil && !errors.Is(err, stockqueue.ErrInUse) {
				logger.Warn("Cannot import all of a persistent queue", zap.Error(err))
			}
		})
	}
}

// warnOfUnclaimedQueue first waits for the exporters to start, because one of them may still own the queue.
func warnOfUnclaimedQueue(ctx context.Context, logger *zap.Logger, path string) error {
	if err := sleep(ctx, maintenanceInterval); err != nil {
		return err
	}
	queue, err := stockqueue.Open(path, otlpwire.Logs)
	if err != nil {
		return err
	}
	if queue.CountRequests() > 0 {
		logger.Warn("A persistent queue holds a backlog for a pipeline that is not behind the journal; "+
			"add the pipeline to deliver it, or delete the file to discard it", zap.Int("requests", queue.CountRequests()))
	}
	return queue.Close()
}

// importQueue moves the queue at path into the journal in chunks. A crash repeats at most one chunk.
func (d *Dispatcher) importQueue(ctx context.Context, target *destination, path string) error {
	queue, err := stockqueue.Open(path, target.Signal)
	if err != nil {
		return err
	}
	defer queue.Close()
	var chunk rangeset.Range
	var itemCount uint64
	for queue.CountRequests() > 0 {
		if err := waitUntil(ctx, func() bool { return d.canImport(target, chunk) }); err != nil {
			return err
		}
		payloads := queue.ReadChunk(d.options.MaxBatchBytes)
		err := target.retryImport(ctx, func() (err error) {
			chunk, err = d.appendFor(target, payloads)
			return err
		})
		if err == nil {
			err = target.retryImport(ctx, queue.Commit)
		}
		if err != nil {
			return err
		}
		itemCount += chunk.Count()
	}
	target.logger.Info("Imported a persistent queue", zap.String("path", path), zap.Uint64("items", itemCount))
	return queue.Remove()
}

// canImport leaves half of the journal to new data. Past that, an import continues only as its last chunk is delivered.
func (d *Dispatcher) canImport(target *destination, lastChunk rangeset.Range) bool {
	deliveredCount := rangeset.Set{}.Union(lastChunk).Subtract(target.cursor.GetPending()...).Count()
	return d.log.GetBytes() < d.options.MaxBytes/2 || 2*deliveredCount >= lastChunk.Count()
}

// retryImport repeats write until it succeeds or ctx ends.
func (t *destination) retryImport(ctx context.Context, write func() error) error {
	for {
		err := write()
		if err == nil {
			return nil
		}
		t.sampledLogger.Warn("Cannot write during the import of a persistent queue; retrying", zap.Error(err))
		if err := sleep(ctx, diskRetryInterval); err != nil {
			return err
		}
	}
}

func waitUntil(ctx context.Context, condition func() bool) error {
	for ctx.Err() == nil && !condition() {
		_ = sleep(ctx, importPollInterval) // the loop checks ctx
	}
	return ctx.Err()
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
	return ctx.Err()
}
