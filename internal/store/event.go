package store

import (
	"context"
	"encoding/json/jsontext"
	"math"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

const (
	toolCallType   = event.MethodPrefix + mcpspec.MethodCallTool
	logMessageType = event.MethodPrefix + mcpspec.NotificationLogMessage
)

// Event is a stored event. Its strings are recorded text, and therefore untrusted.
type Event struct {
	// Sequence is the position in the order of arrival. It is never reused within a file.
	Sequence int64  `json:"sequence"`
	ID       string `json:"id"`
	// Session is the Session.ID of the event's run, if it has one.
	Session    string   `json:"session,omitempty"`
	Time       Time     `json:"time"`
	DurationMS *float64 `json:"duration_ms"`
	Type       string   `json:"type"`
	Server     string   `json:"server"`
	// Target is the tool name, prompt name or resource URI.
	Target  string `json:"target,omitempty"`
	Client  string `json:"client,omitempty"`
	User    string `json:"user,omitempty"`
	IsError bool   `json:"is_error"`
	// Cause is the error message without the parts that vary between calls.
	Cause string `json:"cause,omitempty"`
	// HasSecret is true if a credential was masked in the arguments, result or error.
	HasSecret bool `json:"has_secret"`
	// IsDuplicate is true for a call that an SDK in the server reports too. Only its session counts it.
	IsDuplicate  bool  `json:"is_duplicate,omitzero"`
	InputTokens  int64 `json:"input_tokens"`
	OutputTokens int64 `json:"output_tokens"`
	// Summary is the start of the error, intent, log line or arguments.
	Summary string `json:"summary,omitempty"`
	// FindingRules are the ids of the guard rules that reported the event.
	FindingRules []string `json:"finding_rules,omitempty"`
	// Payload is the whole event in the format of the ingest API. Timelines leave it empty.
	Payload jsontext.Value `json:"event,omitzero"`
}

// IsToolCall reports whether e is a tools/call request.
func (e *Event) IsToolCall() bool { return e.Type == toolCallType }

// IsLogLine reports whether e is a line of a server's output or one of its log messages.
func (e *Event) IsLogLine() bool { return e.Type == event.TypeOutput || e.Type == logMessageType }

// DecodePayload returns the event that Payload encodes.
func (e *Event) DecodePayload() *event.Event { return event.Decode(rawjson.Value(e.Payload)) }

func (e *Event) getDurationMicroseconds() int64 {
	if e.DurationMS == nil {
		return 0
	}
	return int64(math.Round(*e.DurationMS * 1000))
}

func (e *Event) getEndTime() Time { return e.Time + Time(e.getDurationMicroseconds()) }

// countedColumns are the columns of event_rows, as e, that rollups and sessions count.
const countedColumns = `e.time, e.duration / 1e3, e.type, e.server, e.target, e.client, e.user, e.is_error, e.cause,
	e.has_secret, e.is_duplicate, e.input_tokens, e.output_tokens`

func (e *Event) getCountedFields() []any {
	return []any{
		(*int64)(&e.Time), &e.DurationMS, &e.Type, &e.Server, &e.Target, &e.Client, &e.User, &e.IsError, &e.Cause,
		&e.HasSecret, &e.IsDuplicate, &e.InputTokens, &e.OutputTokens,
	}
}

// readEvents returns the events, without payloads, that match clauses: SQL that follows "FROM event_rows e".
func (t *transaction) readEvents(clauses string, args ...any) (events []Event) {
	for scan := range t.query(`SELECT `+countedColumns+`, e.id, e.event_id, e.summary,
		coalesce((SELECT name FROM session_rows WHERE id = e.session), ''),
		coalesce((SELECT group_concat(DISTINCT rule) FROM finding_rows WHERE event = e.id), '')
		FROM event_rows e `+clauses, args...) {
		var e Event
		var rules string
		scan(append(e.getCountedFields(), &e.Sequence, &e.ID, &e.Summary, &e.Session, &rules)...)
		e.FindingRules = splitList(rules)
		events = append(events, e)
	}
	return events
}

func splitList(commaSeparated string) []string {
	return strings.FieldsFunc(commaSeparated, func(r rune) bool { return r == ',' || r == ' ' })
}

func (t *transaction) readPayload(sequence int64) (payload []byte) {
	for scan := range t.query(`SELECT json FROM payloads WHERE id = ?`, sequence) {
		scan(&payload)
	}
	return validatePayload(payload)
}

// validatePayload returns nil for a payload that damage to the file has made invalid, which SQLite does not detect.
func validatePayload(payload jsontext.Value) jsontext.Value {
	if !payload.IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
		return nil
	}
	return payload
}

// EventDetail is an event with its payload and what was recorded around it.
type EventDetail struct {
	Event
	Findings []Finding `json:"findings"`
	// LogLines are what the same server logged in the same session while it handled the event.
	LogLines []LogLine `json:"log_lines"`
}

// LogLine is a line of a server's output, or one of its log messages.
type LogLine struct {
	Time Time `json:"time"`
	// Source is the stream or the log level.
	Source string `json:"source"`
	Text   string `json:"text"`
}

// GetEvent returns the event with the given Sequence, or nil.
func (s *Store) GetEvent(ctx context.Context, sequence int64) (*EventDetail, error) {
	return read(ctx, s, func(t *transaction) *EventDetail {
		events := t.readEvents(`WHERE e.id = ?`, sequence)
		if len(events) == 0 {
			return nil
		}
		detail := &EventDetail{Event: events[0], Findings: t.readFindings(`WHERE f.event = ? LIMIT ?`, sequence, maxListedFindings)}
		detail.Payload = t.readPayload(sequence)
		if !detail.IsLogLine() {
			detail.LogLines = t.readLogLines(&detail.Event)
		}
		return detail
	})
}

func (t *transaction) readLogLines(e *Event) (lines []LogLine) {
	const (
		maxLogLines = 100
		// maxScannedEvents bounds the search in a busy session.
		maxScannedEvents = 5000
		// pipeDelay allows for a line that is read from stderr just after the response is read from stdout.
		pipeDelay = Time(50_000)
	)
	for scan := range t.query(`SELECT e.time, p.json FROM (
			SELECT id, time, server, type FROM event_rows
			WHERE session = (SELECT session FROM event_rows WHERE id = ?) AND time BETWEEN ? AND ? ORDER BY time, id LIMIT ?
		) e CROSS JOIN payloads p ON p.id = e.id WHERE e.server = ? AND e.type IN (?, ?) LIMIT ?`,
		e.Sequence, e.Time, e.getEndTime()+pipeDelay, maxScannedEvents, e.Server, event.TypeOutput, logMessageType, maxLogLines) {
		var time Time
		var payload string
		scan(&time, &payload)
		line := ExtractLogLine(event.Decode(rawjson.Value(payload)))
		line.Time = time
		lines = append(lines, line)
	}
	return lines
}

// ExtractLogLine returns the source and text of an event for which IsLogLine is true.
func ExtractLogLine(e *event.Event) LogLine {
	if e.Type == event.TypeOutput {
		return LogLine{Source: getAttribute(e, event.AttrOutputStream), Text: e.Parameters.Get("text").Text()}
	}
	params := e.ParseCall().Params
	return LogLine{Source: params.Get("level").Text(), Text: params.Get("data").Text()}
}
