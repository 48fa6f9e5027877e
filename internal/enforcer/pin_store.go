package enforcer

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/baseline"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

const (
	// pendingSuffix names the baseline of the definitions that await approval.
	pendingSuffix  = ".pending"
	lockSuffix     = ".lock"
	lockTimeout    = 10 * time.Second
	lockRetryDelay = 5 * time.Millisecond
	// maxPendingPins limits the pending definitions of one server.
	maxPendingPins = 2000
	// emptyListingKind is the kind of the pin that records a first listing without tools.
	emptyListingKind guard.Kind = "empty_listing"
)

// ResolvePinsPath returns the absolute form of path, or the default pins file if path is empty.
func ResolvePinsPath(path string) (string, error) {
	if path == "" {
		return statedir.ResolvePath("pins.json")
	}
	return filepath.Abs(path)
}

// pinStore caches the pins of one server. It is not safe for concurrent use.
type pinStore struct {
	server, path string
	onError      func(error)
	// pathErr is not nil if path could not be resolved. loadErr is not nil while the pins cannot be read.
	pathErr, loadErr error
	// loadedInfo describes the file that pinsByName is from. It is nil if there is none.
	loadedInfo os.FileInfo
	pinsByName map[string][]baseline.Pin
	// isServerPinned is never reset, so that deleting the file does not make a later listing the first.
	isServerPinned bool
	// isModified is set by each change of pinsByName or loadErr.
	isModified bool
}

// refresh reads the file if it has changed.
func (s *pinStore) refresh() {
	info, _ := os.Stat(s.path) // on an error, loading reports the cause
	if s.loadErr == nil && isSameRevision(info, s.loadedInfo) {
		return
	}
	file, err := baseline.LoadOrEmpty(s.path)
	if s.pathErr != nil {
		err = s.pathErr
	}
	if err != nil && s.loadErr == nil {
		s.onError(fmt.Errorf("all tools are blocked, because the pins cannot be read: %w", err))
	}
	s.isModified = true
	s.loadErr = err
	s.loadedInfo = info
	s.pinsByName = map[string][]baseline.Pin{}
	if err != nil {
		return
	}
	for _, pin := range file.Pins {
		s.isServerPinned = s.isServerPinned || pin.Server == s.server
		if pin.Server == s.server && pin.Kind == guard.Tool {
			s.pinsByName[pin.Name] = append(s.pinsByName[pin.Name], pin)
		}
	}
}

func isSameRevision(a, b os.FileInfo) bool {
	return a != nil && b != nil && os.SameFile(a, b) && a.ModTime().Equal(b.ModTime()) && a.Size() == b.Size() && a.Mode() == b.Mode()
}

// pinFirstListing pins one page, and reports whether it did. It does not if another process has pinned the server.
func (s *pinStore) pinFirstListing(definitions []guard.Definition, isContinuation bool) (isPinned bool) {
	err := updateFile(s.path, s.path, func(file *baseline.File) bool {
		s.refresh()
		isPinned = isContinuation || !s.isServerPinned
		if !isPinned {
			return false
		}
		if len(definitions) == 0 && !isContinuation {
			file.Pins = append(file.Pins, baseline.Pin{Key: baseline.Key{Server: s.server, Kind: emptyListingKind}})
		}
		for _, definition := range definitions {
			if len(s.pinsByName[definition.Name]) == 0 {
				file.Pins = append(file.Pins, baseline.NewPin(s.server, definition))
			}
		}
		return true
	})
	if err != nil {
		s.onError(fmt.Errorf("tools are blocked, because the first listing cannot be pinned: %w", err))
	}
	s.refresh()
	return isPinned && err == nil
}

// savePending replaces the pending definitions of listedNames with blocked.
func (s *pinStore) savePending(listedNames map[string]bool, blocked []baseline.Pin) {
	pendingPath := s.path + pendingSuffix
	_, err := os.Stat(pendingPath)
	if err != nil && len(blocked) == 0 {
		return
	}
	err = updateFile(s.path, pendingPath, func(file *baseline.File) bool {
		previousKeys := map[baseline.Key]bool{}
		file.Pins = slices.DeleteFunc(file.Pins, func(pin baseline.Pin) bool {
			isReplaced := pin.Server == s.server && listedNames[pin.Name]
			if isReplaced {
				previousKeys[pin.Key] = true
			}
			return isReplaced
		})
		hasChanged := len(previousKeys) != len(blocked)
		serverPins := slices.Clone(blocked)
		for _, pin := range blocked {
			hasChanged = hasChanged || !previousKeys[pin.Key]
		}
		file.Pins = slices.DeleteFunc(file.Pins, func(pin baseline.Pin) bool {
			if pin.Server == s.server {
				serverPins = append(serverPins, pin)
			}
			return pin.Server == s.server
		})
		file.Pins = append(file.Pins, serverPins[:min(len(serverPins), maxPendingPins)]...)
		return hasChanged
	})
	if err != nil {
		s.onError(fmt.Errorf("blocked tools cannot be saved for mcpguard approve: %w", err))
	}
}

// updateFile applies edit to the baseline at path under the lock of pinsPath, and saves it if edit returns true.
func updateFile(pinsPath, path string, edit func(*baseline.File) bool) error {
	if err := os.MkdirAll(filepath.Dir(pinsPath), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	lock := flock.New(pinsPath + lockSuffix)
	if _, err := lock.TryLockContext(ctx, lockRetryDelay); err != nil {
		return fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	defer lock.Close()
	file, err := baseline.LoadOrEmpty(path)
	if err != nil || !edit(file) {
		return err
	}
	return file.Save(path)
}
