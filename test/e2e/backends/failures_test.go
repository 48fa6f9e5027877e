package backends_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// sendEvents sends the events [start, end) in one request.
func sendEvents(collector *testharness.Collector, start, end int) {
	var events []string
	for n := start; n < end; n++ {
		events = append(events, testharness.NewEvent(n, "pears"))
	}
	collector.Send(strings.Join(events, "\n"))
}

// rejectEvent responds 400 to each request that holds the nth event.
func rejectEvent(n int) testharness.Fault {
	return func(w http.ResponseWriter, r *http.Request, body rawjson.Value) bool {
		return strings.Contains(string(body), testharness.FormatEventID(n)) && testharness.RespondWithStatus(http.StatusBadRequest)(w, r, body)
	}
}

func TestEveryBackendRecoversFromEveryStatus(t *testing.T) {
	t.Parallel()
	collector := newCollector(t)
	mocks := map[string]*testharness.MockOTLP{}
	for name := range backends {
		mocks[name] = attachBackend(t, collector, name)
	}
	collector.Start(t)
	const eventsPerStatus = 10
	eventCount := 0
	for _, status := range []int{400, 401, 403, 404, 408, 413, 500, 520, 530} {
		failureCounts := map[string]*atomic.Int64{}
		for name, mock := range mocks {
			failureCount := &atomic.Int64{}
			failureCounts[name] = failureCount
			mock.SetFault(func(w http.ResponseWriter, r *http.Request, body rawjson.Value) bool {
				failureCount.Add(1)
				return testharness.RespondWithStatus(status)(w, r, body)
			})
		}
		sendEvents(collector, eventCount, eventCount+eventsPerStatus)
		eventCount += eventsPerStatus
		for name, mock := range mocks {
			testharness.WaitUntil(t, fmt.Sprintf("%s to respond %d", name, status), func() bool { return failureCounts[name].Load() >= 12 })
			mock.SetFault(nil)
		}
		collector.WaitForMetric(0, "otelcol_journal_backlog_items")
	}
	assert.Zero(t, collector.GetMetric("otelcol_journal_dead_letter_items"))
	expectedIDs := testharness.FormatEventIDs(0, eventCount)
	for name, mock := range mocks {
		recordIDs, spanIDs := mock.GetEventIDs()
		assert.Equal(t, expectedIDs, spanIDs, name)
		if name != "jaeger" {
			assert.Equal(t, expectedIDs, recordIDs, name)
		}
	}
}

func TestDeadLetterIsReplayedToOneBackend(t *testing.T) {
	t.Parallel()
	collector := newCollector(t)
	strict := attachBackend(t, collector, "datadog")
	lenient := attachBackend(t, collector, "honeycomb")
	strict.SetFault(rejectEvent(17))
	sendEvents(collector.Start(t), 0, 50)
	ids := testharness.FormatEventIDs(0, 50)
	strict.AssertEventsOnce(t, slices.Concat(ids[:17], ids[18:]))
	collector.WaitForMetric(2, "otelcol_journal_dead_letter_items", "datadog")
	collector.Reload()

	strict.SetFault(nil)
	for _, directoryName := range []string{"logs-datadog", "traces-datadog"} {
		require.NoError(t, os.WriteFile(filepath.Join(collector.StateDir, "journal", "pipelines", directoryName, "replay"), nil, 0o600))
	}
	strict.AssertEventsOnce(t, ids)
	collector.WaitForMetric(0, "otelcol_journal_dead_letter_items")
	collector.WaitForMetric(0, "otelcol_journal_backlog_items")
	lenient.AssertEventsOnce(t, ids)
	collector.API.WaitForEvents(t, len(ids))
	assert.Equal(t, 1, collector.API.CountCopies(ids[17]))
}

func TestFilteredRecordsDuringOutageCauseNoDeadLetters(t *testing.T) {
	t.Parallel()
	collector := newCollector(t)
	mock := attachBackend(t, collector, "otlp")
	mock.SetFault(testharness.RespondWithStatus(http.StatusUnauthorized))
	collector.Configs = append(collector.Configs, fmt.Sprintf(`
connectors::journal::max_retry_interval: 5ms
processors::filter/one: {logs: {log_record: ['attributes["agentcat.event.id"] != %q']}}
service::pipelines::logs/otlp::processors: [filter/one]`, testharness.FormatEventID(0)))
	sendEvents(collector.Start(t), 0, 100)
	collector.WaitForMetricAtLeast(100, "otelcol_journal_requests_failed", "logs/otlp")
	mock.SetFault(nil)
	assert.Len(t, mock.WaitForRecords(t, 1), 1)
	assert.Zero(t, collector.GetMetric("otelcol_journal_dead_letter_items"))
}

func TestRetryAfterOfBackendIsHonored(t *testing.T) {
	t.Parallel()
	collector := newCollector(t)
	mock := attachBackend(t, collector, "jaeger")
	mock.SetFault(func(w http.ResponseWriter, r *http.Request, body rawjson.Value) bool {
		w.Header().Set("Retry-After", "60")
		return testharness.RespondWithStatus(http.StatusTooManyRequests)(w, r, body)
	})
	sendEvents(collector.Start(t), 0, 1)
	collector.WaitForMetricAtLeast(2, "otelcol_journal_backlog_age_seconds", "traces/jaeger")
	assert.EqualValues(t, 1, collector.GetMetric("otelcol_journal_requests_failed", "traces/jaeger"))
}
