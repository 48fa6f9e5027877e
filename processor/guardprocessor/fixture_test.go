package guardprocessor

import (
	"context"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/processor"
	"go.opentelemetry.io/collector/processor/processortest"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/otelmap"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
	"github.com/otelcolmcp/otelcol-mcp/processor/guardprocessor/internal/metadata"
)

// disableStateDirectory prevents the generated tests from writing to the user's state directory.
func disableStateDirectory() { _ = os.Setenv(statedir.Variable, os.DevNull) }

func useTempStateDirectory(t testing.TB) string {
	dir := t.TempDir()
	t.Setenv(statedir.Variable, dir)
	return dir
}

// pipelineFixture is a started processor with its downstream consumer, metrics and logs.
type pipelineFixture struct {
	processor.Logs
	t            testing.TB
	sink         consumertest.LogsSink
	injectError  atomic.Pointer[func(plog.Logs) error]
	telemetry    *componenttest.Telemetry
	observedLogs *observer.ObservedLogs
}

func startPipeline(t testing.TB, configure ...func(*Config)) *pipelineFixture {
	p := &pipelineFixture{t: t, telemetry: componenttest.NewTelemetry()}
	cfg := NewFactory().CreateDefaultConfig().(*Config)
	for _, applyOption := range configure {
		applyOption(cfg)
	}
	set := processortest.NewNopSettings(metadata.Type)
	set.ID = component.NewID(metadata.Type)
	set.TelemetrySettings = p.telemetry.NewTelemetrySettings()
	core, log := observer.New(zap.WarnLevel)
	set.Logger = zap.New(core)
	p.observedLogs = log
	next, err := consumer.NewLogs(func(ctx context.Context, logs plog.Logs) error {
		injectError := p.injectError.Load()
		if injectError != nil {
			if err := (*injectError)(logs); err != nil {
				return err
			}
		}
		return p.sink.ConsumeLogs(ctx, logs)
	})
	require.NoError(t, err)
	p.Logs, err = NewFactory().CreateLogs(t.Context(), set, cfg, next)
	require.NoError(t, err)
	require.NoError(t, p.Start(t.Context(), componenttest.NewNopHost()))
	t.Cleanup(p.shutDown)
	return p
}

func (p *pipelineFixture) shutDown() { require.NoError(p.t, p.Shutdown(context.Background())) }

func (p *pipelineFixture) sendEvents(events ...*event.Event) {
	p.t.Helper()
	for _, e := range events {
		require.NoError(p.t, p.ConsumeLogs(p.t.Context(), buildLogs(e)))
	}
}

func (p *pipelineFixture) getFindingRecords() (records []plog.LogRecord) {
	for _, logs := range p.sink.AllLogs() {
		for _, resource := range logs.ResourceLogs().All() {
			record := resource.ScopeLogs().At(0).LogRecords().At(0)
			if record.EventName() == findingEventName {
				records = append(records, record)
			}
		}
	}
	return records
}

// summarizeFindings returns "rule name path" for each finding.
func (p *pipelineFixture) summarizeFindings() (lines []string) {
	for _, record := range p.getFindingRecords() {
		text := func(key string) string { return otelmap.GetText(record.Attributes(), "mcp_guard."+key) }
		lines = append(lines, strings.TrimSpace(text("rule")+" "+text("name")+" "+text("path")))
	}
	return lines
}

func buildLogs(e *event.Event) plog.Logs {
	e.FillDefaults(time.Now())
	return otelmap.BuildLogs([]*otelmap.Entry{otelmap.NewEntry(e)}, time.Now())
}

func newTool(name, description string) rawjson.Value {
	return new(rawjson.Builder).AddString("name", name).AddString("description", description).AddRaw("inputSchema", `{"type":"object"}`).Build()
}

func newListEvent(server string, tools ...rawjson.Value) *event.Event {
	return &event.Event{Type: "mcp:tools/list", ServerName: server, Response: `{"tools":` + rawjson.NewArray(tools...) + `}`}
}

func newServerInfoEvent(tools ...rawjson.Value) *event.Event {
	return &event.Event{Type: event.TypeServerInfo, ServerName: "notes", UnknownFields: []event.Field{
		{Key: "instructions", Value: `""`},
		{Key: "features", Value: `{"tools":` + rawjson.NewArray(tools...) + `}`},
	}}
}

func setActor(user string, e *event.Event) *event.Event {
	e.ActorID = user
	return e
}

func newCallEvent(name string, response rawjson.Value) *event.Event {
	return &event.Event{Type: "mcp:tools/call", ServerName: "notes", ResourceName: name, Response: response}
}

func newTextResult(text string) rawjson.Value {
	return `{"content":[{"type":"text","text":` + rawjson.Quote(text) + `}]}`
}
