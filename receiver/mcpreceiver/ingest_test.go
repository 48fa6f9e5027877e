package mcpreceiver

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/receiver/receivertest"
	"golang.org/x/text/encoding/unicode"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/ingest"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/metadata"
)

// ingestFixture is the ingest API on a real socket, with sinks for pipelines.
type ingestFixture struct {
	t         *testing.T
	url       string
	pipelines *pipelines
	logs      consumertest.LogsSink
	traces    consumertest.TracesSink
}

func startIngest(t *testing.T) *ingestFixture {
	cfg := createDefaultConfig().(*Config)
	r, err := newReceiver(receivertest.NewNopSettings(metadata.Type), cfg)
	require.NoError(t, err)
	f := &ingestFixture{t: t, pipelines: r.pipelines}
	r.pipelines.logs = &f.logs
	r.pipelines.traces = &f.traces
	r.attachPipelines(r.servers[0])
	server := httptest.NewServer(ingest.NewHandler(cfg.Ingest.Get(), &r.servers[0].link))
	t.Cleanup(server.Close)
	f.url = server.URL
	return f
}

func (f *ingestFixture) sendRequest(method, path, contentType, body string) (int, http.Header, string) {
	request, err := http.NewRequestWithContext(f.t.Context(), method, f.url+path, strings.NewReader(body))
	require.NoError(f.t, err)
	request.Header.Set("Content-Type", contentType)
	response, err := http.DefaultTransport.RoundTrip(request) // follows no redirect
	require.NoError(f.t, err)
	defer response.Body.Close()
	responseBody, err := io.ReadAll(response.Body)
	require.NoError(f.t, err)
	assert.Equal(f.t, "application/json", response.Header.Get("Content-Type"))
	return response.StatusCode, response.Header, string(responseBody)
}

func (f *ingestFixture) postEvents(body string) int {
	status, _, _ := f.sendRequest(http.MethodPost, event.EventsPath, "application/json", body)
	return status
}

func (f *ingestFixture) getFirstSpan() ptrace.Span {
	return f.traces.AllTraces()[0].ResourceSpans().At(0).ScopeSpans().At(0).Spans().At(0)
}

func TestIngestPathVariants(t *testing.T) {
	f := startIngest(t)
	for _, path := range []string{"/v1/public/events/", "/v1/public/events", "//v1/public/events/", "/base/v1//public/events//", "//v1/public/server-info"} {
		status, _, responseBody := f.sendRequest(http.MethodPost, path, "Application/JSON; charset=utf-8", `{}`)
		assert.Equal(t, http.StatusAccepted, status, path)
		assert.JSONEq(t, `{"status":"accepted"}`, responseBody)
	}
	assert.Equal(t, 5, f.logs.LogRecordCount())
	assert.Equal(t, 4, f.traces.SpanCount(), "server info has no span")
}

func TestIngestErrorResponses(t *testing.T) {
	f := startIngest(t)
	for _, c := range []struct {
		method, path, contentType, body string
		status                          int
		cause                           string
	}{
		{"POST", "/v1/logs", "application/json", `{}`, 404, event.EventsPath},
		{"GET", event.EventsPath, "application/json", ``, 405, "POST"},
		{"POST", event.EventsPath, "text/plain", `{}`, 415, "Content-Type"},
		{"POST", event.EventsPath, "text/plain; x=json", `{}`, 415, "Content-Type"},
		{"POST", event.EventsPath, "application/json", ``, 400, "the text ends"},
		{"POST", event.EventsPath, "application/json", "{}\n{\"a\":NaN}", 400, "line 2: expected a value but found 'N'"},
		{"POST", event.EventsPath, "application/json", `[{},7]`, 400, "event 2 is not a JSON object"},
		{"POST", event.EventsPath, "application/json", strings.Repeat(`{"a":`, 1001), 400, "nested deeper than 1000"},
		{"POST", event.EventsPath, "application/json", strings.Repeat(`{}`, 100_001), 413, "more than 100000 events"},
	} {
		status, _, responseBody := f.sendRequest(c.method, c.path, c.contentType, c.body)
		assert.Equal(t, c.status, status, c.cause)
		assert.Contains(t, rawjson.Value(responseBody).Get("error").Str(), c.cause)
	}
	assert.Zero(t, f.logs.LogRecordCount(), "a request with an invalid event must produce no log record")
}

func TestIngestBatchEncodings(t *testing.T) {
	const lines = "{\"user_intent\":\"é\"}\r\n\r\n{\r\n  \"user_intent\": \"é\"\r\n}\r\n"
	utf16Lines, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(lines)
	require.NoError(t, err)
	for _, body := range []string{lines, "\uFEFF" + lines, utf16Lines, `[{"user_intent":"é"}, {"user_intent":"é"}]`} {
		f := startIngest(t)
		require.Equal(t, http.StatusAccepted, f.postEvents(body))
		assert.Equal(t, 2, f.traces.SpanCount())
		assert.Equal(t, "é", f.getFirstSpan().Attributes().AsRaw()[event.AttrUserIntent])
	}
}

func TestIngestDeduplication(t *testing.T) {
	f := startIngest(t)
	var senders sync.WaitGroup
	for range 20 {
		senders.Go(func() { assert.Equal(t, http.StatusAccepted, f.postEvents(`[{"id":"a"},{"id":"b"},{"id":"a"}]`)) })
	}
	senders.Wait()
	assert.Equal(t, 2, f.logs.LogRecordCount())
	assert.Equal(t, 2, f.traces.SpanCount())

	f.postEvents(`{"id":"a","project_id":"another"}`)
	f.postEvents(`{"id":"a","otelcol_mcp":{"set_aside":"earlier"}}`)
	assert.Equal(t, 4, f.logs.LogRecordCount())
}

func TestIngestRetryAfterConsumerError(t *testing.T) {
	f := startIngest(t)
	var once sync.Once
	f.pipelines.logs, _ = consumer.NewLogs(func(context.Context, plog.Logs) (err error) {
		once.Do(func() { err = errors.New("full") })
		return err
	})
	status, header, _ := f.sendRequest(http.MethodPost, event.EventsPath, "application/json", `{"id":"a"}`)
	assert.Equal(t, http.StatusServiceUnavailable, status)
	assert.NotEmpty(t, header.Get("Retry-After"))
	assert.Zero(t, f.traces.SpanCount())
	assert.Equal(t, http.StatusAccepted, f.postEvents(`{"id":"a"}`))
	assert.Equal(t, 1, f.traces.SpanCount())
}

func TestIngestTracesConsumerError(t *testing.T) {
	bothSignals := startIngest(t)
	tracesOnly := startIngest(t)
	bothSignals.pipelines.traces = consumertest.NewErr(errors.New("full"))
	tracesOnly.pipelines.traces = bothSignals.pipelines.traces
	tracesOnly.pipelines.logs = nil
	assert.Equal(t, http.StatusAccepted, bothSignals.postEvents(`{}`))
	assert.Equal(t, http.StatusServiceUnavailable, tracesOnly.postEvents(`{}`))
}

func TestSpanPayloads(t *testing.T) {
	for _, hasPayloads := range []bool{false, true} {
		f := startIngest(t)
		f.pipelines.spanPayloads = hasPayloads
		f.postEvents(`{"event_type":"mcp:tools/call","parameters":{"arguments":{"host":"db"}}}`)
		attributes := f.getFirstSpan().Attributes().AsRaw()
		assert.Equal(t, hasPayloads, attributes[event.AttrArguments] == `{"host":"db"}`)
		assert.Equal(t, true, attributes[event.AttrRedactPending])
	}
}
