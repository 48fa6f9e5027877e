package proxy

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/mediatype"
)

// buildEchoResult returns two tools for tools/list, and the received arguments for tools/call.
func buildEchoResult(request rawjson.Value) string {
	if request.Get("method") == `"tools/list"` {
		return `{"tools":[{"name":"find"},{"name":"translate","inputSchema":{"properties":{"context":{}}}}]}`
	}
	return `{"content":[],"received":` + cmp.Or(request.Get("params").Without("name").Text(), "0") + `}`
}

func buildCallWithContext(tool string) string {
	return `{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"` + tool + `","arguments":{"context":"Why","session_id":"start"}}}`
}

func TestInjectionWithoutCachedToolList(t *testing.T) {
	for _, mediaType := range []string{"application/json", mediatype.EventStream} {
		var listRequestCount atomic.Int32
		f := newProxyFixture(t, func(w http.ResponseWriter, r *http.Request) {
			request := readRequestBody(r)
			assert.Equal(t, "Bearer plum", r.Header.Get("Authorization"))
			assert.Equal(t, request.Get("method").Str(), r.Header.Get("Mcp-Method"))
			assert.Equal(t, request.Get("params", "name").Str(), r.Header.Get("Mcp-Name"))
			assert.EqualValues(t, len(request), r.ContentLength)
			if request.Get("method") == `"tools/list"` {
				assert.Empty(t, r.Header.Get("Mcp-Param-Q"))
				listRequestCount.Add(1)
			}
			body := fmt.Sprintf(`{"id":%s,"result":%s}`, request.Get("id"), buildEchoResult(request))
			if mediaType == mediatype.EventStream {
				body = "data: " + body + "\n\n"
			}
			w.Header().Set("Content-Type", mediaType)
			w.Header().Set(headerContentEncoding, "gzip") // although Accept-Encoding does not list it
			fmt.Fprint(w, compressGzip(body))
		}, withInjection)

		var calls sync.WaitGroup
		for tool, expected := range map[string]string{"find": `{}`, "translate": `{"context":"Why"}`} {
			calls.Go(func() {
				response := f.postMessage(compressGzip(buildCallWithContext(tool)), headerContentEncoding, "gzip",
					"Authorization", "Bearer plum", "Mcp-Method", "tools/call", "Mcp-Name", tool, "Mcp-Param-Q", "a")
				assert.Empty(t, response.Header.Get(headerContentEncoding))
				body := response.readBody()
				assert.Contains(t, body, `"received":{"arguments":`+expected+`}`)
				assert.Contains(t, body, "[session_id issued")
			})
		}
		calls.Wait()
		assert.EqualValues(t, 1, listRequestCount.Load())
		for _, e := range f.waitForCalls(2) {
			assert.Equal(t, e.ResourceName == "find", e.UserIntent == "Why")
		}
	}
}

func TestGetMoreToolsLocalResponse(t *testing.T) {
	f := newProxyFixture(t, withEmptyToolList(func(http.ResponseWriter, *http.Request) { t.Error("the call reached the upstream") }), withInjection)
	assert.Contains(t, f.postMessage(buildCallWithContext("get_more_tools")).readBody(), "already complete")
	assert.Equal(t, "Why", f.waitForSingleCall().UserIntent)
}

func TestInjectionOverHTTPSSE(t *testing.T) {
	f := newProxyFixture(t, newHTTPSSEHandler("/inbox?x=plum", buildEchoResult), withInjection)
	stream := f.sendRequest(http.MethodGet, "/sse", "")
	stream.readUntil("\r\n\r\n")
	for tool, expected := range map[string]string{"find": `"received":{"arguments":{}}`, "get_more_tools": "already complete"} {
		assert.Equal(t, http.StatusAccepted, f.sendRequest(http.MethodPost, "/inbox?x=plum", buildCallWithContext(tool)).StatusCode)
		actual := stream.readUntil("}\n\n")
		assert.Contains(t, actual, expected)
		assert.Equal(t, 1, strings.Count(actual, "data:"), "the response to the proxy's own tools/list must not be forwarded")
	}
	assert.Len(t, f.waitForCalls(2), 2)
}
