package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// SegmentSuffix ends the name of each segment file.
const SegmentSuffix = ".queue"

// segment is one file of the journal. Journal.mu guards its fields.
type segment struct {
	// number orders the segments within one run. It is the upper half of an ID.
	number uint32
	path   string
	// file is nil until a segment of an earlier run is loaded. Until then size is the file's size, with no records.
	file   File
	frames []frame
	size   Size
	// endOffset is the offset of the next append, and syncedOffset the offset below which the file is durable.
	endOffset, syncedOffset int64
	// syncErr is the error of the first failed fsync. A later fsync can succeed without writing the lost pages.
	syncErr   error
	isDeleted bool
}

func (s *segment) makeID(offset uint32) ID { return ID(s.number)<<32 | ID(offset) }

// searchFrames returns the index of the first frame whose ID is id or greater, and whether it is id.
func (s *segment) searchFrames(id ID) (index int, found bool) {
	return slices.BinarySearchFunc(s.frames, id, func(f frame, id ID) int { return cmp.Compare(s.makeID(f.offset), id) })
}

// searchSegments returns the index of the segment of id, or else of the next segment.
func (j *Journal) searchSegments(id ID) (index int, found bool) {
	return slices.BinarySearchFunc(j.segments, uint32(id>>32), func(s *segment, number uint32) int { return cmp.Compare(s.number, number) })
}

// findFrame returns the frame of a stored record, or nil.
func (j *Journal) findFrame(id ID) (*segment, *frame) {
	segmentIndex, found := j.searchSegments(id)
	if !found {
		return nil, nil
	}
	s := j.segments[segmentIndex]
	frameIndex, found := s.searchFrames(id)
	if !found || s.frames[frameIndex].recordBytes == 0 {
		return nil, nil
	}
	return s, &s.frames[frameIndex]
}

func (j *Journal) addSegment(path string) *segment {
	j.lastSegmentNumber++
	s := &segment{number: j.lastSegmentNumber, path: path}
	j.segments = append(j.segments, s)
	// A name that does not start with a timestamp leaves the maximum unchanged.
	var timestamp int64
	_, _ = fmt.Sscanf(filepath.Base(path), "%d-", &timestamp)
	j.lastSegmentTimestamp = max(j.lastSegmentTimestamp, timestamp)
	return s
}

// createSegment starts a new active segment. Names sort in append order even if the clock goes back,
// and do not collide when an operator moves the files of two journals into one directory.
func (j *Journal) createSegment() error {
	timestamp := max(time.Now().UnixNano(), j.lastSegmentTimestamp+1)
	path := filepath.Join(j.options.Directory, fmt.Sprintf("%020d-%d%s", timestamp, j.lastSegmentNumber, SegmentSuffix))
	file, err := j.options.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return err
	}
	j.active = j.addSegment(path)
	j.active.file = file
	return nil
}

// loadSegment indexes a segment of an earlier run, once, and deletes it if it holds no record.
func (j *Journal) loadSegment(s *segment) error {
	if s.file != nil || s.isDeleted {
		return nil
	}
	content, err := os.ReadFile(s.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	frames, corruptBytes := scanFrames(content)
	if len(frames) > 0 {
		if s.file, err = j.options.OpenFile(s.path, os.O_RDWR); err != nil {
			return err
		}
	}
	if corruptBytes > 0 {
		j.reportCorruption(s, corruptBytes)
	}
	j.addSize(s, s.size.negate())
	for _, f := range frames {
		j.addFrame(s, f)
	}
	s.syncedOffset = s.endOffset
	if len(frames) == 0 {
		_ = j.deleteSegment(s) // on failure, the next run tries again
	}
	return nil
}

func (j *Journal) reportCorruption(s *segment, corruptBytes int) {
	corruption := Corruption{CopyPath: s.path + ".corrupt", Bytes: corruptBytes}
	_ = os.Link(s.path, corruption.CopyPath) // needs no disk space; fails if the link exists
	j.options.OnCorruption(corruption)
}

func (j *Journal) addFrame(s *segment, f frame) {
	s.frames = append(s.frames, f)
	s.endOffset = f.getEndOffset()
	j.addSize(s, Size{Records: 1, Bytes: int64(f.recordBytes)})
}

func (j *Journal) addSize(s *segment, change Size) {
	s.size = s.size.Add(change)
	j.size = j.size.Add(change)
}

// shouldReuse reports whether s stays after its last record is consumed, which saves a new file for each append.
func (j *Journal) shouldReuse(s *segment) bool {
	return s == j.active && s.endOffset <= j.options.SegmentBytes/reusedSegmentDivisor
}

func (j *Journal) deleteSegment(s *segment) error {
	j.segments = slices.DeleteFunc(j.segments, func(other *segment) bool { return other == s })
	j.addSize(s, s.size.negate())
	s.isDeleted = true
	if s == j.active {
		j.active = nil
	}
	var closeErr error
	if s.file != nil {
		closeErr = s.file.Close()
	}
	return errors.Join(closeErr, os.Remove(s.path))
}
