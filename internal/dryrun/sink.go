package dryrun

import (
	"io"
	"net"
	"net/http"
	"path"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

const countersPath = "/counters"

// sink is the loopback server that receives the data of every stub exporter, and the collector's counters.
type sink struct {
	http.Server
	mux     http.ServeMux
	baseURL string

	// mu guards the fields below.
	mu      sync.Mutex
	outputs []exporterOutput
	// ruleCounts is from the latest export of counters. It is valid if hasCounters is set.
	ruleCounts  []ruleCount
	hasCounters bool
}

// exporterOutput is what one exporter would send, as one JSON value for each item.
type exporterOutput struct {
	exporterID string
	items      []rawjson.Value
}

func startSink() (*sink, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &sink{baseURL: "http://" + listener.Addr().String()}
	s.Handler = &s.mux
	s.ReadHeaderTimeout = time.Minute
	s.handlePost(countersPath, s.recordCounters)
	go s.Serve(listener) //nolint:errcheck // an exporter that cannot connect fails the run
	return s, nil
}

func (s *sink) getCountersURL() string { return s.baseURL + countersPath }

// registerExporter returns a base URL whose requests are attributed to exporterID.
func (s *sink) registerExporter(exporterID string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	index := len(s.outputs)
	s.outputs = append(s.outputs, exporterOutput{exporterID: exporterID})
	prefix := "/" + strconv.Itoa(index)
	s.handlePost(prefix+"/", func(requestPath string, body []byte) error {
		items, err := parseItems(requestPath, body)
		s.outputs[index].items = append(s.outputs[index].items, items...)
		return err
	})
	return s.baseURL + prefix
}

// handlePost registers record, which is called with mu held, for POST requests that match pattern.
func (s *sink) handlePost(pattern string, record func(requestPath string, body []byte) error) {
	s.mux.HandleFunc("POST "+pattern, func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err == nil {
			s.mu.Lock()
			err = record(r.URL.Path, body)
			s.mu.Unlock()
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
	})
}

func (s *sink) recordCounters(_ string, body []byte) error {
	counts, err := parseRuleCounts(body)
	if err != nil {
		return err
	}
	s.ruleCounts = counts
	s.hasCounters = true
	return nil
}

// parseItems returns the items in an OTLP request or an AgentCat API request.
func parseItems(requestPath string, body []byte) ([]rawjson.Value, error) {
	switch path.Base(requestPath) {
	case "logs":
		return formatLogs(body)
	case "traces":
		return formatSpans(body)
	case "metrics":
		return nil, nil
	}
	return []rawjson.Value{rawjson.Value(body).Compact()}, nil
}

// buildReport returns the data received so far, and whether it includes the counters.
func (s *sink) buildReport() (report *Report, hasCounters bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &Report{outputs: slices.Clone(s.outputs), ruleCounts: s.ruleCounts}, s.hasCounters
}
