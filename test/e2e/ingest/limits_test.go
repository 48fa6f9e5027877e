package ingest

import (
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// startContainerCollector runs the default configuration with the memory setting of the shipped container.
func startContainerCollector(t *testing.T) *testharness.Collector {
	testharness.SkipUnderRaceDetector(t)
	t.Setenv("GOMEMLIMIT", "400MiB")
	collector := startCollector(t)
	t.Cleanup(func() {
		peakBytes := collector.ReadUsage().PeakBytes
		t.Logf("peak memory: %d MiB", peakBytes>>20)
		assert.Less(t, peakBytes, int64(testharness.ContainerLimitBytes))
	})
	return collector
}

// sendWithRetries posts body until the status is not 503, requires 202, and returns the number of attempts.
func sendWithRetries(t *testing.T, collector *testharness.Collector, body string) (attemptCount int) {
	for deadline := time.Now().Add(2 * testharness.DefaultTimeout); ; time.Sleep(500 * time.Millisecond) {
		attemptCount++
		status, response := postEvent(collector, body, "User-Agent", "test")
		if status != http.StatusServiceUnavailable || time.Now().After(deadline) {
			assert.Equal(t, http.StatusAccepted, status, response)
			return attemptCount
		}
	}
}

func TestMaximumSizeBodies(t *testing.T) {
	const bodyCount = 6
	const sentence = "The quick brown fox. "
	collector := startContainerCollector(t)
	text := strings.Repeat(sentence, (32<<20-2000)/len(sentence))
	var senders sync.WaitGroup
	for i := range bodyCount {
		senders.Go(func() { sendWithRetries(t, collector, testharness.NewEvent(i, text)) })
	}
	collector.Send(testharness.NewEvent(bodyCount, "pears"))
	senders.Wait()
	collector.API.WaitForEvents(t, bodyCount+1)
}

func TestSendersStalledInHeaders(t *testing.T) {
	collector := startContainerCollector(t)
	headers := "POST / HTTP/1.1\r\n" + strings.Repeat("X-Padding: "+strings.Repeat("a", 1000)+"\r\n", 30)
	for range 6000 {
		conn, err := net.Dial("tcp", collector.Address)
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		_, err = io.WriteString(conn, headers)
		require.NoError(t, err)
	}
	collector.Send(testharness.NewEvent(1, "pears"))
	status, _ := postEvent(collector, "{}", "X-Padding", strings.Repeat("a", 64<<10))
	assert.Equal(t, http.StatusRequestHeaderFieldsTooLarge, status)
}

func TestStalledSenders(t *testing.T) {
	collector := startContainerCollector(t)
	testharness.StartStalledSenders(t, collector.Address, event.EventsPath, 6000, 120_000)
	collector.WaitForMetricAtLeast(1, "otelcol_mcp_requests_refused", `status="503"`)
	collector.Send(testharness.NewEvent(1, "pears"))
	attemptCount := sendWithRetries(t, collector, testharness.NewEvent(2, strings.Repeat("pears ", 400_000)))
	t.Logf("attempts for a 2.4 MB event: %d", attemptCount)
	_, hasTimeouts := collector.LookupMetric("otelcol_mcp_requests_refused", `status="408"`)
	require.False(t, hasTimeouts, "the event must be admitted before the stalled requests reach read_timeout")
}
