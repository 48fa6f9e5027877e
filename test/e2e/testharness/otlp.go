package testharness

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// MockOTLP is a mock backend that receives OTLP over HTTP in protobuf, under any path prefix.
type MockOTLP struct {
	*httptest.Server
	// Down makes the mock respond 503 to every request.
	Down atomic.Bool

	fault atomic.Pointer[Fault]

	mu       sync.Mutex
	requests []Request
	spans    []Span
	records  []Record
}

// Request is an accepted request, with its body decompressed.
type Request struct {
	Path   string
	Header http.Header
	Body   []byte
}

// Span is a received span.
type Span struct {
	ptrace.Span
	Resource pcommon.Resource
}

// Record is a received log record.
type Record struct {
	plog.LogRecord
	Resource pcommon.Resource
}

// GetAttribute returns an attribute as text, or "" if it is missing.
func GetAttribute(attributes pcommon.Map, key string) string {
	if value, ok := attributes.Get(key); ok {
		return value.AsString()
	}
	return ""
}

// StartMockOTLP starts a mock for one test.
func StartMockOTLP(t testing.TB) *MockOTLP {
	o := &MockOTLP{}
	o.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if o.Down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else if body, err := readBody(r); err == nil && !o.injectFault(w, r, body) {
			assert.NoError(t, o.recordRequest(Request{r.URL.Path, r.Header, body}))
		}
	}))
	t.Cleanup(o.Close)
	return o
}

// SetFault replaces the injected Fault, which gets the decompressed protobuf body; nil removes it.
func (o *MockOTLP) SetFault(injectedFault Fault) { o.fault.Store(&injectedFault) }

func (o *MockOTLP) injectFault(w http.ResponseWriter, r *http.Request, body []byte) (isHandled bool) {
	injectedFault := o.fault.Load()
	return injectedFault != nil && *injectedFault != nil && (*injectedFault)(w, r, rawjson.Value(body))
}

func readBody(r *http.Request) ([]byte, error) {
	if r.Header.Get("Content-Encoding") != "gzip" {
		return io.ReadAll(r.Body)
	}
	decompressed, err := gzip.NewReader(r.Body)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(decompressed)
}

func (o *MockOTLP) recordRequest(request Request) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.requests = append(o.requests, request)
	switch path.Base(request.Path) {
	case "traces":
		traces, err := new(ptrace.ProtoUnmarshaler).UnmarshalTraces(request.Body)
		if err != nil {
			return err
		}
		for _, resource := range traces.ResourceSpans().All() {
			for _, scope := range resource.ScopeSpans().All() {
				for _, span := range scope.Spans().All() {
					o.spans = append(o.spans, Span{span, resource.Resource()})
				}
			}
		}
	case "logs":
		logs, err := new(plog.ProtoUnmarshaler).UnmarshalLogs(request.Body)
		if err != nil {
			return err
		}
		for _, resource := range logs.ResourceLogs().All() {
			for _, scope := range resource.ScopeLogs().All() {
				for _, record := range scope.LogRecords().All() {
					o.records = append(o.records, Record{record, resource.Resource()})
				}
			}
		}
	}
	return nil
}

// GetRequests returns the accepted requests.
func (o *MockOTLP) GetRequests() []Request {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.requests)
}

// GetBodies returns all request bodies concatenated, for assertions that a secret was not exported.
func (o *MockOTLP) GetBodies() string {
	var bodies []byte
	for _, request := range o.GetRequests() {
		bodies = append(bodies, request.Body...)
	}
	return string(bodies)
}

// GetSpans returns the received spans.
func (o *MockOTLP) GetSpans() []Span {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.spans)
}

// GetRecords returns the received log records.
func (o *MockOTLP) GetRecords() []Record {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.records)
}

// WaitForSpans waits until there are count spans, and returns all received ones.
func (o *MockOTLP) WaitForSpans(t testing.TB, count int) []Span {
	t.Helper()
	WaitUntil(t, fmt.Sprintf("%d spans", count), func() bool { return len(o.GetSpans()) >= count })
	return o.GetSpans()
}

// WaitForRecords waits until there are count log records, and returns all received ones.
func (o *MockOTLP) WaitForRecords(t testing.TB, count int) []Record {
	t.Helper()
	WaitUntil(t, fmt.Sprintf("%d log records", count), func() bool { return len(o.GetRecords()) >= count })
	return o.GetRecords()
}
