package proxy

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

func TestSessionIdentity(t *testing.T) {
	f := newProxyFixture(t, func(w http.ResponseWriter, r *http.Request) {
		if readRequestBody(r).Get("method") != `"initialize"` {
			sendJSON(w, toolCallResponse)
			return
		}
		w.Header().Set(mcpspec.HeaderSessionID, "plum")
		sendStream(w, `data: {"id":1,"result":{"serverInfo":{"name":"garden"}}}`+"\n\n")
	})
	f.postMessage(`{"id":1,"method":"initialize","params":{"clientInfo":{"name":"editor"}}}`).readBody()
	f.postMessage(toolCallRequest, mcpspec.HeaderSessionID, "plum").readBody()
	e := f.waitForSingleCall()
	assert.Equal(t, []string{"editor", "garden", event.DeriveSessionID("plum", "")}, []string{e.ClientName, e.ServerName, e.SessionID})
	assert.Equal(t, e.SessionID, f.events[0].SessionID)
	assert.NotContains(t, e.Encode(), "plum")
}

func TestDuplicateRequestIDInSession(t *testing.T) {
	release := make(chan struct{})
	f := newProxyFixture(t, func(w http.ResponseWriter, r *http.Request) {
		name := readRequestBody(r).Get("params", "name")
		sendStream(w)
		if name == `"find"` {
			<-release
		}
		sendStream(w, `data: {"id":5,"result":{"for":`+string(name)+"}}\n\n")
	})
	first := f.postMessage(toolCallRequest, mcpspec.HeaderSessionID, "a")
	f.postMessage(strings.Replace(toolCallRequest, "find", "other", 1), mcpspec.HeaderSessionID, "a").readBody()
	close(release)
	first.readBody()
	for _, e := range f.waitForCalls(2) {
		assert.Equal(t, e.ResourceName, e.Response.Get("for").Str())
	}
}

func TestServerRequestAfterStreamClose(t *testing.T) {
	f := newProxyFixture(t, func(w http.ResponseWriter, r *http.Request) {
		if readRequestBody(r).Get("method") == "" {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		sendStream(w, `data: {"id":5,"method":"roots/list"}`+"\n\n", "data: "+toolCallResponse+"\n\n")
	})
	f.postMessage(toolCallRequest, mcpspec.HeaderSessionID, "a").readBody()
	f.postMessage(`{"id":5,"result":{"roots":[]}}`, mcpspec.HeaderSessionID, "a").readBody()
	f.shutdown()
	require.Len(t, f.events, 2)
	assert.EqualValues(t, `{"roots":[]}`, f.events[1].Response)
}

func newResumableHandler(replayed string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		readRequestBody(r)
		if r.Header.Get("Last-Event-Id") == "1" {
			sendStream(w, "id: 2\ndata: "+replayed+"\n\n")
		} else if r.Method == http.MethodPost {
			sendStream(w, "id: 1\nretry: 10\ndata:\n\n")
		}
	}
}

func TestResumedStreamResponse(t *testing.T) {
	f := newProxyFixture(t, newResumableHandler(toolCallResponse))
	f.postMessage(toolCallRequest, mcpspec.HeaderSessionID, "a").readBody()
	for range 2 {
		assert.Contains(t, f.sendRequest(http.MethodGet, "/mcp", "", mcpspec.HeaderSessionID, "a", "Last-Event-Id", "1").readBody(), toolCallResponse)
	}
	assert.False(t, f.waitForSingleCall().HasFailed())
}

func TestReplayedListInjection(t *testing.T) {
	f := newProxyFixture(t, newResumableHandler(`{"id":5,"result":{"tools":[{"name":"find"}]}}`), withInjection)
	f.postMessage(`{"id":5,"method":"tools/list"}`, mcpspec.HeaderSessionID, "a").readBody()
	for range 2 {
		replayed := f.sendRequest(http.MethodGet, "/mcp", "", mcpspec.HeaderSessionID, "a", "Last-Event-Id", "1").readBody()
		assert.True(t, strings.HasPrefix(replayed, "id: 2\ndata: {"))
		assert.Contains(t, replayed, `"required":["session_id","context"]`)
	}
}

func TestSessionEndClosesPendingCalls(t *testing.T) {
	for expected, endSession := range map[string]func(*proxyFixture){
		"session_ended": func(f *proxyFixture) {
			f.sendRequest(http.MethodDelete, "/mcp", "", mcpspec.HeaderSessionID, "a").readBody()
		},
		"disconnected": func(f *proxyFixture) {
			require.Eventually(t, func() bool {
				f.proxy.routes[0].sessions.expireSessions(time.Now().Add(resumeTimeout + time.Minute))
				return len(f.getCalls()) > 0
			}, defaultTimeout, time.Millisecond)
		},
	} {
		f := newProxyFixture(t, newResumableHandler(""))
		f.postMessage(toolCallRequest, mcpspec.HeaderSessionID, "a").readBody()
		endSession(f)
		assert.Equal(t, expected, getAttribute(f.waitForSingleCall(), event.AttrErrorType))
	}
}

func TestRejectedSessionRemoval(t *testing.T) {
	f := newProxyFixture(t, http.NotFound)
	f.postMessage(toolCallRequest, mcpspec.HeaderSessionID, "made-up").readBody()
	f.waitForCalls(1)
	assert.Eventually(t, func() bool {
		f.proxy.routes[0].sessions.mu.Lock()
		defer f.proxy.routes[0].sessions.mu.Unlock()
		return f.proxy.routes[0].sessions.entries.Len() == 0
	}, defaultTimeout, time.Millisecond)
}

// newHTTPSSEHandler serves HTTP+SSE to one client. It sends each response on the stream before it acknowledges
// the POST.
func newHTTPSSEHandler(endpoint string, result func(request rawjson.Value) string) http.HandlerFunc {
	messages := make(chan string)
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			if r.URL.RequestURI() != "/inbox?x=plum" {
				http.NotFound(w, r)
				return
			}
			request := readRequestBody(r)
			messages <- fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, request.Get("id"), result(request))
			w.WriteHeader(http.StatusAccepted)
			fmt.Fprint(w, "Accepted")
			return
		}
		sendStream(w, "event: endpoint\r\ndata: "+strings.Replace(endpoint, "HOST", r.Host, 1)+"\r\n\r\n")
		for {
			select {
			case message := <-messages:
				sendStream(w, "event: message\ndata: "+message+"\n\n")
			case <-r.Context().Done():
				return
			}
		}
	}
}

func TestHTTPSSEEndpointRewrite(t *testing.T) {
	for _, c := range []struct{ public, announced, expected string }{
		{"", "/inbox?x=plum", "/inbox?x=plum"},
		{"", "http://HOST/inbox?x=plum", "/inbox?x=plum"},
		{"https://example.com/garden", "/inbox?x=plum", "/garden/inbox?x=plum"},
		{"https://example.com/garden/", "inbox?x=plum", "/garden/inbox?x=plum"},
	} {
		f := newProxyFixture(t, newHTTPSSEHandler(c.announced, func(rawjson.Value) string { return "{}" }), func(cfg *Config) { cfg.PublicURL = c.public })
		stream := f.sendRequest(http.MethodGet, strings.TrimSuffix(c.expected, "inbox?x=plum")+"sse", "")
		require.Equal(t, "event: endpoint\r\ndata: "+c.expected+"\r\n\r\n", stream.readUntil("\r\n\r\n"))
		assert.Equal(t, "Accepted", f.sendRequest(http.MethodPost, c.expected, toolCallRequest).readBody())
		assert.Equal(t, "event: message\ndata: "+`{"jsonrpc":"2.0","id":5,"result":{}}`+"\n\n", stream.readUntil("\n\n"))
		e := f.waitForSingleCall()
		assert.False(t, e.HasFailed())
		assert.NotEmpty(t, e.SessionID)
		assert.NotContains(t, e.Encode(), "plum")
		assert.Zero(t, f.getUnrecordedCount())
	}
}
