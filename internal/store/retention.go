package store

import (
	"context"
	"time"
)

const (
	// shardsPerStore is the number of shards of the search index in a store that is at one of its limits.
	shardsPerStore = 16
	// maxEventBytes leaves the largest listing that the observer records whole.
	maxEventBytes = 5 << 20
	// maxDeletedEvents bounds one transaction.
	maxDeletedEvents = 4000
)

// Limits bound a store. The events that arrived first are deleted first.
type Limits struct {
	// MaxBytes is the size of the database file.
	MaxBytes int64
	// MaxAge is counted from the arrival of an event, so that an old recording can be imported.
	MaxAge time.Duration
}

func (l Limits) getShardBytes() int64 { return l.MaxBytes / shardsPerStore }

func (l Limits) getEventBytes() int { return int(min(maxEventBytes, l.getShardBytes())) }

func (l Limits) getShardAge() Time { return Time(l.MaxAge.Microseconds() / shardsPerStore) }

// Prune deletes events until the store is within limits, and returns unused space to the file system.
func (s *Store) Prune(ctx context.Context, limits Limits) error {
	// The remainder is for the next transaction.
	maxUsedBytes := limits.MaxBytes - min(limits.getShardBytes(), 2*maxTransactionBytes)
	cutoff := NewTime(time.Now().Add(-limits.MaxAge))
	hasDeleted := false
	for {
		var deletedCount int64
		err := s.write(ctx, func(t *transaction) {
			deletedCount = t.countExcessEvents(maxUsedBytes, cutoff)
			if deletedCount > 0 {
				t.deleteOldestEvents(deletedCount)
			}
		})
		if err != nil || (deletedCount == 0 && !hasDeleted) {
			return err
		}
		if deletedCount == 0 {
			return s.releaseSpace(ctx, limits)
		}
		hasDeleted = true
	}
}

// countEvents relies on ids being consecutive.
func (t *transaction) countEvents() int64 {
	return t.queryInt(`SELECT next_event_id - (SELECT min(id) FROM event_rows) FROM counters`)
}

func (t *transaction) measureUsedBytes() int64 {
	return t.queryInt(`SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size`)
}

// countExcessEvents returns how many events to delete next.
func (t *transaction) countExcessEvents(maxUsedBytes int64, cutoff Time) int64 {
	if t.measureUsedBytes() > maxUsedBytes {
		const deletedFraction = 32
		return min((t.countEvents()+deletedFraction-1)/deletedFraction, maxDeletedEvents)
	}
	var expiredCount int64
	for scan := range t.query(`SELECT received_time FROM event_rows ORDER BY id LIMIT ?`, maxDeletedEvents) {
		var receivedTime Time
		scan(&receivedTime)
		if receivedTime >= cutoff {
			break
		}
		expiredCount++
	}
	return expiredCount
}

// deleteOldestEvents also removes the events from everything that is derived from them.
func (t *transaction) deleteOldestEvents(eventCount int64) {
	firstKeptID := t.queryInt(`SELECT min(id) FROM event_rows`) + eventCount
	rollups := rollupWriter{}
	deletedBySession := map[int64]*Session{}
	getDeleted := func(sessionID int64) *Session {
		if deletedBySession[sessionID] == nil {
			deletedBySession[sessionID] = &Session{}
		}
		return deletedBySession[sessionID]
	}
	for scan := range t.query(`SELECT `+countedColumns+`, coalesce(e.session, 0) FROM event_rows e WHERE e.id < ?`, firstKeptID) {
		var e Event
		var sessionID int64
		scan(append(e.getCountedFields(), &sessionID)...)
		rollups.addEvent(&e, -1)
		getDeleted(sessionID).countEvent(&e)
	}
	for scan := range t.query(`DELETE FROM finding_rows WHERE last_event_id < ? RETURNING coalesce(session, 0)`, firstKeptID) {
		var sessionID int64
		scan(&sessionID)
		getDeleted(sessionID).FindingCount++
	}
	t.exec(`DELETE FROM event_rows WHERE id < ?`, firstKeptID)
	t.exec(`DELETE FROM payloads WHERE id < ?`, firstKeptID)
	t.exec(`DELETE FROM event_blocks WHERE first_id < ?1 AND last_id < ?1`, firstKeptID)
	t.exec(`DELETE FROM definition_rows WHERE last_event_id < ?`, firstKeptID)
	t.exec(`DELETE FROM credential_rows WHERE last_event_id < ?`, firstKeptID)
	rollups.flush(t)
	for sessionID, deleted := range deletedBySession {
		t.subtractFromSession(sessionID, deleted)
	}
	shardEnd := t.queryInt(`SELECT next_event_id FROM counters`)
	for _, shardID := range t.listShards() {
		if shardEnd <= firstKeptID {
			t.exec(`DROP TABLE ` + formatShardName(shardID))
			t.exec(`DELETE FROM search_shards WHERE first_id = ?`, shardID)
		}
		shardEnd = shardID
	}
}

func (t *transaction) subtractFromSession(sessionID int64, deleted *Session) {
	if t.exec(`DELETE FROM session_rows WHERE id = ? AND event_count <= ?`, sessionID, deleted.EventCount) == 1 {
		return
	}
	t.exec(`UPDATE session_rows SET start_time = coalesce((SELECT min(time) FROM event_rows WHERE session = ?1), start_time),
		event_count = event_count - ?2, call_count = call_count - ?3, error_count = error_count - ?4, secret_count = secret_count - ?5,
		token_count = token_count - ?6, finding_count = finding_count - ?7 WHERE id = ?1`,
		sessionID, deleted.EventCount, deleted.CallCount, deleted.ErrorCount, deleted.SecretCount, deleted.TokenCount, deleted.FindingCount)
}

// releaseSpace shrinks the file if it exceeds its limit or a quarter of it is unused. Less than that is left for new
// events, because shrinking moves pages.
func (s *Store) releaseSpace(ctx context.Context, limits Limits) error {
	const maxMovedPages = "1024"
	for isShrinking := true; isShrinking; {
		err := s.write(ctx, func(t *transaction) {
			isShrinking = t.queryInt(`SELECT freelist_count > 0 AND (page_count * page_size > ? OR freelist_count > page_count / 4)
				FROM pragma_page_count, pragma_freelist_count, pragma_page_size, pragma_auto_vacuum WHERE auto_vacuum = 2`, limits.MaxBytes) == 1
			if isShrinking {
				t.exec(`PRAGMA incremental_vacuum(` + maxMovedPages + `)`)
			}
		})
		if err != nil {
			return err
		}
	}
	return s.useDatabase(func(d *database) error {
		_, err := d.writer.Exec(`PRAGMA wal_checkpoint(PASSIVE)`)
		return err
	})
}
