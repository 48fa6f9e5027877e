package posthogexporter

import (
	"context"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/config/configcompression"
	"go.opentelemetry.io/collector/config/confighttp"
	"go.opentelemetry.io/collector/config/configoptional"
	"go.opentelemetry.io/collector/config/configretry"
	"go.opentelemetry.io/collector/exporter"
	"go.opentelemetry.io/collector/exporter/exporterhelper"

	"github.com/otelcolmcp/otelcol-mcp/exporter/posthogexporter/internal/metadata"
	"github.com/otelcolmcp/otelcol-mcp/internal/endpoint"
)

// NewFactory returns the factory of the posthog exporter.
func NewFactory() exporter.Factory {
	return exporter.NewFactory(metadata.Type, createDefaultConfig, exporter.WithLogs(createLogs, metadata.LogsStability))
}

func createDefaultConfig() component.Config {
	clientConfig := confighttp.NewDefaultClientConfig()
	clientConfig.Endpoint = "https://us.i.posthog.com"
	clientConfig.Timeout = 30 * time.Second
	clientConfig.Compression = configcompression.TypeGzip
	return &Config{
		ClientConfig: clientConfig,
		Queue:        configoptional.Some(exporterhelper.NewDefaultQueueConfig()),
		Retry:        configretry.NewDefaultBackOffConfig(),
	}
}

func createLogs(ctx context.Context, settings exporter.Settings, config component.Config) (exporter.Logs, error) {
	cfg := config.(*Config)
	baseURL, err := endpoint.ParseBase(cfg.ClientConfig.Endpoint, batchPath)
	if err != nil {
		return nil, err
	}
	e := &posthogExporter{config: cfg, settings: settings.TelemetrySettings, batchURL: baseURL.JoinPath(batchPath).String()}
	return exporterhelper.NewLogs(ctx, settings, cfg, e.exportLogs,
		exporterhelper.WithStart(e.createClient),
		exporterhelper.WithTimeout(exporterhelper.TimeoutConfig{}), // the HTTP client times each request
		exporterhelper.WithRetry(cfg.Retry),
		exporterhelper.WithQueue(cfg.Queue))
}
