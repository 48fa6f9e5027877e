package delivery

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// The last elements of the request paths of AgentCat's events API and of OTLP.
const (
	eventsSignal = "events"
	logsSignal   = "logs"
	tracesSignal = "traces"
)

// destination is a mock of AgentCat or of an OTLP backend. It stores only the number of copies of each test
// event, so it can receive millions.
type destination struct {
	name string
	url  string

	mu            sync.Mutex
	injectedFault testharness.Fault
	// requestCountWithFault counts the requests since the last setFault.
	requestCountWithFault int
	// copyCounts maps each expected signal to the number of accepted copies of each event index.
	copyCounts map[string]*copyCounter
}

type copyCounter struct {
	byIndex        []uint16
	duplicateCount int
}

func (c *copyCounter) addCopy(index int) {
	c.byIndex = append(c.byIndex, make([]uint16, max(index+1-len(c.byIndex), 0))...)
	c.byIndex[index]++
	if c.byIndex[index] > 1 {
		c.duplicateCount++
	}
}

func startDestination(t *testing.T, name string, signals ...string) *destination {
	d := &destination{name: name, copyCounts: map[string]*copyCounter{}}
	for _, signal := range signals {
		d.copyCounts[signal] = &copyCounter{}
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := readRequestBody(r)
		if err == nil && !d.applyFault(w, r, body) {
			assert.NoError(t, d.recordRequest(path.Base(r.URL.Path), body))
		}
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	d.url = server.URL
	return d
}

func readRequestBody(r *http.Request) ([]byte, error) {
	if r.Header.Get("Content-Encoding") != "gzip" {
		return io.ReadAll(r.Body)
	}
	decompressed, err := gzip.NewReader(r.Body)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(decompressed)
}

func (d *destination) setFault(injectedFault testharness.Fault) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.injectedFault = injectedFault
	d.requestCountWithFault = 0
}

func (d *destination) applyFault(w http.ResponseWriter, r *http.Request, body []byte) (isHandled bool) {
	d.mu.Lock()
	injectedFault := d.injectedFault
	d.requestCountWithFault++
	d.mu.Unlock()
	return injectedFault != nil && injectedFault(w, r, rawjson.Value(body))
}

func (d *destination) waitForRequests(t *testing.T, count int) {
	t.Helper()
	testharness.WaitUntil(t, strconv.Itoa(count)+" requests at "+d.name, func() bool {
		d.mu.Lock()
		defer d.mu.Unlock()
		return d.requestCountWithFault >= count
	})
}

func (d *destination) recordRequest(signal string, body []byte) error {
	ids, err := decodeEventIDs(signal, body)
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, id := range ids {
		if index, err := strconv.Atoi(strings.TrimPrefix(id, "evt_")); err == nil {
			d.copyCounts[signal].addCopy(index)
		}
	}
	return err
}

func decodeEventIDs(signal string, body []byte) (ids []string, err error) {
	addID := func(attributes pcommon.Map) {
		ids = append(ids, testharness.GetAttribute(attributes, event.AttrEventID))
	}
	switch signal {
	case eventsSignal:
		return []string{rawjson.Value(body).Get("id").Str()}, nil
	case logsSignal:
		logs, err := new(plog.ProtoUnmarshaler).UnmarshalLogs(body)
		if err != nil {
			return nil, err
		}
		for _, resource := range logs.ResourceLogs().All() {
			for _, scope := range resource.ScopeLogs().All() {
				for _, record := range scope.LogRecords().All() {
					addID(record.Attributes())
				}
			}
		}
	case tracesSignal:
		traces, err := new(ptrace.ProtoUnmarshaler).UnmarshalTraces(body)
		if err != nil {
			return nil, err
		}
		for _, resource := range traces.ResourceSpans().All() {
			for _, scope := range resource.ScopeSpans().All() {
				for _, span := range scope.Spans().All() {
					addID(span.Attributes())
				}
			}
		}
	}
	return ids, nil
}

// countMissing returns the number of events with an index below eventCount that are missing, summed over the signals.
func (d *destination) countMissing(eventCount int) (missingCount int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, counter := range d.copyCounts {
		missingCount += eventCount
		for _, copyCount := range counter.byIndex[:min(eventCount, len(counter.byIndex))] {
			missingCount -= int(min(copyCount, 1))
		}
	}
	return missingCount
}

// countDuplicates returns the largest number of duplicates of any signal.
func (d *destination) countDuplicates() (duplicateCount int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, counter := range d.copyCounts {
		duplicateCount = max(duplicateCount, counter.duplicateCount)
	}
	return duplicateCount
}
