package proxy

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUpstreamsByPath(t *testing.T) {
	const otherProjectID = "proj_000000000000000000000000002"
	runForEachTransport(t, func(t *testing.T, tc transportCase) {
		collector, proxyURL := newCollector(t, fmt.Sprintf(`upstreams: {mcp: {url: "%s/mcp"}, `+
			`second: {url: "%s/mcp", path: /team/b, server_name: beta, project_id: %s, inject: [context], context_description: State the goal}}`,
			tc.startServer(t), tc.startServer(t), otherProjectID))
		collector.Start(t)
		plain := tc.connectEndpoint(t, proxyURL+"/mcp")
		injected := tc.connectEndpoint(t, proxyURL+"/team/b")
		for session, isInjected := range map[*mcp.ClientSession]bool{plain: false, injected: true} {
			listing, err := session.ListTools(t.Context(), nil)
			require.NoError(t, err)
			assert.Equal(t, isInjected, strings.Contains(string(encodeJSON(t, listing)), "State the goal"))
		}
		_, err := plain.CallTool(t.Context(), &mcp.CallToolParams{Name: "translate", Arguments: arguments{"context": "a"}})
		require.NoError(t, err)
		_, err = injected.CallTool(t.Context(), &mcp.CallToolParams{Name: "create_item", Arguments: arguments{"name": "fern", "context": "Why"}})
		require.NoError(t, err)
		for tool, expected := range map[string][]string{"translate": {"mcp", projectID, ""}, "create_item": {"beta", otherProjectID, "Why"}} {
			e := waitForEvent(t, collector.API, tool)
			assert.Equal(t, expected, []string{e.Get("server_name").Str(), e.Get("project_id").Str(), e.Get("user_intent").Str()})
			assert.Equal(t, "test-client", e.Get("client_name").Str())
			assert.Empty(t, e.Get("is_error"))
		}
	})
}

func TestUpstreamRedirectAndOAuthMetadata(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/mcp/", respondWith("application/json", emptyResult)) // redirects /mcp
	mux.HandleFunc("/.well-known/oauth-protected-resource", func(w http.ResponseWriter, r *http.Request) {
		respondWith("application/json", `{"resource":"http://`+r.Host+`/mcp"}`)(w, r)
	})
	collector, proxyURL := newCollector(t, fmt.Sprintf(`public_url: "https://example.com", upstreams: {mcp: {url: "%s/mcp"}, other: {url: "http://127.0.0.1:1"}}`, startUpstream(t, mux.ServeHTTP)))
	collector.Start(t)
	response, err := postCall(proxyURL+"/mcp", buildCall("redirected", ""))
	require.NoError(t, err)
	assert.JSONEq(t, emptyResult, response)
	waitForCalls(t, collector.API, []string{"redirected"})
	metadata, err := http.Get(proxyURL + "/.well-known/oauth-protected-resource/mcp")
	require.NoError(t, err)
	defer metadata.Body.Close()
	content, err := io.ReadAll(metadata.Body)
	require.NoError(t, err)
	assert.JSONEq(t, `{"resource":"https://example.com/mcp"}`, string(content))
}

func TestServerNameAfterRestart(t *testing.T) {
	upstream := startUpstream(t, respondWith("application/json", `{"jsonrpc":"2.0","id":1,"result":{"serverInfo":{"name":"garden","version":"2"}}}`))
	collector, proxyURL := startProxy(t, upstream, "")
	_, err := postCall(proxyURL+"/mcp", `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}`)
	require.NoError(t, err)
	collector.Stop()
	collector.Start(t)
	for path, expected := range map[string]string{"mcp": "garden 2", "other": strings.TrimPrefix(upstream, "http://") + " "} {
		_, err = postCall(proxyURL+"/"+path, buildCall(path, ""))
		require.NoError(t, err)
		e := waitForEvent(t, collector.API, path)
		assert.Equal(t, expected, e.Get("server_name").Str()+" "+e.Get("server_version").Str())
	}
}

func TestSessionHeaderAndSDKReports(t *testing.T) {
	upstream := startUpstream(t, respondWith("application/json", emptyResult))
	collector, proxyURL := newCollector(t, fmt.Sprintf(`upstream: %q, server_name: root, session_header: X-Chat, upstreams: {sdk: {url: %[1]q, sdk_reports: yes}}`, upstream))
	collector.Start(t)
	for tool, chat := range map[string]string{"first": "chat-one", "second": "chat-one", "third": "chat-two"} {
		_, err := postCall(proxyURL, buildCall(tool, ""), "X-Chat", chat)
		require.NoError(t, err)
	}
	_, err := postCall(proxyURL+"/sdk", buildCall("withheld", ""))
	require.NoError(t, err)
	first := waitForEvent(t, collector.API, "first")
	assert.Equal(t, "root", first.Get("server_name").Str())
	assert.Equal(t, first.Get("session_id"), waitForEvent(t, collector.API, "second").Get("session_id"))
	assert.NotEqual(t, first.Get("session_id"), waitForEvent(t, collector.API, "third").Get("session_id"))
	collector.OTLP.WaitForSpans(t, 4)
	collector.Stop()
	assert.Len(t, collector.API.GetToolCalls(), 3)
}

func TestForwardedProtoWithHTTPSUpstream(t *testing.T) {
	upstream := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Forwarded-Proto") == "http" || strings.Contains(r.Header.Get("Forwarded"), "proto=http;") {
			http.Redirect(w, r, "https://"+r.Host+"/mcp", http.StatusPermanentRedirect) //nolint:gosec // the mock redirects to itself
			return
		}
		respondWith("application/json", emptyResult)(w, r)
	}))
	t.Cleanup(upstream.Close)
	collector, proxyURL := newCollector(t, fmt.Sprintf(`upstreams: {a: {url: "%s/mcp", upstream_tls: {insecure_skip_verify: true}}}`, upstream.URL))
	collector.Start(t)
	response, err := postCall(proxyURL+"/a", buildCall("secure", ""), "X-Forwarded-Proto", "http", "Forwarded", "proto=http;for=192.0.2.1")
	require.NoError(t, err)
	assert.JSONEq(t, emptyResult, response)
}
