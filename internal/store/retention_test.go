package store

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

func TestSizeLimit(t *testing.T) {
	const eventCount, batchSize = 4000, 500
	limits := Limits{MaxBytes: 4 << 20, MaxAge: time.Hour}
	s := acquireStore(t, t.TempDir())
	for start := 0; start < eventCount; start += batchSize {
		var events []*event.Event
		for n := start; n < start+batchSize; n++ {
			e := newCall(n, fmt.Sprint("word", n, strings.Repeat(" filler", 300)))
			e.SessionID = fmt.Sprint("ses_", n/70)
			e.IsError = new(n%10 == 0)
			events = append(events, e)
		}
		require.NoError(t, s.Write(t.Context(), newBatch(events...), limits))
		assert.LessOrEqual(t, requireResult(os.Stat(s.GetPath()))(t).Size(), limits.MaxBytes)
	}
	keptCount := requireResult(s.GetStatus(t.Context()))(t).EventCount
	assert.InDelta(t, 1200, keptCount, 500)
	assert.Empty(t, searchIDs(t, s, fmt.Sprint("word", eventCount-keptCount-1)))
	assert.Len(t, searchIDs(t, s, fmt.Sprint("word", eventCount-keptCount)), 1)

	total := requireResult(s.GetOverview(t.Context(), AllTime))(t).Total
	assert.Equal(t, keptCount, total.Calls)
	assert.Equal(t, keptCount/10, total.Errors)
	var sessionEventCount int64
	for _, session := range listSessions(t, s) {
		sessionEventCount += session.EventCount
	}
	assert.Equal(t, keptCount, sessionEventCount)
}

func TestLoweredSizeLimitShrinksFile(t *testing.T) {
	var events []*event.Event
	for n := range 100 {
		events = append(events, newCall(n, strings.Repeat("filler ", 15_000)))
	}
	s := createStore(t, events...)
	require.NoError(t, s.Prune(t.Context(), Limits{MaxBytes: 4 << 20, MaxAge: time.Hour}))
	assert.LessOrEqual(t, requireResult(os.Stat(s.GetPath()))(t).Size(), int64(4<<20))
	assert.Contains(t, searchIDs(t, s, "filler"), "evt_99")
}

func TestAgeLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limits := Limits{MaxBytes: 1 << 30, MaxAge: time.Hour}
		s := acquireStore(t, t.TempDir())
		old := newBatch(newListing(1, `{"name":"unused"}`), addAttribute(newFailedCall(2, "pears"), event.AttrResultSecrets, "00000000000000aa"))
		old.Findings = []Finding{{ID: "f", Time: NewTime(old.Records[1].Event.Time), SpanID: old.Records[1].SpanID}}
		require.NoError(t, s.Write(t.Context(), old, limits))
		time.Sleep(40 * time.Minute)
		require.NoError(t, s.Write(t.Context(), newBatch(newCall(3, "pears")), limits))
		assert.Len(t, searchIDs(t, s, "pears"), 2)

		time.Sleep(40 * time.Minute)
		require.NoError(t, s.Prune(t.Context(), limits))
		assert.Equal(t, []string{"evt_3"}, searchIDs(t, s, "pears"))
		startTime := NewTime(newCall(3, "").Time)
		expected := Session{ID: "ses_1", StartTime: startTime, EndTime: startTime + 10_000, Servers: []string{"files"}, EventCount: 1, CallCount: 1}
		assert.Equal(t, []Session{expected}, listSessions(t, s))
		assert.Zero(t, requireResult(s.GetSecurity(t.Context(), AllTime, 0, 10))(t))
		tools := requireResult(s.ListTools(t.Context(), AllTime))(t)
		assert.Len(t, tools.Tools, 1)
		assert.Empty(t, tools.Failures)

		time.Sleep(40 * time.Minute)
		require.NoError(t, s.Prune(t.Context(), limits))
		assert.Empty(t, listSessions(t, s))
		assert.Empty(t, requireResult(read(t.Context(), s, (*transaction).listShards))(t))
		writeEvents(t, s, newCall(4, "pears"))
		assert.Equal(t, []string{"evt_4"}, searchIDs(t, s, "pears"))
	})
}

func TestLargeEventIsTruncated(t *testing.T) {
	largeIntent := newCall(3, "")
	largeIntent.UserIntent = "plums " + strings.Repeat("x", 5<<20)
	s := acquireStore(t, t.TempDir())
	batch := newBatch(newCall(1, "pears"), newCall(2, "apples "+strings.Repeat("x", 5<<20)), largeIntent)
	require.NoError(t, s.Write(t.Context(), batch, Limits{MaxBytes: 4 << 20, MaxAge: time.Hour}))
	for i, word := range []string{"pears", "apples", "plums"} {
		assert.Equal(t, []string{fmt.Sprint("evt_", i+1)}, searchIDs(t, s, word+" session:ses_1"))
		assert.LessOrEqual(t, len(requireResult(s.GetEvent(t.Context(), int64(i+1)))(t).Payload), 256<<10)
	}
}
