package itemlog

import (
	"errors"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/otlpwire"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/rangeset"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
)

// Selection is a set of items of each signal.
type Selection [otlpwire.SignalCount]rangeset.Set

// DeleteExcept deletes the segments that hold no item of retained.
func (l *Log) DeleteExcept(retained Selection) error {
	spans, err := l.findSpansOutside(retained)
	for _, span := range spans {
		err = errors.Join(err, l.journal.DeleteBetween(span.afterID, span.throughID))
	}
	return err
}

// FindOldestSegmentOutside returns the items of the oldest segment that holds no item of retained.
// The result is empty if there is no such segment.
func (l *Log) FindOldestSegmentOutside(retained Selection) (Selection, error) {
	spans, err := l.findSpansOutside(retained)
	for _, span := range spans {
		first, firstErr := l.findNextRecord(span.afterID.GetSegmentEnd())
		last, lastErr := l.findPreviousRecord(first.id.GetSegmentEnd())
		if err := errors.Join(firstErr, lastErr); err != nil {
			return Selection{}, err
		}
		if first.id == 0 || last.id > span.throughID {
			continue
		}
		var items Selection
		for signal := range otlpwire.SignalCount {
			items[signal] = items[signal].Union(rangeset.Range{Start: first.getRange(signal).Start, End: last.ends[signal]})
		}
		return items, nil
	}
	return Selection{}, err
}

// recordSpan is the records in (afterID, throughID].
type recordSpan struct{ afterID, throughID journal.ID }

// findSpansOutside returns the runs of records that hold no item of retained, oldest first.
func (l *Log) findSpansOutside(retained Selection) ([]recordSpan, error) {
	l.mu.Lock()
	ends := l.ends
	unneededIDs := rangeset.Set{}.Union(rangeset.Range{Start: 1, End: uint64(l.lastID) + 1})
	l.mu.Unlock()
	var neededIDs []rangeset.Range
	for signal := range otlpwire.SignalCount {
		for _, r := range retained[signal].ClipTo(ends[signal]) {
			afterID, seekErr := l.seek(signal, r.Start)
			last, findErr := l.findRecordOf(signal, r.End-1)
			if err := errors.Join(seekErr, findErr); err != nil {
				return nil, err
			}
			needed := rangeset.Range{Start: uint64(afterID) + 1, End: uint64(last.id) + 1}
			if last.id == 0 {
				needed.End = rangeset.Unbounded
			}
			neededIDs = append(neededIDs, needed)
		}
	}
	var spans []recordSpan
	for _, ids := range unneededIDs.Subtract(neededIDs...) {
		spans = append(spans, recordSpan{afterID: journal.ID(ids.Start - 1), throughID: journal.ID(ids.End - 1)})
	}
	return spans, nil
}
