package consoleexporter

import (
	"context"
	"os"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/exporter"

	"github.com/otelcolmcp/otelcol-mcp/exporter/consoleexporter/internal/metadata"
)

// Config is the configuration of the mcp_console exporter, which has no settings.
type Config struct {
	// prevent unkeyed literal initialization
	_ struct{}
}

// NewFactory returns the factory of the mcp_console exporter.
func NewFactory() exporter.Factory {
	return exporter.NewFactory(metadata.Type, func() component.Config { return &Config{} },
		exporter.WithLogs(createLogs, metadata.LogsStability))
}

func createLogs(context.Context, exporter.Settings, component.Config) (exporter.Logs, error) {
	return newConsoleExporter(os.Stdout), nil
}
