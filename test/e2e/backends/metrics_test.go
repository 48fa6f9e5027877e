package backends_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

var callSeriesPattern = regexp.MustCompile(`(?m)^mcp_calls_total\{.*\} (\d+)$`)

// sendAndScrape sends events, and returns the Prometheus exposition once it counts all of them.
func sendAndScrape(t *testing.T, events []string, overlays ...string) (exposition string) {
	collector := newCollector(t)
	address := testharness.ReserveAddress(t)
	collector.Configs = append(collector.Configs, testharness.ResolveRepositoryPath("config", "metrics.yaml"),
		"connectors: {span_metrics: {metrics_flush_interval: 500ms}, mcp_metrics: {flush_interval: 100ms}}")
	collector.Configs = append(collector.Configs, overlays...)
	collector.Env = []string{"OTELCOL_MCP_METRICS_ENDPOINT=" + address}
	collector.Start(t).Send(strings.Join(events, "\n"))
	testharness.WaitUntil(t, "every call to be counted", func() bool {
		exposition = fetchBody(t, "http://"+address+"/metrics")
		total := 0
		for _, match := range callSeriesPattern.FindAllStringSubmatch(exposition, -1) {
			eventCount, _ := strconv.Atoi(match[1])
			total += eventCount
		}
		return total == len(events) && strings.Contains(exposition, "mcp_server_operation_duration_seconds")
	})
	return exposition
}

func TestToolMetrics(t *testing.T) {
	t.Parallel()
	failedEvent := rawjson.Value(testharness.NewEvent(3, "")).With("is_error", "true").With("server_name", `"shop"`)
	exposition := sendAndScrape(t, []string{testharness.NewEvent(1, ""), testharness.NewEvent(2, ""), string(failedEvent)})
	const tool = `{gen_ai_tool_name="search",mcp_method_name="tools/call",`
	assert.Contains(t, exposition, "mcp_calls_total"+tool+`service_name="library",status_code="STATUS_CODE_UNSET"} 2`)
	assert.Contains(t, exposition, "mcp_calls_total"+tool+`service_name="shop",status_code="STATUS_CODE_ERROR"} 1`)
	assert.Contains(t, exposition, "mcp_duration_seconds_sum"+tool+`service_name="library",status_code="STATUS_CODE_UNSET"} 0.016`)
	assert.Regexp(t, `mcp_server_operation_duration_seconds_count\{error_type="tool_error",.*gen_ai_tool_name="search",.*service_name="shop"\} 1`, exposition)
	assert.Contains(t, exposition, `mcp_tokens_total{gen_ai_token_type="input",`+tool[1:]+`service_name="library"} 48`)
}

func TestMetricsCountSDKCallOnce(t *testing.T) {
	t.Parallel()
	sdkEvent := rawjson.Value(testharness.NewEvent(1, "")).With("timestamp", `"2026-01-01T00:00:00Z"`)
	recordedEvent := sdkEvent.With("id", rawjson.Quote(testharness.FormatEventID(2))).With("sdk_language", `"otelcol-mcp"`)
	exposition := sendAndScrape(t, []string{string(sdkEvent + "\n" + recordedEvent)})
	assert.Contains(t, exposition, `service_name="library",status_code="STATUS_CODE_UNSET"} 1`)
}

func TestMetricCardinalityLimit(t *testing.T) {
	t.Parallel()
	events := make([]string, 3000)
	for n := range events {
		name := fmt.Sprint(n, strings.Repeat(" pear", 100))
		events[n] = [...]string{
			fmt.Sprintf(`{"event_type":"mcp:tools/call","resource_name":%q}`, name),
			fmt.Sprintf(`{"event_type":%q}`, "mcp:"+name),
			fmt.Sprintf(`{"event_type":"mcp:tools/call","server_name":%q,"server_version":"%d"}`, name, n),
		}[n%3]
	}
	// Under the race detector, a scrape of every bucket can exceed the exporter's write timeout.
	exposition := sendAndScrape(t, events, "{connectors::span_metrics::histogram::disable: true, exporters::prometheus::write_timeout: 5m}")
	assert.LessOrEqual(t, len(callSeriesPattern.FindAllString(exposition, -1)), 2001)
	assert.True(t, strings.Contains(exposition, `mcp_calls_total{otel_metric_overflow="true"}`))
	assert.False(t, strings.Contains(exposition, strings.Repeat(" pear", 30)), "label values must be truncated")
}
