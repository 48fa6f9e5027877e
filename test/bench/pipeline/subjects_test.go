//go:build bench

package pipeline

import (
	"fmt"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

const (
	productComponents = testharness.LoopbackConfig + `
processors: {redact: , mcp_guard: }
`
	nopExporter  = `exporters: {nop: }`
	otlpReceiver = `receivers: {otlp: {protocols: {http: {endpoint: "${env:INGEST_ADDRESS}"}}}}`

	// peerRedaction configures ten typical secret patterns.
	peerRedaction = `
processors:
  redaction:
    allow_all_keys: true
    summary: silent
    blocked_values:
      - '(?i)bearer\s+[a-z0-9._~+/-]{8,}=*'
      - 'AKIA[0-9A-Z]{16}'
      - 'gh[pousr]_[A-Za-z0-9]{36}'
      - 'xox[abprs]-[A-Za-z0-9-]{10,}'
      - 'sk-[A-Za-z0-9_-]{20,}'
      - '(?i)(password|secret|token|api[_-]?key)\W{1,6}[^\s"]{8,}'
      - 'AIza[0-9A-Za-z_-]{35}'
      - 'eyJ[A-Za-z0-9_-]+\.[A-Za-z0-9_-]+\.[A-Za-z0-9_-]+'
      - '-----BEGIN [A-Z ]*PRIVATE KEY-----'
      - '://[^/\s:@]+:[^/\s@]+@'
`
	peerDiskQueue = `
extensions: {file_storage: {directory: "${env:OTELCOL_MCP_STATE_DIR}"}}
exporters:
  otlp_http:
    endpoint: "${env:API_URL}"
    compression: none
    sending_queue: {storage: file_storage, queue_size: 1000000}
service: {extensions: [file_storage]}
`
)

// subject is a collector configuration and the request format that it receives.
type subject struct {
	// name prefixes the units of the subject's metrics, so it contains no whitespace.
	name string
	// binary is the collector's path, or "" for otelcol-mcp.
	binary  string
	configs []string
	// path is the URL path of the requests.
	path string
	// encodeBody returns the request body for events, each of whose ids ends in placeholder.
	encodeBody func(events []string) string
	// batchSize is the maximum number of events in a request. Zero means one.
	batchSize int
	// hasBackend means that a round ends only when the mock has received every event.
	hasBackend bool
}

func formatPipeline(signal, receiver, processors, exporter string) string {
	return fmt.Sprintf(`service: {pipelines: {%s: {receivers: [%s], processors: [%s], exporters: [%s]}}}`, signal, receiver, processors, exporter)
}

func newProductSubject(name, exporter string) subject {
	return subject{
		name: name, path: event.EventsPath, encodeBody: encodeJSONLines, hasBackend: exporter != "nop",
		configs: []string{productComponents, nopExporter, formatPipeline("logs", "mcp", "redact", exporter)},
	}
}

func newPeerSubject(name, processors, exporter string) subject {
	s := subject{
		name: name, binary: testharness.ResolveRepositoryPath("_build", "peer", "otelcol-stock"),
		path: "/v1/logs", encodeBody: encodeOTLPLog, hasBackend: exporter != "nop",
		configs: []string{otlpReceiver, peerRedaction, nopExporter, formatPipeline("logs", "otlp", processors, exporter)},
	}
	if s.hasBackend {
		s.configs = append(s.configs, peerDiskQueue)
	}
	return s
}

func newJSONLinesSubject() subject {
	s := newProductSubject("jsonl", "nop")
	s.batchSize = 100
	return s
}

// newDefaultSubject returns config/default.yaml merged with overlays.
func newDefaultSubject(name string, overlays ...string) subject {
	configs := []string{testharness.ResolveRepositoryPath("config", "default.yaml"), testharness.LoopbackConfig}
	return subject{name: name, path: event.EventsPath, encodeBody: encodeJSONLines, hasBackend: true, configs: append(configs, overlays...)}
}

// newBackendSubject returns config/default.yaml with one backend.
func newBackendSubject() subject {
	return newDefaultSubject("backend", testharness.ResolveRepositoryPath("config", "backends", "otlp.yaml"),
		`exporters: {otlp_http/otlp: {endpoint: "${env:API_URL}`+backendPath+`"}}`)
}

// newSpanSubject receives the spans of third-party instrumentation over OTLP.
func newSpanSubject() subject {
	return subject{
		name: "spans", path: "/v1/traces", encodeBody: encodeOTLPSpan, hasBackend: true,
		configs: []string{productComponents, otlpReceiver, formatPipeline("traces", "otlp", "redact", "agentcat")},
	}
}

func encodeJSONLines(events []string) string { return strings.Join(events, "\n") }

func encodeOTLPAttribute(key, value string) string {
	return fmt.Sprintf(`{"key":%q,"value":{"stringValue":%s}}`, key, rawjson.Quote(value))
}

// encodeOTLPLog encodes an event as the body of one log record, which is the cheapest form for the peer.
func encodeOTLPLog(events []string) string {
	return fmt.Sprintf(`{"resourceLogs":[{"resource":{"attributes":[%s]},"scopeLogs":[{"logRecords":[`+
		`{"timeUnixNano":"1767225600000000000","body":{"stringValue":%s}}]}]}]}`, encodeOTLPAttribute("service.name", "library"), rawjson.Quote(events[0]))
}

func encodeOTLPSpan(events []string) string {
	e := event.Decode(rawjson.Value(events[0]))
	attributes := strings.Join([]string{
		encodeOTLPAttribute(event.AttrMethod, e.GetMethod()), encodeOTLPAttribute(event.AttrToolName, e.ResourceName),
		encodeOTLPAttribute(event.AttrProjectID, e.ProjectID), encodeOTLPAttribute(event.AttrResult, string(e.Response)),
		encodeOTLPAttribute(event.AttrArguments, string(e.ParseCall().Params.Get("arguments"))),
	}, ",")
	return fmt.Sprintf(`{"resourceSpans":[{"resource":{"attributes":[%s]},"scopeSpans":[{"spans":[{"traceId":"%022d%s","spanId":"%016d",`+
		`"name":"tools/call search","kind":2,"startTimeUnixNano":"1767225600000000000","endTimeUnixNano":"1767225600008000000","attributes":[%s]}]}]}]}`,
		encodeOTLPAttribute("service.name", "library"), 1, placeholder, 1, attributes)
}
