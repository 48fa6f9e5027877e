package otelmap

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

func decodeEntry(text string) *Entry {
	e := event.Decode(rawjson.Value(text))
	e.FillDefaults(time.Now())
	return NewEntry(e)
}

func convertToSpan(text string) ptrace.Span {
	span := ptrace.NewSpan()
	decodeEntry(text).fillSpan(span)
	return span
}

func TestSpanFlags(t *testing.T) {
	assert.EqualValues(t, 0x101, convertToSpan(`{"event_type":"mcp:ping"}`).Flags())
	unsampledParent := "00-" + strings.Repeat("1", 32) + "-" + strings.Repeat("2", 16) + "-00"
	assert.EqualValues(t, 0x301, convertToSpan(`{"event_type":"mcp:ping","parameters":{"_meta":{"traceparent":"`+unsampledParent+`"}}}`).Flags())
}

func TestPromptVariableAttributes(t *testing.T) {
	span := ptrace.NewSpan()
	span.Attributes().PutStr(event.AttrMethod, "prompts/get")
	span.Attributes().PutStr("gen_ai.prompt.variable.city", "Zürich")
	span.Attributes().PutStr("gen_ai.prompt.variable.stay.days", "3")
	e, ok := DecodeSpan(pcommon.NewResource(), span)
	require.True(t, ok)
	assert.EqualValues(t, `{"city":"Zürich","stay.days":"3"}`, e.ParseCall().Params.Get("arguments"))
}

func TestTokenEstimates(t *testing.T) {
	const payloads = `"parameters":{"arguments":{"city":"Zürich"}},"response":{"content":[{"type":"text","text":"hello world"}]}}`
	for text, expected := range map[string][3]string{
		`{"event_type":"mcp:tools/call",` + payloads:                                    {"6", "4", "input,output"},
		`{"event_type":"mcp:tools/call","input_tokens":9,` + payloads:                   {"9", "4", "output"},
		`{"event_type":"mcp:tools/call","input_tokens":9,"output_tokens":0,` + payloads: {"9", "0", ""},
		`{"event_type":"mcp:tools/call"}`:                                               {},
		`{"event_type":"mcp:tools/list","response":{"tools":[ {"name":"a"} ]}}`:         {"", "4", "output"},
	} {
		span := convertToSpan(text)
		attributes := span.Attributes()
		actual := [3]string{GetText(attributes, event.AttrInputTokens), GetText(attributes, event.AttrOutputTokens), GetText(attributes, event.AttrEstimatedTokens)}
		assert.Equal(t, expected, actual, text)

		decoded, _ := DecodeSpan(pcommon.NewResource(), span)
		RemoveTokenEstimates(decoded, attributes)
		original := event.Decode(rawjson.Value(text))
		assert.Equal(t, original.InputTokens, decoded.InputTokens)
		assert.Equal(t, original.OutputTokens, decoded.OutputTokens)
	}
}

func TestResourceHints(t *testing.T) {
	logs := BuildLogs([]*Entry{
		decodeEntry(`{"server_name":"files","otelcol_mcp":{"resource":{"team":"a","service.name":"ignored"}}}`),
		decodeEntry(`{"server_name":"files"}`),
	}, time.Now())
	require.Equal(t, 2, logs.ResourceLogs().Len())
	assert.Equal(t, map[string]any{"service.name": "files", "team": "a"}, logs.ResourceLogs().At(0).Resource().Attributes().AsRaw())
}
