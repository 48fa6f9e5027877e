package otelmap

import (
	"cmp"
	"context"
	"crypto/sha256"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

// traceIdentity holds the trace and span ids of an event. They depend only on the event, so a retry has the same ids.
type traceIdentity struct {
	traceID pcommon.TraceID
	spanID  pcommon.SpanID
	// parent is the trace context of _meta, or else of the HTTP headers. If both are valid and differ, link is that of
	// the headers.
	parent, link trace.SpanContext
}

func deriveTraceIdentity(e *event.Event, call *event.Call) traceIdentity {
	ids := traceIdentity{
		parent: parseSpanContext(call.Meta.Get("traceparent").Str(), call.Meta.Get("tracestate").Str()),
	}
	if header := call.GetHeader("traceparent"); header != "" {
		headerContext := parseSpanContext(header, call.GetHeader("tracestate"))
		if !ids.parent.IsValid() {
			ids.parent = headerContext
		} else if headerContext.SpanID() != ids.parent.SpanID() {
			ids.link = headerContext
		}
	}
	eventHash := sha256.Sum256([]byte(e.ID))
	ids.spanID = pcommon.SpanID(eventHash[:8])
	if ids.parent.IsValid() {
		ids.traceID = pcommon.TraceID(ids.parent.TraceID())
	} else {
		sessionHash := sha256.Sum256([]byte(cmp.Or(e.SessionID, e.ID)))
		ids.traceID = pcommon.TraceID(sessionHash[:16])
	}
	return ids
}

func parseSpanContext(traceparent, tracestate string) trace.SpanContext {
	if traceparent == "" {
		return trace.SpanContext{}
	}
	carrier := propagation.MapCarrier{"traceparent": traceparent, "tracestate": tracestate}
	return trace.SpanContextFromContext(propagation.TraceContext{}.Extract(context.Background(), carrier))
}

// The bits of OTLP's span flags above the W3C trace flags.
const (
	flagHasIsRemote = 0x100
	flagIsRemote    = 0x200
)

// buildFlags returns the OTLP flags for a parent or link, which came from another process if it is valid.
func buildFlags(spanContext trace.SpanContext) uint32 {
	if !spanContext.IsValid() {
		return flagHasIsRemote
	}
	return flagHasIsRemote | flagIsRemote | uint32(spanContext.TraceFlags())
}
