// Package queue stores records until they are removed: in a journal, in a Collector storage extension,
// or in memory.
//
// Unlike in the Collector's persistent queue, taking a record writes nothing, so a full disk still drains;
// a record that waits for a retry occupies no consumer; and a restart rewrites nothing.
package queue

import (
	"errors"
	"math"
	"sync"

	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
)

// ErrFull means that the records would exceed the queue's limit.
var ErrFull = errors.New("the queue is full")

// oversizeFillRatio is the fill ratio below which a batch is accepted regardless of its size. Without it,
// a batch close to or above the limit would be refused indefinitely.
const oversizeFillRatio = 0.5

// Store holds the records of a Queue. It is safe for concurrent use.
type Store interface {
	// Append stores all records or none, and returns their IDs. They then survive the end of the process.
	Append(records [][]byte) ([]journal.ID, error)
	// Sync returns once the append that returned id is as durable as the Store is configured to make it.
	Sync(id journal.ID) error
	// FindNext and FindPrevious return the nearest ID that may be stored, or 0 if there is none.
	FindNext(id journal.ID) (journal.ID, error)
	FindPrevious(id journal.ID) (journal.ID, error)
	// Read returns nil for a removed record.
	Read(id journal.ID) ([]byte, error)
	// Remove is idempotent. After an error, the record may be stored again in the next run.
	Remove(id journal.ID) error
	GetSize() journal.Size
	Close() error
}

// Queue limits the size of a Store, and returns each of its records from one Take call per run.
// It is safe for concurrent use.
type Queue struct {
	store Store
	limit journal.Size

	// mu makes the limit check atomic with the append, and hides a batch from Take until Append returns.
	mu sync.Mutex
	// lastTakenID is the position of TakeOldest, and takenNewestIDs holds the IDs that TakeNewest has visited.
	lastTakenID    journal.ID
	takenNewestIDs map[journal.ID]bool
}

// New returns a queue on store. If store exceeds limit, the queue refuses appends until it has drained.
func New(store Store, limit journal.Size) *Queue {
	return &Queue{store: store, limit: limit, takenNewestIDs: map[journal.ID]bool{}}
}

// Append stores all records and returns their IDs, or stores none. Call Sync before acknowledging them.
func (q *Queue) Append(records [][]byte) ([]journal.ID, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	size := q.store.GetSize()
	exceedsLimit := q.computeFillRatio(size.Add(journal.MeasureRecords(records...))) > 1
	if exceedsLimit && q.computeFillRatio(size) >= oversizeFillRatio {
		return nil, ErrFull
	}
	return q.store.Append(records)
}

// Sync makes the result of one Append durable. On failure it removes the records, which the sender will resend.
func (q *Queue) Sync(ids []journal.ID) error {
	err := q.store.Sync(ids[len(ids)-1])
	if err != nil {
		for _, id := range ids {
			_ = q.store.Remove(id) // on failure, the record is at worst a duplicate
		}
	}
	return err
}

// Read returns the record with that ID, or nil if it is removed.
func (q *Queue) Read(id journal.ID) ([]byte, error) { return q.store.Read(id) }

// Remove deletes a record. After an error, the record may be stored again in the next run.
func (q *Queue) Remove(id journal.ID) error { return q.store.Remove(id) }

// GetSize returns the size of the stored records, including those that are taken.
func (q *Queue) GetSize() journal.Size { return q.store.GetSize() }

// GetFillRatio returns the size divided by the limit.
func (q *Queue) GetFillRatio() float64 { return q.computeFillRatio(q.store.GetSize()) }

func (q *Queue) computeFillRatio(size journal.Size) float64 {
	return max(float64(size.Bytes)/float64(q.limit.Bytes), float64(size.Records)/float64(q.limit.Records))
}

// Close closes the Store.
func (q *Queue) Close() error { return q.store.Close() }

// ReadNext returns the first record after id, whether or not it is taken. Its Data is nil if there is none.
func (q *Queue) ReadNext(id journal.ID) (journal.Record, error) {
	for {
		var err error
		id, err = q.store.FindNext(id)
		if id == 0 {
			return journal.Record{}, err
		}
		data, err := q.store.Read(id)
		if data != nil || err != nil {
			return journal.Record{ID: id, Data: data}, err
		}
	}
}

// TakeOldest returns the oldest record that has not been taken. Its Data is nil if there is none.
func (q *Queue) TakeOldest() (journal.Record, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for {
		record, err := q.ReadNext(q.lastTakenID)
		if err != nil {
			return journal.Record{}, err
		}
		if record.Data == nil {
			clear(q.takenNewestIDs) // each is removed or at most lastTakenID
			return record, nil
		}
		q.lastTakenID = record.ID
		if !q.takenNewestIDs[record.ID] {
			return record, nil
		}
	}
}

// TakeNewest returns the newest record that has not been taken. Its Data is nil if there is none.
func (q *Queue) TakeNewest() (journal.Record, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for id := journal.ID(math.MaxUint64); ; {
		var err error
		id, err = q.store.FindPrevious(id)
		if id <= q.lastTakenID {
			return journal.Record{}, err
		}
		if q.takenNewestIDs[id] {
			continue
		}
		data, err := q.store.Read(id)
		if err != nil {
			return journal.Record{}, err
		}
		q.takenNewestIDs[id] = true
		if data != nil {
			return journal.Record{ID: id, Data: data}, nil
		}
	}
}
