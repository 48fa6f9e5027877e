package redactprocessor

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/processor"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/eventpayload"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/otelmap"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
	"github.com/otelcolmcp/otelcol-mcp/processor/redactprocessor/internal/metadatatest"
)

func disableStateDirectory() { _ = os.Setenv(statedir.Variable, os.DevNull) }

// A processorFixture runs the processor through its public interface.
type processorFixture struct {
	t            *testing.T
	config       *Config
	settings     processor.Settings
	telemetry    *componenttest.Telemetry
	observedLogs *observer.ObservedLogs
}

func parseConfig(t *testing.T, yaml string) (*Config, error) {
	t.Helper()
	retrieved, err := confmap.NewRetrievedFromYAML([]byte(yaml))
	require.NoError(t, err)
	conf, err := retrieved.AsConf()
	require.NoError(t, err)
	config := NewFactory().CreateDefaultConfig().(*Config)
	if err := conf.Unmarshal(config); err != nil {
		return nil, err
	}
	return config, config.Validate()
}

// newProcessorFixture returns a fixture that remembers no secret of an earlier one.
func newProcessorFixture(t *testing.T, yaml string) *processorFixture {
	t.Helper()
	t.Setenv(statedir.Variable, t.TempDir())
	config, err := parseConfig(t, yaml)
	require.NoError(t, err)
	r := &processorFixture{t: t, config: config, telemetry: componenttest.NewTelemetry()}
	r.settings = metadatatest.NewSettings(r.telemetry)
	core, logged := observer.New(zap.DebugLevel)
	r.settings.Logger = zap.New(core)
	r.observedLogs = logged
	return r
}

func (r *processorFixture) startComponent(c component.Component) {
	require.NoError(r.t, c.Start(r.t.Context(), componenttest.NewNopHost()))
	r.t.Cleanup(func() { require.NoError(r.t, c.Shutdown(context.Background())) })
}

func (r *processorFixture) startLogs() func(context.Context, plog.Logs) plog.Logs {
	sink := new(consumertest.LogsSink)
	p, err := NewFactory().CreateLogs(r.t.Context(), r.settings, r.config, sink)
	require.NoError(r.t, err)
	require.True(r.t, p.Capabilities().MutatesData)
	r.startComponent(p)
	return func(ctx context.Context, logs plog.Logs) plog.Logs {
		sink.Reset()
		require.NoError(r.t, p.ConsumeLogs(ctx, logs))
		return append(sink.AllLogs(), plog.NewLogs())[0]
	}
}

func (r *processorFixture) startTraces() func(context.Context, ptrace.Traces) ptrace.Traces {
	sink := new(consumertest.TracesSink)
	p, err := NewFactory().CreateTraces(r.t.Context(), r.settings, r.config, sink)
	require.NoError(r.t, err)
	r.startComponent(p)
	return func(ctx context.Context, traces ptrace.Traces) ptrace.Traces {
		sink.Reset()
		require.NoError(r.t, p.ConsumeTraces(ctx, traces))
		return append(sink.AllTraces(), ptrace.NewTraces())[0]
	}
}

func (r *processorFixture) processLogs(logs plog.Logs) plog.Logs {
	return r.startLogs()(r.t.Context(), logs)
}

func (r *processorFixture) processTraces(traces ptrace.Traces) ptrace.Traces {
	return r.startTraces()(r.t.Context(), traces)
}

// receiveEvents returns what the receiver passes to its pipelines for AgentCat events, with payload attributes.
func receiveEvents(t testing.TB, texts ...string) (context.Context, plog.Logs, ptrace.Traces) {
	var entries []*otelmap.Entry
	for _, text := range texts {
		doc, err := rawjson.Parse(text)
		require.NoError(t, err)
		e := event.Decode(doc)
		e.FillDefaults(time.Now())
		entries = append(entries, otelmap.NewEntry(e))
	}
	ctx, payloads := eventpayload.NewContext(t.Context(), entries)
	payloads.RetainForSpans()
	return ctx, otelmap.BuildLogs(entries, time.Now()), otelmap.BuildTraces(entries, func(entry *otelmap.Entry, span ptrace.Span) {
		entry.PutPayloads(span)
		span.Attributes().PutBool(event.AttrRedactPending, true)
	})
}

// processEvents processes AgentCat events as log records and as spans.
func (r *processorFixture) processEvents(texts ...string) (plog.Logs, ptrace.Traces) {
	ctx, logs, traces := receiveEvents(r.t, texts...)
	return r.startLogs()(ctx, logs), r.startTraces()(ctx, traces)
}

func getLogRecord(logs plog.Logs, i int) plog.LogRecord {
	return logs.ResourceLogs().At(0).ScopeLogs().At(0).LogRecords().At(i)
}

func getFirstSpan(traces ptrace.Traces) ptrace.Span {
	return traces.ResourceSpans().At(0).ScopeSpans().At(0).Spans().At(0)
}

func newLogs() (plog.Logs, plog.LogRecord) {
	logs := plog.NewLogs()
	return logs, logs.ResourceLogs().AppendEmpty().ScopeLogs().AppendEmpty().LogRecords().AppendEmpty()
}

// marshalLogs and marshalTraces return the protobuf encoding that a backend would receive.
func marshalLogs(t *testing.T, logs plog.Logs) string {
	encoded, err := new(plog.ProtoMarshaler).MarshalLogs(logs)
	require.NoError(t, err)
	return string(encoded)
}

func marshalTraces(t *testing.T, traces ptrace.Traces) string {
	encoded, err := new(ptrace.ProtoMarshaler).MarshalTraces(traces)
	require.NoError(t, err)
	return string(encoded)
}
