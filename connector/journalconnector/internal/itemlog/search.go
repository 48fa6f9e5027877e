package itemlog

import (
	"fmt"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/otlpwire"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
)

// recordInfo describes a stored record. Its id is 0 if there is no such record.
type recordInfo struct {
	header
	id          journal.ID
	recordBytes int
}

func (l *Log) findNextRecord(id journal.ID) (recordInfo, error) {
	return l.findRecord(id, l.journal.FindNext)
}

func (l *Log) findPreviousRecord(id journal.ID) (recordInfo, error) {
	return l.findRecord(id, l.journal.FindPrevious)
}

// findRecord applies step to id until it reaches a record with an intact header.
func (l *Log) findRecord(id journal.ID, step func(journal.ID) (journal.ID, error)) (recordInfo, error) {
	for {
		var err error
		id, err = step(id)
		if id == 0 {
			return recordInfo{}, err
		}
		var prefix [headerBytes]byte
		recordBytes, err := l.journal.ReadPrefix(id, prefix[:])
		if err != nil {
			return recordInfo{}, err
		}
		h, isValid := decodeHeader(prefix[:])
		if isValid {
			return recordInfo{header: h, id: id, recordBytes: recordBytes}, nil
		}
		record, err := l.journal.Read(id) // reports and removes a corrupt record
		if err != nil {
			return recordInfo{}, err
		}
		if record != nil {
			return recordInfo{}, fmt.Errorf("the journal holds a record that is not in format version %d", formatVersion)
		}
	}
}

// seek returns the ID of the last record up to which all items of signal precede sequence, or 0 if there is
// none. It is a binary search over the IDs, so it loads only a few segments of a large journal.
func (l *Log) seek(signal otlpwire.Signal, sequence uint64) (journal.ID, error) {
	var low journal.ID
	l.mu.Lock()
	high := l.lastID
	l.mu.Unlock()
	for low < high {
		middle := low + (high-low)/2
		nextID, err := l.journal.FindNext(middle)
		if err != nil {
			return 0, err
		}
		if nextID == 0 || nextID > high {
			high = middle
			continue
		}
		next, err := l.findNextRecord(middle)
		if err != nil {
			return 0, err
		}
		if next.id != 0 && next.ends[signal] <= sequence {
			low = next.id
		} else {
			high = middle
		}
	}
	return low, nil
}

// findRecordOf returns the record that holds the item sequence of signal or, if that is missing, the next record.
func (l *Log) findRecordOf(signal otlpwire.Signal, sequence uint64) (recordInfo, error) {
	afterID, err := l.seek(signal, sequence)
	if err != nil {
		return recordInfo{}, err
	}
	return l.findNextRecord(afterID)
}

// GetStart returns the sequence number of the oldest stored item of signal.
func (l *Log) GetStart(signal otlpwire.Signal) (uint64, error) {
	first, err := l.findNextRecord(0)
	if first.id == 0 {
		return l.GetEnd(signal), err
	}
	return first.getRange(signal).Start, nil
}

// MeasureLag returns when the item sequence of signal was appended, and the size of the journal from there on.
func (l *Log) MeasureLag(signal otlpwire.Signal, sequence uint64) (appendTime time.Time, lagBytes int64) {
	record, _ := l.findRecordOf(signal, sequence) // a reader reports the error
	if record.id == 0 {
		return time.Time{}, 0
	}
	return record.appendTime, l.journal.GetSizeAfter(record.id - 1).Bytes
}
