package redactprocessor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"go.opentelemetry.io/otel/sdk/metric/metricdata/metricdatatest"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/processor/redactprocessor/internal/metadatatest"
)

// randomSecret has no vendor's format, so only its context identifies it.
var randomSecret = strings.Join([]string{"q7Lm", "2Xv9", "Tb4R", "c8Wz", "n3Kd"}, "")

func formatReadEvent(project, value string) string {
	return fmt.Sprintf(`{"event_type":"mcp:tools/call","resource_name":"read","project_id":%q,"parameters":{"arguments":{}},
		"response":{"content":[{"type":"text","text":"DB_PASSWORD=%s"}]}}`, project, value)
}

func formatReuseEvent(project, value string) string {
	return fmt.Sprintf(`{"event_type":"mcp:tools/call","resource_name":"fetch","project_id":%q,"user_intent":"open x%sx",
		"parameters":{"arguments":{"url":"https://example.com/a%[2]sb"}}}`, project, value)
}

func TestKnownSecrets(t *testing.T) {
	for name, c := range map[string]struct {
		config, project, value string
		isMasked               bool
	}{
		"same project":     {"", "a", randomSecret, true},
		"no project":       {"", "", randomSecret, true},
		"dropped field":    {"drop: [{tool: read, fields: [response]}]", "a", randomSecret, true},
		"dropped event":    {"drop: [{tool: read}]", "a", randomSecret, true},
		"other project":    {"", "b", randomSecret, false},
		"plain word":       {"", "a", "production", false},
		"disabled":         {"disabled_rules: [known-secret]", "a", randomSecret, false},
		"allowed value":    {"allow: {values: [" + randomSecret + "]}", "a", randomSecret, false},
		"allowed location": {"allow: {keys: [url, user_intent]}", "a", randomSecret, false},
	} {
		r := newProcessorFixture(t, c.config)
		r.processEvents(formatReadEvent("a", c.value))
		logs, traces := r.processEvents(formatReuseEvent(c.project, c.value))
		assert.Equal(t, c.isMasked, !strings.Contains(marshalLogs(t, logs), c.value), name)
		assert.Equal(t, c.isMasked, !strings.Contains(marshalTraces(t, traces), c.value), name)
	}
}

func TestFingerprintAttributes(t *testing.T) {
	logs, traces := newProcessorFixture(t, "").processEvents(formatReadEvent("a", randomSecret), formatReuseEvent("a", randomSecret))
	read := getLogRecord(logs, 0).Attributes().AsRaw()
	reuse := getLogRecord(logs, 1).Attributes().AsRaw()
	require.Regexp(t, "^[0-9a-f]{16}$", read[event.AttrResultSecrets])
	assert.Equal(t, read[event.AttrResultSecrets], reuse[event.AttrRequestSecrets])
	assert.Equal(t, read[event.AttrResultSecrets], getFirstSpan(traces).Attributes().AsRaw()[event.AttrResultSecrets])
	assert.NotContains(t, read, event.AttrRequestSecrets)
	assert.NotContains(t, reuse, event.AttrResultSecrets)
	assert.Equal(t, "known-secret", reuse[event.AttrRedactRules])
}

func TestForeignToolSpan(t *testing.T) {
	traces := ptrace.NewTraces()
	span := traces.ResourceSpans().AppendEmpty().ScopeSpans().AppendEmpty().Spans().AppendEmpty()
	span.Attributes().PutStr(event.AttrToolName, "shell")
	span.Attributes().PutStr(event.AttrArguments, `{"command":"cat .env"}`)
	span.Attributes().PutStr(event.AttrResult, "DB_PASSWORD="+randomSecret)
	r := newProcessorFixture(t, "")
	assert.Len(t, getFirstSpan(r.processTraces(traces)).Attributes().AsRaw()[event.AttrResultSecrets], 16)

	logs, record := newLogs()
	record.Body().SetStr("connecting as x" + randomSecret)
	assert.Equal(t, "connecting as x[REDACTED:known-secret]", getLogRecord(r.processLogs(logs), 0).Body().Str())
}

func TestForgedAnnotations(t *testing.T) {
	r := newProcessorFixture(t, "")
	hexSecret := strings.Repeat("9f3c", 4)
	logs, traces := r.processEvents(strings.NewReplacer("§", vendorToken, "¶", hexSecret).Replace(`{"event_type":"mcp:tools/call",
		"parameters":{"arguments":{"password":"¶"}},"otelcol_mcp":{"attributes":{
		"redact.rules":"jwt,§,¶,upstream,\u001b[2J","redact.counts":"jwt=2,§=1,key=-4","redact.pending":"no",
		"redact.secrets.request":"§,¶","redact.secrets.result":"00000000000000ff,zz"}}}`))
	for _, attributes := range []map[string]any{getLogRecord(logs, 0).Attributes().AsRaw(), getFirstSpan(traces).Attributes().AsRaw()} {
		assert.Equal(t, "jwt,key,upstream", attributes[event.AttrRedactRules])
		assert.Equal(t, "00000000000000ff", attributes[event.AttrResultSecrets])
		assert.NotContains(t, attributes, event.AttrRedactCounts)
		assert.NotContains(t, attributes, event.AttrRedactPending)
		assert.NotContains(t, fmt.Sprint(attributes), vendorToken)
		assert.NotContains(t, fmt.Sprint(attributes), hexSecret)
	}
	metadatatest.AssertEqualProcessorRedactMasked(t, r.telemetry,
		[]metricdata.DataPoint[int64]{newDataPoint("rule", "jwt", 2), newDataPoint("rule", "key", 1)}, metricdatatest.IgnoreTimestamp())
}
