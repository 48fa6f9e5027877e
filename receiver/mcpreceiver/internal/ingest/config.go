package ingest

import (
	"math"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/config/confighttp"

	"github.com/otelcolmcp/otelcol-mcp/internal/origin"
)

// fallbackMaxBodyBytes is the limit that confighttp enforces when max_request_body_size is not positive.
const fallbackMaxBodyBytes = 20 << 20

// Config is the ingest section of the receiver's configuration.
type Config struct {
	Server confighttp.ServerConfig `mapstructure:",squash"`

	// AllowedHosts and AllowedOrigins add accepted values of the Host and Origin headers.
	AllowedHosts   []string `mapstructure:"allowed_hosts"`
	AllowedOrigins []string `mapstructure:"allowed_origins"`

	// prevent unkeyed literal initialization
	_ struct{}
}

// NewDefaultConfig returns a Config that listens on loopback.
func NewDefaultConfig() Config {
	server := confighttp.NewDefaultServerConfig()
	server.NetAddr.Endpoint = "localhost:4320"
	server.MaxRequestBodySize = 32 << 20
	server.ReadHeaderTimeout = 10 * time.Second
	server.ReadTimeout = 20 * time.Second
	// Longer than the AgentCat API's idle timeout of one minute, on which the SDKs rely.
	server.Keepalive.Get().IdleTimeout = 2 * time.Minute
	return Config{Server: server}
}

// Validate implements xconfmap.Validator.
func (cfg *Config) Validate() error {
	return origin.Config{AllowedHosts: cfg.AllowedHosts, AllowedOrigins: cfg.AllowedOrigins}.Validate()
}

func (cfg *Config) getMaxBodyBytes() int {
	if cfg.Server.MaxRequestBodySize <= 0 {
		return fallbackMaxBodyBytes
	}
	return int(min(cfg.Server.MaxRequestBodySize, math.MaxInt/2))
}

func (cfg *Config) newOriginValidator() *origin.Validator {
	allowedOrigins := cfg.AllowedOrigins
	if cfg.Server.CORS.HasValue() {
		allowedOrigins = slices.Concat(allowedOrigins, cfg.Server.CORS.Get().AllowedOrigins)
	}
	return origin.NewValidator(origin.Config{
		Section:        "ingest",
		Endpoint:       cfg.Server.NetAddr.Endpoint,
		AllowedHosts:   cfg.AllowedHosts,
		AllowedOrigins: allowedOrigins,
		IsDefaultHost:  cfg.isDefaultHost,
	})
}

// isDefaultHost reports whether host is accepted on a loopback connection without allowed_hosts. Container runtimes
// and service meshes forward such connections with the name that the sender used.
func (cfg *Config) isDefaultHost(host string) bool {
	if cfg.Server.TLS.HasValue() || cfg.Server.Auth.HasValue() {
		return true // after DNS rebinding, a page has neither a matching certificate nor a credential
	}
	if origin.IsLoopback(origin.NormalizeHost(cfg.Server.NetAddr.Endpoint)) {
		return host == "host.docker.internal" || host == "host.containers.internal"
	}
	// Public DNS serves none of these names.
	_, topLevelDomain, hasDomain := strings.CutLast(host, ".")
	return !hasDomain || slices.Contains([]string{"svc", "local", "internal"}, topLevelDomain)
}
