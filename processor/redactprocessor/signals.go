package redactprocessor

import (
	"context"
	"iter"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/processor/processorhelper"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
)

// The resources and scopes of the three signals are distinct types with the same methods.
type (
	schemaURLHolder interface {
		SchemaUrl() string
		SetSchemaUrl(string)
	}
	signalResource interface {
		schemaURLHolder
		Resource() pcommon.Resource
	}
	signalScope interface {
		schemaURLHolder
		Scope() pcommon.InstrumentationScope
	}
	signalScopes[S signalScope] interface {
		Len() int
		At(int) S
	}
)

// walkResource visits the strings of a resource and its scopes, which all its records share.
func walkResource[R signalResource, S signalScope, L signalScopes[S]](w *walker, resource R, scopes L) {
	walkSchema(w, resource)
	w.visitAttributes(resource.Resource().Attributes())
	for i := range scopes.Len() {
		walkSchema(w, scopes.At(i))
		w.visitScope(scopes.At(i).Scope())
	}
}

func walkSchema[T schemaURLHolder](w *walker, holder T) {
	w.visitString(holder.SchemaUrl(), redact.Name, func(masked string) { holder.SetSchemaUrl(masked) })
}

func (p *redactProcessor) processLogs(ctx context.Context, logs plog.Logs) (plog.Logs, error) {
	p.getStore().Refresh()
	logs.ResourceLogs().RemoveIf(func(resource plog.ResourceLogs) bool {
		scopes := resource.ScopeLogs()
		walkShared := func(w *walker) { walkResource(w, resource, scopes) }
		g := p.openGroup(resource.Resource(), walkShared)
		for _, scope := range scopes.All() {
			scope.LogRecords().RemoveIf(func(record plog.LogRecord) bool { return !g.processRecord(ctx, wrapLogRecord(record)) })
		}
		g.close(ctx, walkShared)
		scopes.RemoveIf(func(scope plog.ScopeLogs) bool { return scope.LogRecords().Len() == 0 })
		return scopes.Len() == 0
	})
	if logs.ResourceLogs().Len() == 0 {
		return logs, processorhelper.ErrSkipProcessingData
	}
	return logs, nil
}

func (p *redactProcessor) processTraces(ctx context.Context, traces ptrace.Traces) (ptrace.Traces, error) {
	p.getStore().Refresh()
	traces.ResourceSpans().RemoveIf(func(resource ptrace.ResourceSpans) bool {
		scopes := resource.ScopeSpans()
		walkShared := func(w *walker) { walkResource(w, resource, scopes) }
		g := p.openGroup(resource.Resource(), walkShared)
		for _, scope := range scopes.All() {
			scope.Spans().RemoveIf(func(span ptrace.Span) bool { return !g.processRecord(ctx, wrapSpan(span)) })
		}
		g.close(ctx, walkShared)
		scopes.RemoveIf(func(scope ptrace.ScopeSpans) bool { return scope.Spans().Len() == 0 })
		return scopes.Len() == 0
	})
	if traces.ResourceSpans().Len() == 0 {
		return traces, processorhelper.ErrSkipProcessingData
	}
	return traces, nil
}

func (p *redactProcessor) processMetrics(ctx context.Context, metrics pmetric.Metrics) (pmetric.Metrics, error) {
	p.getStore().Refresh()
	for _, resource := range metrics.ResourceMetrics().All() {
		scopes := resource.ScopeMetrics()
		walkShared := func(w *walker) { walkResource(w, resource, scopes) }
		g := p.openGroup(resource.Resource(), walkShared)
		for _, scope := range scopes.All() {
			for _, metric := range scope.Metrics().All() {
				g.maskMetric(ctx, metric)
			}
		}
		g.close(ctx, walkShared)
	}
	return metrics, nil
}

func (g *resourceGroup) maskMetric(ctx context.Context, metric pmetric.Metric) {
	if metric.Metadata().Len() > 0 {
		g.maskPoint(ctx, metric.Metadata(), noExemplars)
	}
	switch metric.Type() {
	case pmetric.MetricTypeGauge:
		maskPoints(ctx, g, metric.Gauge().DataPoints().All())
	case pmetric.MetricTypeSum:
		maskPoints(ctx, g, metric.Sum().DataPoints().All())
	case pmetric.MetricTypeHistogram:
		maskPoints(ctx, g, metric.Histogram().DataPoints().All())
	case pmetric.MetricTypeExponentialHistogram:
		maskPoints(ctx, g, metric.ExponentialHistogram().DataPoints().All())
	case pmetric.MetricTypeSummary:
		for _, point := range metric.Summary().DataPoints().All() {
			g.maskPoint(ctx, point.Attributes(), noExemplars)
		}
	case pmetric.MetricTypeEmpty:
	}
}

var noExemplars = pmetric.NewExemplarSlice()

type dataPoint interface {
	Attributes() pcommon.Map
	Exemplars() pmetric.ExemplarSlice
}

func maskPoints[P dataPoint](ctx context.Context, g *resourceGroup, points iter.Seq2[int, P]) {
	for _, point := range points {
		g.maskPoint(ctx, point.Attributes(), point.Exemplars())
	}
}

// maskPoint sets no annotation, because an additional attribute would create a new time series.
func (g *resourceGroup) maskPoint(ctx context.Context, attributes pcommon.Map, exemplars pmetric.ExemplarSlice) {
	defer g.startRecord(false, nil).Release()
	walk := func(w *walker) {
		w.visitAttributes(attributes)
		for _, exemplar := range exemplars.All() {
			w.visitAttributes(exemplar.FilteredAttributes())
		}
	}
	if g.scanRecord(walk) {
		g.writeMarkers(ctx, walk)
	}
}
