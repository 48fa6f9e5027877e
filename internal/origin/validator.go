// Package origin validates the Host and Origin headers of HTTP requests, to protect a local server
// from DNS rebinding and cross-origin requests.
package origin

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Config lists what a Validator accepts in addition to IP addresses as Host, and loopback names as
// Host or Origin. An allowed host or origin may contain one "*".
type Config struct {
	// Section is the configuration section that error messages name, such as "proxy".
	Section string
	// Endpoint is the server's listen address. Its host is accepted.
	Endpoint string
	// PublicURL, if not nil, adds its host and its origin.
	PublicURL *url.URL
	// AllowedHosts, if empty, leaves Host unrestricted on interfaces other than loopback.
	AllowedHosts   []string
	AllowedOrigins []string
	// IsDefaultHost, if not nil, accepts more results of NormalizeHost while AllowedHosts is empty.
	IsDefaultHost func(host string) bool
}

// Validate returns an error for each malformed entry of AllowedHosts and AllowedOrigins.
func (cfg Config) Validate() error {
	var errs []error
	for _, origin := range cfg.AllowedOrigins {
		if origin != "*" && origin != "null" && !strings.Contains(origin, "://") {
			errs = append(errs, fmt.Errorf("allowed_origins: %q must have a scheme, as in https://app.example.com", origin))
		}
	}
	for _, host := range cfg.AllowedHosts {
		if strings.Contains(host, "/") {
			errs = append(errs, fmt.Errorf("allowed_hosts: %q must be a host without scheme or path, as in mcp.example.com", host))
		}
	}
	return errors.Join(errs...)
}

// Validator checks requests against a Config. It is safe for concurrent use.
type Validator struct {
	section        string
	hostPatterns   []string
	originPatterns []string
	// hasAllowedHosts enforces hostPatterns on every interface, not only on loopback.
	hasAllowedHosts bool
	isDefaultHost   func(host string) bool
}

// NewValidator returns the Validator for cfg.
func NewValidator(cfg Config) *Validator {
	hosts := append([]string{cfg.Endpoint}, cfg.AllowedHosts...)
	origins := slices.Clone(cfg.AllowedOrigins)
	if cfg.PublicURL != nil {
		hosts = append(hosts, cfg.PublicURL.Host)
		origins = append(origins, cfg.PublicURL.Scheme+"://"+cfg.PublicURL.Host)
	}
	for i, host := range hosts {
		hosts[i] = NormalizeHost(host)
	}
	for i, origin := range origins {
		origins[i] = strings.ToLower(strings.TrimSuffix(origin, "/"))
	}
	return &Validator{
		section:         cfg.Section,
		hostPatterns:    hosts,
		originPatterns:  origins,
		hasAllowedHosts: len(cfg.AllowedHosts) > 0,
		isDefaultHost:   cfg.IsDefaultHost,
	}
}

// ValidateRequest returns an error that names the configuration key to change if the Host or an
// Origin of r is not allowed.
func (v *Validator) ValidateRequest(r *http.Request) error {
	if !v.allowsHost(r) {
		return fmt.Errorf("the host %.100q is not in %s::allowed_hosts", r.Host, v.section)
	}
	for _, origin := range r.Header["Origin"] {
		if !v.allowsOrigin(origin) {
			return fmt.Errorf("the origin %.100q is not in %s::allowed_origins", origin, v.section)
		}
	}
	return nil
}

func (v *Validator) allowsHost(r *http.Request) bool {
	host := NormalizeHost(r.Host)
	if _, err := netip.ParseAddr(host); err == nil {
		return true // DNS rebinding requires a name
	}
	if IsLoopback(host) || matchesAnyPattern(v.hostPatterns, host) {
		return true
	}
	if v.hasAllowedHosts {
		return false
	}
	// On other interfaces, clients use names that the server cannot know, such as a service name.
	return !isLoopbackConnection(r) || v.isDefaultHost != nil && v.isDefaultHost(host)
}

func (v *Validator) allowsOrigin(origin string) bool {
	parsed, err := url.Parse(origin)
	if err == nil && IsLoopback(NormalizeHost(parsed.Host)) {
		return true
	}
	return matchesAnyPattern(v.originPatterns, strings.ToLower(origin))
}

func isLoopbackConnection(r *http.Request) bool {
	localAddress, isTCP := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return isTCP && localAddress.IP.IsLoopback()
}

// matchesAnyPattern treats the first "*" of each pattern as a wildcard.
func matchesAnyPattern(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, suffix, hasWildcard := strings.Cut(pattern, "*")
		if !hasWildcard {
			return pattern == text
		}
		return strings.HasPrefix(text, prefix) && strings.HasSuffix(text[len(prefix):], suffix)
	})
}

// NormalizeHost returns the host of hostPort in lower case, without port, brackets or trailing dot.
func NormalizeHost(hostPort string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: hostPort}).Hostname()), ".")
}

// IsLoopback reports whether host, a result of NormalizeHost, is a loopback name or address.
func IsLoopback(host string) bool {
	if host == "localhost" || strings.HasSuffix(host, ".localhost") {
		return true
	}
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback()
}
