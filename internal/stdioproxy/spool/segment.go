package spool

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// segmentSuffix is the file name suffix of a segment, and includes the format version. Files with another
// suffix, such as those of a later release, are ignored.
const segmentSuffix = ".v1.ndjson"

// errSegmentUnavailable indicates that another process has locked or deleted the segment.
var errSegmentUnavailable = errors.New("segment is locked or deleted")

// maxCreateRetries limits the retries of createSegment after errSegmentUnavailable.
const maxCreateRetries = 10

// segment is a file of lines, locked for as long as it is open.
type segment struct {
	file *os.File
	// sizeBytes is the number of bytes that this process has written.
	sizeBytes int64
}

// createSegment creates a segment whose name sorts by creationTime.
func createSegment(directory string, creationTime time.Time) (*segment, error) {
	for attempt := 0; ; attempt++ {
		name := creationTime.UTC().Format("20060102T150405.000000000") + "-" + rand.Text()[:8] + segmentSuffix
		file, err := openLocked(filepath.Join(directory, name), true)
		if err == nil {
			return &segment{file: file}, nil
		}
		// Another process can drain the empty file before this one locks it.
		if !errors.Is(err, errSegmentUnavailable) || attempt == maxCreateRetries {
			return nil, err
		}
	}
}

func claimSegment(path string) (*segment, error) {
	file, err := openLocked(path, false)
	if errors.Is(err, os.ErrNotExist) {
		err = errSegmentUnavailable
	}
	if err != nil {
		return nil, err
	}
	return &segment{file: file}, nil
}

// listSegments returns the segments in dir, oldest first.
func listSegments(directory string) []os.DirEntry {
	entries, _ := os.ReadDir(directory) // after an error, the next call lists the remaining entries
	return slices.DeleteFunc(entries, func(entry os.DirEntry) bool {
		return !entry.Type().IsRegular() || !strings.HasSuffix(entry.Name(), segmentSuffix)
	})
}

// readLines returns the complete lines. A final line without a newline is a partial write, caused by a
// kill or a full disk, and is discarded: Append never completed it on disk.
func (s *segment) readLines() ([]byte, error) {
	info, err := s.file.Stat()
	if err != nil {
		return nil, err
	}
	content := make([]byte, info.Size())
	if _, err := s.file.ReadAt(content, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("cannot read the spool: %w", err)
	}
	return content[:bytes.LastIndexByte(content, '\n')+1], nil
}

// remove deletes the segment while it is still locked, so that no other process delivers it again.
// It reports whether the file was deleted.
func (s *segment) remove() bool { return os.Remove(s.file.Name()) == nil }

func (s *segment) release() { _ = s.file.Close() }

func countLines(lines []byte) int { return bytes.Count(lines, []byte{'\n'}) }
