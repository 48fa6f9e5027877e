package otelmap

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson/jsontest"
)

func buildSignals(text rawjson.Value) (plog.ResourceLogs, plog.LogRecord, ptrace.Span) {
	e := event.Decode(text)
	e.FillDefaults(time.Now())
	entries := []*Entry{NewEntry(e)}
	var span ptrace.Span
	BuildTraces(entries, func(_ *Entry, builtSpan ptrace.Span) { span = builtSpan })
	logs := BuildLogs(entries, time.Now()).ResourceLogs().At(0)
	return logs, logs.ScopeLogs().At(0).LogRecords().At(0), span
}

func generateEvent(random *rand.Rand) rawjson.Value {
	var object rawjson.Builder
	addOptionalMember := func(key string, values ...string) {
		if random.IntN(3) > 0 {
			object.AddRaw(key, rawjson.Value(jsontest.PickRandom(random, values...)))
		}
	}
	object.AddRaw("id", rawjson.Value(jsontest.GenerateString(random, 9)))
	object.AddString("event_type", jsontest.PickRandom(random, "mcp:tools/call", "mcp:prompts/get", "mcp:resources/read", "mcp:x", "mcpcat:custom", "new"))
	object.AddString("timestamp", time.Unix(1e9+random.Int64N(1e9), 1e6*random.Int64N(1000)).UTC().Format("2006-01-02T15:04:05.000Z"))
	for _, text := range event.TextFields {
		if text.Key != "id" && text.Key != "event_type" {
			addOptionalMember(text.Key, jsontest.GenerateString(random, 9), jsontest.GenerateString(random, 300), `{"wrong":"type"}`)
		}
	}
	for _, payload := range event.PayloadFields {
		addOptionalMember(payload.Key, jsontest.GenerateObject(random, 4, 20), jsontest.GenerateString(random, 9), `[9100000000000000123,"\ud83d"]`)
	}
	addOptionalMember("duration", strconv.Itoa(random.IntN(1e6)), "0", "0.25", `"slow"`)
	addOptionalMember("input_tokens", strconv.FormatInt(random.Int64(), 10), "0", "1.5")
	addOptionalMember("output_tokens", strconv.Itoa(random.IntN(1e6)))
	addOptionalMember("is_error", "true", "false", `"yes"`)
	addOptionalMember("tags", fmt.Sprintf(`{%s:%s,"empty":""}`, jsontest.GenerateString(random, 4), jsontest.GenerateString(random, 9)), "7")
	addOptionalMember("unknown "+strconv.Itoa(random.IntN(9)), jsontest.GenerateValue(random, 3, 9))
	return object.Build()
}

func TestLogRecordRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 2000 {
		original := generateEvent(random)
		logs, record, _ := buildSignals(original)
		decoded, ok := DecodeLogRecord(logs.Resource(), record)
		require.True(t, ok)
		RemoveTokenEstimates(decoded, record.Attributes())
		require.Equal(t, jsontest.Decode(t, original), jsontest.Decode(t, decoded.Encode()))
		require.Equal(t, original.Get("response"), decoded.Response, "payloads must be byte-identical")
	}
}

func TestSpanAndLogRecordMapping(t *testing.T) {
	logs, record, span := buildSignals(`{"id":"evt_37dGalnvxoLQhb6fzRwhDhn3R1D","session_id":"ses_2bM10bv41M539AAHRt0AK32ac6R",
		"event_type":"mcp:tools/call","resource_name":"find","duration":8,"server_name":"library","tags":{"env":"qa"},
		"parameters":{"request":{"params":{"arguments":{"q":"cats"}}},"extra":{"requestId":1}}}`)
	assert.Equal(t, "76473654983ce565402b5e4d2e9732cf", span.TraceID().String())
	assert.Equal(t, "c5244bbbfb8b1d06", span.SpanID().String())
	assert.Equal(t, "tools/call find", span.Name())
	assert.Equal(t, ptrace.SpanKindServer, span.Kind())
	assert.Equal(t, ptrace.StatusCodeUnset, span.Status().Code())
	assert.EqualValues(t, 8*time.Millisecond, span.EndTimestamp()-span.StartTimestamp())
	assert.Equal(t, map[string]any{
		"agentcat.event.id": "evt_37dGalnvxoLQhb6fzRwhDhn3R1D", "session.id": "ses_2bM10bv41M539AAHRt0AK32ac6R",
		"agentcat.event.type": "mcp:tools/call", "mcp.method.name": "tools/call", "gen_ai.tool.name": "find",
		"gen_ai.operation.name": "execute_tool", "jsonrpc.request.id": "1", "network.transport": "pipe",
		"agentcat.duration": int64(8), "agentcat.tag.env": "qa", "agentcat.input_tokens": int64(4), "agentcat.estimated_tokens": "input",
	}, span.Attributes().AsRaw())
	assert.Equal(t, span.Attributes().AsRaw(), record.Attributes().AsRaw())
	assert.Equal(t, span.TraceID(), record.TraceID())
	assert.Equal(t, span.SpanID(), record.SpanID())
	assert.Equal(t, map[string]any{"service.name": "library"}, logs.Resource().Attributes().AsRaw())
}

func TestParentContextPrecedence(t *testing.T) {
	const (
		meta   = `"request":{"params":{"_meta":{"traceparent":"00-11111111111111111111111111111111-aaaaaaaaaaaaaaaa-01"}}},`
		header = `"extra":{"header":{"Traceparent":["00-22222222222222222222222222222222-bbbbbbbbbbbbbbbb-01"]}}`
	)
	_, _, span := buildSignals(`{"event_type":"mcp:ping","parameters":{` + meta + header + `}}`)
	assert.Equal(t, "11111111111111111111111111111111", span.TraceID().String())
	assert.Equal(t, "aaaaaaaaaaaaaaaa", span.ParentSpanID().String())
	assert.Equal(t, "bbbbbbbbbbbbbbbb", span.Links().At(0).SpanID().String())

	_, _, span = buildSignals(`{"event_type":"mcp:ping","parameters":{"_meta":{"traceparent":"broken"},` + header + `}}`)
	assert.Equal(t, "bbbbbbbbbbbbbbbb", span.ParentSpanID().String())
	assert.Zero(t, span.Links().Len())
}

func TestErrorClassification(t *testing.T) {
	for fields, expected := range map[rawjson.Value][2]string{
		`"response":{"isError":true},"error":{"message":"no"}`:   {"tool_error", ""},
		`"error":{"message":"no","type":"ValueError"}`:           {"ValueError", ""},
		`"error":{"message":"no","type":"InternalError"}`:        {"-32603", "-32603"},
		`"error":{"message":"no","type":"JsonRpcError(-32020)"}`: {"-32020", "-32020"},
		`"error":{"message":"no","type":"InvalidParams"}`:        {"", "-32602"},
	} {
		_, record, span := buildSignals(`{"event_type":"mcp:tools/call","is_error":true,` + fields + `}`)
		assert.Equal(t, expected, [2]string{GetText(span.Attributes(), event.AttrErrorType), GetText(span.Attributes(), event.AttrStatusCode)})
		assert.Equal(t, expected[0] != "", span.Status().Code() == ptrace.StatusCodeError && span.Status().Message() == "no", fields)
		assert.Equal(t, plog.SeverityNumberError, record.SeverityNumber())
	}
}

func TestDecodeModifiedLogRecord(t *testing.T) {
	logs, record, _ := buildSignals(`{"id":"e","user_intent":"private","response":{"a":1}}`)
	decodeRecord := func() rawjson.Value {
		e, ok := DecodeLogRecord(logs.Resource(), record)
		require.True(t, ok)
		body, err := rawjson.Parse(string(e.Encode()))
		require.NoError(t, err)
		return body
	}
	record.Attributes().Remove(event.AttrUserIntent)
	assert.NotContains(t, decodeRecord(), "private")

	record.Body().SetEmptyMap().PutEmptyMap("response").PutDouble("ratio", math.NaN())
	assert.EqualValues(t, `{"ratio":null}`, decodeRecord().Get("response"))

	record.Body().SetStr("{\"response\":\"\xff\"}")
	assert.Equal(t, "\uFFFD", decodeRecord().Get("response").Str())

	record.Body().SetStr(`{"response":****}`)
	assert.Equal(t, `{"response":****}`, decodeRecord().Get("properties", "body").Str())

	_, isEvent := DecodeLogRecord(logs.Resource(), plog.NewLogRecord())
	assert.False(t, isEvent)
}
