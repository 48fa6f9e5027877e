package metricsconnector

import (
	"context"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/connector"
	"go.opentelemetry.io/collector/consumer"

	"github.com/otelcolmcp/otelcol-mcp/connector/metricsconnector/internal/metadata"
)

// NewFactory returns the factory of the mcp_metrics connector.
func NewFactory() connector.Factory {
	return connector.NewFactory(metadata.Type, createDefaultConfig,
		connector.WithTracesToMetrics(createTracesToMetrics, metadata.TracesToMetricsStability))
}

func createDefaultConfig() component.Config {
	return &Config{FlushInterval: 15 * time.Second, SessionTimeout: 30 * time.Minute, CardinalityLimit: 2000}
}

func createTracesToMetrics(_ context.Context, settings connector.Settings, config component.Config, next consumer.Metrics) (connector.Traces, error) {
	return newMetricsConnector(config.(*Config), settings.Logger, next), nil
}
