package proxy

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func withPublicURL(cfg *Config) { cfg.PublicURL = "https://example.com/garden" }

func TestHostAndOrigin(t *testing.T) {
	f := newProxyFixture(t, func(w http.ResponseWriter, r *http.Request) { sendJSON(w, r.Host) }, withPublicURL, func(cfg *Config) {
		cfg.AllowedHosts = []string{"*.Team.example:443"}
		cfg.AllowedOrigins = []string{"https://*.app.example/"}
		cfg.PreserveHost = true
	})
	for header, allowed := range map[[2]string]bool{
		{"Host", "LOCALHOST:1"}: true, {"Host", "[::1]:1"}: true, {"Host", "example.com"}: true, {"Host", "a.team.example"}: true,
		{"Host", "rebound.example"}: false, {"Host", "localhost.rebound.example"}: false,
		{"Origin", "http://127.0.0.1:6274"}: true, {"Origin", "https://example.com"}: true, {"Origin", "https://a.app.example"}: true,
		{"Origin", "http://example.com"}: false, {"Origin", "null"}: false, {"Origin", "https://a.app.example.org"}: false,
	} {
		response := f.sendRequest(http.MethodOptions, "/mcp", "", header[:]...)
		assert.Equal(t, allowed, response.StatusCode == http.StatusOK, header)
		if !allowed {
			assert.Contains(t, response.readBody(), "proxy::allowed_"+strings.ToLower(header[0]))
		} else if header[0] == "Host" {
			assert.Equal(t, header[1], response.readBody())
		}
	}
}

func TestPathMapping(t *testing.T) {
	f := newProxyFixture(t, func(w http.ResponseWriter, r *http.Request) { sendJSON(w, r.RequestURI) },
		withPublicURL, func(cfg *Config) { cfg.Upstream += "/mcp" })
	for path, expected := range map[string]string{
		"/": "/mcp", "/mcp": "/mcp", "/garden": "/mcp", "/garden/mcp/?a=1": "/mcp/?a=1", "/gardener": "/gardener",
		"/.well-known/oauth-protected-resource/garden/mcp": "/.well-known/oauth-protected-resource/mcp",
	} {
		assert.Equal(t, expected, f.sendRequest(http.MethodGet, path, "").readBody())
	}
}

func TestRedirectRewrite(t *testing.T) {
	f := newProxyFixture(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", strings.Replace(r.Header.Get("To"), "HOST", r.Host, 1))
		w.WriteHeader(http.StatusTemporaryRedirect)
	}, withPublicURL)
	for location, expected := range map[string]string{
		"http://HOST/mcp/?a=1": "/garden/mcp/?a=1", "/mcp/": "/garden/mcp/", "mcp/": "mcp/",
		"https://login.example/authorize": "https://login.example/authorize",
	} {
		assert.Equal(t, expected, f.postMessage(toolCallRequest, "To", location).Header.Get("Location"))
	}
	f.shutdown()
	assert.Empty(t, f.getCalls(), "a redirected call is recorded when the client repeats it")
}

func TestOAuthDiscovery(t *testing.T) {
	const (
		challenge = `Bearer scope="a", resource_metadata="%s/.well-known/oauth-protected-resource/mcp"`
		resource  = `{"resource":"%s/mcp","authorization_servers":["%s"]}`
	)
	upstream := func(w http.ResponseWriter, r *http.Request) {
		switch upstreamURL := "http://" + r.Host; r.URL.Path {
		case "/.well-known/oauth-protected-resource/mcp":
			sendJSON(w, fmt.Sprintf(resource, upstreamURL, upstreamURL))
		case "/.well-known/oauth-authorization-server":
			sendJSON(w, `{"issuer":"`+upstreamURL+`"}`)
		default:
			w.Header().Set("Www-Authenticate", fmt.Sprintf(challenge, upstreamURL))
			w.WriteHeader(http.StatusUnauthorized)
		}
	}
	for _, public := range []string{"", "https://example.com/garden"} {
		f := newProxyFixture(t, upstream, func(cfg *Config) { cfg.PublicURL = public })
		expectedBaseURL := public
		if public == "" {
			expectedBaseURL = f.upstream.URL
		}
		assert.Equal(t, fmt.Sprintf(challenge, expectedBaseURL), f.postMessage(toolCallRequest).Header.Get("Www-Authenticate"))
		assert.Equal(t, fmt.Sprintf(resource, expectedBaseURL, f.upstream.URL), f.sendRequest(http.MethodGet, "/.well-known/oauth-protected-resource/mcp", "").readBody())
		assert.JSONEq(t, `{"issuer":"`+f.upstream.URL+`"}`, f.sendRequest(http.MethodGet, "/.well-known/oauth-authorization-server", "").readBody())
		assert.Equal(t, public == "", f.logs.FilterMessageSnippet("proxy::public_url").Len() == 1)
	}
}
