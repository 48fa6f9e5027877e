package uiextension

import (
	"context"
	"os"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension"

	"github.com/otelcolmcp/otelcol-mcp/extension/uiextension/internal/metadata"
)

// NewFactory returns the factory of the mcp_ui extension.
func NewFactory() extension.Factory {
	return extension.NewFactory(metadata.Type, createDefaultConfig, createExtension, metadata.ExtensionStability)
}

func createExtension(_ context.Context, settings extension.Settings, cfg component.Config) (extension.Extension, error) {
	return &uiExtension{cfg: cfg.(*Config), settings: settings.TelemetrySettings, urlOutput: os.Stderr}, nil
}
