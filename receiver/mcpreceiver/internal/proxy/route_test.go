package proxy

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// withRoutes replaces upstream with an entry for each name, whose URL has upstreamPath.
func withRoutes(upstreamPath string, names ...string) func(*Config) {
	return func(cfg *Config) {
		cfg.Upstreams = map[string]UpstreamConfig{}
		for _, name := range names {
			cfg.Upstreams[name] = UpstreamConfig{URL: cfg.Upstream + upstreamPath}
		}
		cfg.Upstream = ""
	}
}

func TestRoutePaths(t *testing.T) {
	f := newProxyFixture(t, func(w http.ResponseWriter, r *http.Request) { sendJSON(w, r.RequestURI) },
		withRoutes("/v1/mcp", "a", "a/b", "my server", "@scope/x", "garden"), withPublicURL)
	for path, expected := range map[string]string{
		"/a": "/v1/mcp", "/a/": "/v1/mcp", "/a/inbox?x=1": "/inbox?x=1", "/a/b": "/v1/mcp", "/a/bc": "/bc", "/garden/a": "/v1/mcp", "/garden": "/v1/mcp",
		"/my%20server": "/v1/mcp", "/%40scope%2Fx": "/v1/mcp", "/@scope/x/y%2Fz": "/y%2Fz",
		"/.well-known/oauth-protected-resource/garden/a": "/.well-known/oauth-protected-resource/v1/mcp",
		"/a/.well-known/openid-configuration":            "/.well-known/openid-configuration",
	} {
		assert.Equal(t, expected, f.sendRequest(http.MethodGet, path, "").readBody(), path)
	}
	for _, path := range []string{"/", "/ab", "/.well-known/oauth-protected-resource"} {
		response := f.sendRequest(http.MethodGet, path, "")
		assert.Equal(t, http.StatusNotFound, response.StatusCode, path)
		assert.Contains(t, response.readBody(), "proxy::upstreams")
	}
}

func TestRouteRedirects(t *testing.T) {
	redirect := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", strings.Replace(r.Header.Get("To"), "HOST", r.Host, 1))
		w.WriteHeader(http.StatusTemporaryRedirect)
	}
	for _, preserveHost := range []bool{false, true} {
		f := newProxyFixture(t, redirect, withRoutes("/mcp", "mcp"), func(cfg *Config) { cfg.PreserveHost = preserveHost })
		for location, expected := range map[string]string{
			"http://HOST/mcp/?a=1": "/mcp/mcp/?a=1", "/mcp/": "/mcp/mcp/", "v2": "/mcp/v2", "https://login.example/": "https://login.example/",
		} {
			assert.Equal(t, expected, f.postMessage(toolCallRequest, "To", location).Header.Get("Location"))
		}
	}
}

func TestRouteHTTPSSEEndpoint(t *testing.T) {
	for _, announced := range []string{"/inbox?x=plum", "inbox?x=plum", "http://HOST/inbox?x=plum"} {
		f := newProxyFixture(t, newHTTPSSEHandler(announced, func(rawjson.Value) string { return "{}" }), withRoutes("/sse", "inbox", "other"))
		stream := f.sendRequest(http.MethodGet, "/inbox", "")
		require.Equal(t, "event: endpoint\r\ndata: /inbox/inbox?x=plum\r\n\r\n", stream.readUntil("\r\n\r\n"))
		f.sendRequest(http.MethodPost, "/inbox/inbox?x=plum", toolCallRequest).readBody()
		stream.readUntil("\n\n")
		e := f.waitForSingleCall()
		assert.False(t, e.HasFailed())
		assert.Equal(t, "inbox", e.ServerName)
	}
}

func TestRouteOAuthMetadata(t *testing.T) {
	for _, servedPath := range []string{resourceMetadataPath + "/mcp", resourceMetadataPath + "/a", resourceMetadataPath} {
		f := newProxyFixture(t, func(w http.ResponseWriter, r *http.Request) {
			switch r.URL.Path {
			case servedPath:
				sendJSON(w, fmt.Sprintf(`{"resource":"http://%s/mcp"}`, r.Host))
			case "/mcp":
				w.Header().Set("Www-Authenticate", `Bearer resource_metadata="http://`+r.Host+servedPath+`"`)
				w.WriteHeader(http.StatusUnauthorized)
			default:
				http.NotFound(w, r)
			}
		}, withRoutes("/mcp", "a", "b"), func(cfg *Config) { cfg.PublicURL = "https://example.com" })
		challenge := f.sendRequest(http.MethodPost, "/a", toolCallRequest).Header.Get("Www-Authenticate")
		assert.Equal(t, `Bearer resource_metadata="https://example.com/a`+servedPath+`"`, challenge)
		for _, path := range []string{"/a" + servedPath, resourceMetadataPath + "/a"} {
			assert.JSONEq(t, `{"resource":"https://example.com/a"}`, f.sendRequest(http.MethodGet, path, "").readBody(), path)
		}
	}
}

func TestRouteDefaults(t *testing.T) {
	cfg := NewDefaultConfig()
	cfg.Upstream = "http://root"
	cfg.PreserveHost = true
	cfg.RecordingConfig = RecordingConfig{ServerName: "root", Inject: []string{"context"}, ActorHeader: "X-User"}
	cfg.Upstreams = map[string]UpstreamConfig{
		"a": {URL: "http://a"},
		"b": {URL: "http://b", Path: "/team/b/", PreserveHost: new(false), RecordingConfig: RecordingConfig{ServerName: "beta", Inject: []string{}}},
	}
	var actual []string
	for _, route := range cfg.listRoutes() {
		actual = append(actual, fmt.Sprint(route.path, " ", route.ServerName, " ", route.ActorHeader, route.Inject, route.preserveHost))
	}
	assert.Equal(t, []string{"/team/b beta X-User[] false", "/a a X-User[context] true", " root X-User[context] true"}, actual)
}
