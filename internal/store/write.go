package store

import (
	"context"
	"time"
)

const (
	maxTransactionEvents = 4000
	maxTransactionBytes  = 8 << 20

	// eventsPerBlock is the number of ids in a row of event_blocks.
	eventsPerBlock = 256
	// maxScannedBlocks bounds a lookup by time among events that arrived far out of order.
	maxScannedBlocks = 128
)

// Batch is what one call of Write stores. A finding may refer to an event of the same or of an earlier Batch.
type Batch struct {
	Records  []Record
	Findings []Finding
}

// Write stores batch durably, skips what is stored already, and then enforces limits. After an error a part of batch
// may be stored, and Write can be repeated.
func (s *Store) Write(ctx context.Context, batch Batch, limits Limits) error {
	for records := batch.Records; len(records) > 0; {
		var writtenCount int
		if err := s.write(ctx, func(t *transaction) { writtenCount = t.writeRecords(records, limits) }); err != nil {
			return err
		}
		if err := s.Prune(ctx, limits); err != nil {
			return err
		}
		records = records[writtenCount:]
	}
	if len(batch.Findings) == 0 {
		return nil
	}
	return s.write(ctx, func(t *transaction) {
		for i := range batch.Findings {
			t.writeFinding(&batch.Findings[i])
		}
	})
}

// writeRecords stores as many of records as fit in one transaction, and returns their number.
func (t *transaction) writeRecords(records []Record, limits Limits) (writtenCount int) {
	now := NewTime(time.Now())
	nextID := t.queryInt(`SELECT next_event_id FROM counters`)
	index := t.openIndexWriter(nextID, now, limits)
	sessions := newSessionWriter(t)
	rollups := rollupWriter{}
	blocks := blockWriter{}
	definitions := newDefinitionWriter()
	credentials := credentialWriter{}
	maxBytes := min(maxTransactionBytes, limits.getShardBytes()/2)
	var payloadBytes int64
	for _, record := range records[:min(len(records), maxTransactionEvents)] {
		if payloadBytes >= maxBytes || t.err != nil {
			break
		}
		writtenCount++
		parsed := parseRecord(record, limits.getEventBytes())
		parsed.row.Sequence = nextID
		session := sessions.resolveSession(parsed)
		if t.hasOtherSpanOfCall(parsed) || !t.insertEventRow(parsed, session, now) {
			continue
		}
		t.exec(`INSERT INTO payloads VALUES (?, ?)`, nextID, string(parsed.payload))
		payloadBytes += int64(len(parsed.payload))
		nextID++
		session.addRecord(parsed)
		index.addRecord(parsed)
		rollups.addEvent(&parsed.row, 1)
		blocks.addEvent(&parsed.row)
		definitions.addRecord(parsed)
		credentials.addRecord(t, parsed)
	}
	sessions.flush()
	rollups.flush(t)
	blocks.flush(t)
	definitions.flush(t)
	credentials.flush(t)
	t.exec(`UPDATE counters SET next_event_id = ?`, nextID)
	index.flush(payloadBytes)
	return writtenCount
}

// hasOtherSpanOfCall reports whether r is one side of a call whose other side is stored.
func (t *transaction) hasOtherSpanOfCall(r *parsedRecord) bool {
	if r.TraceID == "" {
		return false
	}
	return t.queryInt(`SELECT 1 FROM event_rows WHERE (event_id = ? OR parent_event_id = ?) AND type = ? AND target = ?`,
		nullIfZero(r.ParentEventID), r.row.ID, r.row.Type, r.row.Target) == 1
}

// insertEventRow returns false for an event that is stored already.
func (t *transaction) insertEventRow(r *parsedRecord, session *sessionRow, now Time) bool {
	e := &r.row
	var duration any
	if e.DurationMS != nil {
		duration = e.getDurationMicroseconds()
	}
	var sessionID int64
	if session != nil {
		sessionID = session.rowID
	}
	return t.exec(`INSERT OR IGNORE INTO event_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		e.Sequence, e.ID, limitText(r.Event.ProjectID, maxNameBytes), nullIfZero(r.ParentEventID), int64(r.SpanID),
		nullIfZero(sessionID), int64(now), int64(e.Time), duration, e.Type, e.Server, e.Target, e.Client, e.User,
		e.IsError, e.HasSecret, e.IsDuplicate, e.InputTokens, e.OutputTokens, e.Cause, e.Summary) == 1
}

// blockWriter holds the earliest and the latest time of the new events of each block, by the block's first id.
type blockWriter map[int64][2]Time

func (w blockWriter) addEvent(e *Event) {
	firstID := e.Sequence - e.Sequence%eventsPerBlock
	times, ok := w[firstID]
	if !ok {
		times = [2]Time{e.Time, e.Time}
	}
	w[firstID] = [2]Time{min(times[0], e.Time), max(times[1], e.Time)}
}

func (w blockWriter) flush(t *transaction) {
	for firstID, times := range w {
		t.exec(`INSERT INTO event_blocks VALUES (?1, ?2, ?3, ?4)
			ON CONFLICT DO UPDATE SET min_time = min(min_time, ?3), max_time = max(max_time, ?4)`,
			firstID, firstID+eventsPerBlock-1, times[0], times[1])
	}
}
