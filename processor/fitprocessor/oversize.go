package fitprocessor

import (
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// hasOversizeRecord reports whether a log record or a resource of logs exceeds its limit.
func (p fitProcessor) hasOversizeRecord(logs plog.Logs) bool {
	var sizer plog.ProtoMarshaler
	for _, resource := range logs.ResourceLogs().All() {
		if isOversizeResource(resource.Resource()) {
			return true
		}
		for _, scope := range resource.ScopeLogs().All() {
			for _, record := range scope.LogRecords().All() {
				if sizer.LogRecordSize(record) > p.limitBytes {
					return true
				}
			}
		}
	}
	return false
}

// hasOversizeSpan reports whether a span or a resource of traces exceeds its limit.
func (p fitProcessor) hasOversizeSpan(traces ptrace.Traces) bool {
	var sizer ptrace.ProtoMarshaler
	for _, resource := range traces.ResourceSpans().All() {
		if isOversizeResource(resource.Resource()) {
			return true
		}
		for _, scope := range resource.ScopeSpans().All() {
			for _, span := range scope.Spans().All() {
				if sizer.SpanSize(span) > p.limitBytes {
					return true
				}
			}
		}
	}
	return false
}

func isOversizeResource(resource pcommon.Resource) bool {
	sizeBytes := 0
	for key, value := range resource.Attributes().All() {
		if len(key) > maxNameBytes {
			return true
		}
		sizeBytes += len(key) + framingBytes + len(value.AsString())
	}
	return sizeBytes > maxResourceBytes
}
