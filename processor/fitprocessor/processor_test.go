package fitprocessor

import (
	"encoding/json/jsontext"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

func newRecord(body string) (plog.Logs, plog.LogRecord) {
	logs := plog.NewLogs()
	resource := logs.ResourceLogs().AppendEmpty()
	resource.Resource().Attributes().PutStr("service.name", "library")
	record := resource.ScopeLogs().AppendEmpty().LogRecords().AppendEmpty()
	record.Attributes().PutStr("id", "first")
	record.Body().SetStr(body)
	return logs, record
}

func getFirstRecord(logs plog.Logs) plog.LogRecord {
	return logs.ResourceLogs().At(0).ScopeLogs().At(0).LogRecords().At(0)
}

func TestRecordWithinLimit(t *testing.T) {
	logs, _ := newRecord(`{ "response": 1.0 }`)
	expected, _ := newRecord(`{ "response": 1.0 }`)
	actual, err := fitProcessor{limitBytes: minMaxBytes}.processLogs(t.Context(), logs)
	require.NoError(t, err)
	assert.Equal(t, expected, actual)
}

func TestTruncateLongestValueFirst(t *testing.T) {
	logs, _ := newRecord(`{"parameters":{"q":"pears"},"response":"` + strings.Repeat("é", 1<<20) + `","error":{"message":"no"}}`)
	logs.MarkReadOnly()
	logs, err := fitProcessor{limitBytes: minMaxBytes}.processLogs(t.Context(), logs)
	require.NoError(t, err)
	record := getFirstRecord(logs)
	body := rawjson.Value(record.Body().Str())
	assert.Equal(t, "pears", body.Get("parameters", "q").Str())
	assert.Equal(t, "no", body.Get("error", "message").Str())
	assert.Greater(t, len(body.Get("response")), minMaxBytes*9/10)
	assert.Greater(t, record.Attributes().AsRaw()[attrOriginalBytes], int64(2<<20))
}

func TestMaxBytesLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	generateText := func() string { return strings.Repeat("a€", 1<<random.IntN(15)) }
	for range 200 {
		p := fitProcessor{limitBytes: minMaxBytes + random.IntN(50_000)}
		logs, record := newRecord(fmt.Sprintf(`{"a":[%q,%q],%q:1}`, generateText(), generateText(), generateText()))
		record.SetEventName(generateText())
		for i := range 1 << random.IntN(10) {
			record.Attributes().PutStr(fmt.Sprint("tag.", i), strings.Repeat("b", random.IntN(300)))
		}
		record.Attributes().PutStr(generateText(), generateText())
		record.Attributes().PutEmptySlice("list").AppendEmpty().SetStr(generateText())
		traces := ptrace.NewTraces()
		span := traces.ResourceSpans().AppendEmpty().ScopeSpans().AppendEmpty().Spans().AppendEmpty()
		span.SetName(generateText())
		span.Status().SetMessage(generateText())
		span.Events().AppendEmpty().SetName(generateText())
		record.Attributes().CopyTo(span.Attributes())

		logs.MarkReadOnly()
		traces.MarkReadOnly()
		logs, err := p.processLogs(t.Context(), logs)
		require.NoError(t, err)
		traces, err = p.processTraces(t.Context(), traces)
		require.NoError(t, err)
		record = getFirstRecord(logs)
		span = traces.ResourceSpans().At(0).ScopeSpans().At(0).Spans().At(0)
		require.LessOrEqual(t, new(plog.ProtoMarshaler).LogRecordSize(record), p.limitBytes)
		require.LessOrEqual(t, new(ptrace.ProtoMarshaler).SpanSize(span), p.limitBytes)
		require.True(t, jsontext.Value(record.Body().Str()).IsValid())
		require.True(t, utf8.ValidString(span.Name()+span.Status().Message()))
		require.Equal(t, "first", record.Attributes().AsRaw()["id"])
		require.Equal(t, "first", span.Attributes().AsRaw()["id"])
	}
}

func TestOversizeResource(t *testing.T) {
	logs, _ := newRecord("{}")
	logs.ResourceLogs().At(0).Resource().Attributes().PutStr("large", strings.Repeat("a", 2*maxResourceBytes))
	logs.MarkReadOnly()
	logs, err := fitProcessor{limitBytes: minMaxBytes}.processLogs(t.Context(), logs)
	require.NoError(t, err)
	assert.False(t, isOversizeResource(logs.ResourceLogs().At(0).Resource()))
}

func TestConfigValidate(t *testing.T) {
	assert.ErrorContains(t, (&Config{MaxBytes: 250}).Validate(), "max_bytes")
}
