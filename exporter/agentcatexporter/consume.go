package agentcatexporter

import (
	"cmp"
	"context"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/pipeline"

	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/delivery"
	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/metadata"
	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/normalize"
	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/spanmerge"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/otelmap"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
)

func (x *agentcatExporter) consumeLogs(ctx context.Context, logs plog.Logs) error {
	var items [][]byte
	for _, resource := range logs.ResourceLogs().All() {
		for _, scope := range resource.ScopeLogs().All() {
			for _, record := range scope.LogRecords().All() {
				e, isEvent := otelmap.DecodeLogRecord(resource.Resource(), record)
				if isEvent && x.admitEvent(e) {
					otelmap.RemoveTokenEstimates(e, record.Attributes())
					items = append(items, encodeEvent(e))
				}
			}
		}
	}
	return x.enqueueInCommitGroup(ctx, items)
}

func encodeEvent(e *event.Event) []byte {
	if e.Type == event.TypeServerInfo {
		return delivery.EncodeItem(delivery.ServerInfo, normalize.ServerInfo(e))
	}
	return delivery.EncodeItem(delivery.Event, normalize.Event(e))
}

func (x *agentcatExporter) consumeTraces(ctx context.Context, traces ptrace.Traces) error {
	var items [][]byte
	batch := x.spanMerger.BeginBatch()
	for _, resource := range traces.ResourceSpans().All() {
		for _, scope := range resource.ScopeSpans().All() {
			for _, span := range scope.Spans().All() {
				item := x.convertSpan(batch, resource.Resource(), span, len(items))
				if item != nil {
					items = append(items, item)
				}
			}
		}
	}
	recordIDs, err := x.enqueueItems(ctx, items)
	if err != nil {
		batch.Rollback()
		return err
	}
	batch.Commit(recordIDs, func(supersededID journal.ID) {
		_ = x.queue.Remove(supersededID) // on failure, RestoreCalls removes it in the next run
		x.metrics.CountSkipped("same_call")
	})
	return nil
}

// convertSpan returns the item to queue for span at itemIndex, or nil if span is skipped.
func (x *agentcatExporter) convertSpan(batch *spanmerge.Batch, resource pcommon.Resource, span ptrace.Span, itemIndex int) []byte {
	isFromMCPReceiver := otelmap.IsEvent(span.Attributes())
	if isFromMCPReceiver && x.isInLogsPipeline {
		return nil // the log record has the same event, including the payload
	}
	e, isMCP := otelmap.DecodeSpan(resource, span)
	if !isMCP || !x.admitEvent(e) {
		return nil
	}
	if isFromMCPReceiver {
		otelmap.RemoveTokenEstimates(e, span.Attributes())
		return delivery.EncodeItem(delivery.SpanEvent, normalize.Event(e))
	}
	item := batch.AddSpan(span, e, itemIndex)
	if item == nil {
		x.metrics.CountSkipped("same_call")
	}
	return item
}

// admitEvent counts e, applies defaultProjectID, and reports whether e is to be sent to AgentCat.
func (x *agentcatExporter) admitEvent(e *event.Event) bool {
	x.metrics.CountReceived()
	e.ProjectID = cmp.Or(e.ProjectID, x.defaultProjectID)
	switch {
	case e.Hints.OTLPOnly:
		x.metrics.CountSkipped("otlp_only")
	case e.ProjectID == "":
		x.metrics.CountSkipped("no_project")
		if x.shouldWarnOfNoProject.Swap(false) {
			x.settings.Logger.Warn("Discarding events without a project ID, and no other exporter is configured; set $" +
				event.ProjectVariable + " or the exporter's project_id")
		}
	default:
		return true
	}
	return false
}

// hasOtherDestination reports whether a logs or traces pipeline has an exporter of another type. It returns
// false if host does not list its exporters.
func hasOtherDestination(host component.Host) bool {
	exporterHost, listsExporters := host.(interface {
		GetExporters() map[pipeline.Signal]map[component.ID]component.Component
	})
	if !listsExporters {
		return false
	}
	for _, signal := range []pipeline.Signal{pipeline.SignalLogs, pipeline.SignalTraces} {
		for id := range exporterHost.GetExporters()[signal] {
			if id.Type() != metadata.Type {
				return true
			}
		}
	}
	return false
}
