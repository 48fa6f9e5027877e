package proxy

import (
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/observer"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
)

// defaultRecordedHeaders identify the client or carry the trace context.
var defaultRecordedHeaders = []string{
	"user-agent", "x-anthropic-client", strings.ToLower(mcpspec.HeaderProtocolVersion), "traceparent", "tracestate", "x-request-id",
}

// nonSecretHeaders are common headers that collectCredentials skips. The value of Mcp-Name is also in the
// body.
var nonSecretHeaders = []string{
	"Accept", "Accept-Encoding", "Accept-Language", "Connection", "Content-Length", "Content-Type", "User-Agent",
	mcpspec.HeaderMethod, mcpspec.HeaderName, mcpspec.HeaderProtocolVersion, mcpspec.HeaderSessionID,
}

func mergeRecordedHeaders(configured []string) []string {
	names := slices.Clone(defaultRecordedHeaders)
	for _, name := range configured {
		name = strings.ToLower(name)
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// isCredentialHeader reports whether redaction masks header by its name, or its value allows session
// hijacking.
func isCredentialHeader(header string) bool {
	sample := new(rawjson.Builder).AddRaw("headers", new(rawjson.Builder).AddString(header, "sample-7").Build()).Build()
	return redact.GetBuiltin().MaskJSON(string(sample)) != string(sample) ||
		strings.EqualFold(header, mcpspec.HeaderSessionID) || strings.EqualFold(header, "Last-Event-Id")
}

// minSecretCookieBytes excludes preference cookies such as theme=dark.
const minSecretCookieBytes = 12

// collectCredentials returns the secrets in the headers and query of r.
func collectCredentials(r *http.Request) []string {
	record := redact.GetBuiltin().NewRecord()
	defer record.Release()
	for name, values := range r.Header {
		if !slices.Contains(nonSecretHeaders, name) {
			for _, value := range values {
				record.CollectSecrets(redact.Field{Key: name, Text: value})
			}
		}
	}
	for _, cookie := range r.Cookies() {
		if len(cookie.Value) >= minSecretCookieBytes {
			record.AddSecret(cookie.Value)
		}
	}
	if r.URL.RawQuery != "" {
		record.CollectSecrets(redact.Field{Text: "http://host/?" + r.URL.RawQuery})
	}
	return slices.Clone(record.GetSecrets())
}

// describeRequest returns the request metadata that events record. It omits the query, which may contain an
// API key, and in HTTP+SSE contains the session id.
func (rt *route) describeRequest(r *http.Request, path string) observer.Request {
	scheme := "http"
	if r.TLS != nil {
		scheme = "https"
	}
	version := strings.TrimPrefix(r.Proto, "HTTP/")
	if r.ProtoMajor == 2 {
		version = "2"
	}
	address, port, _ := net.SplitHostPort(r.RemoteAddr)
	request := observer.Request{
		URL:             scheme + "://" + r.Host + rt.cfg.path + path,
		ActorID:         r.Header.Get(rt.cfg.ActorHeader),
		ActorName:       r.Header.Get(rt.cfg.ActorNameHeader),
		SessionKey:      r.Header.Get(rt.cfg.SessionHeader),
		Credentials:     collectCredentials(r),
		ProtocolVersion: r.Header.Get(mcpspec.HeaderProtocolVersion),
		Attributes: []event.Pair{
			{Key: event.AttrProtocolName, Value: "http"},
			{Key: "network.protocol.version", Value: version},
			{Key: "client.address", Value: address},
			{Key: "client.port", Value: port},
		},
	}
	for _, name := range rt.recordedHeaders {
		if values := r.Header.Values(name); len(values) > 0 {
			request.Headers = append(request.Headers, event.Pair{Key: name, Value: strings.Join(values, ", ")})
		}
	}
	return request
}
