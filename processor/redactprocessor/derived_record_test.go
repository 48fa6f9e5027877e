package redactprocessor

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"go.opentelemetry.io/otel/sdk/metric/metricdata/metricdatatest"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/eventpayload"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/otelmap"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/processor/redactprocessor/internal/metadatatest"
)

const userRules = `{keys: [ssn], patterns: {badge: 'badge (?P<secret>\w+)'}, drop: [{name: notes, fields: [parameters.arguments.note]}]}`

// echoedValues are masked by keys, a pattern's group, a drop rule and a built-in rule.
var echoedValues = []string{"078-05-1120", "zq4471", "owes-40", vendorToken}

var echoingEvent = strings.ReplaceAll(`{"event_type":"mcp:tools/call","resource_name":"lookup","is_error":true,
	"user_intent":"§","tags":{"about":"§"},"identify_actor_given_id":"§","client_version":"§","server_name":"srv §",
	"parameters":{"arguments":{"ssn":"078-05-1120","who":"badge zq4471","note":"owes-40"}},
	"error":{"message":"no match for §","type":"§"}}`, "§", strings.Join(echoedValues, " "))

func assertNoEchoedValue(t *testing.T, encoded string) {
	t.Helper()
	for _, value := range echoedValues {
		assert.NotContains(t, encoded, value)
	}
}

func TestSpanEqualsLogRecord(t *testing.T) {
	expectedLogs, _ := newProcessorFixture(t, userRules).processEvents(echoingEvent)
	assertNoEchoedValue(t, marshalLogs(t, expectedLogs))
	expectedResource := expectedLogs.ResourceLogs().At(0).Resource()
	expectedEvent, _ := otelmap.DecodeLogRecord(expectedResource, getLogRecord(expectedLogs, 0))

	for name, runLogsPipeline := range map[string]func(*processorFixture, context.Context, plog.Logs) context.Context{
		"same component": func(r *processorFixture, ctx context.Context, logs plog.Logs) context.Context {
			r.startLogs()(ctx, logs)
			return ctx
		},
		"traces only": func(_ *processorFixture, ctx context.Context, _ plog.Logs) context.Context { return ctx },
		"other configuration": func(_ *processorFixture, ctx context.Context, logs plog.Logs) context.Context {
			newProcessorFixture(t, "").startLogs()(ctx, logs)
			return ctx
		},
		"context lost": func(*processorFixture, context.Context, plog.Logs) context.Context { return t.Context() },
	} {
		t.Run(name, func(t *testing.T) {
			r := newProcessorFixture(t, userRules)
			processTraces := r.startTraces()
			ctx, logs, traces := receiveEvents(t, echoingEvent)
			traces = processTraces(runLogsPipeline(r, ctx, logs), traces)
			assertNoEchoedValue(t, marshalTraces(t, traces))
			span := getFirstSpan(traces)
			assert.Equal(t, expectedEvent.GetErrorMessage(), span.Status().Message())
			assert.Equal(t, expectedResource.Attributes().AsRaw(), traces.ResourceSpans().At(0).Resource().Attributes().AsRaw())

			actual := span.Attributes().AsRaw()
			expected := getLogRecord(expectedLogs, 0).Attributes().AsRaw()
			expected[event.AttrArguments] = string(expectedEvent.Parameters.Get("arguments"))
			for _, key := range []string{event.AttrEventID, event.AttrRequestSecrets, event.AttrResultSecrets} {
				require.NotEmpty(t, actual[key], key)
				expected[key] = actual[key] // each fixture has its own key
			}
			assert.Equal(t, expected, actual)
		})
	}
}

func TestPayloadIsScannedOnce(t *testing.T) {
	r := newProcessorFixture(t, "")
	r.processEvents(`{"event_type":"mcp:tools/call","parameters":{"arguments":{"password":"fig"}}}`)
	metadatatest.AssertEqualProcessorRedactMasked(t, r.telemetry,
		[]metricdata.DataPoint[int64]{newDataPoint("rule", "key", 1)}, metricdatatest.IgnoreTimestamp())
}

func TestSecondProcessorWithoutContext(t *testing.T) {
	first := newProcessorFixture(t, "").startTraces()
	second := newProcessorFixture(t, userRules).startTraces()
	ctx, _, traces := receiveEvents(t, echoingEvent)
	assertNoEchoedValue(t, marshalTraces(t, second(t.Context(), first(ctx, traces))))
}

func TestMissingPayloadWithholdsFreeText(t *testing.T) {
	_, _, traces := receiveEvents(t, strings.ReplaceAll(echoingEvent, `"server_name"`, `"unknown"`))
	r := newProcessorFixture(t, userRules)
	traces = r.processTraces(traces)
	assertNoEchoedValue(t, marshalTraces(t, traces))
	assert.Equal(t, "[REDACTED:withheld-failure]", getFirstSpan(traces).Status().Message())
	assert.Equal(t, "tools/call lookup", getFirstSpan(traces).Name())
	assert.Equal(t, 1, r.observedLogs.Len())
}

func TestRedactedSpanPassesSecondCollector(t *testing.T) {
	_, traces := newProcessorFixture(t, userRules).processEvents(echoingEvent)
	expected := getFirstSpan(traces).Attributes().AsRaw()
	forwarded := ptrace.NewTraces()
	traces.CopyTo(forwarded)
	assert.Equal(t, expected, getFirstSpan(newProcessorFixture(t, "").processTraces(forwarded)).Attributes().AsRaw())
}

func TestFindingFollowsItsEvent(t *testing.T) {
	for config, isKept := range map[string]bool{userRules: true, `drop: [{attributes: {agentcat.user_intent: "078*"}}]`: false} {
		processLogs := newProcessorFixture(t, config).startLogs()
		ctx, eventLogs, _ := receiveEvents(t, echoingEvent)
		eventpayload.RetainForFinding(ctx, "f1", getLogRecord(eventLogs, 0))
		findings, finding := newLogs()
		finding.Body().SetStr("MCPG001 in a result")
		finding.Attributes().PutStr(event.AttrFindingID, "f1")
		finding.Attributes().PutStr(event.AttrUserID, strings.Join(echoedValues, " "))

		findings = processLogs(t.Context(), findings)
		require.Equal(t, isKept, findings.LogRecordCount() == 1)
		if isKept {
			assertNoEchoedValue(t, marshalLogs(t, findings))
			assert.Equal(t, "MCPG001 in a result", getLogRecord(findings, 0).Body().Str())
		}
	}
}
