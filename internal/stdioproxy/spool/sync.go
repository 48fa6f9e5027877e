package spool

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"
)

// syncDelay is the time from a write to its fsync. It exceeds the sender's batch delay, so a segment
// that is delivered at once is deleted without one.
const syncDelay = 500 * time.Millisecond

// scheduleSync arranges for written to be synced after at most syncDelay. s.mu must be held.
func (s *Spool) scheduleSync(written *segment) {
	if len(s.unsyncedSegments) == 0 {
		s.syncTimer = time.AfterFunc(syncDelay, s.syncSegments)
	}
	if !slices.Contains(s.unsyncedSegments, written) {
		s.unsyncedSegments = append(s.unsyncedSegments, written)
	}
}

// syncSegments flushes the written segments and their directory to the disk, without blocking Append.
func (s *Spool) syncSegments() {
	s.syncMu.Lock()
	defer s.syncMu.Unlock()
	directory := ""
	for _, written := range s.takeUnsyncedSegments() {
		err := s.syncSegment(written)
		switch {
		case err == nil:
			directory = filepath.Dir(written.file.Name())
		case errors.Is(err, errSegmentUnavailable):
			s.mu.Lock()
			s.scheduleSync(written)
			s.mu.Unlock()
		default:
			s.reportSyncError(err)
		}
	}
	if directory != "" {
		s.reportSyncError(s.syncDirectory(directory))
	}
}

func (s *Spool) takeUnsyncedSegments() []*segment {
	s.mu.Lock()
	defer s.mu.Unlock()
	segments := s.unsyncedSegments
	s.unsyncedSegments = nil
	if s.syncTimer != nil {
		s.syncTimer.Stop()
	}
	return segments
}

// syncSegment reopens a segment that has been released. It returns os.ErrNotExist for a delivered one.
func (s *Spool) syncSegment(written *segment) error {
	err := s.syncFile(written.file)
	if !errors.Is(err, os.ErrClosed) {
		return err
	}
	file, err := openForSync(written.file.Name())
	if err != nil {
		return err
	}
	defer file.Close()
	return s.syncFile(file)
}

// syncDirectory makes the names of new files durable. Windows has no such operation, and needs none.
func (s *Spool) syncDirectory(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	directory, err := os.Open(path)
	if err != nil {
		return err
	}
	defer directory.Close()
	return s.syncFile(directory)
}

func (s *Spool) reportSyncError(err error) {
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		s.config.OnWarning(fmt.Errorf("a power cut could lose spooled events: %w", err))
	}
}
