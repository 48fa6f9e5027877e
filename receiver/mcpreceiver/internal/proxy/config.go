package proxy

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"time"

	"go.opentelemetry.io/collector/config/confighttp"
	"go.opentelemetry.io/collector/config/configtls"

	"github.com/otelcolmcp/otelcol-mcp/internal/endpoint"
	"github.com/otelcolmcp/otelcol-mcp/internal/origin"
)

// Config is the proxy section of the receiver's configuration.
type Config struct {
	Server confighttp.ServerConfig `mapstructure:",squash"`

	// Upstream is the URL of the MCP server. Request paths are forwarded unchanged, except that "/" maps to the
	// path of Upstream.
	Upstream string `mapstructure:"upstream"`
	// Upstreams holds more MCP servers by name, each below its own path.
	Upstreams   map[string]UpstreamConfig `mapstructure:"upstreams"`
	UpstreamTLS configtls.ClientConfig    `mapstructure:"upstream_tls"`
	// PreserveHost sends the client's Host header rather than the upstream's.
	PreserveHost bool `mapstructure:"preserve_host"`
	// PublicURL is the client-facing URL of the proxy's root.
	PublicURL string `mapstructure:"public_url"`
	// AllowedHosts and AllowedOrigins add accepted values of the Host and Origin headers.
	AllowedHosts   []string `mapstructure:"allowed_hosts"`
	AllowedOrigins []string `mapstructure:"allowed_origins"`

	RecordingConfig `mapstructure:",squash"`

	// prevent unkeyed literal initialization
	_ struct{}
}

// NewDefaultConfig returns a Config with no write timeout, no body size limit and no request decompression.
func NewDefaultConfig() Config {
	server := confighttp.NewDefaultServerConfig()
	server.NetAddr.Endpoint = "localhost:4321"
	server.WriteTimeout = 0
	server.MaxRequestBodySize = math.MaxInt64
	server.CompressionAlgorithms = []string{}
	// Longer than the idle timeouts of clients, so that the proxy never closes a connection as it is reused.
	server.Keepalive.Get().IdleTimeout = 15 * time.Minute
	return Config{Server: server, UpstreamTLS: configtls.NewDefaultClientConfig()}
}

// Validate implements xconfmap.Validator.
func (cfg *Config) Validate() error {
	errs := []error{origin.Config{AllowedHosts: cfg.AllowedHosts, AllowedOrigins: cfg.AllowedOrigins}.Validate()}
	if cfg.Server.NetAddr.Endpoint == "" {
		errs = append(errs, errors.New("endpoint: must not be empty"))
	}
	if _, err := parseURL(cfg.PublicURL); cfg.PublicURL != "" && err != nil {
		errs = append(errs, fmt.Errorf("public_url: %w", err))
	}
	if cfg.ServerName != "" && cfg.Upstream == "" && len(cfg.Upstreams) > 0 {
		errs = append(errs, errors.New("server_name: applies only to upstream; set upstreams::NAME::server_name"))
	}
	urlKeysByPath := map[string]string{}
	for _, routeConfig := range cfg.listRoutes() {
		errs = append(errs, routeConfig.validateRoute(cfg.Server.NetAddr.Endpoint))
		if otherKey, isDuplicate := urlKeysByPath[routeConfig.path]; isDuplicate {
			errs = append(errs, fmt.Errorf("%spath: %q is also the path of %s", routeConfig.section, routeConfig.path+"/", otherKey))
		}
		urlKeysByPath[routeConfig.path] = routeConfig.section + routeConfig.urlKey
	}
	return errors.Join(errs...)
}

// buildOriginConfig configures the DNS rebinding check. An upstream cannot perform it, because the proxy rewrites
// the Host header.
func (cfg *Config) buildOriginConfig() origin.Config {
	allowedOrigins := cfg.AllowedOrigins
	if cfg.Server.CORS.HasValue() {
		allowedOrigins = slices.Concat(allowedOrigins, cfg.Server.CORS.Get().AllowedOrigins)
	}
	publicURL, _ := parseURL(cfg.PublicURL) // nil if public_url is not set
	return origin.Config{
		Section:        "proxy",
		Endpoint:       cfg.Server.NetAddr.Endpoint,
		PublicURL:      publicURL,
		AllowedHosts:   cfg.AllowedHosts,
		AllowedOrigins: allowedOrigins,
	}
}

// parseURL parses an upstream's URL or public_url. Its errors omit text, which may contain a credential.
func parseURL(text string) (*url.URL, error) {
	parsed, err := endpoint.Parse(text)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w, as in http://localhost:3000", err)
	case parsed.User != nil || parsed.RawQuery != "":
		return nil, errors.New("must have no user or query; the proxy forwards the credentials and query of each client")
	}
	return parsed, nil
}
