package posthogexporter

import (
	"errors"
	"fmt"
	"strings"

	"go.opentelemetry.io/collector/config/confighttp"
	"go.opentelemetry.io/collector/config/configopaque"
	"go.opentelemetry.io/collector/config/configoptional"
	"go.opentelemetry.io/collector/config/configretry"
	"go.opentelemetry.io/collector/exporter/exporterhelper"

	"github.com/otelcolmcp/otelcol-mcp/internal/endpoint"
)

// personalKeyPrefix starts a personal API key, which grants access to the account and cannot capture events.
const personalKeyPrefix = "phx_"

// Config is the configuration of the posthog exporter.
type Config struct {
	// ClientConfig.Endpoint is PostHog's ingestion host, without a path.
	ClientConfig confighttp.ClientConfig                                  `mapstructure:",squash"`
	Queue        configoptional.Optional[exporterhelper.QueueBatchConfig] `mapstructure:"sending_queue"`
	Retry        configretry.BackOffConfig                                `mapstructure:"retry_on_failure"`
	// APIKey is the project token.
	APIKey configopaque.String `mapstructure:"api_key"`

	// prevent unkeyed literal initialization
	_ struct{}
}

// Validate implements confmap.Validator.
func (cfg *Config) Validate() error {
	if _, err := endpoint.ParseBase(cfg.ClientConfig.Endpoint, batchPath); err != nil {
		return fmt.Errorf("endpoint %w", err)
	}
	switch apiKey := cfg.getAPIKey(); {
	case apiKey == "":
		return errors.New("api_key is required; use the project token from PostHog's project settings")
	case strings.HasPrefix(apiKey, personalKeyPrefix):
		return errors.New("api_key must be the project token, got a personal API key")
	}
	return nil
}

func (cfg *Config) getAPIKey() string { return strings.TrimSpace(string(cfg.APIKey)) }
