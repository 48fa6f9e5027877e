package testharness

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// MockPostHog is a mock of PostHog's capture API. It accepts and ignores requests to other paths.
type MockPostHog struct {
	*httptest.Server

	mu     sync.Mutex
	events []rawjson.Value
}

// StartMockPostHog starts a mock for one test.
func StartMockPostHog(t testing.TB) *MockPostHog {
	mock := &MockPostHog{}
	mock.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, err := readBody(r); err == nil && strings.HasSuffix(r.URL.Path, "/batch/") {
			mock.mu.Lock()
			defer mock.mu.Unlock()
			mock.events = slices.AppendSeq(mock.events, rawjson.Value(body).Get("batch").Elements())
		}
		fmt.Fprint(w, "{}")
	}))
	t.Cleanup(mock.Close)
	return mock
}

// WaitForEvents waits until count events of that name have arrived, and returns all of them.
func (m *MockPostHog) WaitForEvents(t testing.TB, name string, count int) (events []rawjson.Value) {
	t.Helper()
	WaitUntil(t, fmt.Sprint(count, " ", name, " events"), func() bool {
		m.mu.Lock()
		defer m.mu.Unlock()
		events = slices.DeleteFunc(slices.Clone(m.events), func(e rawjson.Value) bool { return e.Get("event").Str() != name })
		return len(events) >= count
	})
	return events
}
