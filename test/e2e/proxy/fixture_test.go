// Package proxy runs the official Go SDK's client and server through the built collector's proxy.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

const projectID = "proj_000000000000000000000000001"

type (
	itemArguments struct {
		Name     string `json:"name"`
		Password string `json:"password,omitempty"`
	}
	contextArguments struct {
		Context string `json:"context"`
	}
)

// newTestServer returns a server whose schemas reject undeclared arguments and result members.
func newTestServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "test-server", Version: "3"}, &mcp.ServerOptions{Instructions: "Test instructions", PageSize: 2})
	mcp.AddTool(server, &mcp.Tool{Name: "create_item"}, func(_ context.Context, _ *mcp.CallToolRequest, in itemArguments) (*mcp.CallToolResult, itemArguments, error) {
		return nil, itemArguments{Name: in.Name}, nil
	})
	mcp.AddTool(server, &mcp.Tool{Name: "translate"}, func(_ context.Context, _ *mcp.CallToolRequest, in contextArguments) (*mcp.CallToolResult, contextArguments, error) {
		return nil, in, nil
	})
	mcp.AddTool(server, &mcp.Tool{Name: "fail_login"}, func(_ context.Context, _ *mcp.CallToolRequest, in itemArguments) (*mcp.CallToolResult, any, error) {
		return nil, nil, errors.New("bad login " + in.Password)
	})
	mcp.AddTool(server, &mcp.Tool{Name: "elicit"}, func(_ context.Context, call *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
		if elicitResult, ok := call.Params.InputResponses["colour"].(*mcp.ElicitResult); ok {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: elicitResult.Action}}}, nil, nil
		}
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"colour": &mcp.ElicitParams{Message: "Red?"}}}, nil, nil
	})
	server.AddPrompt(&mcp.Prompt{Name: "haiku"}, func(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: "Moss"}}}}, nil
	})
	server.AddResource(&mcp.Resource{Name: "map", URI: "test://map"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: "test://map", Blob: make([]byte, 300_000)}}}, nil
	})
	return server
}

// transportCase is a combination of transport and protocol revision.
type transportCase struct {
	revision string
	// streamable is nil for HTTP+SSE.
	streamable *mcp.StreamableHTTPOptions
}

var transportCases = []transportCase{
	{"2024-11-05", nil},
	{"2025-03-26", &mcp.StreamableHTTPOptions{JSONResponse: true}},
	{"2025-06-18", &mcp.StreamableHTTPOptions{}},
	{"2025-11-25", &mcp.StreamableHTTPOptions{EventStore: mcp.NewMemoryEventStore(nil)}},
	{"2026-07-28", &mcp.StreamableHTTPOptions{Stateless: true}},
}

func (tc transportCase) isStateless() bool { return tc.streamable != nil && tc.streamable.Stateless }

func runForEachTransport(t *testing.T, test func(*testing.T, transportCase)) {
	for _, tc := range transportCases {
		t.Run(tc.revision, func(t *testing.T) { test(t, tc) })
	}
}

// startServer starts the test server and returns its URL.
func (tc transportCase) startServer(t *testing.T) string {
	server := newTestServer()
	getServer := func(*http.Request) *mcp.Server { return server }
	var handler http.Handler = mcp.NewSSEHandler(getServer, nil)
	if tc.streamable != nil {
		handler = mcp.NewStreamableHTTPHandler(getServer, tc.streamable)
	}
	upstream := httptest.NewServer(handler)
	t.Cleanup(upstream.Close)
	return upstream.URL
}

func (tc transportCase) connectClient(t *testing.T, baseURL string) *mcp.ClientSession {
	if tc.streamable == nil {
		return tc.connectEndpoint(t, baseURL+"/sse")
	}
	return tc.connectEndpoint(t, baseURL+"/mcp")
}

func (tc transportCase) connectEndpoint(t *testing.T, endpoint string) *mcp.ClientSession {
	var transport mcp.Transport = &mcp.SSEClientTransport{Endpoint: endpoint}
	if tc.streamable != nil {
		transport = &mcp.StreamableClientTransport{Endpoint: endpoint}
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "test-client", Version: "1"}, &mcp.ClientOptions{
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "decline"}, nil
		},
	})
	session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: tc.revision})
	require.NoError(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return session
}

// startProxy returns a collector that relays to upstream, and the proxy's URL.
func startProxy(t *testing.T, upstream, inject string) (*testharness.Collector, string) {
	collector, proxyURL := newCollector(t, `upstream: "`+upstream+`", inject: [`+inject+`]`)
	return collector.Start(t), proxyURL
}

// startDefaultProxy is startProxy on the shipped default configuration.
func startDefaultProxy(t *testing.T, upstream string) (*testharness.Collector, string) {
	collector, proxyURL := newCollector(t, "upstream: "+upstream)
	collector.Configs = []string{testharness.ResolveRepositoryPath("config", "default.yaml"), testharness.LoopbackConfig, collector.Configs[1]}
	return collector.Start(t), proxyURL
}

// newCollector returns a collector, not yet started, whose proxy section has settings, and the proxy's URL.
func newCollector(t *testing.T, settings string) (*testharness.Collector, string) {
	address := testharness.ReserveAddress(t)
	return &testharness.Collector{
		Configs: []string{testharness.StandardConfig, `receivers: {mcp: {proxy: {endpoint: "` + address + `", ` + settings + `}}}`},
		API:     testharness.StartMockAPI(t),
		OTLP:    testharness.StartMockOTLP(t),
		Env:     []string{"AGENTCAT_PROJECT_ID=" + projectID},
	}, "http://" + address
}

func startUpstream(t *testing.T, handler http.HandlerFunc) string {
	upstream := httptest.NewServer(handler)
	t.Cleanup(func() {
		upstream.CloseClientConnections()
		upstream.Close()
	})
	return upstream.URL
}

const emptyResult = `{"jsonrpc":"2.0","id":1,"result":{"content":[]}}`

func buildCall(tool, text string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + tool + `","arguments":{"text":"` + text + `"}}}`
}

// respondWith returns a handler that sends body to each request.
func respondWith(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, body) //nolint:gosec // test data
	}
}

// postCall sends body on a new connection, follows redirects, and returns the body of a 200 response. headers
// alternates names and values.
func postCall(url, body string, headers ...string) (string, error) {
	request, err := http.NewRequest(http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Close = true
	request.Header.Set("Content-Type", "application/json")
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := (&http.Client{Timeout: testharness.DefaultTimeout}).Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("status %d: %s", response.StatusCode, content)
	}
	return string(content), err
}

// waitForCalls waits for a successful tool call event with each of toolNames.
func waitForCalls(t *testing.T, api *testharness.MockAPI, toolNames []string) {
	testharness.WaitUntil(t, fmt.Sprint(len(toolNames), " recorded calls"), func() bool {
		isRecorded := map[string]bool{}
		for _, e := range api.GetEvents() {
			isRecorded[e.Get("resource_name").Str()] = e.Get("is_error") == ""
		}
		return !slices.ContainsFunc(toolNames, func(name string) bool { return !isRecorded[name] })
	})
}
