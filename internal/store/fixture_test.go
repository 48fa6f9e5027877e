package store

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

var (
	baseTime   = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	wideLimits = Limits{MaxBytes: 1 << 30, MaxAge: 1000 * time.Hour}
)

func acquireStore(t testing.TB, directory string) *Store {
	s, err := Acquire(directory)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Release()) })
	return s
}

// newCall returns the nth tool call, which starts n seconds after baseTime.
func newCall(n int, result string) *event.Event {
	return &event.Event{
		ID: fmt.Sprint("evt_", n), Type: toolCallType, Time: baseTime.Add(time.Duration(n) * time.Second), SessionID: "ses_1",
		ServerName: "files", ResourceName: "read", DurationMS: new(10.0),
		Response: `{"content":[` + event.NewTextBlock(result) + `]}`,
	}
}

func newFailedCall(n int, message string) *event.Event {
	e := newCall(n, "")
	e.IsError = new(true)
	e.Error = new(rawjson.Builder).AddString("message", message).Build()
	return e
}

func newListing(n int, tools string) *event.Event {
	e := newCall(n, "")
	e.Type = "mcp:tools/list"
	e.ResourceName = ""
	e.Response = rawjson.Value(`{"tools":[` + tools + `]}`)
	return e
}

func addAttribute(e *event.Event, key, value string) *event.Event {
	e.Hints.Attributes = append(e.Hints.Attributes, event.Pair{Key: key, Value: value})
	return e
}

func newBatch(events ...*event.Event) (batch Batch) {
	for _, e := range events {
		batch.Records = append(batch.Records, Record{Event: e, SpanID: uint64(e.Time.Unix())})
	}
	return batch
}

func writeEvents(t testing.TB, s *Store, events ...*event.Event) {
	require.NoError(t, s.Write(t.Context(), newBatch(events...), wideLimits))
}

func createStore(t testing.TB, events ...*event.Event) *Store {
	s := acquireStore(t, t.TempDir())
	writeEvents(t, s, events...)
	return s
}

// requireResult returns a function that unwraps the two results of a query.
func requireResult[Result any](result Result, err error) func(testing.TB) Result {
	return func(t testing.TB) Result {
		t.Helper()
		require.NoError(t, err)
		return result
	}
}

func searchIDs(t testing.TB, s *Store, text string) (ids []string) {
	request := SearchRequest{Query: requireResult(ParseQuery(text))(t), Range: AllTime, Limit: 100}
	for _, match := range requireResult(s.Search(t.Context(), request))(t).Events {
		ids = append(ids, match.ID)
	}
	return ids
}

func listSessions(t testing.TB, s *Store) []Session {
	return requireResult(s.ListSessions(t.Context(), SessionQuery{Range: AllTime, Limit: 1000}))(t).Sessions
}
