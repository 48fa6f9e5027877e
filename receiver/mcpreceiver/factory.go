package mcpreceiver

import (
	"context"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/receiver"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/sharedcomponent"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/metadata"
)

// NewFactory returns the factory of the mcp receiver.
func NewFactory() receiver.Factory {
	return receiver.NewFactory(metadata.Type, createDefaultConfig,
		receiver.WithTraces(createTraces, metadata.TracesStability),
		receiver.WithLogs(createLogs, metadata.LogsStability))
}

var receivers = sharedcomponent.Map[*Config, *mcpReceiver]{StopWithFirst: true}

func getSharedReceiver(set receiver.Settings, cfg *Config) (*sharedcomponent.Handle[*mcpReceiver], error) {
	return receivers.Get(cfg, func() (*mcpReceiver, error) { return newReceiver(set, cfg) })
}

func createTraces(_ context.Context, set receiver.Settings, cfg component.Config, next consumer.Traces) (receiver.Traces, error) {
	handle, err := getSharedReceiver(set, cfg.(*Config))
	if err != nil {
		return nil, err
	}
	handle.Unwrap().pipelines.traces = next
	return handle, nil
}

func createLogs(_ context.Context, set receiver.Settings, cfg component.Config, next consumer.Logs) (receiver.Logs, error) {
	handle, err := getSharedReceiver(set, cfg.(*Config))
	if err != nil {
		return nil, err
	}
	handle.Unwrap().pipelines.logs = next
	return handle, nil
}
