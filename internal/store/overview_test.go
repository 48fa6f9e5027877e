package store

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

// TestStatisticsMatchEvents compares random ranges, from seconds to days, with a count of the events themselves.
func TestStatisticsMatchEvents(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	s := acquireStore(t, t.TempDir())
	var events []*event.Event
	for n := range 600 {
		e := newCall(n, "")
		e.Time = baseTime.Add(time.Duration(rng.IntN(12))*7*time.Hour + time.Duration(rng.IntN(300_000))*time.Millisecond)
		e.ServerName = fmt.Sprint("server", rng.IntN(3))
		e.ClientName = fmt.Sprint("client", rng.IntN(3))
		e.ActorID = fmt.Sprint("user", rng.IntN(9))
		e.DurationMS = new(float64(rng.IntN(100)))
		e.IsError = new(rng.IntN(5) == 0)
		e.OutputTokens = new(rng.Int64N(50))
		events = append(events, e)
	}
	for batch := range slices.Chunk(events, 150) {
		writeEvents(t, s, batch...)
	}
	for range 40 {
		bounds := []Time{NewTime(events[rng.IntN(len(events))].Time), NewTime(events[rng.IntN(len(events))].Time) + 1}
		r := Range{slices.Min(bounds), slices.Max(bounds)}
		var expected Stats
		var durations []float64
		for _, e := range events {
			if r.contains(NewTime(e.Time)) {
				expected.Calls++
				expected.Errors += countIf(e.HasFailed())
				expected.OutputTokens += *e.OutputTokens
				durations = append(durations, *e.DurationMS)
			}
		}
		slices.Sort(durations)
		expected.ErrorRate = float64(expected.Errors) / float64(expected.Calls)
		expected.P50MS = &durations[(len(durations)*50+99)/100-1]
		expected.P95MS = &durations[(len(durations)*95+99)/100-1]
		overview := requireResult(s.GetOverview(t.Context(), r))(t)
		require.Equal(t, expected, overview.Total)
		require.LessOrEqual(t, len(overview.Series), maxSeriesPoints+1)
		var seriesCalls int64
		for _, point := range overview.Series {
			seriesCalls += point.Calls
		}
		assert.Equal(t, expected.Calls, seriesCalls)
		for _, groups := range [][]Group{overview.Servers, overview.Tools, overview.Clients, overview.Users} {
			assert.Equal(t, expected.Calls, sumCalls(groups))
		}
	}
}

func sumCalls(groups []Group) (callCount int64) {
	for _, group := range groups {
		callCount += group.Calls
	}
	return callCount
}

func TestBusyMinuteWithManyUsers(t *testing.T) {
	var events []*event.Event
	for n := range maxEdgeEvents + 1 {
		e := newCall(n, "")
		e.Time = baseTime.Add(time.Duration(n) * time.Millisecond)
		e.ActorID = fmt.Sprint("user", n)
		events = append(events, e)
	}
	s := createStore(t, events...)
	middle := NewTime(baseTime.Add(time.Second))
	assert.Zero(t, requireResult(s.GetOverview(t.Context(), Range{0, middle}))(t).Total.Calls)
	overview := requireResult(s.GetOverview(t.Context(), Range{middle, maxTime}))(t)
	assert.EqualValues(t, len(events), overview.Total.Calls)
	assert.Equal(t, OtherName, overview.Users[0].Name)
	assert.EqualValues(t, len(events)-maxRollupKeys, overview.Users[0].Calls)
}

func TestHistogramPrecision(t *testing.T) {
	for microseconds, expectedMS := range map[int64]float64{0: 0, 7: 0.007, 99: 0.099, 995: 1, 1449: 1.4, 1_550_000: 1600} {
		assert.InDelta(t, expectedMS, *histogram{{computeBinIndex(microseconds), 1}}.computePercentileMS(50), 1e-9)
	}
}

func FuzzDecodeRollup(f *testing.F) {
	f.Add(appendGroup(nil, rollupKey{"a", "b", "c"}, &counters{calls: 2, errors: 1, durations: histogram{{10, 1}, {312, 1}}}))
	f.Add([]byte{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x01})
	f.Fuzz(func(t *testing.T, encoded []byte) {
		decoded := rollup{}
		if decodeRollup(encoded, decoded.add) == nil {
			updated := requireResult(applyDelta(encoded, nil))(t)
			assert.NoError(t, decodeRollup(updated, func(key rollupKey, _ *counters) { assert.Contains(t, decoded, key) }))
		}
	})
}

func TestCallReportedTwiceCountsOnce(t *testing.T) {
	s := createStore(t, newCall(1, ""), addAttribute(newSessionCall(2, "ses_wrapper", "files"), event.AttrDuplicate, "true"))
	assert.EqualValues(t, 1, requireResult(s.GetOverview(t.Context(), AllTime))(t).Total.Calls)
	assert.EqualValues(t, 1, listSessions(t, s)[0].CallCount)
}
