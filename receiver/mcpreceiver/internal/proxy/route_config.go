package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/config/configtls"
	"golang.org/x/net/http/httpguts"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/injector"
	"github.com/otelcolmcp/otelcol-mcp/internal/observer"
)

// UpstreamConfig is an entry of Config.Upstreams. A setting that it omits has the value of the proxy section,
// except server_name.
type UpstreamConfig struct {
	// URL is the URL of the MCP server.
	URL string `mapstructure:"url"`
	// Path is the path of the upstream on the proxy. The default is "/" followed by the entry's name.
	Path         string                  `mapstructure:"path"`
	UpstreamTLS  *configtls.ClientConfig `mapstructure:"upstream_tls"`
	PreserveHost *bool                   `mapstructure:"preserve_host"`

	RecordingConfig `mapstructure:",squash"`

	// prevent unkeyed literal initialization
	_ struct{}
}

// RecordingConfig controls the injection, the enforcement and the events of an upstream.
type RecordingConfig struct {
	// ServerName is the service.name of the events. It takes precedence over the name that the server reports.
	ServerName string `mapstructure:"server_name"`
	// ProjectID is the AgentCat project of the events.
	ProjectID string `mapstructure:"project_id"`
	// SDKReports is "yes" or "no" to override the detection of an AgentCat SDK that reports the server's calls.
	SDKReports string `mapstructure:"sdk_reports"`

	// Inject lists the parameters and tools to inject.
	Inject []string `mapstructure:"inject"`
	// InjectExempt lists the tools that injection does not modify.
	InjectExempt []string `mapstructure:"inject_exempt"`
	// ContextDescription replaces the description of the injected context parameter.
	ContextDescription string `mapstructure:"context_description"`

	// Enforce keeps new, changed and poisoned tools from the client.
	Enforce *bool `mapstructure:"enforce"`
	// PinsFile holds the pins of Enforce. The default is pins.json in the state directory.
	PinsFile string `mapstructure:"pins_file"`
	// AllowTools, if not empty, makes Enforce block every other tool. DenyTools lists tools that it blocks.
	AllowTools []string `mapstructure:"allow_tools"`
	DenyTools  []string `mapstructure:"deny_tools"`

	// SessionHeader is the request header from whose value the session id is derived.
	SessionHeader string `mapstructure:"session_header"`
	// ActorHeader and ActorNameHeader are the request headers that contain the user's id and name.
	ActorHeader     string `mapstructure:"actor_header"`
	ActorNameHeader string `mapstructure:"actor_name_header"`
	// RecordHeaders lists request headers to record in addition to defaultRecordedHeaders.
	RecordHeaders []string `mapstructure:"record_headers"`
}

// routeConfig is the effective configuration of one upstream.
type routeConfig struct {
	RecordingConfig
	// section is the prefix of the upstream's keys below proxy, and urlKey is the key of url.
	section, urlKey string
	url             string
	// path is not escaped and has no trailing slash, so it is empty for the root.
	path         string
	upstreamTLS  configtls.ClientConfig
	preserveHost bool
}

// listRoutes returns the upstreams by descending path length.
func (cfg *Config) listRoutes() (routes []routeConfig) {
	defaults := routeConfig{
		RecordingConfig: cfg.RecordingConfig, urlKey: "upstream", url: cfg.Upstream, upstreamTLS: cfg.UpstreamTLS, preserveHost: cfg.PreserveHost,
	}
	if cfg.Upstream != "" || len(cfg.Upstreams) == 0 {
		routes = append(routes, defaults)
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.Upstreams)) {
		routes = append(routes, cfg.Upstreams[name].applyDefaults(name, &defaults))
	}
	slices.SortStableFunc(routes, func(a, b routeConfig) int { return len(b.path) - len(a.path) })
	return routes
}

func (entry UpstreamConfig) applyDefaults(name string, defaults *routeConfig) routeConfig {
	return routeConfig{
		section:      "upstreams::" + name + "::",
		urlKey:       "url",
		url:          entry.URL,
		path:         strings.TrimSuffix(path.Join("/", cmp.Or(entry.Path, name)), "/"),
		upstreamTLS:  *cmp.Or(entry.UpstreamTLS, &defaults.upstreamTLS),
		preserveHost: *cmp.Or(entry.PreserveHost, &defaults.preserveHost),
		RecordingConfig: RecordingConfig{
			ServerName:         cmp.Or(entry.ServerName, name),
			ProjectID:          cmp.Or(entry.ProjectID, defaults.ProjectID),
			SDKReports:         cmp.Or(entry.SDKReports, defaults.SDKReports),
			Inject:             selectList(entry.Inject, defaults.Inject),
			InjectExempt:       selectList(entry.InjectExempt, defaults.InjectExempt),
			ContextDescription: cmp.Or(entry.ContextDescription, defaults.ContextDescription),
			Enforce:            cmp.Or(entry.Enforce, defaults.Enforce),
			PinsFile:           cmp.Or(entry.PinsFile, defaults.PinsFile),
			AllowTools:         selectList(entry.AllowTools, defaults.AllowTools),
			DenyTools:          selectList(entry.DenyTools, defaults.DenyTools),
			SessionHeader:      cmp.Or(entry.SessionHeader, defaults.SessionHeader),
			ActorHeader:        cmp.Or(entry.ActorHeader, defaults.ActorHeader),
			ActorNameHeader:    cmp.Or(entry.ActorNameHeader, defaults.ActorNameHeader),
			RecordHeaders:      selectList(entry.RecordHeaders, defaults.RecordHeaders),
		},
	}
}

// selectList returns list unless it is nil. An empty list overrides defaultList.
func selectList(list, defaultList []string) []string {
	if list == nil {
		return defaultList
	}
	return list
}

// validateRoute checks cfg for a proxy that listens on proxyEndpoint.
func (cfg *routeConfig) validateRoute(proxyEndpoint string) error {
	var errs []error
	addError := func(key string, err error) {
		if err != nil {
			errs = append(errs, fmt.Errorf("%s%s: %w", cfg.section, key, err))
		}
	}
	upstream, err := parseURL(cfg.url)
	addError(cfg.urlKey, err)
	if err == nil && isSameAddress(upstream, &url.URL{Host: proxyEndpoint}) {
		addError(cfg.urlKey, errors.New("is the proxy's own endpoint; it must be the URL of the MCP server"))
	}
	if wellKnownPattern.MatchString(cfg.path) || cfg.path == "/.well-known" {
		addError("path", fmt.Errorf("must not be below /.well-known, got %q", cfg.path))
	}
	_, err = injector.ParseOptions(cfg.Inject...)
	addError("inject", err)
	_, err = observer.ParseSDKReports(cfg.SDKReports)
	addError("sdk_reports", err)
	if cfg.ProjectID != "" {
		addError("project_id", event.ValidateProjectID(cfg.ProjectID))
	}
	if cfg.Enforce == nil && (cfg.PinsFile != "" || len(cfg.AllowTools)+len(cfg.DenyTools) > 0) {
		addError("enforce", errors.New("must be set, because pins_file, allow_tools or deny_tools is"))
	}
	addError("session_header", validateHeaderName(cfg.SessionHeader))
	addError("actor_header", validateRecordedHeader(cfg.ActorHeader))
	addError("actor_name_header", validateRecordedHeader(cfg.ActorNameHeader))
	for _, name := range cfg.RecordHeaders {
		addError("record_headers", validateRecordedHeader(name))
	}
	return errors.Join(errs...)
}

func validateHeaderName(header string) error {
	if header != "" && !httpguts.ValidHeaderFieldName(header) {
		return fmt.Errorf("%q is not a valid header name", header)
	}
	return nil
}

func validateRecordedHeader(header string) error {
	if header != "" && isCredentialHeader(header) {
		return fmt.Errorf("%s carries a credential, which is never recorded", header)
	}
	return validateHeaderName(header)
}
