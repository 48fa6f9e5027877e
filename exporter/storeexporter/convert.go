package storeexporter

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/otelmap"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/store"
)

const (
	findingEventName = "mcp_guard.finding"
	// maxExtraAttributes is below the number that the ingest API reads from an exported event.
	maxExtraAttributes = 200
)

// decodedAttributes are the attributes that otelmap turns into fields of an event, or derives from them.
var decodedAttributes = func() map[string]bool {
	keys := map[string]bool{
		event.AttrMethod: true, event.AttrOperation: true, event.AttrToolName: true, event.AttrPromptName: true,
		event.AttrResourceURI: true, event.AttrResourceName: true, event.AttrDuration: true, event.AttrIsError: true,
		event.AttrInputTokens: true, event.AttrOutputTokens: true, event.AttrOTLPOnly: true, event.AttrRequestID: true,
		event.AttrArguments: true, event.AttrResult: true, event.AttrPromptVariables: true,
	}
	for _, field := range event.TextFields {
		keys[field.Attribute] = true
	}
	return keys
}()

// convertLogs returns the events and findings in logs, and ignores other records.
func convertLogs(logs plog.Logs) (batch store.Batch) {
	for _, resourceLogs := range logs.ResourceLogs().All() {
		for _, scopeLogs := range resourceLogs.ScopeLogs().All() {
			for _, record := range scopeLogs.LogRecords().All() {
				if e, ok := otelmap.DecodeLogRecord(resourceLogs.Resource(), record); ok {
					batch.Records = append(batch.Records, convertLogEvent(e, record))
				} else if record.EventName() == findingEventName {
					batch.Findings = append(batch.Findings, convertFinding(record))
				}
			}
		}
	}
	return batch
}

func convertLogEvent(e *event.Event, record plog.LogRecord) store.Record {
	e.Hints.Attributes = listExtraAttributes(record.Attributes())
	e.Hints.LogOnly = record.SpanID().IsEmpty()
	// otelmap writes an MCP log level in lower case, and its own severities in upper case.
	if severity := record.SeverityText(); severity != strings.ToUpper(severity) {
		e.Hints.Level = severity
	}
	if e.ID == "" {
		e.ID = event.DeriveID(string(e.Encode()))
	}
	e.FillDefaults(time.Now())
	return store.Record{Event: e, SpanID: convertSpanID(record.SpanID())}
}

func convertFinding(record plog.LogRecord) store.Finding {
	getAttribute := func(key string) string { return otelmap.GetText(record.Attributes(), key) }
	message := record.Body().AsString()
	return store.Finding{
		ID:          cmp.Or(getAttribute(event.AttrFindingID), event.DeriveID(fmt.Sprint(record.Timestamp(), message))),
		Time:        store.NewTime(cmp.Or(record.Timestamp(), record.ObservedTimestamp()).AsTime()),
		SpanID:      convertSpanID(record.SpanID()),
		Message:     message,
		Rule:        getAttribute("mcp_guard.rule"),
		Severity:    getAttribute("mcp_guard.severity"),
		Server:      otelmap.DecodeServerName(unescapeName(getAttribute("mcp_guard.server"))),
		Kind:        getAttribute("mcp_guard.kind"),
		Name:        unescapeName(getAttribute("mcp_guard.name")),
		Path:        getAttribute("mcp_guard.path"),
		Fingerprint: getAttribute("mcp_guard.hash"),
	}
}

var escapePattern = regexp.MustCompile(`\\(?:x[0-9a-f]{2}|u[0-9a-f]{4}|U[0-9a-f]{8})`)

// unescapeName restores the hidden characters that a finding has as escapes, so that the name matches its events.
func unescapeName(name string) string {
	return escapePattern.ReplaceAllStringFunc(name, func(escape string) string {
		character, _ := strconv.Unquote(`"` + escape + `"`) // empty for an invalid code point
		return cmp.Or(character, escape)
	})
}

// convertTraces returns the MCP spans in traces as events. skipOwnSpans leaves out those that were built from events.
func convertTraces(traces ptrace.Traces, skipOwnSpans bool) (batch store.Batch) {
	for _, resourceSpans := range traces.ResourceSpans().All() {
		for _, scopeSpans := range resourceSpans.ScopeSpans().All() {
			for _, span := range scopeSpans.Spans().All() {
				if skipOwnSpans && otelmap.IsEvent(span.Attributes()) {
					continue
				}
				if e, ok := otelmap.DecodeSpan(resourceSpans.Resource(), span); ok {
					batch.Records = append(batch.Records, convertSpanEvent(e, span))
				}
			}
		}
	}
	return batch
}

func convertSpanEvent(e *event.Event, span ptrace.Span) store.Record {
	e.Hints.Attributes = listExtraAttributes(span.Attributes())
	record := store.Record{Event: e, SpanID: convertSpanID(span.SpanID()), HasParent: !span.ParentSpanID().IsEmpty()}
	deriveEventID := func(spanID pcommon.SpanID) string { return event.DeriveID(span.TraceID().String() + spanID.String()) }
	if span.SpanID().IsEmpty() && e.ID == "" {
		e.ID = event.DeriveID(string(e.Encode()))
	}
	if e.ID == "" {
		e.ID = deriveEventID(span.SpanID())
		record.TraceID = span.TraceID().String()
		if record.HasParent && span.Kind() == ptrace.SpanKindServer {
			record.ParentEventID = deriveEventID(span.ParentSpanID())
		}
	}
	e.FillDefaults(time.Now())
	return record
}

func convertSpanID(id pcommon.SpanID) uint64 { return binary.BigEndian.Uint64(id[:]) }

// listExtraAttributes returns the attributes that are not fields of an event, such as the run id.
func listExtraAttributes(attributes pcommon.Map) (pairs []event.Pair) {
	for key, value := range attributes.All() {
		isExtra := !decodedAttributes[key] && !strings.HasPrefix(key, event.AttrTagPrefix)
		if isExtra && len(pairs) < maxExtraAttributes {
			pairs = append(pairs, event.Pair{Key: key, Value: value.AsString()})
		}
	}
	return pairs
}
