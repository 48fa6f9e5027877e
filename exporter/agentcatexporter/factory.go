package agentcatexporter

import (
	"context"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/exporter"

	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/metadata"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/sharedcomponent"
)

// NewFactory returns the factory of the agentcat exporter.
func NewFactory() exporter.Factory {
	return exporter.NewFactory(metadata.Type, createDefaultConfig,
		exporter.WithTraces(createTraces, metadata.TracesStability),
		exporter.WithLogs(createLogs, metadata.LogsStability))
}

// exporters holds one instance for each configuration, so that logs and traces share a queue and isInLogsPipeline.
var exporters sharedcomponent.Map[*Config, *agentcatExporter]

func getSharedExporter(set exporter.Settings, cfg *Config) (*sharedcomponent.Handle[*agentcatExporter], error) {
	return exporters.Get(cfg, func() (*agentcatExporter, error) { return newExporter(set, cfg) })
}

func createLogs(_ context.Context, set exporter.Settings, cfg component.Config) (exporter.Logs, error) {
	handle, err := getSharedExporter(set, cfg.(*Config))
	if err != nil {
		return nil, err
	}
	handle.Unwrap().isInLogsPipeline = true
	logs, err := consumer.NewLogs(handle.Unwrap().consumeLogs)
	return struct {
		component.Component
		consumer.Logs
	}{handle, logs}, err
}

func createTraces(_ context.Context, set exporter.Settings, cfg component.Config) (exporter.Traces, error) {
	handle, err := getSharedExporter(set, cfg.(*Config))
	if err != nil {
		return nil, err
	}
	handle.Unwrap().isInTracesPipeline = true
	traces, err := consumer.NewTraces(handle.Unwrap().consumeTraces)
	return struct {
		component.Component
		consumer.Traces
	}{handle, traces}, err
}
