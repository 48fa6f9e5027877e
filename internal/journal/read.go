package journal

import (
	"errors"
	"io"
	"slices"
)

// FindNext returns the ID of the first stored record after id, or 0 if there is none.
func (j *Journal) FindNext(id ID) (ID, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	s, frameIndex, err := j.findNextFrame(id)
	if s == nil {
		return 0, err
	}
	return s.makeID(s.frames[frameIndex].offset), nil
}

func (j *Journal) findNextFrame(id ID) (s *segment, frameIndex int, err error) {
	for minID := id + 1; ; minID = ID(s.number+1) << 32 {
		segmentIndex, _ := j.searchSegments(minID)
		if j.isClosed || segmentIndex == len(j.segments) {
			return nil, 0, j.checkOpen()
		}
		s = j.segments[segmentIndex]
		if err := j.loadSegment(s); err != nil {
			return nil, 0, err
		}
		for frameIndex, _ = s.searchFrames(minID); frameIndex < len(s.frames); frameIndex++ {
			if s.frames[frameIndex].recordBytes > 0 {
				return s, frameIndex, nil
			}
		}
	}
}

// FindPrevious returns the ID of the last stored record before id, or 0 if there is none.
func (j *Journal) FindPrevious(id ID) (ID, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for id > 0 && !j.isClosed {
		segmentIndex, found := j.searchSegments(id - 1)
		if !found {
			segmentIndex--
		}
		if segmentIndex < 0 {
			break
		}
		s := j.segments[segmentIndex]
		if err := j.loadSegment(s); err != nil {
			return 0, err
		}
		frameCount, _ := s.searchFrames(id)
		for _, f := range slices.Backward(s.frames[:frameCount]) {
			if f.recordBytes > 0 {
				return s.makeID(f.offset), nil
			}
		}
		id = s.makeID(0)
	}
	return 0, j.checkOpen()
}

// Read returns the record with that ID, or nil if it is removed or corrupt.
func (j *Journal) Read(id ID) ([]byte, error) {
	j.mu.Lock()
	s, f := j.findFrame(id)
	if f == nil {
		j.mu.Unlock()
		return nil, nil
	}
	frames := []frame{*f}
	j.mu.Unlock()
	records, err := j.readFrames(s, frames)
	if len(records) == 0 {
		return nil, err
	}
	return records[0].Data, nil
}

// ReadPrefix fills prefix with the first bytes of a record, without verifying its checksum. It returns the
// length of the whole record, or 0 if the record is removed.
func (j *Journal) ReadPrefix(id ID, prefix []byte) (recordBytes int, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	s, f := j.findFrame(id)
	if f == nil {
		return 0, nil
	}
	_, err = s.file.ReadAt(prefix[:min(len(prefix), int(f.recordBytes))], int64(f.offset)+int64(frameHeaderBytes))
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	return int(f.recordBytes), nil
}

// ReadAfter returns consecutive records after id: as many of one segment as fit in maxBytes, and at
// least one. It returns no record at the end of the journal.
func (j *Journal) ReadAfter(id ID, maxBytes int64) ([]Record, error) {
	for {
		j.mu.Lock()
		s, firstIndex, err := j.findNextFrame(id)
		if s == nil {
			j.mu.Unlock()
			return nil, err
		}
		frames := []frame{s.frames[firstIndex]}
		for _, f := range s.frames[firstIndex+1:] {
			if f.getEndOffset()-int64(frames[0].offset) > maxBytes {
				break
			}
			if f.recordBytes > 0 {
				frames = append(frames, f)
			}
		}
		j.mu.Unlock()
		if records, err := j.readFrames(s, frames); len(records) > 0 || err != nil {
			return records, err
		}
	}
}

// readFrames reads frames with one system call and without j.mu. It removes and reports a record that
// became corrupt after its segment was indexed.
func (j *Journal) readFrames(s *segment, frames []frame) ([]Record, error) {
	startOffset := int64(frames[0].offset)
	content := make([]byte, frames[len(frames)-1].getEndOffset()-startOffset)
	if _, err := s.file.ReadAt(content, startOffset); err != nil && !errors.Is(err, io.EOF) {
		j.mu.Lock()
		defer j.mu.Unlock()
		if s.isDeleted {
			return nil, nil
		}
		return nil, err
	}
	records := make([]Record, 0, len(frames))
	for _, f := range frames {
		id := s.makeID(f.offset)
		if data := decodeFrame(content[int64(f.offset)-startOffset:]); data != nil {
			records = append(records, Record{ID: id, Data: data})
			continue
		}
		j.mu.Lock()
		j.reportCorruption(s, int(f.recordBytes))
		j.mu.Unlock()
		_ = j.Remove(id) // the index forgets the record even if the write fails
	}
	return records, nil
}

// Remove marks one record as removed, and deletes its segment with the last record. After an error or
// a power cut, the record may be stored again in the next run.
func (j *Journal) Remove(id ID) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	s, f := j.findFrame(id)
	if f == nil || j.isClosed {
		return j.checkOpen()
	}
	j.addSize(s, Size{Records: -1, Bytes: -int64(f.recordBytes)})
	f.recordBytes = 0
	if s.size.Records == 0 && !j.shouldReuse(s) {
		return j.deleteSegment(s)
	}
	_, err := s.file.WriteAt([]byte{stateRemoved}, int64(f.offset)+int64(stateOffset))
	return err
}
