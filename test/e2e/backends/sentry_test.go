package backends_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

func TestSentryDashboardAttributes(t *testing.T) {
	t.Parallel()
	collector := newCollector(t)
	sentry := attachBackend(t, collector, "sentry")
	other := attachBackend(t, collector, "otlp")
	collector.Start(t).Send(testharness.NewEvent(1, "pears") + `
		{"event_type":"mcp:prompts/get","resource_name":"greeting","parameters":{"extra":{"requestId":1}}}
		{"event_type":"mcp:notifications/initialized"}`)

	expectedBySpanName := map[string]map[string]string{
		"tools/call search":         {"sentry.op": "mcp.server", "mcp.tool.name": "search", "mcp.transport": "http", "mcp.client.name": "test-client"},
		"prompts/get greeting":      {"sentry.op": "mcp.server", "mcp.prompt.name": "greeting", "mcp.transport": "stdio"},
		"notifications/initialized": {"sentry.op": ""},
	}
	for _, span := range sentry.WaitForSpans(t, 3) {
		assert.Contains(t, expectedBySpanName, span.Name())
		for key, expected := range expectedBySpanName[span.Name()] {
			assert.Equal(t, expected, testharness.GetAttribute(span.Attributes(), key), "%s: %s", span.Name(), key)
		}
	}
	assert.Empty(t, testharness.GetAttribute(other.WaitForSpans(t, 3)[0].Attributes(), "sentry.op"))
}
