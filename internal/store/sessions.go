package store

import (
	"context"
	"io"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// Session is one run of an agent, across servers.
type Session struct {
	// ID is the run id, else the session id, else derived. It has only ASCII letters, digits, "_", "." and "-".
	ID        string   `json:"id"`
	StartTime Time     `json:"start_time"`
	EndTime   Time     `json:"end_time"`
	Client    string   `json:"client,omitempty"`
	User      string   `json:"user,omitempty"`
	Servers   []string `json:"servers"`
	// Intent is the first that an agent gave.
	Intent       string `json:"intent,omitempty"`
	EventCount   int64  `json:"event_count"`
	CallCount    int64  `json:"call_count"`
	ErrorCount   int64  `json:"error_count"`
	FindingCount int64  `json:"finding_count"`
	// SecretCount is the number of events with HasSecret.
	SecretCount int64 `json:"secret_count"`
	TokenCount  int64 `json:"token_count"`
}

func (t *transaction) readSessionRows(clauses string, args ...any) (rows []*sessionRow) {
	for scan := range t.query(`SELECT id, name, coalesce(caller, ''), start_time, end_time, client, user, intent, servers,
		event_count, call_count, error_count, secret_count, token_count, finding_count FROM session_rows `+clauses, args...) {
		s := &sessionRow{}
		var servers string
		scan(&s.rowID, &s.ID, &s.caller, &s.StartTime, &s.EndTime, &s.Client, &s.User, &s.Intent, &servers,
			&s.EventCount, &s.CallCount, &s.ErrorCount, &s.SecretCount, &s.TokenCount, &s.FindingCount)
		s.Servers = decodeList[string](t, servers)
		rows = append(rows, s)
	}
	return rows
}

// SessionQuery selects a page of the sessions that overlap Range.
type SessionQuery struct {
	Range Range
	// IsByTime orders by the latest activity alone. Otherwise findings come first, then credentials, then failures.
	IsByTime      bool
	Offset, Limit int64
}

// SessionList is a page of sessions.
type SessionList struct {
	Sessions []Session `json:"sessions"`
	// NextOffset is the Offset of the next page, or 0 on the last.
	NextOffset int64 `json:"next_offset,omitzero"`
}

// ListSessions returns the page that query selects.
func (s *Store) ListSessions(ctx context.Context, query SessionQuery) (SessionList, error) {
	// Listing the priorities lets SQLite seek to the range within each.
	clauses := `INDEXED BY session_rows_by_priority WHERE priority IN (0, 1, 2, 3, 4, 5, 6, 7) AND end_time >= ? AND start_time < ?
		ORDER BY priority DESC, end_time DESC LIMIT ? OFFSET ?`
	if query.IsByTime {
		clauses = `INDEXED BY session_rows_by_time WHERE end_time >= ? AND start_time < ? ORDER BY end_time DESC LIMIT ? OFFSET ?`
	}
	return read(ctx, s, func(t *transaction) (list SessionList) {
		for i, row := range t.readSessionRows(clauses, query.Range.From, query.Range.To, query.Limit+1, query.Offset) {
			if int64(i) == query.Limit {
				list.NextOffset = query.Offset + query.Limit
			} else {
				list.Sessions = append(list.Sessions, row.Session)
			}
		}
		return list
	})
}

// TimelineQuery selects a page of the events of a session in Range.
type TimelineQuery struct {
	SessionID string
	Range     Range
	// Start is the Sequence of the first event of the page. If it is 0, the page contains the event with the Sequence
	// Around, or else is the first.
	Start, Around int64
	Limit         int64
}

// Timeline is a page of the events of a session, in the order of their start times.
type Timeline struct {
	Session Session `json:"session"`
	Events  []Event `json:"events"`
	// PreviousStart and NextStart are the Start of the adjacent pages, or 0 if there is none.
	PreviousStart int64 `json:"previous_start,omitzero"`
	NextStart     int64 `json:"next_start,omitzero"`
}

// timelinePosition is the sort key of an event in a session.
type timelinePosition struct {
	time     Time
	sequence int64
}

// GetTimeline returns nil if the session does not exist.
func (s *Store) GetTimeline(ctx context.Context, query TimelineQuery) (*Timeline, error) {
	return read(ctx, s, func(t *transaction) *Timeline {
		rows := t.readSessionRows(`WHERE name = ?`, query.SessionID)
		if len(rows) == 0 {
			return nil
		}
		session := rows[0]
		start := timelinePosition{time: query.Range.From}
		if query.Start != 0 {
			start = t.locateEvent(query.Start, query.Range)
		} else if query.Around != 0 && session.EventCount > query.Limit {
			start = t.moveBack(session.rowID, t.locateEvent(query.Around, query.Range), query.Range, query.Limit/2)
		}
		timeline := &Timeline{Session: session.Session, Events: t.readTimelineEvents(session.rowID, start, query.Range, query.Limit+1)}
		if int64(len(timeline.Events)) > query.Limit {
			timeline.NextStart = timeline.Events[query.Limit].Sequence
			timeline.Events = timeline.Events[:query.Limit]
		}
		if previous := t.moveBack(session.rowID, start, query.Range, query.Limit); previous != start {
			timeline.PreviousStart = previous.sequence
		}
		return timeline
	})
}

func (t *transaction) locateEvent(sequence int64, r Range) timelinePosition {
	time := Time(t.queryInt(`SELECT time FROM event_rows WHERE id = ?`, sequence))
	if !r.contains(time) {
		return timelinePosition{time: r.From}
	}
	return timelinePosition{time, sequence}
}

// moveBack returns the position that is eventCount events before position, or that of the first event in r.
func (t *transaction) moveBack(session int64, position timelinePosition, r Range, eventCount int64) timelinePosition {
	for scan := range t.query(`SELECT time, id FROM event_rows WHERE session = ? AND time >= ? AND (time, id) < (?, ?)
		ORDER BY time DESC, id DESC LIMIT ?`, session, r.From, position.time, position.sequence, eventCount) {
		scan(&position.time, &position.sequence)
	}
	return position
}

func (t *transaction) readTimelineEvents(session int64, start timelinePosition, r Range, limit int64) []Event {
	return t.readEvents(`WHERE e.session = ? AND (e.time, e.id) >= (?, ?) AND e.time < ? ORDER BY e.time, e.id LIMIT ?`,
		session, start.time, start.sequence, r.To, limit)
}

// ExportSession writes the events of a session in r as JSON Lines that the ingest API accepts. It holds no transaction
// while it writes, so a slow output delays nothing else.
func (s *Store) ExportSession(ctx context.Context, sessionID string, r Range, output io.Writer) error {
	const maxPageEvents, maxPageBytes = 500, 4 << 20
	for next := (timelinePosition{time: r.From}); ; {
		lines, err := read(ctx, s, func(t *transaction) (lines []byte) {
			session := t.queryInt(`SELECT id FROM session_rows WHERE name = ?`, sessionID)
			for _, e := range t.readTimelineEvents(session, next, r, maxPageEvents) {
				lines = append(lines, rawjson.Value(t.readPayload(e.Sequence)).Compact()...)
				lines = append(lines, '\n')
				next = timelinePosition{e.Time, e.Sequence + 1}
				if len(lines) > maxPageBytes {
					break
				}
			}
			return lines
		})
		if err != nil || len(lines) == 0 {
			return err
		}
		if _, err := output.Write(lines); err != nil {
			return err
		}
	}
}
