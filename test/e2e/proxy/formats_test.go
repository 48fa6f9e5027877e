package proxy

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

func TestIrregularResponses(t *testing.T) {
	const stream = "data: " + emptyResult
	responses := map[string][2]string{
		"json-as-stream":     {"text/event-stream", emptyResult},
		"stream-as-json":     {"application/json", stream + "\n\n"},
		"no-blank-line":      {"text/event-stream", stream + "\n"},
		"no-line-ending":     {"text/event-stream", stream},
		"repeated-parameter": {"text/event-stream; charset=a; charset=b", stream + "\n\n"},
		"doubled-value":      {"application/json, application/json", emptyResult},
	}
	upstream := startUpstream(t, func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		response := responses[r.URL.Path[1:]]
		id := rawjson.Value(request).Get("id")
		respondWith(response[0], strings.Replace(response[1], `"id":1`, `"id":`+string(id), 1))(w, r)
	})
	for _, inject := range []string{"", "context"} {
		collector, proxyURL := startProxy(t, upstream, inject)
		for name, response := range responses {
			actual, err := postCall(proxyURL+"/"+name, buildCall(name, ""), "Content-Type", "application/json; a=1; a=2")
			require.NoError(t, err)
			assert.Equal(t, response[1], actual)
			assert.Empty(t, waitForEvent(t, collector.API, name).Get("error"), name)
		}
	}
}

func TestOwnListingResumesStream(t *testing.T) {
	var listID atomic.Value
	upstream := startUpstream(t, func(w http.ResponseWriter, r *http.Request) {
		content, _ := io.ReadAll(r.Body)
		request := rawjson.Value(content)
		var stream string
		switch {
		case request.Get("method") == `"tools/list"`:
			listID.Store(request.Get("id"))
			stream = "id: first\nretry: 20\ndata:\n\n"
		case r.Header.Get("Last-Event-Id") == "first":
			stream = "id: second\ndata:\n\n"
		case r.Header.Get("Last-Event-Id") == "second" && r.Method == http.MethodGet && r.Header.Get("Mcp-Session-Id") == "a":
			stream = fmt.Sprintf(`data: {"jsonrpc":"2.0","id":%s,"result":{"tools":[{"name":"find","inputSchema":{"type":"object"}}]}}`+"\n\n", listID.Load())
		default:
			stream = fmt.Sprintf(`data: {"jsonrpc":"2.0","id":1,"result":{"received":%s}}`+"\n\n", request.Get("params", "arguments"))
		}
		respondWith("text/event-stream", stream)(w, r)
	})
	collector, proxyURL := startProxy(t, upstream, "context")
	response, err := postCall(proxyURL, strings.Replace(buildCall("find", "Why"), `"text"`, `"context"`, 1), "Mcp-Session-Id", "a")
	require.NoError(t, err)
	assert.Contains(t, response, `"received":{}`)
	assert.Equal(t, "Why", waitForEvent(t, collector.API, "find").Get("user_intent").Str())
}
