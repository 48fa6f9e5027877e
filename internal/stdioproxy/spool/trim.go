package spool

import (
	"fmt"
	"os"
	"path/filepath"
)

// minFileBytes is the disk space that a file is assumed to occupy at least: one file system block.
const minFileBytes = 4 << 10

// getHeadroomBytes returns the most that a process writes between two calls to trim, which is also the
// amount that trim frees below the limit.
func (s *Spool) getHeadroomBytes() int64 { return s.config.MaxBytes / 16 }

// getLimitBytes returns the size above which segments are dropped. Until a delivery fails it includes
// the headroom, so that a full spool is delivered whole while new lines arrive.
func (s *Spool) getLimitBytes() int64 {
	if s.isDeliveryFailing.Load() {
		return s.config.MaxBytes
	}
	return s.config.MaxBytes + s.getHeadroomBytes()
}

// trim drops the oldest segments of a spool that exceeds its limit, and schedules the next call.
func (s *Spool) trim() {
	s.bytesUntilTrim.Store(s.getHeadroomBytes())
	directory, err := s.createDirectory()
	if err != nil {
		return
	}
	entries := listSegments(directory)
	freeBytes := s.getLimitBytes()
	for _, entry := range entries {
		freeBytes -= getDiskBytes(entry)
	}
	if freeBytes >= 0 {
		s.bytesUntilTrim.Store(min(freeBytes, s.getHeadroomBytes()))
		return
	}
	droppedCount := dropSegments(directory, entries, s.getHeadroomBytes()-freeBytes)
	if droppedCount > 0 {
		s.config.OnDrop(fmt.Errorf("the spool in %s reached its limit of %d bytes: dropped the %d oldest events",
			directory, s.config.MaxBytes, droppedCount))
	}
}

// dropSegments deletes the first unlocked entries until excessBytes are freed, and returns the number
// of lines in them.
func dropSegments(directory string, entries []os.DirEntry, excessBytes int64) (droppedCount int) {
	for _, entry := range entries {
		if excessBytes <= 0 {
			break
		}
		diskBytes := getDiskBytes(entry)
		oldSegment, err := claimSegment(filepath.Join(directory, entry.Name()))
		if err != nil {
			continue
		}
		lines, err := oldSegment.readLines()
		if err == nil && oldSegment.remove() {
			droppedCount += countLines(lines)
			excessBytes -= diskBytes
		}
		oldSegment.release()
	}
	return droppedCount
}

// getDiskBytes returns the disk space that entry occupies, or 0 if it has been deleted.
func getDiskBytes(entry os.DirEntry) int64 {
	info, err := entry.Info()
	if err != nil {
		return 0
	}
	return max(info.Size(), minFileBytes)
}
