// Package itemlog stores log records and spans in one journal, and numbers the items of each signal
// consecutively. A pipeline's position is therefore a set of sequence numbers, which stays valid across
// restarts and can split a record.
package itemlog

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/otlpwire"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/rangeset"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
)

// Log is safe for concurrent use.
type Log struct {
	journal *journal.Journal
	// oversizeSlot is held while a Batch with an oversize record is in memory.
	oversizeSlot chan struct{}

	mu sync.Mutex
	// ends holds, for each signal, the sequence number of the next item.
	ends   [otlpwire.SignalCount]uint64
	lastID journal.ID
	// appended holds, for each signal, a channel that its next append closes, or nil while nobody waits.
	appended [otlpwire.SignalCount]chan struct{}
}

// Open opens the journal, and continues the sequence numbers of its last record.
func Open(ctx context.Context, options journal.Options) (*Log, error) {
	opened, err := journal.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	l := &Log{journal: opened, oversizeSlot: make(chan struct{}, 1)}
	last, err := l.findPreviousRecord(math.MaxUint64)
	if err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	l.ends = last.ends
	l.lastID = last.id
	return l, nil
}

// AdvanceEnd makes the next sequence number of signal at least end. The records that carried the numbers
// up to a cursor may have been deleted, and a number must not be assigned twice.
func (l *Log) AdvanceEnd(signal otlpwire.Signal, end uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ends[signal] = max(l.ends[signal], end)
}

// GetEnd returns the sequence number of the next item of signal.
func (l *Log) GetEnd(signal otlpwire.Signal) uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.ends[signal]
}

// Appended describes a successful Append.
type Appended struct {
	lastID journal.ID
	// Ranges holds the assigned sequence numbers of each signal.
	Ranges [otlpwire.SignalCount]rangeset.Range
}

// Append writes all entries or none, with one append to the journal.
func (l *Log) Append(entries []Entry) (Appended, error) {
	records := make([][]byte, len(entries))
	now := time.Now()
	l.mu.Lock()
	defer l.mu.Unlock()
	ends := l.ends
	for index, entry := range entries {
		ends[entry.header.signal] += uint64(entry.header.itemCount)
		entry.header.ends = ends
		entry.header.appendTime = now
		entry.header.encodeInto(entry.record)
		records[index] = entry.record
	}
	lastID, err := l.journal.Append(records...)
	if err != nil {
		return Appended{}, err
	}
	appended := Appended{lastID: lastID}
	for signal, end := range ends {
		appended.Ranges[signal] = rangeset.Range{Start: l.ends[signal], End: end}
		if end > l.ends[signal] && l.appended[signal] != nil {
			close(l.appended[signal])
			l.appended[signal] = nil
		}
	}
	l.ends = ends
	l.lastID = lastID
	return appended, nil
}

// Sync returns once appended is durable. Concurrent callers share one fsync.
func (l *Log) Sync(appended Appended) error { return l.journal.Sync(appended.lastID) }

// WatchEnd returns a channel that is closed once the end of signal is greater than end.
func (l *Log) WatchEnd(signal otlpwire.Signal, end uint64) <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ends[signal] > end {
		closed := make(chan struct{})
		close(closed)
		return closed
	}
	if l.appended[signal] == nil {
		l.appended[signal] = make(chan struct{})
	}
	return l.appended[signal]
}

// GetBytes returns the size of the stored records.
func (l *Log) GetBytes() int64 { return l.journal.GetSize().Bytes }

// Close syncs and closes the journal.
func (l *Log) Close() error { return l.journal.Close() }
