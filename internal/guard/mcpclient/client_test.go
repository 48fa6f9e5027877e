package mcpclient

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/process"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// These tests cover nonconforming and failing servers. test/e2e/guard covers the SDKs' servers.

func TestMain(m *testing.M) {
	process.RunIfWatchdog()
	if len(os.Args) == 3 && os.Args[1] == "serve" {
		serveStdio(os.Args[2])
		return
	}
	os.Exit(m.Run())
}

// mockServer maps a method, followed by the request's cursor if any, to the members of the response.
type mockServer map[string]string

const handshakeResult = `"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}}}`

func (s mockServer) buildResponse(request rawjson.Value) string {
	members, ok := s[request.Get("method").Str()+string(request.Get("params", "cursor"))]
	if !ok {
		members = `"error":{"code":-32601,"message":"no such method"}`
	}
	return `{"jsonrpc":"2.0","id":` + string(request.Get("id")) + `,` + members + `}`
}

func (s mockServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request := rawjson.Value(body)
	if request.Get("id") != "" {
		fmt.Fprint(w, s.buildResponse(request))
	}
}

func buildPage(name, nextCursor string) string {
	return `"result":{"tools":[{"name":"` + name + `","x-own":1}],"nextCursor":` + nextCursor + `}`
}

func joinItemNames(results []rawjson.Value) string {
	var itemNames []string
	for _, result := range results {
		for _, listing := range mcpspec.Listings {
			for item := range result.Get(listing.ResultKey).Elements() {
				itemNames = append(itemNames, item.Get("name").Str()+item.Get("x-own").Text())
			}
		}
	}
	return strings.Join(itemNames, " ")
}

func listFromHandler(ctx context.Context, t *testing.T, handler http.Handler) (string, error) {
	server := httptest.NewServer(handler)
	defer server.Close()
	endpoint, _ := url.Parse(server.URL + "/mcp?key=private")
	results, err := ListURL(ctx, endpoint, http.Header{"X-Api-Key": {"private"}})
	assert.NotContains(t, fmt.Sprint(err), "private")
	return joinItemNames(results), err
}

func TestListPagination(t *testing.T) {
	for name, test := range map[string]struct {
		mockServer              mockServer
		expected, expectedError string
	}{
		"pages":                  {mockServer: mockServer{"tools/list": buildPage("a", `"2"`), `tools/list"2"`: buildPage("b", "null")}, expected: "a1 b1"},
		"empty cursor continues": {mockServer: mockServer{"tools/list": buildPage("a", `""`), `tools/list""`: buildPage("b", "null")}, expected: "a1 b1"},
		"empty cursor restarts":  {mockServer: mockServer{"tools/list": buildPage("a", `""`), `tools/list""`: buildPage("a", `""`)}, expected: "a1 a1"},
		"empty cursor rejected":  {mockServer: mockServer{"tools/list": buildPage("a", `""`)}, expected: "a1"},
		"undeclared list":        {mockServer: mockServer{"prompts/list": `"result":{"prompts":[{"name":"p"}]}`}, expected: "p"},
		"cursor cycle":           {mockServer: mockServer{"tools/list": buildPage("a", `"2"`), `tools/list"2"`: buildPage("b", `"2"`)}, expectedError: "repeats a cursor"},
		"failing page":           {mockServer: mockServer{"tools/list": buildPage("a", `"2"`)}, expectedError: "tools/list: the server returned error"},
		"failing list":           {mockServer: mockServer{"tools/list": `"error":{"code":-32603,"message":"down"}`}, expectedError: "-32603: down"},
		"no list":                {mockServer: mockServer{"tools/list": `"result":{}`}, expectedError: `no "tools" array`},
	} {
		t.Run(name, func(t *testing.T) {
			test.mockServer["initialize"] = handshakeResult
			actual, err := listFromHandler(t.Context(), t, test.mockServer)
			if test.expectedError != "" {
				require.ErrorContains(t, err, test.expectedError)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, test.expected, actual)
		})
	}
}

func TestHTTPFailures(t *testing.T) {
	otherOrigin := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("unexpected cross-origin request") }))
	defer otherOrigin.Close()
	for name, test := range map[string]struct {
		handler       http.HandlerFunc
		expectedError string
	}{
		"unauthorized":      {func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }, "--header"},
		"web page":          {func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") }, "not a JSON-RPC response"},
		"not found":         {http.NotFound, "as HTTP+SSE: HTTP 404"},
		"connection closed": {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "initialize: "},
		"redirect":          {http.RedirectHandler(otherOrigin.URL, http.StatusTemporaryRedirect).ServeHTTP, "another origin"},
		"cross-origin endpoint": {func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", eventStreamMediaType)
			if r.Method != http.MethodGet {
				w.WriteHeader(http.StatusMethodNotAllowed)
			}
			fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", otherOrigin.URL)
		}, "another origin"},
	} {
		_, err := listFromHandler(t.Context(), t, test.handler)
		assert.ErrorContains(t, err, test.expectedError, name)
	}
}

func TestUnresponsiveServerTimeout(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := listFromHandler(ctx, t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		<-r.Context().Done()
	}))
	require.ErrorIs(t, err, context.DeadlineExceeded)
	_, err = ListCommand(ctx, process.Command{Argv: []string{os.Args[0], "serve", "unresponsive"}})
	require.ErrorIs(t, err, context.DeadlineExceeded)
}

func serveStdio(mode string) {
	switch mode {
	case "unresponsive":
		time.Sleep(time.Minute)
	case "crash":
		fmt.Fprintln(os.Stderr, strings.Repeat("noise\n", 50_000)+"set API_KEY")
		os.Exit(3)
	}
	server := mockServer{"initialize": handshakeResult, "tools/list": buildPage("a", "null")}
	if mode == "stateless" {
		server["server/discover"] = server["initialize"]
		delete(server, "initialize")
	}
	fmt.Println("Server starting...")
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		request := rawjson.Value(lines.Text())
		method := request.Get("method").Str()
		switch {
		case request.Get("id") == "":
			continue
		case method == "prompts/list":
			return // simulates a server that exits on an unknown method
		case method == "tools/list" && (mode == "stateless") != (request.Get("params", "_meta") != ""):
			os.Exit(1)
		}
		// Send a server request with the same ID as the client's, and block until the client responds.
		fmt.Println(`{"jsonrpc":"2.0","method":"ping","id":` + request.Get("id") + "}")
		lines.Scan()
		fmt.Print(server.buildResponse(request), "\r\n")
	}
}

func TestListCommand(t *testing.T) {
	for _, mode := range []string{"handshake", "stateless"} {
		results, err := ListCommand(t.Context(), process.Command{Argv: []string{os.Args[0], "serve", mode}})
		require.NoError(t, err, mode)
		assert.Equal(t, "a1", joinItemNames(results))
	}
	_, err := ListCommand(t.Context(), process.Command{Argv: []string{os.Args[0], "serve", "crash"}})
	assert.Regexp(t, `(?s)exit status 3.*set API_KEY$`, err)
	_, err = ListCommand(t.Context(), process.Command{Argv: []string{"no-such-mcp-server"}})
	assert.ErrorContains(t, err, "not found")
}

func TestFailingListKeepsOtherLists(t *testing.T) {
	server := mockServer{
		"initialize":     `"result":{"capabilities":{"tools":{},"prompts":{},"resources":{}}}`,
		"tools/list":     buildPage("a", "null"),
		"prompts/list":   `"result":{}`,
		"resources/list": `"result":{"resources":[{"name":"r"}]}`,
	}
	actual, err := listFromHandler(t.Context(), t, server)
	require.NoError(t, err)
	assert.Equal(t, "a1 r", actual)

	server["prompts/list"] = `"error":{"code":-32603,"message":"down"}`
	actual, err = listFromHandler(t.Context(), t, server)
	require.ErrorContains(t, err, "prompts/list")
	assert.Equal(t, "a1 r", actual)
}

func TestServerWithBothRevisions(t *testing.T) {
	handshakeServer := mockServer{"initialize": handshakeResult, "tools/list": buildPage("a", "null")}
	statelessServer := mockServer{"server/discover": handshakeResult, "tools/list": buildPage("b", "null")}
	actual, err := listFromHandler(t.Context(), t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(mcpspec.HeaderProtocolVersion) == mcpspec.StatelessRevision {
			statelessServer.ServeHTTP(w, r)
		} else {
			handshakeServer.ServeHTTP(w, r)
		}
	}))
	require.NoError(t, err)
	assert.Equal(t, "a1 b1", actual)
}

func TestStreamResumedAfterPrimingEvent(t *testing.T) {
	server := mockServer{"initialize": handshakeResult, "tools/list": buildPage("a", "null")}
	responses := make(chan string, 1)
	actual, err := listFromHandler(t.Context(), t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", eventStreamMediaType)
		body, _ := io.ReadAll(r.Body)
		if r.Method == http.MethodGet {
			assert.Equal(t, "7", r.Header.Get("Last-Event-ID"))
			fmt.Fprintf(w, "data: %s\n\n", <-responses)
		} else if request := rawjson.Value(body); request.Get("id") != "" {
			responses <- server.buildResponse(request)
			fmt.Fprint(w, "id: 7\nretry: 1\ndata:\n\n")
		}
	}))
	require.NoError(t, err)
	assert.Equal(t, "a1", actual)
}
