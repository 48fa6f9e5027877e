package journal

import (
	"errors"
	"math"
)

// GetSegmentEnd returns the greatest ID that a record in the segment of id can have.
func (id ID) GetSegmentEnd() ID { return id | math.MaxUint32 }

// GetSizeAfter returns the size of the records after id, which is the lag of a cursor at id.
func (j *Journal) GetSizeAfter(id ID) Size {
	j.mu.Lock()
	defer j.mu.Unlock()
	var size Size
	index, found := j.searchSegments(id)
	for _, s := range j.segments[index:] {
		size = size.Add(s.size)
	}
	if !found {
		return size
	}
	s := j.segments[index]
	passedCount, _ := s.searchFrames(id + 1)
	for _, f := range s.frames[:passedCount] {
		if f.recordBytes > 0 {
			size = size.Subtract(Size{Records: 1, Bytes: int64(f.recordBytes)})
		}
	}
	return size
}

// DeleteBetween deletes the segments whose records all come after afterID and not after throughID.
func (j *Journal) DeleteBetween(afterID, throughID ID) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	err := j.checkOpen()
	index, _ := j.searchSegments(afterID.GetSegmentEnd() + 1)
	for !j.isClosed && index < len(j.segments) && j.isConsumed(j.segments[index], throughID) {
		err = errors.Join(err, j.deleteSegment(j.segments[index]))
	}
	return err
}

// isConsumed reports whether a cursor at id has passed every record of s, and s can be deleted.
func (j *Journal) isConsumed(s *segment, id ID) bool {
	if id > s.makeID(math.MaxUint32) {
		return true
	}
	if len(s.frames) == 0 || j.shouldReuse(s) {
		return false
	}
	return id >= s.makeID(s.frames[len(s.frames)-1].offset)
}
