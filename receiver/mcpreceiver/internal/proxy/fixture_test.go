package proxy

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"go.uber.org/goleak"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/downstream"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/mediatype"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/metadata"
)

const (
	defaultTimeout   = time.Minute
	toolCallRequest  = `{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"find","arguments":{"q":"cats"}}}`
	toolCallResponse = `{"jsonrpc":"2.0","id":5,"result":{"content":[{"type":"text","text":"ñ"}]}}`
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// proxyFixture runs a proxy, configured as in the receiver, in front of a test upstream.
type proxyFixture struct {
	t         *testing.T
	url       string
	upstream  *httptest.Server
	proxy     *Proxy
	client    *http.Client
	telemetry *componenttest.Telemetry
	logs      *observer.ObservedLogs
	shutdown  func()

	mu       sync.Mutex
	events   []*event.Event
	pipeline downstream.Consumer
}

func newProxyFixture(t *testing.T, upstream http.HandlerFunc, configure ...func(*Config)) *proxyFixture {
	return newProxyFixtureForServer(t, httptest.NewServer(upstream), configure...)
}

func newProxyFixtureForServer(t *testing.T, upstream *httptest.Server, configure ...func(*Config)) *proxyFixture {
	f := &proxyFixture{t: t, upstream: upstream, telemetry: componenttest.NewTelemetry()}
	f.client = &http.Client{
		Timeout:       defaultTimeout,
		Transport:     &http.Transport{DisableCompression: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	t.Setenv(statedir.Variable, t.TempDir())
	cfg := NewDefaultConfig()
	cfg.Server.NetAddr.Endpoint = "127.0.0.1:0"
	cfg.Upstream = upstream.URL
	for _, apply := range configure {
		apply(&cfg)
	}
	require.NoError(t, cfg.Validate())
	settings := f.telemetry.NewTelemetrySettings()
	telemetryBuilder, err := metadata.NewTelemetryBuilder(settings)
	require.NoError(t, err)
	core, logs := observer.New(zap.WarnLevel)
	f.logs = logs
	var link downstream.Link
	link.Attach(downstream.Target{Consume: f.consume, Telemetry: telemetryBuilder, Logger: zap.New(core)})
	f.proxy, err = New(&cfg, &link)
	require.NoError(t, err)
	server, err := f.proxy.NewServer(t.Context(), componenttest.NewNopHost(), settings)
	require.NoError(t, err)
	listener, err := cfg.Server.ToListener(t.Context())
	require.NoError(t, err)
	f.url = "http://" + listener.Addr().String()
	go func() { _ = server.Serve(listener) }()

	f.shutdown = sync.OnceFunc(func() {
		graceCtx, cancel := context.WithTimeout(context.Background(), 50*time.Millisecond)
		defer cancel()
		_ = server.Shutdown(graceCtx)
		require.Eventually(t, f.proxy.isShuttingDown.Load, defaultTimeout, time.Millisecond)
		_ = server.Close()
		f.proxy.Shutdown(context.Background())
	})
	t.Cleanup(func() {
		f.client.CloseIdleConnections()
		f.shutdown()
		upstream.Close()
		require.NoError(t, f.telemetry.Shutdown(context.Background()))
	})
	return f
}

func withInjection(cfg *Config) { cfg.Inject = []string{"context", "session_id", "get_more_tools"} }

func (f *proxyFixture) consume(ctx context.Context, events []*event.Event) error {
	f.mu.Lock()
	pipeline := f.pipeline
	f.mu.Unlock()
	if pipeline != nil {
		if err := pipeline(ctx, events); err != nil {
			return err
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.events = append(f.events, events...)
	return nil
}

func (f *proxyFixture) setPipeline(pipeline downstream.Consumer) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.pipeline = pipeline
}

// sendRequest sends a request and does not read the response body. headers alternates names and values.
func (f *proxyFixture) sendRequest(method, path, body string, headers ...string) *testResponse {
	request, err := http.NewRequestWithContext(f.t.Context(), method, f.url+path, strings.NewReader(body))
	require.NoError(f.t, err)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Add(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := f.client.Do(request)
	require.NoError(f.t, err)
	f.t.Cleanup(func() { response.Body.Close() })
	return &testResponse{response, f.t}
}

func (f *proxyFixture) postMessage(body string, headers ...string) *testResponse {
	return f.sendRequest(http.MethodPost, "/mcp", body, headers...)
}

type testResponse struct {
	*http.Response
	t *testing.T
}

func (r *testResponse) readBody() string {
	body, err := io.ReadAll(r.Body)
	require.NoError(r.t, err)
	return string(body)
}

// readUntil reads the body up to and including marker.
func (r *testResponse) readUntil(marker string) string {
	var content []byte
	for nextByte := make([]byte, 1); !strings.HasSuffix(string(content), marker); content = append(content, nextByte[0]) {
		_, err := io.ReadFull(r.Body, nextByte)
		require.NoError(r.t, err, "after %q", content)
	}
	return string(content)
}

// getCalls returns the tools/call events consumed so far.
func (f *proxyFixture) getCalls() []*event.Event {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(f.events), func(e *event.Event) bool { return e.GetMethod() != "tools/call" })
}

func (f *proxyFixture) waitForCalls(count int) []*event.Event {
	require.Eventually(f.t, func() bool { return len(f.getCalls()) >= count }, defaultTimeout, time.Millisecond)
	return f.getCalls()
}

// waitForSingleCall shuts the proxy down after the first tools/call event, and requires that it is the only
// one.
func (f *proxyFixture) waitForSingleCall() *event.Event {
	f.waitForCalls(1)
	f.shutdown()
	require.Len(f.t, f.getCalls(), 1)
	return f.getCalls()[0]
}

func (f *proxyFixture) getUnrecordedCount() (sum int64) {
	if counter, err := f.telemetry.GetMetric("otelcol_mcp_proxy_unrecorded"); err == nil {
		for _, point := range counter.Data.(metricdata.Sum[int64]).DataPoints {
			sum += point.Value
		}
	}
	return sum
}

func getAttribute(e *event.Event, key string) string {
	if i := slices.IndexFunc(e.Hints.Attributes, func(p event.Pair) bool { return p.Key == key }); i >= 0 {
		return e.Hints.Attributes[i].Value
	}
	return ""
}

func readRequestBody(r *http.Request) rawjson.Value {
	body, _ := io.ReadAll(r.Body)
	return rawjson.Value(body)
}

func sendJSON(w http.ResponseWriter, body string) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, body) //nolint:gosec // test data
}

// sendStream flushes the headers, then writes and flushes each chunk.
func sendStream(w http.ResponseWriter, chunks ...string) {
	w.Header().Set("Content-Type", mediatype.EventStream)
	w.(http.Flusher).Flush()
	for _, chunk := range chunks {
		fmt.Fprint(w, chunk) //nolint:gosec // test data
		w.(http.Flusher).Flush()
	}
}

func handleToolCall(w http.ResponseWriter, r *http.Request) {
	readRequestBody(r)
	sendJSON(w, toolCallResponse)
}

// runInBothModes runs test with and without injection, which use different relay code.
func runInBothModes(t *testing.T, test func(t *testing.T, mode func(*Config))) {
	t.Run("observing", func(t *testing.T) { test(t, func(*Config) {}) })
	t.Run("injecting", func(t *testing.T) { test(t, withInjection) })
}

// withEmptyToolList responds to tools/list with no tools, and passes other requests to next.
func withEmptyToolList(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body := readRequestBody(r)
		if body.Get("method") == `"tools/list"` {
			sendJSON(w, `{"jsonrpc":"2.0","id":`+string(body.Get("id"))+`,"result":{"tools":[]}}`)
			return
		}
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		next(w, r)
	}
}
