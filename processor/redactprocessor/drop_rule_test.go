package redactprocessor

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"go.opentelemetry.io/otel/sdk/metric/metricdata/metricdatatest"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/processor/redactprocessor/internal/metadatatest"
)

const (
	pingEvent     = `{"event_type":"mcp:ping","server_name":"library"}`
	toolCallEvent = `{"event_type":"mcp:tools/call","resource_name":"read_vault","server_name":"library","client_name":"desk",
		"identify_actor_given_id":"qa-1/a","user_intent":"<intent>","tags":{"env":"<env>","a.b":"<dotted>"},
		"parameters":{"request":{"params":{"arguments":{"x":"<x>","y":"<y>","context":"<intent>","list":[{"z":"<z>"}]},"_meta":{"a.b/c":"<meta>"}}}},
		"response":{"content":[{"type":"text","text":"<text>"}],"structuredContent":{"s":"<s>"}}}`
	failedCallEvent = `{"event_type":"mcp:tools/call","resource_name":"read_vault","is_error":true,
		"parameters":{"arguments":{"x":"<x>","password":"quince"}},"user_intent":"with quince",
		"response":{"isError":true,"content":[{"type":"text","text":"<text>"}]},
		"error":{"message":"<text>","type":"Error","stack":"Error: <text>","chained_errors":[{"message":"<text>"}]}}`
)

func TestDropEvents(t *testing.T) {
	for rule, kept := range map[string]int{
		`{method: ping}`: 1, `{tool: "*_vault"}`: 1, `{server: "lib*"}`: 0, `{client: "{desk,web}"}`: 1,
		`{attributes: {user.id: "qa-*"}}`: 1, `{attributes: {service.name: library}}`: 0,
		`{tool: "read_*", client: web}`: 2, `{attributes: {absent: "*"}}`: 2, `{tool: read}`: 2,
	} {
		logs, traces := newProcessorFixture(t, "drop: ["+rule+"]").processEvents(pingEvent, toolCallEvent)
		assert.Equal(t, []int{kept, kept}, []int{logs.LogRecordCount(), traces.SpanCount()}, rule)
		assert.Equal(t, min(kept, 1), logs.ResourceLogs().Len(), rule)
	}
}

func TestDropFields(t *testing.T) {
	all := []string{"<intent>", "<env>", "<dotted>", "<x>", "<y>", "<z>", "<meta>", "<text>", "<s>", "read_vault", "qa-1/a"}
	for path, removed := range map[string]string{
		"response": "<text> <s>", "response.content": "<text>", "response.content.0.text": "<text>", "response.structuredContent.s": "<s>",
		"parameters.request.params.arguments.x": "<x>", "parameters.arguments.y": "<y>", "parameters.arguments.list.z": "<z>",
		"parameters.*.params.arguments.list": "<z>", "parameters.request.params._meta.a.b/c": "<meta>",
		"parameters": "<x> <y> <z> <meta>", "parameters.arguments.context": "<intent>", "user_intent": "<intent>",
		"tags.env": "<env>", "tags.a.b": "<dotted>", "tags": "<env> <dotted>", "resource_name": "read_vault",
		"identify_actor_given_id": "qa-1/a", "properties.absent": "", "response.absent.x": "",
	} {
		logs, traces := newProcessorFixture(t, `drop: [{tool: read_vault, fields: ["`+path+`"]}]`).processEvents(toolCallEvent)
		for _, text := range all {
			isKept := !strings.Contains(removed, text)
			assert.Equal(t, isKept, strings.Contains(marshalLogs(t, logs), text), "%s: %s in the log", path, text)
			assert.Equal(t, isKept && text != "<meta>", strings.Contains(marshalTraces(t, traces), text), "%s: %s in the span", path, text)
		}
		assert.Equal(t, removed != "", hasAttribute(getLogRecord(logs, 0).Attributes(), event.AttrRedactRules), path)
	}
}

func TestDropResponseMasksError(t *testing.T) {
	r := newProcessorFixture(t, `drop: [{name: vault, tool: read_vault, fields: [response]}]`)
	logs, traces := r.processEvents(failedCallEvent)
	assert.NotContains(t, marshalLogs(t, logs)+marshalTraces(t, traces), "<text>")
	assert.Contains(t, getLogRecord(logs, 0).Body().Str(), `"error":{"message":"[REDACTED:dropped]","type":"Error"}`)
	assert.Equal(t, "[REDACTED:dropped]", getFirstSpan(traces).Status().Message())
	assert.Equal(t, "echo,key,vault", getLogRecord(logs, 0).Attributes().AsRaw()[event.AttrRedactRules])
	metadatatest.AssertEqualProcessorRedactDropped(t, r.telemetry,
		[]metricdata.DataPoint[int64]{newDataPoint("rule", "vault", 2)}, metricdatatest.IgnoreTimestamp())
}

func TestDropErrorKeepsErrorFlag(t *testing.T) {
	logs, traces := newProcessorFixture(t, `drop: [{fields: [error]}]`).processEvents(failedCallEvent)
	assert.NotContains(t, getLogRecord(logs, 0).Body().Str(), `"error"`)
	assert.Empty(t, getFirstSpan(traces).Status().Message())
	assert.Equal(t, true, getFirstSpan(traces).Attributes().AsRaw()[event.AttrIsError])
}

func TestDropFieldMasksEchoes(t *testing.T) {
	logs, traces := newProcessorFixture(t, `drop: [{fields: [parameters]}]`).processEvents(failedCallEvent)
	assert.NotContains(t, marshalLogs(t, logs)+marshalTraces(t, traces), "quince")
}
