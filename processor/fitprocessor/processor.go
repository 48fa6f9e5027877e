package fitprocessor

import (
	"context"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson/truncate"
)

const (
	// attrOriginalBytes is set on a truncated record to its size before truncation.
	attrOriginalBytes = "otelcol_mcp.original_bytes"
	// maxNameBytes is the fixed limit for names and attribute keys, independent of max_bytes.
	maxNameBytes = 256
	// framingBytes is an upper bound on the protobuf overhead of one key and its value.
	framingBytes = 24
	// maxResourceBytes bounds a resource's attributes, which every batch repeats.
	maxResourceBytes = 32 << 10
)

type fitProcessor struct {
	// limitBytes is Config.MaxBytes.
	limitBytes int
}

func (p fitProcessor) processLogs(_ context.Context, logs plog.Logs) (plog.Logs, error) {
	if !p.hasOversizeRecord(logs) {
		return logs, nil
	}
	clone := plog.NewLogs()
	logs.CopyTo(clone)
	p.truncateLogs(clone)
	return clone, nil
}

func (p fitProcessor) processTraces(_ context.Context, traces ptrace.Traces) (ptrace.Traces, error) {
	if !p.hasOversizeSpan(traces) {
		return traces, nil
	}
	clone := ptrace.NewTraces()
	traces.CopyTo(clone)
	p.truncateTraces(clone)
	return clone, nil
}

func (p fitProcessor) truncateLogs(logs plog.Logs) {
	var sizer plog.ProtoMarshaler
	for _, resource := range logs.ResourceLogs().All() {
		truncateAttributes(resource.Resource().Attributes(), maxResourceBytes)
		for _, scope := range resource.ScopeLogs().All() {
			for _, record := range scope.LogRecords().All() {
				sizeBytes := sizer.LogRecordSize(record)
				if sizeBytes <= p.limitBytes {
					continue
				}
				record.SetEventName(truncateText(record.EventName(), maxNameBytes))
				record.SetSeverityText(truncateText(record.SeverityText(), maxNameBytes))
				truncateAttributes(record.Attributes(), p.limitBytes/4)
				record.Attributes().PutInt(attrOriginalBytes, int64(sizeBytes))
				if sizer.LogRecordSize(record) > p.limitBytes {
					body := record.Body().AsString()
					record.Body().SetStr("")
					record.Body().SetStr(truncateText(body, p.limitBytes-sizer.LogRecordSize(record)-framingBytes))
				}
			}
		}
	}
}

func (p fitProcessor) truncateTraces(traces ptrace.Traces) {
	var sizer ptrace.ProtoMarshaler
	for _, resource := range traces.ResourceSpans().All() {
		truncateAttributes(resource.Resource().Attributes(), maxResourceBytes)
		for _, scope := range resource.ScopeSpans().All() {
			for _, span := range scope.Spans().All() {
				sizeBytes := sizer.SpanSize(span)
				if sizeBytes <= p.limitBytes {
					continue
				}
				span.SetName(truncateText(span.Name(), maxNameBytes))
				span.Status().SetMessage(truncateText(span.Status().Message(), p.limitBytes/8))
				truncateAttributes(span.Attributes(), p.limitBytes*3/4)
				span.Attributes().PutInt(attrOriginalBytes, int64(sizeBytes))
				if sizer.SpanSize(span) > p.limitBytes {
					dropEventsAndLinks(span)
				}
			}
		}
	}
}

func dropEventsAndLinks(span ptrace.Span) {
	span.SetDroppedEventsCount(span.DroppedEventsCount() + uint32(span.Events().Len()))
	span.SetDroppedLinksCount(span.DroppedLinksCount() + uint32(span.Links().Len()))
	span.Events().RemoveIf(func(ptrace.SpanEvent) bool { return true })
	span.Links().RemoveIf(func(ptrace.SpanLink) bool { return true })
}

// truncateAttributes reduces attributes to budgetBytes, longest values first. If the budget cannot hold
// truncate.MinLimitBytes of every value, trailing attributes are removed; an event's own attributes precede its tags.
func truncateAttributes(attributes pcommon.Map, budgetBytes int) {
	var sizes []int
	unreservedBytes := budgetBytes
	attributes.RemoveIf(func(key string, value pcommon.Value) bool {
		sizeBytes := len(value.AsString())
		minBytes := len(key) + framingBytes + min(sizeBytes, truncate.MinLimitBytes)
		if len(key) > maxNameBytes || minBytes > unreservedBytes {
			return true
		}
		sizes = append(sizes, sizeBytes)
		unreservedBytes -= minBytes
		budgetBytes -= len(key) + framingBytes
		return false
	})
	valueLimitBytes := max(truncate.ComputeValueLimit(sizes, budgetBytes), truncate.MinLimitBytes)
	for _, value := range attributes.All() {
		if text := value.AsString(); len(text) > valueLimitBytes {
			value.SetStr(truncateText(text, valueLimitBytes))
		}
	}
}

// truncateText returns text truncated to at most limitBytes. Valid JSON remains valid JSON.
func truncateText(text string, limitBytes int) string {
	if len(text) <= limitBytes {
		return text
	}
	if value, err := rawjson.Parse(text); err == nil {
		return string(truncate.JSON(value, limitBytes))
	}
	return strings.ToValidUTF8(text[:limitBytes-len(truncate.Ellipsis)], "") + truncate.Ellipsis
}
