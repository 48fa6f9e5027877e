package testharness

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// MockAPI is a mock of the AgentCat API. Like the real API it responds 202 first, then discards an event that
// violates a documented limit, and keeps the first event of each id. It shares no validation code with the
// exporter, so it detects the exporter's errors.
type MockAPI struct {
	*httptest.Server

	mu            sync.Mutex
	injectedFault Fault
	events        []rawjson.Value
	// copyCounts is the number of accepted requests for each event id.
	copyCounts map[string]int
	serverInfo []rawjson.Value
	// discarded holds the id and the validation error of each discarded event.
	discarded    []string
	requestCount int
}

// NewMockAPI starts a mock, which the caller must close.
func NewMockAPI() *MockAPI {
	api := &MockAPI{copyCounts: map[string]int{}}
	api.Server = httptest.NewServer(api)
	return api
}

// StartMockAPI starts a mock for one test, and fails the test if an event is discarded.
func StartMockAPI(t testing.TB) *MockAPI {
	api := NewMockAPI()
	t.Cleanup(func() {
		api.CloseClientConnections()
		api.Close()
		assert.Empty(t, api.discarded, "events that AgentCat would accept and then discard")
	})
	return api
}

// SetFault replaces the injected Fault; nil removes it.
func (a *MockAPI) SetFault(injectedFault Fault) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.injectedFault = injectedFault
}

func (a *MockAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	a.mu.Lock()
	injectedFault := a.injectedFault
	a.requestCount++
	a.mu.Unlock()
	if injectedFault != nil && injectedFault(w, r, rawjson.Value(body)) {
		return
	}
	fields := parseFields(body)
	w.Header().Set("Content-Type", "application/json")
	isEvent := strings.HasSuffix(r.URL.Path, "/v1/public/events/")
	isKnownPath := isEvent || strings.HasSuffix(r.URL.Path, "/v1/public/server-info/")
	switch {
	case r.Method != http.MethodPost || !isKnownPath:
		w.WriteHeader(http.StatusNotFound)
	case r.Header.Get("Content-Type") != "application/json":
		w.WriteHeader(http.StatusUnsupportedMediaType)
	case fields.getString("project_id") == "":
		w.WriteHeader(http.StatusBadRequest)
	default:
		a.storeRequest(isEvent, body, fields)
		w.WriteHeader(http.StatusAccepted)
		_, _ = io.WriteString(w, `{"status":"accepted"}`)
	}
}

func (a *MockAPI) storeRequest(isEvent bool, body []byte, fields requestFields) {
	id := fields.getString("id")
	err := validateEvent(body, fields)
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case !isEvent:
		a.serverInfo = append(a.serverInfo, rawjson.Value(body))
	case err != nil:
		a.discarded = append(a.discarded, id+": "+err.Error())
	default:
		a.copyCounts[id]++
		if a.copyCounts[id] == 1 {
			a.events = append(a.events, rawjson.Value(body))
		}
	}
}

// GetEvents returns the stored events in order of arrival, each id once.
func (a *MockAPI) GetEvents() []rawjson.Value {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clip(a.events)
}

// WaitForEvents waits until count events are stored, and returns all stored ones.
func (a *MockAPI) WaitForEvents(t testing.TB, count int) []rawjson.Value {
	t.Helper()
	WaitUntil(t, fmt.Sprintf("%d events at the API", count), func() bool { return len(a.GetEvents()) >= count })
	return a.GetEvents()
}

// CountCopies returns the number of times that the event with id was accepted.
func (a *MockAPI) CountCopies(id string) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.copyCounts[id]
}

// GetServerInfo returns the server-info bodies.
func (a *MockAPI) GetServerInfo() []rawjson.Value {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.serverInfo)
}

// CountRequests returns the number of requests received, including failed ones.
func (a *MockAPI) CountRequests() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.requestCount
}
