package ingest

import (
	"context"
	"hash/maphash"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

// acceptedKeyCapacity is the number of accepted events whose duplicates are detected. It exceeds the
// events of one request, and covers 100 s at 1,000 events/s; an SDK retries within 7 s.
const acceptedKeyCapacity = maxRequestEvents + maxBatchEvents

// deduplicator detects events that were already accepted, by project and event id.
type deduplicator struct {
	seed maphash.Seed

	mu sync.Mutex
	// acceptedKeys evicts in insertion order: a lookup does not refresh a key.
	acceptedKeys *simplelru.LRU[uint64, struct{}]
	// reservations maps the key of each event that is being consumed to its reservation.
	reservations map[uint64]*reservation
}

// reservation is the exclusive right to consume events. A duplicate of one of them waits for done.
type reservation struct {
	events []*event.Event
	// keys omits the events without an id, which are never duplicates.
	keys []uint64
	done chan struct{}
}

func newDeduplicator() *deduplicator {
	acceptedKeys, _ := simplelru.NewLRU[uint64, struct{}](acceptedKeyCapacity, nil) // fails only for a size below 1
	return &deduplicator{seed: maphash.MakeSeed(), acceptedKeys: acceptedKeys, reservations: map[uint64]*reservation{}}
}

// reserveEvents reserves the events that are not duplicates. The caller must call finishReservation.
func (d *deduplicator) reserveEvents(ctx context.Context, events []*event.Event) (*reservation, error) {
	keys := make([]uint64, len(events))
	for i, e := range events {
		// DeadLetterReason is part of the key so that a replayed dead letter, which keeps its id, is accepted again.
		keys[i] = maphash.Comparable(d.seed, [...]string{e.ProjectID, e.ID, e.Hints.DeadLetterReason})
	}
	for {
		reserved, conflict := d.tryReserveEvents(events, keys)
		if conflict == nil {
			return reserved, nil
		}
		select {
		case <-conflict.done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// tryReserveEvents reserves either all keys or none, so two requests cannot deadlock.
func (d *deduplicator) tryReserveEvents(events []*event.Event, keys []uint64) (reserved, conflict *reservation) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, key := range keys {
		conflict = d.reservations[key]
		if conflict != nil {
			return nil, conflict
		}
	}
	reserved = &reservation{done: make(chan struct{})}
	for i, key := range keys {
		if events[i].ID != "" {
			if d.acceptedKeys.Contains(key) || d.reservations[key] != nil {
				continue
			}
			d.reservations[key] = reserved
			reserved.keys = append(reserved.keys, key)
		}
		reserved.events = append(reserved.events, events[i])
	}
	return reserved, nil
}

// finishReservation commits the keys if isAccepted is true. Otherwise it discards them, so that a
// retry is not treated as a duplicate.
func (d *deduplicator) finishReservation(reserved *reservation, isAccepted bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, key := range reserved.keys {
		delete(d.reservations, key)
		if isAccepted {
			d.acceptedKeys.Add(key, struct{}{})
		}
	}
	close(reserved.done)
}
