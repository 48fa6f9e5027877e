package journalconnector

import (
	"context"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/connector"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/delivery"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/otlpwire"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/sharedcomponent"
)

// signalConnector is the connector for one signal. The Collector starts it after, and stops it before, the
// pipelines of that signal only, so each signalConnector runs its own send loops.
type signalConnector struct {
	signal    otlpwire.Signal
	handle    *sharedcomponent.Handle[*sharedJournal]
	isRunning bool
}

func newSignalConnector(set connector.Settings, cfg *Config, signal otlpwire.Signal, pipelines []delivery.Pipeline) (*signalConnector, error) {
	handle, err := journals.Get(cfg, func() (*sharedJournal, error) { return newSharedJournal(set, cfg) })
	if err != nil {
		return nil, err
	}
	shared := handle.Unwrap()
	shared.pipelines = append(shared.pipelines, pipelines...)
	return &signalConnector{signal: signal, handle: handle}, nil
}

func (c *signalConnector) Start(ctx context.Context, host component.Host) error {
	if err := c.handle.Start(ctx, host); err != nil {
		return err
	}
	shared := c.handle.Unwrap()
	shared.health.setHost(c.signal, host)
	shared.dispatcher.StartSignal(c.signal)
	c.isRunning = true
	return nil
}

func (c *signalConnector) Shutdown(ctx context.Context) error {
	if c.isRunning {
		c.isRunning = false
		shared := c.handle.Unwrap()
		shared.health.setHost(c.signal, nil)
		shared.dispatcher.StopSignal(c.signal)
	}
	return c.handle.Shutdown(ctx)
}

func (*signalConnector) Capabilities() consumer.Capabilities { return consumer.Capabilities{} }

func (c *signalConnector) ConsumeLogs(ctx context.Context, logs plog.Logs) error {
	payload, err := otlpwire.EncodeLogs(logs)
	if err != nil {
		return err
	}
	return c.handle.Unwrap().consume(ctx, otlpwire.Logs, payload)
}

func (c *signalConnector) ConsumeTraces(ctx context.Context, traces ptrace.Traces) error {
	payload, err := otlpwire.EncodeTraces(traces)
	if err != nil {
		return err
	}
	return c.handle.Unwrap().consume(ctx, otlpwire.Traces, payload)
}
