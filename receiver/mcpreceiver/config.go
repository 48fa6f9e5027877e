package mcpreceiver

import (
	"errors"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/config/configoptional"
	"go.opentelemetry.io/collector/confmap"

	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/ingest"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/proxy"
)

// Config is the configuration of the mcp receiver.
type Config struct {
	// Ingest configures the server that implements the AgentCat API.
	Ingest configoptional.Optional[IngestConfig] `mapstructure:"ingest"`
	// Proxy configures the server that relays and records the traffic of MCP servers.
	Proxy configoptional.Optional[ProxyConfig] `mapstructure:"proxy"`
	// SpanPayloads adds arguments and results to spans. By default only log records contain them.
	SpanPayloads bool `mapstructure:"span_payloads"`

	// prevent unkeyed literal initialization
	_ struct{}
}

// IngestConfig is the configuration of the ingest API.
type IngestConfig = ingest.Config

// ProxyConfig is the configuration of the proxy.
type ProxyConfig = proxy.Config

// UpstreamConfig is an entry of ProxyConfig.Upstreams.
type UpstreamConfig = proxy.UpstreamConfig

func createDefaultConfig() component.Config {
	return &Config{Ingest: configoptional.Some(ingest.NewDefaultConfig()), Proxy: configoptional.Default(proxy.NewDefaultConfig())}
}

// Unmarshal implements confmap.Unmarshaler. It disables the ingest API if only proxy is configured, so that
// several proxy receivers do not bind the same ingest port.
func (cfg *Config) Unmarshal(conf *confmap.Conf) error {
	if err := conf.Unmarshal(cfg); err != nil {
		return err
	}
	if cfg.Proxy.HasValue() && !conf.IsSet("ingest") {
		cfg.Ingest = configoptional.None[IngestConfig]()
	}
	return nil
}

// Validate implements xconfmap.Validator.
func (cfg *Config) Validate() error {
	if !cfg.Ingest.HasValue() && !cfg.Proxy.HasValue() {
		return errors.New("ingest or proxy must be enabled")
	}
	if cfg.Ingest.HasValue() && cfg.Ingest.Get().Server.NetAddr.Endpoint == "" {
		return errors.New("ingest::endpoint must not be empty")
	}
	return nil
}
