package proxy

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

func TestStalledClients(t *testing.T) {
	testharness.SkipUnderRaceDetector(t)
	collector, proxyURL := startProxy(t, startUpstream(t, respondWith("application/json", emptyResult)), "")
	testharness.StartStalledSenders(t, strings.TrimPrefix(proxyURL, "http://"), "/mcp", 4000, 120_000)
	collector.WaitForMetricAtLeast(1, "otelcol_mcp_proxy_unrecorded", `reason="overloaded"`)
	_, err := postCall(proxyURL, buildCall("healthy", ""))
	require.NoError(t, err)
	waitForCalls(t, collector.API, []string{"healthy"})
	peakBytes := collector.ReadUsage().PeakBytes
	t.Logf("peak memory: %d MiB", peakBytes>>20)
	assert.Less(t, peakBytes, int64(testharness.ContainerLimitBytes))
}
