package backends_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

func TestStoredQueuesAreDelivered(t *testing.T) {
	t.Parallel()
	collector := newCollector(t)
	collector.StateDir = testharness.NewStateWithStoredQueues(t)
	otlp := attachBackend(t, collector, "otlp")
	honeycomb := attachBackend(t, collector, "honeycomb")
	honeycomb.Down.Store(true)
	collector.Start(t)
	otlp.AssertEventsOnce(t, testharness.FormatEventIDs(100, 105))
	testharness.WaitUntil(t, "both backends' queues to be deleted", func() bool {
		paths, err := filepath.Glob(filepath.Join(collector.StateDir, "queues", "*otlp_http*"))
		return err == nil && len(paths) == 0
	})
	collector.WaitForMetric(0, "otelcol_journal_backlog_items", "/otlp")
	collector.Kill()

	honeycomb.Down.Store(false)
	collector.Start(t).WaitForOutput("exporter_kafka__logs")
	honeycomb.AssertEventsOnce(t, testharness.FormatEventIDs(200, 205))
	otlp.AssertEventsOnce(t, testharness.FormatEventIDs(100, 105))
	assert.Empty(t, collector.API.GetEvents())
}

// The overrides are those in docs/backends.md of release 2e0c17b.
func TestReleasedOverridesLoseNoSpans(t *testing.T) {
	t.Parallel()
	collector := newCollector(t)
	mock := attachBackend(t, collector, "honeycomb")
	collector.Configs = append(collector.Configs, `
exporters:
  nop:
  otlp_http/honeycomb:
    headers: {x-honeycomb-dataset: mcp}
    sending_queue: {queue_size: 4294967296}
service:
  pipelines:
    logs/honeycomb: {receivers: [forward/redacted], exporters: [nop]}
`, "extensions::file_storage/queues::fsync: true")
	mock.Down.Store(true)
	sendEvents(collector.Start(t), 0, 20)
	collector.WaitForMetricAtLeast(1, "otelcol_journal_requests_failed", "traces/honeycomb")
	collector.Kill()
	mock.Down.Store(false)
	collector.Start(t)
	assert.Len(t, mock.WaitForSpans(t, 20), 20)
	assert.Equal(t, "mcp", mock.GetRequests()[0].Header.Get("x-honeycomb-dataset"))
	assert.Empty(t, mock.GetRecords())
}

// The operator's pipelines keep their own persistent queue, whose files the journal must leave alone.
func TestPipelinesOnForwardRedacted(t *testing.T) {
	t.Parallel()
	collector := newCollector(t)
	collector.StateDir = testharness.NewStateWithStoredQueues(t)
	collector.OTLP = testharness.StartMockOTLP(t)
	collector.Configs = append(collector.Configs, `
exporters:
  otlp_http/otlp: {endpoint: "${env:OTLP_URL}", sending_queue: {storage: file_storage/queues}}
service:
  extensions/otlp: [file_storage/queues]
  pipelines:
    logs/otlp: {receivers: [forward/redacted], exporters: [otlp_http/otlp]}
    traces/otlp: {receivers: [forward/redacted], exporters: [otlp_http/otlp]}
`)
	sendEvents(collector.Start(t), 105, 110)
	collector.OTLP.AssertEventsOnce(t, testharness.FormatEventIDs(100, 110))
	assert.NotContains(t, collector.OTLP.GetBodies(), testharness.NewToken(105))
	collector.API.WaitForEvents(t, 5)
	collector.WaitForOutput("exporter_kafka__logs")
	assert.NotContains(t, collector.GetOutput(), "exporter_otlp_http_otlp_logs")
}
