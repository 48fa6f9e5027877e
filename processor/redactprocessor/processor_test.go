package redactprocessor

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"go.opentelemetry.io/otel/sdk/metric/metricdata/metricdatatest"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/otelmap"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
	"github.com/otelcolmcp/otelcol-mcp/processor/redactprocessor/internal/metadatatest"
)

const testSecret = "quince-tree"

// vendorToken has a vendor's format, so it is detected in any context.
var vendorToken = "gh" + "p_" + strings.Repeat("aZ3kQ9xW1", 4)

func newDataPoint(label, value string, count int64) metricdata.DataPoint[int64] {
	return metricdata.DataPoint[int64]{Attributes: attribute.NewSet(attribute.String(label, value)), Value: count}
}

func TestEchoMasking(t *testing.T) {
	r := newProcessorFixture(t, "")
	logs, traces := r.processEvents(strings.ReplaceAll(`{"event_type":"mcp:tools/call","resource_name":"login","is_error":true,
		"server_name":"srv §","user_intent":"use §","tags":{"note":"§"},"identify_data":{"n":"§"},
		"parameters":{"request":{"params":{"arguments":{"password":"§"}}},"extra":{"requestInfo":{"headers":{"x-note":"§"},"url":"/m?q=§"}}},
		"response":{"content":[{"type":"text","text":"{\"was\":\"§\"}"}],"structuredContent":{"was":"§"}},
		"error":{"message":"bad login §","stack":"at f(§)","frames":[{"lineno":3,"context_line":"f('§')"}]}}`, "§", testSecret))
	assert.NotContains(t, marshalLogs(t, logs), testSecret)
	assert.NotContains(t, marshalTraces(t, traces), testSecret)

	e, _ := otelmap.DecodeLogRecord(logs.ResourceLogs().At(0).Resource(), getLogRecord(logs, 0))
	assert.JSONEq(t, `{"message":"bad login [REDACTED:echo]","stack":"at f([REDACTED:echo])",
		"frames":[{"lineno":3,"context_line":"f('[REDACTED:echo]')"}]}`, string(e.Error))
	assert.Equal(t, "echo,key", getLogRecord(logs, 0).Attributes().AsRaw()[event.AttrRedactRules])
	assert.Equal(t, "echo,key", getFirstSpan(traces).Attributes().AsRaw()[event.AttrRedactRules])
	assert.Zero(t, r.observedLogs.Len())

	before := marshalLogs(t, logs)
	assert.Equal(t, before, marshalLogs(t, r.processLogs(logs)), "redaction must be idempotent")
}

// fillAttributes puts text in a key and in values of every type.
func fillAttributes(attributes pcommon.Map, text string) {
	attributes.PutStr("string", "a "+text)
	attributes.PutBool(text, true)
	attributes.PutEmptyBytes("bytes").FromRaw([]byte("\xff" + text))
	nested := attributes.PutEmptySlice("slice").AppendEmpty().SetEmptyMap()
	nested.PutStr(text, text)
	nested.PutEmptyBytes("bytes").FromRaw([]byte(text))
}

func TestNonMCPSpan(t *testing.T) {
	for _, text := range []string{vendorToken, testSecret} {
		traces := ptrace.NewTraces()
		resource := traces.ResourceSpans().AppendEmpty()
		scope := resource.ScopeSpans().AppendEmpty()
		span := scope.Spans().AppendEmpty()
		spanEvent := span.Events().AppendEmpty()
		link := span.Links().AppendEmpty()
		for _, attributes := range []pcommon.Map{
			resource.Resource().Attributes(), scope.Scope().Attributes(), span.Attributes(), spanEvent.Attributes(), link.Attributes(),
		} {
			fillAttributes(attributes, text)
		}
		for _, set := range []func(string){
			resource.SetSchemaUrl, scope.SetSchemaUrl, scope.Scope().SetName, scope.Scope().SetVersion, span.SetName,
			span.Status().SetMessage, span.TraceState().FromRaw, spanEvent.SetName, link.TraceState().FromRaw,
		} {
			set("a=" + text)
		}
		link.Attributes().PutEmptySlice("http.request.header.authorization").AppendEmpty().SetStr("Bearer " + testSecret)
		assert.NotContains(t, marshalTraces(t, newProcessorFixture(t, "").processTraces(traces)), text)
	}
}

//nolint:gosec // markers, not credentials
func TestLogBodyTypes(t *testing.T) {
	for _, c := range []struct{ body, expected any }{
		{"login password=" + testSecret + " ok", "login password=[REDACTED:assignment] ok"},
		{[]byte("\xff " + vendorToken), []byte("\xff [REDACTED:github-pat]")},
		{[]any{"login", "--password", "fig", int64(1)}, []any{"login", "--password", "[REDACTED:key]", int64(1)}},
		{
			map[string]any{"password": int64(4821), "n": int64(7), "f": 1.5, "ok": true, "none": nil, "raw": "\xff", "b": []byte{0xfe}, "inf": math.Inf(1)},
			map[string]any{"password": "[REDACTED:key]", "n": int64(7), "f": 1.5, "ok": true, "none": nil, "raw": "\xff", "b": []byte{0xfe}, "inf": math.Inf(1)},
		},
		{map[string]any{"value": "fig", "name": "api_key"}, map[string]any{"value": "[REDACTED:key]", "name": "api_key"}},
		{map[string]any{"secret": int64(12), "a": []any{}}, map[string]any{"secret": "[REDACTED:key]", "a": []any{}}},
		{map[string]any{vendorToken: "a", vendorToken + "b": "a"}, map[string]any{"[REDACTED:github-pat]": "a", "[REDACTED:github-pat]#2": "a"}},
		{int64(4821), int64(4821)},
	} {
		logs, record := newLogs()
		require.NoError(t, record.Body().FromRaw(c.body))
		assert.Equal(t, c.expected, getLogRecord(newProcessorFixture(t, "").processLogs(logs), 0).Body().AsRaw())

		if members, isMap := c.body.(map[string]any); isMap {
			logs, record = newLogs()
			require.NoError(t, record.Attributes().FromRaw(members))
			attributes := getLogRecord(newProcessorFixture(t, "").processLogs(logs), 0).Attributes()
			attributes.Remove(event.AttrRedactRules)
			assert.Equal(t, c.expected, attributes.AsRaw(), "attributes must be masked like a body")
		}
	}
}

func TestSecretScope(t *testing.T) {
	logs, first := newLogs()
	resource := logs.ResourceLogs().At(0)
	resource.Resource().Attributes().PutStr("process.command_line", "srv --token walnut-9 --as "+testSecret)
	first.Attributes().PutStr("password", testSecret)
	resource.ScopeLogs().At(0).LogRecords().AppendEmpty().Body().SetStr(testSecret + " and walnut-9")
	logs = newProcessorFixture(t, "").processLogs(logs)
	assert.Equal(t, "srv --token [REDACTED:assignment] --as [REDACTED:echo]", resource.Resource().Attributes().AsRaw()["process.command_line"])
	assert.Equal(t, testSecret+" and [REDACTED:echo]", getLogRecord(logs, 1).Body().Str())
}

func TestIdentityAttributes(t *testing.T) {
	r := newProcessorFixture(t, `{keys: [id, name], patterns: {broad: 'evt_\w+'}}`)
	logs, traces := r.processEvents(strings.ReplaceAll(`{"id":"evt_1","project_id":"§","session_id":"§","resource_name":"§","client_name":"§",
		"event_type":"mcp:tools/call","input_tokens":4821,"parameters":{"arguments":{"session_id":"§","pin":4821}}}`, "§", vendorToken))
	for _, attributes := range []map[string]any{getLogRecord(logs, 0).Attributes().AsRaw(), getFirstSpan(traces).Attributes().AsRaw()} {
		for _, key := range []string{event.AttrProjectID, event.AttrSessionID, event.AttrToolName, event.AttrClientName} {
			assert.Equal(t, vendorToken, attributes[key], key)
		}
		assert.Equal(t, "evt_1", attributes[event.AttrEventID])
		assert.Equal(t, int64(4821), attributes[event.AttrInputTokens])
	}
	assert.NotContains(t, getLogRecord(logs, 0).Body().Str(), vendorToken)
}

func TestMaxSizeLimit(t *testing.T) {
	r := newProcessorFixture(t, "")
	const failed = `{"event_type":"mcp:tools/call","is_error":true,"user_intent":"use fig","error":{"message":"no"}}`
	logs, _ := newProcessorFixture(t, "").processEvents(failed, failed)
	getLogRecord(logs, 0).Body().SetStr(`{"parameters":"` + strings.Repeat("a", redact.MaxSize) + `"}`)
	logs = r.processLogs(logs)

	const marker = "[REDACTED:withheld-too-large]"
	e, _ := otelmap.DecodeLogRecord(pcommon.NewResource(), getLogRecord(logs, 0))
	assert.Equal(t, []string{marker, marker, marker}, []string{e.GetErrorMessage(), e.UserIntent, e.Parameters.Get("withheld").Str()})
	assert.JSONEq(t, `{"error":{"message":"no"}}`, getLogRecord(logs, 1).Body().Str())
	metadatatest.AssertEqualProcessorRedactWithheld(t, r.telemetry,
		[]metricdata.DataPoint[int64]{newDataPoint("reason", "too_large", 1)}, metricdatatest.IgnoreTimestamp())
	assert.Equal(t, 1, r.observedLogs.Len())
}

func TestMaxDepthLimit(t *testing.T) {
	logs, record := newLogs()
	value := record.Body()
	for range 10_000 {
		value = value.SetEmptySlice().AppendEmpty()
	}
	value.SetStr(testSecret)
	text := marshalLogs(t, newProcessorFixture(t, "").processLogs(logs))
	assert.NotContains(t, text, testSecret)
	assert.Contains(t, text, "[REDACTED:withheld-too-deep]")
}

func TestMaskedCounter(t *testing.T) {
	r := newProcessorFixture(t, `patterns: {employee_id: 'EMP-\d{6}'}`)
	logs, record := newLogs()
	record.Body().SetStr(fmt.Sprintf("EMP-123456 EMP-654321 %s", vendorToken))
	record.Attributes().PutStr(event.AttrRedactRules, "key")
	assert.Equal(t, "employee_id,github-pat,key", getLogRecord(r.processLogs(logs), 0).Attributes().AsRaw()[event.AttrRedactRules])
	metadatatest.AssertEqualProcessorRedactMasked(t, r.telemetry,
		[]metricdata.DataPoint[int64]{newDataPoint("rule", "employee_id", 2), newDataPoint("rule", "github-pat", 1)}, metricdatatest.IgnoreTimestamp())
}

func TestMetrics(t *testing.T) {
	metrics := pmetric.NewMetrics()
	resource := metrics.ResourceMetrics().AppendEmpty()
	scope := resource.ScopeMetrics().AppendEmpty()
	list := scope.Metrics()
	sum := list.AppendEmpty().SetEmptySum().DataPoints().AppendEmpty()
	for _, attributes := range []pcommon.Map{
		resource.Resource().Attributes(), scope.Scope().Attributes(), sum.Attributes(), list.At(0).Metadata(),
		sum.Exemplars().AppendEmpty().FilteredAttributes(),
		list.AppendEmpty().SetEmptyGauge().DataPoints().AppendEmpty().Attributes(),
		list.AppendEmpty().SetEmptyHistogram().DataPoints().AppendEmpty().Attributes(),
		list.AppendEmpty().SetEmptyExponentialHistogram().DataPoints().AppendEmpty().Attributes(),
		list.AppendEmpty().SetEmptySummary().DataPoints().AppendEmpty().Attributes(),
	} {
		fillAttributes(attributes, vendorToken)
	}
	r := newProcessorFixture(t, "")
	p, err := NewFactory().CreateMetrics(t.Context(), r.settings, r.config, consumertest.NewNop())
	require.NoError(t, err)
	require.NoError(t, p.ConsumeMetrics(t.Context(), metrics))
	encoded, err := new(pmetric.ProtoMarshaler).MarshalMetrics(metrics)
	require.NoError(t, err)
	assert.NotContains(t, string(encoded), vendorToken)
	assert.NotContains(t, string(encoded), event.AttrRedactRules)
}
