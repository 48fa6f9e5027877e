package store

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

const (
	// idleTimeout is the pause that ends a session whose events have no id in common.
	idleTimeout       = 30 * minute
	maxSessionServers = 32
)

// sessionIDPattern matches the ids that are safe in a URL path and a file name. Any other id is hashed.
var sessionIDPattern = regexp.MustCompile(`^\w[\w.-]{0,127}$`)

// sessionRow is a row of session_rows.
type sessionRow struct {
	Session
	// rowID is the Sequence of the event that created the session.
	rowID int64
	// caller is the project, client and user of a session that is grouped by them.
	caller    string
	isChanged bool
}

// sessionWriter assigns events to sessions, and rewrites each changed session once.
type sessionWriter struct {
	*transaction
	// sessionsByKey has each loaded session, by its ID and by the recorded id from which that is derived.
	sessionsByKey    map[string]*sessionRow
	sessionsByCaller map[string][]*sessionRow
}

func newSessionWriter(t *transaction) *sessionWriter {
	return &sessionWriter{t, map[string]*sessionRow{}, map[string][]*sessionRow{}}
}

// resolveSession sets the session of r and returns it. Server info that names no session belongs to none.
func (w *sessionWriter) resolveSession(r *parsedRecord) *sessionRow {
	var session *sessionRow
	key := cmp.Or(getAttribute(r.Event, event.AttrRunID), r.Event.SessionID, getAttribute(r.Event, event.AttrMCPSessionID), r.getPropagatedTraceID())
	switch {
	case key != "":
		session = w.loadSession(key)
	case r.Event.Type == event.TypeServerInfo:
		return nil
	default:
		session = w.resolveCallerSession(r)
	}
	if session.EventCount == 0 {
		session.rowID = r.row.Sequence
		session.StartTime = r.row.Time
		session.EndTime = r.row.Time
	}
	r.row.Session = session.ID
	return session
}

func (r *Record) getPropagatedTraceID() string {
	if r.HasParent {
		return r.TraceID
	}
	return ""
}

// loadSession returns the stored session for a recorded id, or a new one.
func (w *sessionWriter) loadSession(key string) *sessionRow {
	if session := w.sessionsByKey[key]; session != nil {
		return session
	}
	if !sessionIDPattern.MatchString(key) {
		w.sessionsByKey[key] = w.loadSession(event.DeriveSessionID(key, ""))
		return w.sessionsByKey[key]
	}
	session := &sessionRow{Session: Session{ID: key}}
	for _, stored := range w.readSessionRows(`WHERE name = ?`, key) {
		session = stored
	}
	w.sessionsByKey[key] = session
	return session
}

// resolveCallerSession returns the session of the same caller that is active within idleTimeout of r, or a new one.
func (w *sessionWriter) resolveCallerSession(r *parsedRecord) *sessionRow {
	caller := strings.Join([]string{strconv.Quote(limitText(r.Event.ProjectID, maxNameBytes)), strconv.Quote(r.row.Client), strconv.Quote(r.row.User)}, " ")
	for _, session := range slices.Backward(w.sessionsByCaller[caller]) {
		if session.StartTime-idleTimeout <= r.row.Time && r.row.Time <= session.EndTime+idleTimeout {
			return session
		}
	}
	key := event.DeriveSessionID(r.row.ID, caller)
	for scan := range w.query(`SELECT name FROM (SELECT name, start_time FROM session_rows WHERE caller = ? AND end_time >= ?
		ORDER BY end_time LIMIT 1) WHERE start_time <= ?`, caller, r.row.Time-idleTimeout, r.row.Time+idleTimeout) {
		scan(&key)
	}
	session := w.loadSession(key)
	session.caller = caller
	w.sessionsByCaller[caller] = append(w.sessionsByCaller[caller], session)
	return session
}

// addRecord does nothing for a nil s.
func (s *sessionRow) addRecord(r *parsedRecord) {
	if s == nil {
		return
	}
	e := &r.row
	s.countEvent(e)
	s.isChanged = true
	s.StartTime = min(s.StartTime, e.Time)
	s.EndTime = max(s.EndTime, e.getEndTime())
	s.Client = cmp.Or(s.Client, e.Client)
	s.User = cmp.Or(s.User, e.User)
	if s.Intent == "" {
		s.Intent = limitText(r.Event.UserIntent, maxSummaryBytes)
	}
	// Before a server has answered, its output carries a provisional name.
	isNewServer := e.Server != "" && !e.IsLogLine() && !slices.Contains(s.Servers, e.Server)
	if isNewServer && len(s.Servers) < maxSessionServers {
		s.Servers = append(s.Servers, e.Server)
	}
}

func (s *Session) countEvent(e *Event) {
	s.EventCount++
	s.CallCount += countIf(e.IsToolCall())
	s.ErrorCount += countIf(e.IsError)
	s.SecretCount += countIf(e.HasSecret)
	s.TokenCount += countIf(e.IsToolCall()) * (e.InputTokens + e.OutputTokens)
}

func (w *sessionWriter) flush() {
	for _, s := range w.sessionsByKey {
		if !s.isChanged {
			continue
		}
		s.isChanged = false
		w.exec(`INSERT OR REPLACE INTO session_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			s.rowID, s.ID, nullIfZero(s.caller), s.StartTime, s.EndTime, s.Client, s.User, s.Intent, encodeList(w.transaction, s.Servers),
			s.EventCount, s.CallCount, s.ErrorCount, s.SecretCount, s.TokenCount, s.FindingCount)
	}
}
