package journal

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"
)

// backgroundSyncDelay bounds the time for which a record that nobody passes to Sync is not durable.
const backgroundSyncDelay = 500 * time.Millisecond

// Sync returns once the append that returned id is durable. Concurrent callers share one fsync (group
// commit). After an error the records are still readable, but must not be acknowledged.
func (j *Journal) Sync(id ID) error {
	j.mu.Lock()
	index, found := j.searchSegments(id)
	if !found { // the records are consumed already
		j.mu.Unlock()
		return nil
	}
	s := j.segments[index]
	j.mu.Unlock()
	return j.syncSegment(s, int64(uint32(id))+1)
}

// syncSegment makes s durable up to requiredOffset at least.
func (j *Journal) syncSegment(s *segment, requiredOffset int64) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if s.needsSync(requiredOffset) {
		j.syncGroup.addCaller()
	}
	for s.needsSync(requiredOffset) {
		switch {
		case s.syncErr != nil:
			return s.syncErr
		case j.syncGroup.hasLeader:
			j.syncGroup.finished.Wait()
		default:
			j.syncGroup.runAsLeader(func() { j.syncFile(s) })
		}
	}
	return nil
}

func (s *segment) needsSync(requiredOffset int64) bool {
	return !s.isDeleted && s.syncedOffset < requiredOffset
}

// syncFile requires j.mu, and releases it during the fsync.
func (j *Journal) syncFile(s *segment) {
	before := *s
	j.mu.Unlock()
	err := before.file.Sync()
	if err == nil && before.syncedOffset == 0 {
		err = syncDirectory(j.options.OpenFile, j.options.Directory)
	}
	j.mu.Lock()
	switch {
	case s.isDeleted:
	case err == nil:
		s.syncedOffset = before.endOffset
	default:
		s.syncErr = fmt.Errorf("fsync of the journal failed: %w", err)
		if s == j.active {
			j.active = nil
		}
	}
}

// SyncDirectory makes the names of the files in the directory at path durable.
func SyncDirectory(path string) error { return syncDirectory(OpenFile, path) }

// syncDirectory does nothing on Windows, which has no fsync for directories.
func syncDirectory(openFile func(path string, flag int) (File, error), path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	directory, err := openFile(path, os.O_RDONLY)
	if err != nil {
		return err
	}
	return errors.Join(directory.Sync(), directory.Close())
}

// syncAll syncs every segment that has unsynced appends and no earlier fsync error.
func (j *Journal) syncAll() error {
	j.mu.Lock()
	j.syncTimer = nil
	segments := slices.Clone(j.segments)
	j.mu.Unlock()
	var err error
	for _, s := range segments {
		j.mu.Lock()
		endOffset := s.endOffset
		shouldSync := s.needsSync(endOffset) && s.syncErr == nil
		j.mu.Unlock()
		if shouldSync {
			err = errors.Join(err, j.syncSegment(s, endOffset))
		}
	}
	return err
}

// scheduleSync requires j.mu.
func (j *Journal) scheduleSync() {
	if j.syncTimer != nil {
		return
	}
	j.syncTimer = time.AfterFunc(backgroundSyncDelay, func() {
		if err := j.syncAll(); err != nil {
			j.options.OnSyncError(err)
		}
	})
}
