package metricsconnector

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.uber.org/zap"
)

type connectorFixture struct {
	t         *testing.T
	connector *metricsConnector
	sink      *consumertest.MetricsSink
}

func startConnector(t *testing.T, config *Config) connectorFixture {
	f := connectorFixture{t: t, sink: new(consumertest.MetricsSink)}
	f.connector = newMetricsConnector(config, zap.NewNop(), f.sink)
	require.NoError(t, f.connector.Start(t.Context(), componenttest.NewNopHost()))
	t.Cleanup(func() { require.NoError(t, f.connector.Shutdown(t.Context())) })
	return f
}

// sendSpan sends a tools/call span that starts now. Numeric attribute values become integers.
func (f connectorFixture) sendSpan(kind ptrace.SpanKind, duration time.Duration, attributes map[string]string) {
	traces := ptrace.NewTraces()
	resourceSpans := traces.ResourceSpans().AppendEmpty()
	resourceSpans.Resource().Attributes().PutStr("service.name", "shop")
	span := resourceSpans.ScopeSpans().AppendEmpty().Spans().AppendEmpty()
	span.SetKind(kind)
	span.SetStartTimestamp(pcommon.NewTimestampFromTime(time.Now()))
	span.SetEndTimestamp(pcommon.NewTimestampFromTime(time.Now().Add(duration)))
	span.Attributes().PutStr("mcp.method.name", "tools/call")
	for key, value := range attributes {
		if number, err := strconv.ParseInt(value, 10, 64); err == nil {
			span.Attributes().PutInt(key, number)
		} else {
			span.Attributes().PutStr(key, value)
		}
	}
	require.NoError(f.t, f.connector.ConsumeTraces(f.t.Context(), traces))
}

// flushAfter returns "name attributes = value" for each series of the last export within delay.
func (f connectorFixture) flushAfter(delay time.Duration) (lines []string) {
	synctest.Sleep(delay - f.connector.flushInterval)
	f.sink.Reset()
	synctest.Sleep(f.connector.flushInterval)
	for _, metrics := range f.sink.AllMetrics() {
		for _, metric := range metrics.ResourceMetrics().At(0).ScopeMetrics().At(0).Metrics().All() {
			if metric.Type() == pmetric.MetricTypeSum {
				for _, point := range metric.Sum().DataPoints().All() {
					lines = append(lines, fmt.Sprint(metric.Name(), " ", point.Attributes().AsRaw(), " = ", point.DoubleValue()))
				}
				continue
			}
			for _, point := range metric.Histogram().DataPoints().All() {
				lines = append(lines, fmt.Sprint(metric.Name(), " ", point.Attributes().AsRaw(), " = ", point.Sum(), "/", point.Count()))
			}
		}
	}
	return lines
}

func TestOperationsAndTokens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := createDefaultConfig().(*Config)
		config.TokensByUser = true
		f := startConnector(t, config)
		for range 2 {
			f.sendSpan(ptrace.SpanKindServer, time.Second, map[string]string{"gen_ai.tool.name": "search", "user.id": "ada", "agentcat.output_tokens": "7"})
		}
		f.sendSpan(ptrace.SpanKindClient, -time.Second, map[string]string{"error.type": "-32603", "rpc.response.status_code": "-32603", "server.port": "80"})
		f.sendSpan(ptrace.SpanKindServer, time.Second, map[string]string{"mcp.method.name": ""})
		assert.ElementsMatch(t, []string{
			"mcp.server.operation.duration map[gen_ai.tool.name:search mcp.method.name:tools/call service.name:shop] = 2/2",
			"mcp.client.operation.duration map[error.type:-32603 mcp.method.name:tools/call rpc.status_code:-32603 server.port:80 service.name:shop] = 0/1",
			"mcp.tokens map[gen_ai.token.type:output gen_ai.tool.name:search mcp.method.name:tools/call service.name:shop user.id:ada] = 14",
		}, f.flushAfter(time.Minute))
	})
}

func TestSessionDuration(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := startConnector(t, createDefaultConfig().(*Config))
		f.sendSpan(ptrace.SpanKindServer, time.Second, map[string]string{"session.id": "a", "agentcat.event.id": "e"})
		f.sendSpan(ptrace.SpanKindClient, 5*time.Second, map[string]string{"mcp.session.id": "b"})
		assert.NotContains(t, strings.Join(f.flushAfter(time.Minute), "\n"), "session.duration")
		f.sendSpan(ptrace.SpanKindClient, time.Second, map[string]string{"session.id": "a", "agentcat.event.id": "e", "network.transport": "pipe"})
		assert.Subset(t, f.flushAfter(31*time.Minute), []string{
			"mcp.server.session.duration map[network.transport:pipe service.name:shop] = 61/1",
			"mcp.client.session.duration map[service.name:shop] = 5/1",
		})
	})
}

func TestCardinalityLimitAndExpiration(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := createDefaultConfig().(*Config)
		config.CardinalityLimit = 1
		f := startConnector(t, config)
		for _, toolName := range []string{"a" + strings.Repeat("é", 100), "b", "c"} {
			f.sendSpan(ptrace.SpanKindServer, time.Second, map[string]string{"gen_ai.tool.name": toolName})
		}
		assert.ElementsMatch(t, []string{
			"mcp.server.operation.duration map[gen_ai.tool.name:a" + strings.Repeat("é", 63) + " mcp.method.name:tools/call service.name:shop] = 1/1",
			"mcp.server.operation.duration map[otel.metric.overflow:true] = 2/2",
		}, f.flushAfter(time.Minute))
		assert.Empty(t, f.flushAfter(seriesExpiration))
	})
}

func TestConfigValidate(t *testing.T) {
	require.NoError(t, createDefaultConfig().(*Config).Validate())
	require.ErrorContains(t, (&Config{}).Validate(), "flush_interval")
	require.ErrorContains(t, (&Config{FlushInterval: 1}).Validate(), "session_timeout")
	require.ErrorContains(t, (&Config{FlushInterval: 1, SessionTimeout: 1}).Validate(), "cardinality_limit")
}
