package redact

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

func TestBareResultNamedByCall(t *testing.T) {
	otlpAddress := testharness.ReserveAddress(t)
	collector := newCollector(t, `
receivers: {otlp: {protocols: {http: {endpoint: "`+otlpAddress+`"}}}}
service: {pipelines: {traces: {receivers: [mcp, otlp]}}}
`)
	fromWrapper := generateSecret()
	wrapped := connectWrapper(t, collector, testharness.ProjectID, "DB_PASSWORD="+fromWrapper)
	require.Equal(t, fromWrapper+"\n", wrapped.runCommand("printenv DB_PASSWORD"))
	require.Contains(t, collector.ReadStateFiles(), "printenv DB_PASSWORD", "the spool")
	assertNotExported(t, collector, fromWrapper)

	fromSDK := generateSecret()
	collector.Start(t).Send(buildToolCall(1, "reported", `"parameters":{"arguments":{"command":"printenv API_TOKEN"}},`+
		`"response":{"content":[{"type":"text","text":"`+fromSDK+`\n"}]}`))
	assert.NotEmpty(t, testharness.GetAttribute(waitForRecord(t, collector, "API_TOKEN").Attributes(), event.AttrResultSecrets))

	fromSpan := generateSecret()
	traces := ptrace.NewTraces()
	span := traces.ResourceSpans().AppendEmpty().ScopeSpans().AppendEmpty().Spans().AppendEmpty()
	span.Attributes().PutStr(event.AttrResult, fromSpan)
	span.Attributes().PutStr(event.AttrToolName, "run")
	span.Attributes().PutStr(event.AttrArguments, `{"command":"printenv SMTP_PASSWORD"}`)
	body, err := new(ptrace.JSONMarshaler).MarshalTraces(traces)
	require.NoError(t, err)
	testharness.Post("http://"+otlpAddress+"/v1/traces", "application/json", string(body))
	require.Contains(t, collector.OTLP.GetBodies(), "SMTP_PASSWORD")
	assertNotExported(t, collector, fromWrapper, fromSDK, fromSpan)
}
