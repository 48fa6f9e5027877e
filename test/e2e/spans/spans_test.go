package spans

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

const tracesConfig = testharness.LoopbackConfig + `
processors:
  redact:
service:
  pipelines:
    traces: {receivers: [otlp, mcp], processors: [redact], exporters: [agentcat]}
`

// fixture is a collector, and a client and a server instrumented with the OpenTelemetry SDK.
type fixture struct {
	*testharness.Collector
	client, server trace.Tracer
}

func startFixture(t *testing.T, extraConfigs ...string) fixture {
	t.Parallel()
	address := testharness.ReserveAddress(t)
	c := &testharness.Collector{API: testharness.StartMockAPI(t), Configs: append([]string{
		tracesConfig, `receivers: {otlp: {protocols: {http: {endpoint: "` + address + `"}}}}`, `exporters: {agentcat: {project_id: ` + testharness.ProjectID + `}}`,
	}, extraConfigs...)}
	newTracer := func(service string) trace.Tracer {
		exporter, err := otlptracehttp.New(t.Context(), otlptracehttp.WithEndpointURL("http://"+address+"/v1/traces"))
		require.NoError(t, err)
		return sdktrace.NewTracerProvider(sdktrace.WithSyncer(exporter),
			sdktrace.WithResource(resource.NewSchemaless(semconv.ServiceName(service)))).Tracer("test")
	}
	return fixture{c.Start(t), newTracer("agent"), newTracer("library")}
}

func startCallSpan(ctx context.Context, tracer trace.Tracer, kind trace.SpanKind, tool string, attributes ...attribute.KeyValue) (context.Context, trace.Span) {
	return tracer.Start(ctx, "tools/call "+tool, trace.WithSpanKind(kind),
		trace.WithAttributes(append(attributes, semconv.McpMethodNameToolsCall, semconv.GenAIToolName(tool))...))
}

// waitForEventsByTool waits until the queue is empty, asserts that the API received expectedCount requests, and
// returns the events by tool name.
func (f fixture) waitForEventsByTool(t *testing.T, expectedCount int) map[string]rawjson.Value {
	f.API.WaitForEvents(t, expectedCount)
	f.WaitForMetric(0, "otelcol_agentcat_queue_events")
	assert.Equal(t, expectedCount, f.API.CountRequests())
	byTool := map[string]rawjson.Value{}
	for _, e := range f.API.GetEvents() {
		byTool[e.Get("resource_name").Str()] = e
	}
	return byTool
}

func TestMergeClientAndServerSpans(t *testing.T) {
	f := startFixture(t)
	password := "quince-" + "tree-77"
	payload := []attribute.KeyValue{
		attribute.String("gen_ai.tool.call.arguments", `{"n":9100000000000000123,"password":"`+password+`"}`),
		attribute.String("gen_ai.tool.call.result", "plain text"),
		semconv.McpSessionID(strings.Repeat("session", 9)), semconv.JSONRPCRequestID("7"),
	}
	for tool, isPayloadOnClient := range map[string]bool{"client_payload": true, "server_payload": false} {
		ctx, client := startCallSpan(t.Context(), f.client, trace.SpanKindClient, tool)
		_, server := startCallSpan(ctx, f.server, trace.SpanKindServer, tool)
		map[bool]trace.Span{true: client, false: server}[isPayloadOnClient].SetAttributes(payload...)
		server.End()
		client.End()
	}
	ctx, client := startCallSpan(t.Context(), f.client, trace.SpanKindClient, "client_first")
	client.End()
	_, server := startCallSpan(ctx, f.server, trace.SpanKindServer, "client_first", payload...)
	server.End()

	events := f.waitForEventsByTool(t, 3)
	for tool, e := range events {
		assert.Equal(t, "mcp:tools/call", e.Get("event_type").Str())
		assert.Equal(t, "library", e.Get("server_name").Str(), tool)
		assert.Regexp(t, `^ses_\w{27}$`, e.Get("session_id").Str())
		assert.EqualValues(t, "9100000000000000123", e.Get("parameters", "request", "params", "arguments", "n"), tool)
		assert.EqualValues(t, `{"content":[{"type":"text","text":"plain text"}]}`, e.Get("response"), tool)
		assert.NotContains(t, e, password)
	}
	assert.Equal(t, "agent", events["client_payload"].Get("client_name").Str())
}

func TestUnpairedSpans(t *testing.T) {
	f := startFixture(t)
	ctx, agent := f.client.Start(t.Context(), "plan the trip")
	for range 3 {
		_, sibling := startCallSpan(ctx, f.server, trace.SpanKindServer, "search")
		sibling.End()
	}
	_, unpairedSpan := startCallSpan(ctx, f.client, trace.SpanKindClient, "book", semconv.ErrorTypeKey.String("-32603"))
	unpairedSpan.SetStatus(codes.Error, "sold out")
	unpairedSpan.End()
	_, notification := f.server.Start(ctx, "notifications/progress", trace.WithAttributes(semconv.McpMethodNameNotificationsProgress))
	notification.End()
	agent.End()

	failed := f.waitForEventsByTool(t, 4)["book"]
	assert.Len(t, f.API.GetEvents(), 4)
	assert.EqualValues(t, "true", failed.Get("is_error"))
	assert.EqualValues(t, `{"message":"sold out","type":"InternalError"}`, failed.Get("error"))
}

func TestEventIDAcrossCollectors(t *testing.T) {
	f := startFixture(t)
	ctx, client := startCallSpan(t.Context(), f.client, trace.SpanKindClient, "search", semconv.JSONRPCRequestID("7"))
	client.End()
	clientEvent := f.waitForEventsByTool(t, 1)["search"]
	f.Stop()

	f.Start(t)
	_, server := startCallSpan(ctx, f.server, trace.SpanKindServer, "search", semconv.JSONRPCRequestID("7"))
	server.End()
	f.WaitForMetric(1, "otelcol_agentcat_events_delivered")
	assert.Equal(t, 2, f.API.CountCopies(clientEvent.Get("id").Str()), "one request for each span, with the same event id")
	assert.Len(t, f.API.GetEvents(), 1)
}

func TestMergeAcrossRestart(t *testing.T) {
	for name, isRestartBetweenSpans := range map[string]bool{"between the spans": true, "after both spans": false} {
		t.Run(name, func(t *testing.T) {
			f := startFixture(t)
			f.API.SetFault(testharness.HangRequest)
			restartCollector := func() {
				f.Kill()
				f.API.SetFault(nil)
				f.Start(t)
			}
			ctx, client := startCallSpan(t.Context(), f.client, trace.SpanKindClient, "search", attribute.String("gen_ai.tool.call.result", "the result"))
			_, server := startCallSpan(ctx, f.server, trace.SpanKindServer, "search")
			server.End()
			if isRestartBetweenSpans {
				restartCollector()
			}
			client.End()
			if !isRestartBetweenSpans {
				restartCollector()
			}
			merged := f.API.WaitForEvents(t, 1)[0]
			f.WaitForMetric(0, "otelcol_agentcat_queue_events")
			assert.Contains(t, merged.Get("response"), "the result")
			assert.Equal(t, "library", merged.Get("server_name").Str())
			assert.Equal(t, 1, f.API.CountCopies(merged.Get("id").Str()))
			assert.EqualValues(t, 1, f.GetMetric("otelcol_exporter_sent_spans", `exporter="agentcat"`))
		})
	}
}

func TestReceiverEventDeduplication(t *testing.T) {
	t.Run("logs and traces", func(t *testing.T) {
		f := startFixture(t, `service: {pipelines: {logs: {receivers: [mcp], processors: [redact], exporters: [agentcat]}}}`)
		f.Send(testharness.NewEvent(1, "the result"))
		assert.Contains(t, f.waitForEventsByTool(t, 1)["search"], "the result")
	})
	t.Run("traces only", func(t *testing.T) {
		f := startFixture(t)
		f.Send(testharness.NewEvent(1, "the result"))
		assert.Equal(t, testharness.FormatEventID(1), f.waitForEventsByTool(t, 1)["search"].Get("id").Str())
	})
}
