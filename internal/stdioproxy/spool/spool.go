// Package spool stores lines on disk until they are delivered. Any number of processes share one
// directory: each appends to its own locked segment, and drains every unlocked segment. The kernel
// releases the locks of a killed process, so there is no recovery step.
package spool

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

const (
	// rootDirectoryName is the directory of all spools, below the state directory.
	rootDirectoryName = "spool"
	// DefaultMaxBytes is the default for Config.MaxBytes.
	DefaultMaxBytes = 256 << 20
	// maxMemoryBytes limits the lines that are buffered in memory while disk writes fail.
	maxMemoryBytes = 32 << 20
	// maxSegmentBytes is the size at which a segment is closed. A segment is delivered atomically, so it
	// must be small enough for a short-lived process to deliver.
	maxSegmentBytes = 256 << 10
)

// Config configures a Spool.
type Config struct {
	// Destination identifies the receiver of the lines. Each destination has its own directory, so that
	// a test cannot drain a production backlog.
	Destination string
	// MaxBytes limits the size on disk, for all processes together; 0 means DefaultMaxBytes. Above it,
	// the oldest segments are dropped.
	MaxBytes int64
	// OnWarning is called when a disk write or an fsync fails, and when lines cannot be read.
	OnWarning func(error)
	// OnDrop is called with the number of lines each time that segments are dropped.
	OnDrop func(error)
}

// Spool is one process's handle on the spool. It is safe for concurrent use.
type Spool struct {
	config Config
	// syncFile is (*os.File).Sync, except in tests.
	syncFile func(*os.File) error
	// syncMu is held during syncSegments, so that Close waits for a sync in progress.
	syncMu sync.Mutex
	// isDeliveryFailing is true if the last Drain failed without delivering anything.
	isDeliveryFailing atomic.Bool
	// bytesUntilTrim is the number of bytes that Append may write before it calls trim.
	bytesUntilTrim atomic.Int64
	// deadLetterDigests identifies the dead letters written since the last successful Drain, which a
	// repeated delivery of their segment must not write again.
	deadLetterDigests map[[sha256.Size]byte]bool

	mu sync.Mutex
	// activeSegment receives appended lines. It is nil until the next write creates one.
	activeSegment *segment
	// lastSegmentUnixNanos is the time in the name of the newest segment that this process created.
	lastSegmentUnixNanos int64
	// unsyncedSegments have been written since the last sync. syncTimer runs while there are any.
	unsyncedSegments []*segment
	syncTimer        *time.Timer
	// memoryChunks holds the lines whose disk write failed, oldest first, in chunks of about maxSegmentBytes.
	memoryChunks [][]byte
	memoryBytes  int
	// isDiskFailing is true if the last Append could not write to disk.
	isDiskFailing bool
	// lostCount is the number of lines that were stored neither on disk nor in memory.
	lostCount int
}

// New returns a spool below the state directory. It does not access the file system.
func New(config Config) *Spool {
	config.MaxBytes = cmp.Or(config.MaxBytes, DefaultMaxBytes)
	s := &Spool{config: config, syncFile: (*os.File).Sync, deadLetterDigests: map[[sha256.Size]byte]bool{}}
	s.bytesUntilTrim.Store(s.getHeadroomBytes())
	return s
}

// OpenSegment creates the file for the next Append in advance, which takes longer than the write.
func (s *Spool) OpenSegment() {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.ensureActiveSegment() // Append tries again, and reports the error
}

// Append stores line, whose only newline must be its last byte. On return, line survives a crash of this
// process, and after syncDelay a power cut. If the disk write fails, line is buffered in memory instead.
func (s *Spool) Append(line []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.writeToDisk(line)
	if err != nil {
		if !s.isDiskFailing {
			s.config.OnWarning(fmt.Errorf("keeping events in memory only: %w", err))
		}
		s.appendToMemory(line)
	}
	s.isDiskFailing = err != nil
}

// Close syncs the undelivered lines and releases them to other processes. It returns the number of lines
// that were lost because they could not be written to disk.
func (s *Spool) Close() (lostCount int) {
	defer s.syncSegments()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, lines := range s.memoryChunks {
		if s.writeToDisk(lines) != nil {
			s.lostCount += countLines(lines)
		}
	}
	s.memoryChunks = nil
	s.memoryBytes = 0
	s.releaseActiveSegment()
	return s.lostCount
}

// createDirectory resolves the directory on each call, because a user may delete or repair it at any time.
func (s *Spool) createDirectory() (string, error) {
	return statedir.CreateDirectory(rootDirectoryName, formatDirectoryName(s.config.Destination))
}

func formatDirectoryName(destination string) string {
	digest := sha256.Sum256([]byte(destination))
	return hex.EncodeToString(digest[:8])
}

// ensureActiveSegment creates the active segment if there is none.
func (s *Spool) ensureActiveSegment() error {
	if s.activeSegment != nil {
		return nil
	}
	directory, err := s.createDirectory()
	if err != nil {
		return err
	}
	if s.activeSegment, err = createSegment(directory, s.advanceSegmentTime()); err != nil {
		return statedir.WrapWriteError(err)
	}
	return nil
}

func (s *Spool) writeToDisk(lines []byte) error {
	if err := s.ensureActiveSegment(); err != nil {
		return err
	}
	if _, err := s.activeSegment.file.Write(lines); err != nil {
		s.releaseActiveSegment() // no data may follow a partial line
		return statedir.WrapWriteError(err)
	}
	s.scheduleSync(s.activeSegment)
	s.activeSegment.sizeBytes += int64(len(lines))
	if s.activeSegment.sizeBytes >= min(maxSegmentBytes, s.getHeadroomBytes()) {
		s.releaseActiveSegment()
	}
	remainingBytes := s.bytesUntilTrim.Add(-int64(len(lines)))
	if remainingBytes < 0 {
		s.trim()
	}
	return nil
}

// advanceSegmentTime returns a strictly increasing time, so that the segments of this process are delivered
// in order even if the clock is coarse or is set back.
func (s *Spool) advanceSegmentTime() time.Time {
	s.lastSegmentUnixNanos = max(time.Now().UnixNano(), s.lastSegmentUnixNanos+1)
	return time.Unix(0, s.lastSegmentUnixNanos)
}

func (s *Spool) releaseActiveSegment() {
	if s.activeSegment == nil {
		return
	}
	if s.activeSegment.sizeBytes == 0 {
		s.activeSegment.remove()
	}
	s.activeSegment.release()
	s.activeSegment = nil
}

func (s *Spool) appendToMemory(line []byte) {
	if s.memoryBytes+len(line) > maxMemoryBytes {
		s.lostCount++
		return
	}
	s.memoryBytes += len(line)
	lastIndex := len(s.memoryChunks) - 1
	if lastIndex >= 0 && len(s.memoryChunks[lastIndex]) < maxSegmentBytes {
		s.memoryChunks[lastIndex] = append(s.memoryChunks[lastIndex], line...)
		return
	}
	s.memoryChunks = append(s.memoryChunks, slices.Clone(line))
}
