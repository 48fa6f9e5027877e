package uiextension

import (
	"cmp"
	"crypto/rand"
	"os"
	"strings"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/config/confighttp"
	"go.opentelemetry.io/collector/config/configopaque"

	"github.com/otelcolmcp/otelcol-mcp/internal/origin"
)

// tokenVariable is the environment variable that holds the token if the configuration has none.
const tokenVariable = "OTELCOL_MCP_UI_TOKEN" //nolint:gosec // the name of a variable

// Config is the configuration of the mcp_ui extension.
type Config struct {
	Server confighttp.ServerConfig `mapstructure:",squash"`
	// Enabled, if false, makes the extension open no port and no file.
	Enabled bool `mapstructure:"enabled"`
	// Directory is the directory of the mcp_store exporter. The default is "store" in the state directory.
	Directory string `mapstructure:"directory"`
	// Token grants access. The default is $OTELCOL_MCP_UI_TOKEN, or else random for each process.
	Token configopaque.String `mapstructure:"token"`
	// AllowedHosts are accepted in the Host header, in addition to loopback names and IP addresses.
	AllowedHosts []string `mapstructure:"allowed_hosts"`

	// prevent unkeyed literal initialization
	_ struct{}
}

func createDefaultConfig() component.Config {
	server := confighttp.NewDefaultServerConfig()
	server.NetAddr.Endpoint = "localhost:4322"
	server.ReadHeaderTimeout = 10 * time.Second
	server.WriteTimeout = 10 * time.Minute // for the export of a large session
	server.CompressionAlgorithms = []string{}
	return &Config{Server: server, Enabled: true}
}

// Validate implements xconfmap.Validator.
func (cfg *Config) Validate() error { return cfg.getOriginConfig().Validate() }

func (cfg *Config) getOriginConfig() origin.Config {
	return origin.Config{Section: "mcp_ui", Endpoint: cfg.Server.NetAddr.Endpoint, AllowedHosts: cfg.AllowedHosts}
}

// getProcessToken returns the same token after a reload of the configuration, so that open pages keep working.
var getProcessToken = sync.OnceValue(rand.Text)

func (cfg *Config) resolveToken() string {
	return cmp.Or(strings.TrimSpace(string(cfg.Token)), strings.TrimSpace(os.Getenv(tokenVariable)), getProcessToken())
}
