package storeexporter

import (
	"os"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/exporter/exportertest"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/otelcolmcp/otelcol-mcp/exporter/storeexporter/internal/metadata"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/deliverystatus"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/otelmap"
	"github.com/otelcolmcp/otelcol-mcp/internal/diskspace"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/store"
)

func newTestConfig(t *testing.T) *Config {
	cfg := createDefaultConfig().(*Config)
	cfg.Directory = t.TempDir()
	return cfg
}

func startExporter(t *testing.T, cfg *Config) *storeExporter {
	e := newStoreExporter(cfg, exportertest.NewNopSettings(metadata.Type))
	require.NoError(t, e.Start(t.Context(), componenttest.NewNopHost()))
	t.Cleanup(func() { require.NoError(t, e.Shutdown(t.Context())) })
	return e
}

func listEvents(t *testing.T, e *storeExporter) []store.Match {
	result, err := e.store.Search(t.Context(), store.SearchRequest{Range: store.AllTime, Limit: 100})
	require.NoError(t, err)
	return result.Events
}

func newEntries() []*otelmap.Entry {
	return []*otelmap.Entry{otelmap.NewEntry(event.Decode(`{"id":"evt_1","event_type":"mcp:tools/call","timestamp":"2026-01-01T00:00:00.000Z",
		"resource_name":"read","server_name":"files","session_id":"ses_1","duration":3,"output_tokens":1,"tags":{"env":"test"},
		"otelcol_mcp":{"version":1,"attributes":{"mcp.run.id":"run_1"}},"response":{"content":[]}}`))}
}

func TestEventRoundTrip(t *testing.T) {
	e := startExporter(t, newTestConfig(t))
	e.receivesLogs = true
	entries := newEntries()
	require.NoError(t, e.consumeTraces(t.Context(), otelmap.BuildTraces(entries, func(*otelmap.Entry, ptrace.Span) {})))
	require.NoError(t, e.consumeLogs(t.Context(), otelmap.BuildLogs(entries, time.Now())))
	events := listEvents(t, e)
	require.Len(t, events, 1)
	assert.Equal(t, "run_1", events[0].Session)
	assert.JSONEq(t, string(entries[0].Event.Encode()), string(events[0].Payload))
}

func TestOwnSpansWithoutLogsPipeline(t *testing.T) {
	e := startExporter(t, newTestConfig(t))
	require.NoError(t, e.consumeTraces(t.Context(), otelmap.BuildTraces(newEntries(), func(*otelmap.Entry, ptrace.Span) {})))
	assert.Equal(t, "evt_1", listEvents(t, e)[0].ID)
}

func TestForeignSpans(t *testing.T) {
	newTraces := func(kind ptrace.SpanKind, spanID, parentID byte, method string) ptrace.Traces {
		traces := ptrace.NewTraces()
		span := traces.ResourceSpans().AppendEmpty().ScopeSpans().AppendEmpty().Spans().AppendEmpty()
		span.SetKind(kind)
		span.SetTraceID(pcommon.TraceID{1})
		span.SetSpanID(pcommon.SpanID{spanID})
		span.SetParentSpanID(pcommon.SpanID{parentID})
		span.SetStartTimestamp(pcommon.Timestamp(time.Duration(spanID) * time.Hour))
		if method != "" {
			span.Attributes().PutStr(event.AttrMethod, method)
		}
		return traces
	}
	const agentSpanID = 9
	e := startExporter(t, newTestConfig(t))
	for range 2 {
		for _, traces := range []ptrace.Traces{
			newTraces(ptrace.SpanKindInternal, agentSpanID, 0, ""),
			newTraces(ptrace.SpanKindServer, 2, 1, "tools/call"), newTraces(ptrace.SpanKindClient, 1, agentSpanID, "tools/call"),
			newTraces(ptrace.SpanKindClient, 3, agentSpanID, "tools/call"), newTraces(ptrace.SpanKindServer, 4, 3, "tools/call"),
			newTraces(ptrace.SpanKindServer, 5, agentSpanID, "tools/call"), newTraces(ptrace.SpanKindServer, 6, agentSpanID, "tools/call"),
		} {
			require.NoError(t, e.consumeTraces(t.Context(), traces))
		}
	}
	var spanIDs []int
	for _, match := range listEvents(t, e) {
		spanIDs = append(spanIDs, match.Time.AsTime().UTC().Hour())
		assert.Equal(t, pcommon.TraceID{1}.String(), match.Session)
	}
	assert.Equal(t, []int{6, 5, 3, 2}, spanIDs, "each call appears once")
}

func TestEventsExpireWithoutTraffic(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cfg := newTestConfig(t)
		cfg.MaxAge = 5 * time.Minute
		e := startExporter(t, cfg)
		require.NoError(t, e.consumeLogs(t.Context(), otelmap.BuildLogs(newEntries(), time.Now())))
		synctest.Sleep(4 * time.Minute)
		assert.Len(t, listEvents(t, e), 1)
		synctest.Sleep(3 * time.Minute)
		assert.Empty(t, listEvents(t, e))
	})
}

func TestDisabledExporterCreatesNoFile(t *testing.T) {
	cfg := newTestConfig(t)
	cfg.Enabled = false
	require.NoError(t, startExporter(t, cfg).consumeLogs(t.Context(), otelmap.BuildLogs(newEntries(), time.Now())))
	entries, err := os.ReadDir(cfg.Directory)
	require.NoError(t, err)
	assert.Empty(t, entries)
}

func TestConfigValidate(t *testing.T) {
	require.NoError(t, newTestConfig(t).Validate())
	err := (&Config{MaxSizeMiB: 1, MaxAge: 30}).Validate()
	assert.ErrorContains(t, err, "max_size_mib must be between 4 and 1048576, got 1")
	assert.ErrorContains(t, err, "max_age must be at least 1s, got 30ns")
}

func TestLowDiskSpace(t *testing.T) {
	var freeBytes atomic.Int64
	e := newStoreExporter(newTestConfig(t), exportertest.NewNopSettings(metadata.Type))
	e.getDiskUsage = func(string) diskspace.Usage { return diskspace.Usage{FreeBytes: freeBytes.Load()} }
	require.NoError(t, e.Start(t.Context(), componenttest.NewNopHost()))
	defer func() { require.NoError(t, e.Shutdown(t.Context())) }()
	logs := otelmap.BuildLogs(newEntries(), time.Now())
	require.NoError(t, e.consumeLogs(t.Context(), logs))
	assert.Empty(t, listEvents(t, e))
	assert.EqualValues(t, 1, deliverystatus.ListDestinations()[0].DroppedItems)

	freeBytes.Store(1000 << 20)
	require.NoError(t, e.consumeLogs(t.Context(), logs))
	assert.Len(t, listEvents(t, e), 1)
	assert.InDelta(t, 500<<20, e.computeLimits().MaxBytes, 1<<20)
}

func TestUnescapeName(t *testing.T) {
	for _, name := range []string{"read", `C:\new "x"`, "a\"\u200b\x1b\U000E0041"} {
		assert.Equal(t, name, unescapeName(guard.EscapeInvisible(name)))
	}
}
