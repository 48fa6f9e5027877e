package otelmap

import (
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/otel/trace"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// maxNamePartBytes bounds the method and the target in a span name, both of which the MCP client controls.
const maxNamePartBytes = 128

// BuildTraces returns a span for each entry whose event has one (see Event.HasSpan), and calls onSpan for each.
func BuildTraces(entries []*Entry, onSpan func(*Entry, ptrace.Span)) ptrace.Traces {
	traces := ptrace.NewTraces()
	var spans ptrace.SpanSlice
	var previous *Entry
	for _, entry := range entries {
		if !entry.Event.HasSpan() {
			continue
		}
		if !entry.hasSameResource(previous) {
			resource := traces.ResourceSpans().AppendEmpty()
			scope := resource.ScopeSpans().AppendEmpty()
			entry.fillResourceAndScope(resource.Resource(), scope.Scope())
			spans = scope.Spans()
		}
		span := spans.AppendEmpty()
		entry.fillSpan(span)
		onSpan(entry, span)
		previous = entry
	}
	return traces
}

func (entry *Entry) fillSpan(span ptrace.Span) {
	e := entry.Event
	ids := &entry.ids
	span.SetName(formatSpanName(e))
	span.SetKind(getSpanKind(e))
	span.SetTraceID(ids.traceID)
	span.SetSpanID(ids.spanID)
	span.SetParentSpanID(pcommon.SpanID(ids.parent.SpanID()))
	span.SetFlags(buildFlags(ids.parent) | uint32(trace.FlagsSampled))
	span.TraceState().FromRaw(ids.parent.TraceState().String())
	if ids.link.IsValid() {
		link := span.Links().AppendEmpty()
		link.SetTraceID(pcommon.TraceID(ids.link.TraceID()))
		link.SetSpanID(pcommon.SpanID(ids.link.SpanID()))
		link.SetFlags(buildFlags(ids.link))
	}
	span.SetStartTimestamp(pcommon.NewTimestampFromTime(e.Time))
	span.SetEndTimestamp(pcommon.NewTimestampFromTime(e.Time.Add(e.GetDuration())))
	if entry.errorType != "" {
		span.Status().SetCode(ptrace.StatusCodeError)
		span.Status().SetMessage(e.GetErrorMessage())
	}
	entry.putAttributes(span.Attributes())
}

// PutPayloads sets the opt-in attributes of the semantic conventions for the arguments and the result on span.
func (entry *Entry) PutPayloads(span ptrace.Span) {
	putPayload := func(key string, value rawjson.Value) {
		if value != "" {
			span.Attributes().PutStr(key, string(value))
		}
	}
	switch e := entry.Event; e.GetMethod() {
	case mcpspec.MethodCallTool:
		putPayload(event.AttrArguments, entry.call.Params.Get("arguments"))
		if !e.HasFailed() {
			putPayload(event.AttrResult, e.Response)
		}
	case mcpspec.MethodGetPrompt:
		putPayload(event.AttrPromptVariables, entry.call.Params.Get("arguments"))
	}
}

// formatSpanName omits a part longer than maxNamePartBytes. Truncating it could leave a partial secret that redaction
// does not detect.
func formatSpanName(e *event.Event) string {
	method := e.GetMethod()
	switch {
	case len(e.Type) > maxNamePartBytes:
		return "mcp"
	case method == "":
		return e.Type
	case hasTargetInName(method, e.ResourceName):
		return method + " " + e.ResourceName
	}
	return method
}

// hasTargetInName reports whether the span name includes target, a tool or prompt name.
func hasTargetInName(method, target string) bool {
	isNamedMethod := method == mcpspec.MethodCallTool || method == mcpspec.MethodGetPrompt
	return isNamedMethod && target != "" && len(target) <= maxNamePartBytes
}

func getSpanKind(e *event.Event) ptrace.SpanKind {
	switch {
	case e.Hints.FromServer:
		return ptrace.SpanKindClient
	case e.GetMethod() != "":
		return ptrace.SpanKindServer
	}
	return ptrace.SpanKindInternal
}
