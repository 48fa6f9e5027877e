package delivery

import (
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

func TestOutageDurability(t *testing.T) {
	const eventCount = 300
	for faultName, injectedFault := range map[string]testharness.Fault{
		"reset": testharness.ResetConnection, "429": testharness.RespondWithStatus(429), "500": testharness.RespondWithStatus(500), "hang": testharness.HangRequest,
		"redirect": func(w http.ResponseWriter, r *http.Request, _ rawjson.Value) bool {
			if r.Method == http.MethodPost {
				http.Redirect(w, r, "/login", http.StatusFound)
			}
			return true
		},
	} {
		for _, recoveryMode := range []string{"recovery", "SIGTERM", "SIGKILL"} {
			t.Run(faultName+"/"+recoveryMode, func(t *testing.T) {
				collector := startCollector(t, agentcatOnlyConfig)
				collector.API.SetFault(injectedFault)
				sendEvents(collector, 0, eventCount)
				testharness.WaitUntil(t, "failed attempts", func() bool { return collector.API.CountRequests() >= 100 })
				switch recoveryMode {
				case "SIGTERM":
					assert.Less(t, collector.Stop(), 10*time.Second)
				case "SIGKILL":
					collector.Kill()
				}
				require.Empty(t, collector.API.GetEvents())
				collector.API.SetFault(nil)
				if collector.HasExited() {
					collector.Start(t)
				}
				assert.Len(t, collector.API.WaitForEvents(t, eventCount), eventCount)
				collector.WaitForMetric(0, "otelcol_agentcat_queue_events")
				assert.Less(t, strings.Count(collector.GetOutput(), "\n"), 30, "logging during an outage must be rate-limited")
			})
		}
	}
}

func TestRetryBackoff(t *testing.T) {
	collector := startCollector(t, agentcatOnlyConfig)
	var mu sync.Mutex
	var attempts []time.Time
	collector.API.SetFault(func(w http.ResponseWriter, r *http.Request, body rawjson.Value) bool {
		mu.Lock()
		defer mu.Unlock()
		attempts = append(attempts, time.Now())
		if len(attempts) == 3 {
			w.Header().Set("Retry-After", "6")
		}
		return len(attempts) <= 3 && testharness.RespondWithStatus(http.StatusServiceUnavailable)(w, r, body)
	})
	sendEvents(collector, 0, 1)
	collector.API.WaitForEvents(t, 1)
	for i, minDelay := range []time.Duration{900 * time.Millisecond, 1800 * time.Millisecond, 6 * time.Second} {
		assert.GreaterOrEqual(t, attempts[i+1].Sub(attempts[i]), minDelay)
	}
	assert.EqualValues(t, 3, collector.GetMetric("otelcol_agentcat_events_retried", `reason="503"`))
}

// Server info succeeds throughout, which must not count as evidence against the events.
func TestGatewayFailure(t *testing.T) {
	const eventCount = 20
	for _, status := range []int{400, 401, 403, 404, 500} {
		t.Run(strconv.Itoa(status), func(t *testing.T) {
			collector := startCollector(t, agentcatOnlyConfig, shortBackoffConfig)
			sendEvents(collector, 0, eventCount)
			collector.WaitForMetric(eventCount, "otelcol_agentcat_events_delivered")
			collector.API.SetFault(func(w http.ResponseWriter, r *http.Request, body rawjson.Value) bool {
				return r.URL.Path == event.EventsPath && testharness.RespondWithStatus(status)(w, r, body)
			})
			sendEvents(collector, eventCount, 2*eventCount)
			testharness.WaitUntil(t, "30 retries for each event", func() bool {
				collector.Send(`{"event_type":"` + event.TypeServerInfo + `","project_id":"` + testharness.ProjectID + `","server_name":"library"}`)
				retryCount, _ := collector.LookupMetric("otelcol_agentcat_events_retried")
				return retryCount >= 30*eventCount
			})
			require.NotEmpty(t, collector.API.GetServerInfo())
			collector.API.SetFault(nil)
			collector.API.WaitForEvents(t, 2*eventCount)
			assert.Empty(t, listDeadLetterFiles(collector))
		})
	}
}

func TestFullQueue(t *testing.T) {
	collector := startCollector(t, agentcatOnlyConfig, `exporters: {agentcat: {sending_queue: {sizer: bytes, queue_size: 20000}}}`)
	collector.API.SetFault(testharness.ResetConnection)
	acceptedCount := fillQueue(t, collector, "a result")
	collector.WaitForOutput("sending_queue::queue_size")
	assert.EqualValues(t, 1, collector.GetMetric("otelcol_exporter_enqueue_failed_log_records", `exporter="agentcat"`))
	assert.EqualValues(t, 20000, collector.GetMetric("otelcol_exporter_queue_capacity", `data_type="logs"`))
	assert.Greater(t, collector.GetMetric("otelcol_exporter_queue_size", `data_type="logs"`), 18000.0)
	collector.API.SetFault(nil)
	collector.API.WaitForEvents(t, acceptedCount)
	sendEvents(collector, acceptedCount, acceptedCount+1)
	collector.API.WaitForEvents(t, acceptedCount+1)
}

// fillQueue posts events until one gets a 503, and returns how many were acknowledged.
func fillQueue(t *testing.T, collector *testharness.Collector, result string) int {
	for n := range 10_000 {
		status, responseText := testharness.Post(collector.GetURL()+event.EventsPath, "application/json", testharness.NewEvent(n, result))
		if status != http.StatusAccepted {
			require.Equal(t, http.StatusServiceUnavailable, status, responseText)
			require.NotZero(t, n)
			return n
		}
	}
	require.FailNow(t, "expected a 503 within 10,000 events")
	return 0
}
