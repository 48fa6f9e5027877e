package dryrun

import (
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// The functions in this file format OTLP data as plain JSON. OTLP/JSON is hard to read, because it
// wraps each value in a type object and escapes the body.

func formatLogs(request []byte) (items []rawjson.Value, err error) {
	logs, err := new(plog.ProtoUnmarshaler).UnmarshalLogs(request)
	if err != nil {
		return nil, err
	}
	for _, resource := range logs.ResourceLogs().All() {
		for _, scope := range resource.ScopeLogs().All() {
			for _, record := range scope.LogRecords().All() {
				body, err := rawjson.Parse(record.Body().AsString())
				if err != nil {
					body = formatValue(record.Body())
				}
				items = append(items, new(rawjson.Builder).AddRaw("log", rawjson.Quote(record.EventName())).
					AddString("time", record.Timestamp().AsTime().Format(time.RFC3339Nano)).AddString("severity", record.SeverityText()).
					AddString("trace_id", record.TraceID().String()).AddString("span_id", record.SpanID().String()).
					AddRaw("resource", formatMap(resource.Resource().Attributes())).AddRaw("attributes", formatMap(record.Attributes())).
					AddRaw("body", body.Compact()).Build())
			}
		}
	}
	return items, nil
}

func formatSpans(request []byte) (items []rawjson.Value, err error) {
	traces, err := new(ptrace.ProtoUnmarshaler).UnmarshalTraces(request)
	if err != nil {
		return nil, err
	}
	for _, resource := range traces.ResourceSpans().All() {
		for _, scope := range resource.ScopeSpans().All() {
			for _, span := range scope.Spans().All() {
				items = append(items, new(rawjson.Builder).AddRaw("span", rawjson.Quote(span.Name())).
					AddString("time", span.StartTimestamp().AsTime().Format(time.RFC3339Nano)).
					AddString("status", span.Status().Code().String()).AddString("status_message", span.Status().Message()).
					AddString("trace_id", span.TraceID().String()).AddString("span_id", span.SpanID().String()).
					AddString("parent_id", span.ParentSpanID().String()).AddString("trace_state", span.TraceState().AsRaw()).
					AddRaw("resource", formatMap(resource.Resource().Attributes())).AddRaw("attributes", formatMap(span.Attributes())).Build())
			}
		}
	}
	return items, nil
}

func formatMap(attributes pcommon.Map) rawjson.Value {
	var object rawjson.Builder
	for key, value := range attributes.All() {
		object.AddRaw(key, formatValue(value))
	}
	return object.Build()
}

func formatValue(value pcommon.Value) rawjson.Value {
	literal, err := rawjson.Parse(value.AsString())
	if err == nil && value.Type() != pcommon.ValueTypeStr {
		return literal
	}
	return rawjson.Quote(value.AsString())
}
