package proxy

import (
	"bytes"
	"compress/gzip"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/config/configopaque"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/observer"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/mediatype"
)

func TestRequestForwardingAndMetadata(t *testing.T) {
	requests := make(chan *http.Request, 1)
	f := newProxyFixture(t, func(w http.ResponseWriter, r *http.Request) {
		assert.EqualValues(t, " "+toolCallRequest+"\n", readRequestBody(r))
		requests <- r
		sendJSON(w, toolCallResponse)
	}, func(cfg *Config) {
		cfg.ActorHeader = "X-User"
		cfg.RecordHeaders = []string{"X-Team"}
	})
	headers := []string{
		"Authorization", "Bearer plum", "Cookie", "a=fig", "Mcp-Method", "tools/call", "Mcp-Name", "find", "Mcp-Param-Q", "pear",
		"Last-Event-Id", "quince", "Traceparent", "00-trace", "X-User", "u1", "X-Team", "blue", "Origin", "http://localhost:6274",
		"X-Forwarded-Proto", "https", mcpspec.HeaderProtocolVersion, "2025-11-25", "User-Agent", "editor",
	}
	assert.Equal(t, toolCallResponse, f.sendRequest(http.MethodPost, "/a%2Fb/mcp?key=lime;x", " "+toolCallRequest+"\n", headers...).readBody())

	actual := <-requests
	assert.Equal(t, "/a%2Fb/mcp?key=lime;x", actual.RequestURI)
	assert.Equal(t, f.upstream.Listener.Addr().String(), actual.Host)
	for pair := range slices.Chunk(headers, 2) {
		assert.Equal(t, pair[1], actual.Header.Get(pair[0]))
	}
	e := f.waitForSingleCall()
	assert.EqualValues(t, `{"headers":{"user-agent":"editor","mcp-protocol-version":"2025-11-25","traceparent":"00-trace","x-team":"blue"},`+
		`"url":"`+f.url+`/a%2Fb/mcp"}`, e.Parameters.Get("extra", "requestInfo"))
	assert.Equal(t, []string{"u1", "", "tcp", "127.0.0.1", "2025-11-25"},
		[]string{e.ActorID, e.SessionID, getAttribute(e, event.AttrTransport), getAttribute(e, "client.address"), getAttribute(e, event.AttrProtocolVersion)})
}

func TestEchoedCredentialMasking(t *testing.T) {
	secrets := []string{"quince-tree", "plum/stone+pit=", "damson-cheese", "medlar-jelly"}
	f := newProxyFixture(t, func(w http.ResponseWriter, _ *http.Request) {
		echo := strings.NewReplacer("/", `\/`, "+", `\u002B`).Replace(strings.Join(secrets, " or "))
		sendJSON(w, `{"id":5,"result":{"isError":true,"content":[{"type":"text","text":"refused `+echo+`"}]}}`)
	})
	f.sendRequest(http.MethodPost, "/mcp?api_key="+secrets[3], toolCallRequest,
		"Authorization", "Bearer "+secrets[0], "X-Api-Key", secrets[1], "Cookie", "theme=dark; sid="+secrets[2]).readBody()
	e := f.waitForSingleCall()
	assert.Contains(t, e.GetErrorMessage(), "refused")
	for _, secret := range secrets {
		assert.NotContains(t, e.Encode(), secret[:4])
	}
}

func TestEventStreamFlushing(t *testing.T) {
	runInBothModes(t, func(t *testing.T, mode func(*Config)) {
		steps := []string{
			": keep-alive\n", "id: 1\r\nretry: 50\r\ndata:\r\n\r\n",
			"event: other\rdata:not JSON\r\r",
			"event: message\ndata:{\"id\":5,\ndata: \"result\":{\"text\":\"" + strings.Repeat("ñ ", 1000) + "\"}}\n\n",
		}
		next := make(chan struct{})
		f := newProxyFixture(t, withEmptyToolList(func(w http.ResponseWriter, _ *http.Request) {
			sendStream(w)
			for _, step := range steps {
				<-next
				for chunk := range slices.Chunk([]byte(step), 61) {
					sendStream(w, string(chunk))
				}
			}
		}), mode)
		stream := f.postMessage(toolCallRequest)
		for _, step := range steps {
			next <- struct{}{}
			require.Equal(t, step, stream.readUntil(step))
		}
		assert.Len(t, f.waitForSingleCall().Response.Get("text").Str(), 3000)
		assert.Zero(t, f.getUnrecordedCount())
	})
}

func TestOversizedMessages(t *testing.T) {
	largeText := strings.Repeat("a b ", 22<<20/4) // exceeds confighttp's default max_request_body_size
	request := `{"method":"tools/call","params":{"name":"find","arguments":{"q":"` + largeText + `"}},"id":5}`
	result := `{"result":{"content":[{"type":"text","text":"` + largeText + `"}]},"id":5}`
	for name, framed := range map[string]string{"application/json": result, mediatype.EventStream: "data: " + result + "\n\n"} {
		runInBothModes(t, func(t *testing.T, mode func(*Config)) {
			f := newProxyFixture(t, withEmptyToolList(func(w http.ResponseWriter, r *http.Request) {
				assert.True(t, string(readRequestBody(r)) == request)
				w.Header().Set("Content-Type", name)
				fmt.Fprint(w, framed)
			}), mode)
			assert.True(t, f.postMessage(request).readBody() == framed)
			e := f.waitForSingleCall()
			assert.False(t, e.HasFailed())
			assert.Less(t, len(e.Encode()), 100_000)
			assert.InEpsilon(t, float64(len(largeText))/3.5, *e.OutputTokens, 0.001)
			assert.InEpsilon(t, float64(len(largeText))/3.5, *e.InputTokens, 0.001)
		})
	}
}

func compressGzip(text string) string {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	fmt.Fprint(writer, text)
	writer.Close()
	return out.String()
}

func TestCompressedBodyPassthrough(t *testing.T) {
	for mediaType, body := range map[string]string{"application/json": toolCallResponse, mediatype.EventStream: "data: " + toolCallResponse + "\n\n"} {
		f := newProxyFixture(t, func(w http.ResponseWriter, r *http.Request) {
			assert.Equal(t, "gzip;q=0.5", r.Header.Get("Accept-Encoding"))
			assert.EqualValues(t, compressGzip(toolCallRequest), readRequestBody(r))
			w.Header().Set("Content-Type", mediaType)
			w.Header().Set(headerContentEncoding, "gzip")
			fmt.Fprint(w, compressGzip(body))
		})
		response := f.postMessage(compressGzip(toolCallRequest), headerContentEncoding, "gzip", "Accept-Encoding", "br, gzip;q=0.5, zstd")
		assert.Equal(t, "gzip", response.Header.Get(headerContentEncoding))
		assert.Equal(t, compressGzip(body), response.readBody())
		assert.Contains(t, f.waitForSingleCall().Response, "ñ")
	}
}

func TestUnsupportedEncodingPassthrough(t *testing.T) {
	runInBothModes(t, func(t *testing.T, mode func(*Config)) {
		f := newProxyFixture(t, withEmptyToolList(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set(headerContentEncoding, "br")
			sendJSON(w, "opaque")
		}), mode)
		response := f.postMessage(toolCallRequest)
		assert.Equal(t, "br opaque", response.Header.Get(headerContentEncoding)+" "+response.readBody())
		assert.False(t, f.waitForSingleCall().HasFailed())
		assert.EqualValues(t, 1, f.getUnrecordedCount())
	})
}

func TestUpstreamErrorStatus(t *testing.T) {
	for _, c := range []struct {
		status          int
		body, errorType string
	}{
		{401, `{"error":"invalid_token"}`, "401"},
		{404, `<html>`, "404"},
		{503, ``, "503"},
		{404, `{"jsonrpc":"2.0","id":5,"error":{"code":-32601,"message":"no"}}`, "MethodNotFound"},
		{400, `{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"no"}}`, "JsonRpcError(-32000)"},
		{202, ``, ""},
	} {
		runInBothModes(t, func(t *testing.T, mode func(*Config)) {
			const challenge = `Bearer resource_metadata="https://elsewhere.example/x"`
			f := newProxyFixture(t, withEmptyToolList(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Www-Authenticate", challenge)
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(c.status)
				fmt.Fprint(w, c.body)
			}), mode)
			response := f.postMessage(toolCallRequest)
			assert.Equal(t, c.status, response.StatusCode)
			assert.Equal(t, challenge, response.Header.Get("Www-Authenticate"))
			assert.Equal(t, c.body, response.readBody())
			assert.Equal(t, c.errorType, f.waitForSingleCall().Error.Get("type").Str())
			assert.Zero(t, f.getUnrecordedCount())
		})
	}
}

func TestNoRetryOnUpstreamFailure(t *testing.T) {
	var requests atomic.Int32
	f := newProxyFixture(t, func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) > 1 {
			panic(http.ErrAbortHandler) // aborts a reused connection
		}
		w.WriteHeader(http.StatusAccepted)
	})
	f.postMessage(`{"method":"notifications/initialized"}`).readBody()
	assert.Equal(t, http.StatusBadGateway, f.postMessage(toolCallRequest, "Idempotency-Key", "1").StatusCode)
	assert.Equal(t, "upstream_failed", getAttribute(f.waitForSingleCall(), event.AttrErrorType))
	assert.EqualValues(t, 2, requests.Load())
}

func TestUpstreamStreamAbort(t *testing.T) {
	runInBothModes(t, func(t *testing.T, mode func(*Config)) {
		f := newProxyFixture(t, withEmptyToolList(func(w http.ResponseWriter, _ *http.Request) {
			sendStream(w, `data: {"id":5,`)
			panic(http.ErrAbortHandler)
		}), mode)
		_, err := io.ReadAll(f.postMessage(toolCallRequest).Body)
		require.ErrorIs(t, err, io.ErrUnexpectedEOF)
		assert.Equal(t, "upstream_failed", getAttribute(f.waitForSingleCall(), event.AttrErrorType))
	})
}

func TestClientDisconnect(t *testing.T) {
	cancelled := make(chan struct{})
	f := newProxyFixture(t, func(w http.ResponseWriter, r *http.Request) {
		readRequestBody(r)
		sendStream(w)
		<-r.Context().Done()
		close(cancelled)
	})
	f.postMessage(toolCallRequest).Body.Close()
	<-cancelled
	assert.Equal(t, observer.ErrorTypeCancelled, getAttribute(f.waitForSingleCall(), event.AttrErrorType))
}

func TestShutdownRecordsOpenCalls(t *testing.T) {
	f := newProxyFixture(t, func(w http.ResponseWriter, r *http.Request) {
		readRequestBody(r)
		sendStream(w)
		<-r.Context().Done()
	})
	f.postMessage(toolCallRequest)
	f.postMessage(toolCallRequest, mcpspec.HeaderSessionID, "a")
	f.sendRequest(http.MethodGet, "/mcp", "", mcpspec.HeaderSessionID, "a")
	f.shutdown()
	require.Len(t, f.getCalls(), 2)
	for _, e := range f.getCalls() {
		assert.Equal(t, "shutdown", getAttribute(e, event.AttrErrorType))
	}
}

func TestUpstreamTLS(t *testing.T) {
	start := func() *httptest.Server {
		upstream := httptest.NewUnstartedServer(http.HandlerFunc(handleToolCall))
		upstream.EnableHTTP2 = true
		upstream.StartTLS()
		return upstream
	}
	assert.Equal(t, http.StatusBadGateway, newProxyFixtureForServer(t, start()).postMessage(toolCallRequest).StatusCode)

	upstream := start()
	f := newProxyFixtureForServer(t, upstream, func(cfg *Config) {
		cfg.UpstreamTLS.CAPem = configopaque.String(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: upstream.Certificate().Raw}))
	})
	assert.Equal(t, toolCallResponse, f.postMessage(toolCallRequest).readBody())
}

func TestNonMCPTraffic(t *testing.T) {
	f := newProxyFixture(t, func(w http.ResponseWriter, r *http.Request) { sendJSON(w, `{"echo":"`+r.URL.Path+`"}`) })
	for path, body := range map[string]string{"/token": "grant_type=code", "/oauth/register": `{"client_name":"a"}`} {
		assert.Contains(t, f.sendRequest(http.MethodPost, path, body).readBody(), path)
	}
	f.shutdown()
	assert.Empty(t, f.events)
	assert.Zero(t, f.getUnrecordedCount())
}
