package storeexporter

import (
	"context"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/exporter"
	"go.opentelemetry.io/collector/exporter/exporterhelper"

	"github.com/otelcolmcp/otelcol-mcp/exporter/storeexporter/internal/metadata"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/sharedcomponent"
)

var exporters sharedcomponent.Map[*Config, *storeExporter]

// noTimeout lets a large batch finish on a slow machine, where a timeout would repeat it forever.
var noTimeout = exporterhelper.WithTimeout(exporterhelper.TimeoutConfig{})

// NewFactory returns the factory of the mcp_store exporter.
func NewFactory() exporter.Factory {
	return exporter.NewFactory(metadata.Type, createDefaultConfig,
		exporter.WithLogs(createLogs, metadata.LogsStability),
		exporter.WithTraces(createTraces, metadata.TracesStability))
}

func getSharedExporter(settings exporter.Settings, cfg component.Config) (*sharedcomponent.Handle[*storeExporter], error) {
	return exporters.Get(cfg.(*Config), func() (*storeExporter, error) { return newStoreExporter(cfg.(*Config), settings), nil })
}

func createLogs(ctx context.Context, settings exporter.Settings, cfg component.Config) (exporter.Logs, error) {
	handle, err := getSharedExporter(settings, cfg)
	if err != nil {
		return nil, err
	}
	handle.Unwrap().receivesLogs = true
	return exporterhelper.NewLogs(ctx, settings, cfg, handle.Unwrap().consumeLogs, noTimeout,
		exporterhelper.WithStart(handle.Start), exporterhelper.WithShutdown(handle.Shutdown))
}

func createTraces(ctx context.Context, settings exporter.Settings, cfg component.Config) (exporter.Traces, error) {
	handle, err := getSharedExporter(settings, cfg)
	if err != nil {
		return nil, err
	}
	return exporterhelper.NewTraces(ctx, settings, cfg, handle.Unwrap().consumeTraces, noTimeout,
		exporterhelper.WithStart(handle.Start), exporterhelper.WithShutdown(handle.Shutdown))
}
