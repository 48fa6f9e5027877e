package metricsconnector

import (
	"context"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/logsampler"
)

// metricsConnector aggregates spans, and exports the cumulative series at each flush interval.
type metricsConnector struct {
	flushInterval time.Duration
	logger        *zap.Logger
	next          consumer.Metrics

	// cancelFlushLoop is nil before Start.
	cancelFlushLoop context.CancelFunc
	flushLoop       sync.WaitGroup

	mu         sync.Mutex
	aggregator *aggregator
}

func newMetricsConnector(config *Config, logger *zap.Logger, next consumer.Metrics) *metricsConnector {
	return &metricsConnector{flushInterval: config.FlushInterval, logger: logsampler.NewLogger(logger), next: next, aggregator: newAggregator(config)}
}

func (c *metricsConnector) Capabilities() consumer.Capabilities { return consumer.Capabilities{} }

func (c *metricsConnector) Start(context.Context, component.Host) error {
	ctx, cancel := context.WithCancel(context.Background())
	c.cancelFlushLoop = cancel
	c.flushLoop.Go(func() {
		for ticks := time.Tick(c.flushInterval); ; {
			select {
			case <-ticks:
				c.flushMetrics(ctx)
			case <-ctx.Done():
				return
			}
		}
	})
	return nil
}

// Shutdown ends the open sessions and exports the series once more.
func (c *metricsConnector) Shutdown(ctx context.Context) error {
	if c.cancelFlushLoop == nil {
		return nil
	}
	c.cancelFlushLoop()
	c.flushLoop.Wait()
	c.mu.Lock()
	c.aggregator.openSessions.Purge()
	c.mu.Unlock()
	c.flushMetrics(ctx)
	return nil
}

func (c *metricsConnector) ConsumeTraces(_ context.Context, traces ptrace.Traces) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	for _, resourceSpans := range traces.ResourceSpans().All() {
		for _, scopeSpans := range resourceSpans.ScopeSpans().All() {
			for _, span := range scopeSpans.Spans().All() {
				c.aggregator.recordSpan(resourceSpans.Resource(), span, now)
			}
		}
	}
	return nil
}

func (c *metricsConnector) flushMetrics(ctx context.Context) {
	c.mu.Lock()
	metrics := c.aggregator.buildMetrics(time.Now())
	c.mu.Unlock()
	if metrics.MetricCount() == 0 {
		return
	}
	if err := c.next.ConsumeMetrics(ctx, metrics); err != nil {
		c.logger.Warn("Exporting the MCP metrics failed; the next flush includes their values", zap.Error(err))
	}
}
