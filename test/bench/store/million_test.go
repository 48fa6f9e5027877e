//go:build bench && unix

package store

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// storeConfig has no journal and no redaction, so the process does little besides the store's work.
const storeConfig = `
receivers:
  mcp: {ingest: {endpoint: "${env:INGEST_ADDRESS}"}}
processors:
  mcp_guard: {results: false}
exporters:
  mcp_store:
extensions:
  mcp_ui: {endpoint: "127.0.0.1:0"}
service:
  extensions: [mcp_ui]
  pipelines:
    logs: {receivers: [mcp], processors: [mcp_guard], exporters: [mcp_store]}
`

// sendWorkload returns the collector's CPU seconds for each event, and the size of an event.
func sendWorkload(c *testharness.Collector, recording *workload, eventCount int) (cpuSeconds float64, eventBytes int) {
	const batchSize = 400 // about the journal's largest batch
	cpuBefore := c.ReadUsage().CPU
	sentBytes := 0
	for range eventCount / batchSize {
		var body strings.Builder
		for _, e := range recording.generateBatch(batchSize) {
			body.WriteString(string(e.Encode()) + "\n")
		}
		sentBytes += body.Len()
		c.Send(body.String())
	}
	return (c.ReadUsage().CPU - cpuBefore).Seconds() / float64(eventCount), sentBytes / eventCount
}

// BenchmarkStoreMillion sends a million events, or $STORE_EVENTS, to the built collector and then requests each page.
// Memory is that of the whole process. The store's CPU time is the process's, less that of one with the store disabled.
func BenchmarkStoreMillion(b *testing.B) {
	const baselineEventCount = 40_000
	eventCount, err := strconv.Atoi(cmp.Or(os.Getenv("STORE_EVENTS"), "1000000"))
	require.NoError(b, err)
	baseline := (&testharness.Collector{Configs: []string{storeConfig, "exporters::mcp_store::enabled: false"}}).Start(b)
	baselineSeconds, _ := sendWorkload(baseline, newWorkload(b, baselineEventCount), baselineEventCount)
	baseline.Stop()

	c := (&testharness.Collector{Configs: []string{storeConfig}}).Start(b)
	recording := newWorkload(b, eventCount)
	processSeconds, eventBytes := sendWorkload(c, recording, eventCount)
	eventsPerCPUSecond := 1 / (processSeconds - baselineSeconds)
	status := c.QueryUI("delivery").Get("store")
	require.EqualValues(b, strconv.Itoa(eventCount), status.Get("event_count"))
	storeBytes, _ := status.Get("size_bytes").Int()

	var slowest time.Duration
	for _, path := range listPaths(eventCount, recording.startTime) {
		wallTime, cpuTime := measurePage(b, c, path)
		fmt.Printf("%6.1f ms, %3d ms of CPU  %s\n", wallTime.Seconds()*1000, cpuTime.Milliseconds(), path)
		slowest = max(slowest, wallTime)
	}
	peakMB := float64(c.ReadUsage().PeakBytes) / 1e6
	fmt.Printf("events/cpu-s: %.0f for the store, %.0f for the process, %.0f without the store\n", eventsPerCPUSecond, 1/processSeconds, 1/baselineSeconds)
	fmt.Printf("%.0f MB peak, %d B/event sent, %d B/event stored\n", peakMB, eventBytes, storeBytes/int64(eventCount))
	assert.GreaterOrEqual(b, eventsPerCPUSecond, 5000.0)
	assert.Less(b, slowest, 200*time.Millisecond)
	assert.Less(b, peakMB, 300.0)
}

func listPaths(eventCount int, startTime time.Time) []string {
	formatOffset := func(fraction float64) string {
		return url.QueryEscape(startTime.Add(time.Duration(fraction * float64(eventCount) * float64(eventInterval))).Format(time.RFC3339))
	}
	unalignedRange := "from=" + formatOffset(0.0137) + "&to=" + formatOffset(0.9137)
	paths := []string{
		"/", "/?range=24h", "/?" + unalignedRange, "/sessions", "/sessions?sort=recent", "/sessions?to=" + formatOffset(0.01), "/sessions/run_100",
		"/tools", "/tools?" + unalignedRange, "/tool?server=server-1&name=tool_0", "/security", "/delivery", "/search?q=return&to=" + formatOffset(0.01),
		"/api/v1/sessions", "/api/v1/tools", "/api/v1/events?q=func",
	}
	for _, query := range []string{"", "return", "item1234", "absentword", "tool:tool_3 status:error", "mutex server:server-2 user:user-7", "func item77", `"return func the"`, "§"} {
		paths = append(paths, "/search?q="+url.QueryEscape(query))
	}
	return paths
}

// measurePage returns the median wall time and the mean CPU time of five requests.
func measurePage(b *testing.B, c *testharness.Collector, path string) (wallTime, cpuTime time.Duration) {
	const requestCount = 5
	cpuBefore := c.ReadUsage().CPU
	var durations []time.Duration
	for range requestCount {
		start := time.Now()
		status, body := c.RequestUI(path)
		durations = append(durations, time.Since(start))
		require.Equal(b, http.StatusOK, status, body)
	}
	slices.Sort(durations)
	return durations[requestCount/2], (c.ReadUsage().CPU - cpuBefore) / requestCount
}
