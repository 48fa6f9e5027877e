package store

import (
	"cmp"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson/truncate"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
)

const (
	maxNameBytes    = 256
	maxSummaryBytes = 160
)

// Record is an event to store.
type Record struct {
	// Event must be redacted, and have its ID, Type and Time set. Its Hints.Attributes hold the run id and the
	// fingerprints of its secrets.
	Event *event.Event
	// SpanID links findings to the event. It is 0 for an event without a span.
	SpanID uint64
	// ParentEventID is set for a server span: it is the ID that the event of its parent span has, or would have. A
	// parent of the same type and target is the client's span of the same call, and only one of the two is stored.
	ParentEventID string
	// TraceID is set for a span of another instrumentation. If HasParent is true, the caller propagated the trace, and
	// it groups the events that have neither a run id nor a session id.
	TraceID   string
	HasParent bool
}

func getAttribute(e *event.Event, key string) string {
	for _, attribute := range e.Hints.Attributes {
		if attribute.Key == key {
			return attribute.Value
		}
	}
	return ""
}

// parsedRecord is a Record with the values that several tables need.
type parsedRecord struct {
	Record
	row Event
	// payload is the encoded event.
	payload rawjson.Value
	// params is the request without its transport details.
	params rawjson.Value
	// requestSecrets and resultSecrets are fingerprints.
	requestSecrets, resultSecrets []string
}

// encodeWithinLimit returns the encoding of e in at most maxBytes, and the event that it decodes to.
func encodeWithinLimit(e *event.Event, maxBytes int) (rawjson.Value, *event.Event) {
	if len(e.Parameters) > maxBytes || len(e.Response) > maxBytes { // avoids a copy of the usual large members
		e = new(*e)
		e.Parameters = truncate.JSON(e.Parameters, maxBytes)
		e.Response = truncate.JSON(e.Response, maxBytes)
	}
	payload := e.Encode()
	if len(payload) <= maxBytes {
		return payload, e
	}
	payload = truncate.JSON(payload, maxBytes)
	return payload, event.Decode(payload)
}

func parseRecord(record Record, maxBytes int) *parsedRecord {
	payload, e := encodeWithinLimit(record.Event, maxBytes)
	record.Event = e
	parsed := &parsedRecord{Record: record, payload: payload, params: extractParams(e)}
	parsed.row = Event{
		ID: e.ID, Time: NewTime(e.Time), Type: limitText(e.Type, maxNameBytes), IsError: e.HasFailed(),
		Server: limitText(e.ServerName, maxNameBytes), Client: limitText(e.ClientName, maxNameBytes),
		User:        limitText(cmp.Or(e.ActorID, e.ActorName), maxNameBytes),
		IsDuplicate: getAttribute(e, event.AttrDuplicate) != "",
		InputTokens: limitTokenCount(e.InputTokens), OutputTokens: limitTokenCount(e.OutputTokens),
	}
	row := &parsed.row
	if len(row.ID) > maxNameBytes {
		row.ID = event.DeriveID(row.ID)
	}
	if hasTarget(e) {
		row.Target = limitText(e.ResourceName, maxNameBytes)
	}
	if e.DurationMS != nil {
		row.DurationMS = new(float64(e.GetDuration().Round(time.Microsecond).Microseconds()) / 1000)
	}
	if row.IsError {
		row.Cause = classifyCause(ExtractErrorMessage(e))
	}
	row.Summary = limitText(parsed.buildSummary(), maxSummaryBytes)

	// A credential in the headers alone authenticates the client, and is not something that an agent handled.
	isRequestMasked := redact.MarkerPattern.MatchString(string(parsed.params))
	if isRequestMasked || !redact.MarkerPattern.MatchString(string(e.Parameters)) {
		parsed.requestSecrets = splitList(getAttribute(e, event.AttrRequestSecrets))
	}
	parsed.resultSecrets = splitList(getAttribute(e, event.AttrResultSecrets))
	isResultMasked := redact.MarkerPattern.MatchString(string(e.Response)) || redact.MarkerPattern.MatchString(string(e.Error))
	row.HasSecret = isRequestMasked || isResultMasked || len(parsed.requestSecrets)+len(parsed.resultSecrets) > 0
	return parsed
}

// extractParams returns the params of the request of e, in any SDK's layout.
func extractParams(e *event.Event) rawjson.Value {
	params := e.ParseCall().Params
	if params == e.Parameters {
		return params.Without("extra")
	}
	return params
}

// ExtractArguments returns the arguments of a tool call or prompt, and the params of any other event.
func ExtractArguments(e *event.Event) rawjson.Value { return selectArguments(e, extractParams(e)) }

func selectArguments(e *event.Event, params rawjson.Value) rawjson.Value {
	if e.Type == toolCallType && params.Get("name") != "" {
		return params.Get("arguments")
	}
	return cmp.Or(params.Get("arguments"), params)
}

// ExtractErrorMessage returns why e failed.
func ExtractErrorMessage(e *event.Event) string {
	message := e.GetErrorMessage()
	for block := range e.Response.Get("content").Elements() {
		message = cmp.Or(message, block.Get("text").Str())
	}
	return cmp.Or(strings.TrimSpace(message), e.Error.Get("type").Str(), getAttribute(e, event.AttrErrorType), "Unknown error")
}

// hasTarget is false for the events in which the SDKs put a placeholder as resource name.
func hasTarget(e *event.Event) bool {
	return e.GetMethod() != mcpspec.MethodInitialize && e.Type != "agentcat:identify"
}

func (r *parsedRecord) buildSummary() string {
	e := r.Event
	switch {
	case r.row.IsLogLine():
		return ExtractLogLine(e).Text
	case r.row.IsError:
		return ExtractErrorMessage(e)
	case e.UserIntent != "":
		return e.UserIntent
	case r.row.IsToolCall() || e.GetMethod() == "":
		return string(selectArguments(e, r.params).Compact())
	}
	return ""
}

// limitText returns valid UTF-8 of at most maxBytes, and an ellipsis if text was longer.
func limitText(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return strings.ToValidUTF8(text, "\uFFFD")
	}
	return strings.ToValidUTF8(text[:maxBytes], "") + truncate.Ellipsis
}

// limitTokenCount keeps sums from overflowing.
func limitTokenCount(count *int64) int64 {
	if count == nil {
		return 0
	}
	return min(max(*count, 0), math.MaxInt32)
}

var (
	statusCodePattern = regexp.MustCompile(`(?i)^(?:http|status|code|returned|error):? -?\d{3,5}$`)
	// variablePartPattern matches a status code, quoted text, a path, URL or address, or a word with a digit.
	variablePartPattern = regexp.MustCompile(`(?i)\b(?:http|status|code|returned|error):? -?\d{3,5}\b|"[^"]*"|\B'[^']*'\B|` +
		"`[^`]*`" + `|[^\s"']*[/\\@][^\s"']*[^\s"':,.)]|[\w.-]*\d(?:[\w.-]*\w)?`)
)

// classifyCause returns the first line of message, with the parts that vary between calls replaced.
func classifyCause(message string) string {
	firstLine, _, _ := strings.Cut(limitText(message, 2*maxSummaryBytes), "\n")
	cause := variablePartPattern.ReplaceAllStringFunc(strings.TrimSpace(firstLine), func(part string) string {
		if statusCodePattern.MatchString(part) {
			return part
		}
		return "…"
	})
	if cause == "…" {
		cause = firstLine
	}
	return limitText(cause, maxSummaryBytes)
}
