package redactprocessor

import (
	"slices"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/otelmap"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
)

// A logOrSpan is a log record or, if isSpan is true, a span.
type logOrSpan struct {
	log    plog.LogRecord
	span   ptrace.Span
	isSpan bool
}

func wrapLogRecord(record plog.LogRecord) logOrSpan { return logOrSpan{log: record} }
func wrapSpan(span ptrace.Span) logOrSpan           { return logOrSpan{span: span, isSpan: true} }

func (it logOrSpan) getAttributes() pcommon.Map {
	if it.isSpan {
		return it.span.Attributes()
	}
	return it.log.Attributes()
}

// getToolName returns the name of the tool, or the URI of the resource, which may identify a bare result as a secret.
func (it logOrSpan) getToolName() string {
	return otelmap.GetText(it.getAttributes(), event.AttrToolName, event.AttrResourceURI)
}

func (it logOrSpan) isEventLog() bool { return !it.isSpan && otelmap.IsEvent(it.log.Attributes()) }

func (it logOrSpan) isFinding() bool {
	return !it.isSpan && !it.isEventLog() && hasAttribute(it.log.Attributes(), event.AttrFindingID)
}

// isMCP reports whether it describes an MCP message or a tool call, from any instrumentation.
func (it logOrSpan) isMCP() bool {
	attributes := it.getAttributes()
	return otelmap.IsEvent(attributes) || hasAttribute(attributes, event.AttrMethod) ||
		hasAttribute(attributes, event.AttrToolName) || it.isFinding()
}

// walk visits every string of the log record or span.
func (it logOrSpan) walk(w *walker) {
	w.visitAttributes(it.getAttributes())
	if it.isSpan {
		walkSpan(w, it.span)
	} else {
		walkLog(w, it.log)
	}
}

func walkSpan(w *walker, span ptrace.Span) {
	w.visitString(span.Name(), w.getNameKind(), span.SetName)
	w.visitString(span.TraceState().AsRaw(), redact.Text, span.TraceState().FromRaw)
	w.isInResult = true
	if !slices.Contains(w.maskedCopies, statusMessageKey) {
		w.visitString(span.Status().Message(), redact.Text, span.Status().SetMessage)
	}
	w.isEvent = false // Span events and links have no identity attributes.
	for _, spanEvent := range span.Events().All() {
		w.isInResult = spanEvent.Name() == "exception"
		w.visitString(spanEvent.Name(), redact.Name, spanEvent.SetName)
		w.visitAttributes(spanEvent.Attributes())
	}
	w.isInResult = false
	for _, link := range span.Links().All() {
		w.visitString(link.TraceState().AsRaw(), redact.Text, link.TraceState().FromRaw)
		w.visitAttributes(link.Attributes())
	}
}

func walkLog(w *walker, record plog.LogRecord) {
	w.visitString(record.EventName(), w.getNameKind(), record.SetEventName)
	w.visitString(record.SeverityText(), redact.Name, record.SetSeverityText)
	body := record.Body()
	if !w.isEvent || body.Type() != pcommon.ValueTypeStr {
		w.visitValue("", body)
		return
	}
	walkEventBody(w, record)
}

func walkEventBody(w *walker, record plog.LogRecord) {
	body := record.Body()
	masked, changed := w.visitField(redact.Field{Text: body.Str(), Kind: redact.JSON})
	if !w.isWriting {
		w.layout.body = body.Str()
		w.layout.bodyIndex = w.nextIndex - 1
	}
	if changed && w.record.IsWithheld(w.nextIndex-1) {
		withholdEvent(record, rawjson.Value(masked))
	} else if changed {
		body.SetStr(masked)
	}
}

// withholdEvent replaces the body with a minimal one from which the event can still be decoded. It
// also replaces the user intent, which may repeat a secret in the unscanned body.
func withholdEvent(record plog.LogRecord, marker rawjson.Value) {
	var body rawjson.Builder
	body.AddRaw("parameters", rawjson.Value("").With("withheld", marker))
	if failed, ok := record.Attributes().Get(event.AttrIsError); ok && failed.Bool() {
		body.AddRaw("error", rawjson.Value("").With("message", marker))
	}
	record.Body().SetStr(string(body.Build()))
	if intent, ok := record.Attributes().Get(event.AttrUserIntent); ok {
		intent.SetStr(marker.Str())
	}
}
