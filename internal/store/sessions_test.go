package store

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

func newSessionCall(n int, sessionID, server string) *event.Event {
	e := newCall(n, "")
	e.SessionID = sessionID
	e.ServerName = server
	return e
}

func TestSessionGrouping(t *testing.T) {
	otherUser := newSessionCall(7, "", "f")
	otherUser.ActorID = "user-2"
	serverInfo := newSessionCall(8, "", "g")
	serverInfo.Type = event.TypeServerInfo
	events := []*event.Event{
		addAttribute(newSessionCall(1, "ses_a", "a"), event.AttrRunID, "run_1"), addAttribute(newSessionCall(2, "ses_b", "b"), event.AttrRunID, "run_1"),
		newSessionCall(3, "../odd id", "c"), newSessionCall(4, "../odd id", "c2"),
		newSessionCall(5, "", "d"), otherUser, serverInfo, newSessionCall(1500, "", "e"), newSessionCall(3000, "", "e2"), newSessionCall(5000, "", "h"),
	}
	separately := acquireStore(t, t.TempDir())
	for _, e := range events {
		writeEvents(t, separately, e)
	}
	for _, s := range []*Store{createStore(t, events...), separately} {
		var groups []string
		for _, session := range listSessions(t, s) {
			assert.Regexp(t, sessionIDPattern, session.ID)
			groups = append(groups, strings.Join(session.Servers, "+"))
		}
		assert.Equal(t, []string{"h", "d+e+e2", "f", "c+c2", "a+b"}, groups)
		assert.Equal(t, []string{"evt_2"}, searchIDs(t, s, "session:ses_b"))
	}
}

func TestSessionOrder(t *testing.T) {
	failed := newFailedCall(3, "broken")
	failed.SessionID = "failure"
	masked := newCall(2, "password=[REDACTED:key]")
	masked.SessionID = "credential"
	authenticated := addAttribute(newSessionCall(4, "header", "files"), event.AttrRequestSecrets, "00000000000000aa")
	authenticated.Parameters = `{"arguments":{},"extra":{"header":{"Authorization":"[REDACTED:key]"}}}`
	batch := newBatch(newSessionCall(1, "finding", "files"), masked, failed, authenticated, newSessionCall(5, "plain", "files"))
	finding := Finding{ID: "f", Time: NewTime(batch.Records[0].Event.Time), SpanID: batch.Records[0].SpanID}
	batch.Findings = []Finding{finding, finding}
	s := acquireStore(t, t.TempDir())
	require.NoError(t, s.Write(t.Context(), batch, wideLimits))
	assert.EqualValues(t, 1, listSessions(t, s)[0].FindingCount)

	for expected, query := range map[string]SessionQuery{
		"finding credential failure plain header 0": {Range: AllTime, Limit: 5},
		"credential failure 3":                      {Range: AllTime, Offset: 1, Limit: 2},
		"plain header 2":                            {Range: AllTime, IsByTime: true, Limit: 2},
		"credential failure 0":                      {Range: Range{NewTime(masked.Time), NewTime(authenticated.Time)}, Limit: 5},
	} {
		list := requireResult(s.ListSessions(t.Context(), query))(t)
		var ids string
		for _, session := range list.Sessions {
			ids += session.ID + " "
		}
		assert.Equal(t, expected, fmt.Sprint(ids, list.NextOffset))
	}
}

func TestTimelineAndExportOrder(t *testing.T) {
	const eventCount = 1200
	var events []*event.Event
	for n := range eventCount {
		e := newCall(n, "")
		e.Time = baseTime.Add(-time.Duration(n/3) * time.Second) // they arrive latest first, three at each time
		e.Parameters = "{\n\"n\": 1}"
		events = append(events, e)
	}
	var expected []string
	for n := range eventCount {
		expected = append(expected, fmt.Sprint("evt_", (eventCount-1-n)/3*3+n%3))
	}
	s := createStore(t, events...)

	var timelineIDs []string
	query := TimelineQuery{SessionID: "ses_1", Range: AllTime, Limit: 100}
	for previousStart := int64(0); len(timelineIDs) == 0 || query.Start != 0; {
		timeline := requireResult(s.GetTimeline(t.Context(), query))(t)
		assert.Equal(t, previousStart, timeline.PreviousStart)
		for _, e := range timeline.Events {
			timelineIDs = append(timelineIDs, e.ID)
		}
		previousStart = timeline.Events[0].Sequence
		query.Start = timeline.NextStart
	}
	assert.Equal(t, expected, timelineIDs)

	query.Around = 600
	assert.EqualValues(t, 600, requireResult(s.GetTimeline(t.Context(), query))(t).Events[50].Sequence)

	var export strings.Builder
	require.NoError(t, s.ExportSession(t.Context(), "ses_1", AllTime, &export))
	var exportedIDs []string
	for line := range strings.Lines(export.String()) {
		exportedIDs = append(exportedIDs, requireResult(rawjson.Parse(line))(t).Get("id").Str())
	}
	assert.Equal(t, expected, exportedIDs)
}

func TestLogLinesOfCall(t *testing.T) {
	newOutput := func(n int, server string) *event.Event {
		e := addAttribute(newSessionCall(n, "ses_1", server), event.AttrOutputStream, "stderr")
		e.Type = event.TypeOutput
		e.Parameters = rawjson.Value(fmt.Sprintf(`{"text":"line %d"}`, n))
		return e
	}
	call := newCall(2, "")
	call.DurationMS = new(3500.0)
	message := newCall(5, "")
	message.Type = logMessageType
	message.Parameters = `{"request":{"params":{"level":"warning","data":{"free":0}}}}`
	s := createStore(t, call, newOutput(1, "files"), newOutput(3, "files"), newOutput(4, "other"), message, newOutput(6, "files"))
	expected := []LogLine{{NewTime(baseTime) + 3e6, "stderr", "line 3"}, {NewTime(message.Time), "warning", `{"free":0}`}}
	assert.Equal(t, expected, requireResult(s.GetEvent(t.Context(), 1))(t).LogLines)
}
