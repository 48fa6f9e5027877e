package delivery

import (
	"context"
	"errors"
	"math"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/pipeline"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/metadata"
	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/queue"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
)

// Metrics counts individual events. Each received event is eventually counted as delivered, dead-lettered,
// skipped or refused, or is still queued.
type Metrics struct {
	telemetry         *metadata.TelemetryBuilder
	exporterAttribute attribute.KeyValue
	// withExporter is the precomputed option for series that have only exporterAttribute.
	withExporter metric.MeasurementOption

	logCounters  signalCounters
	spanCounters signalCounters
}

// signalCounters holds the standard otelcol_exporter_* counters of one signal.
type signalCounters struct {
	sent          metric.Int64Counter
	sendFailed    metric.Int64Counter
	enqueueFailed metric.Int64Counter
}

// NewMetrics returns the metrics of one exporter.
func NewMetrics(id component.ID, set component.TelemetrySettings) (*Metrics, error) {
	telemetry, err := metadata.NewTelemetryBuilder(set)
	if err != nil {
		return nil, err
	}
	exporterAttribute := attribute.String("exporter", id.String())
	return &Metrics{
		telemetry: telemetry, exporterAttribute: exporterAttribute,
		withExporter: metric.WithAttributeSet(attribute.NewSet(exporterAttribute)),
		logCounters: signalCounters{
			sent: telemetry.ExporterSentLogRecords, sendFailed: telemetry.ExporterSendFailedLogRecords, enqueueFailed: telemetry.ExporterEnqueueFailedLogRecords,
		},
		spanCounters: signalCounters{
			sent: telemetry.ExporterSentSpans, sendFailed: telemetry.ExporterSendFailedSpans, enqueueFailed: telemetry.ExporterEnqueueFailedSpans,
		},
	}, nil
}

// CountReceived counts an event that reached the exporter.
func (m *Metrics) CountReceived() { m.addCount(m.telemetry.AgentcatEventsReceived, 1) }

// CountSkipped counts an event that is not sent to AgentCat.
func (m *Metrics) CountSkipped(reason string) {
	m.addCountWithReason(m.telemetry.AgentcatEventsSkipped, 1, reason)
}

// CountEnqueueFailure counts the encoded items of one signal that could not be queued.
func (m *Metrics) CountEnqueueFailure(records [][]byte, reason string) {
	item, _ := DecodeItem(records[0])
	m.addCountWithReason(m.telemetry.AgentcatEventsRefused, len(records), reason)
	m.addCount(m.getSignalCounters(item).enqueueFailed, len(records))
}

// countUnsent counts items of one signal that an exporter without a queue returns to the sender.
func (m *Metrics) countUnsent(items []Item) {
	m.addCountWithReason(m.telemetry.AgentcatEventsRefused, len(items), "no_queue")
	m.addCount(m.getSignalCounters(items[0]).sendFailed, len(items))
}

func (m *Metrics) countDelivered(item Item) {
	m.addCount(m.telemetry.AgentcatEventsDelivered, 1)
	m.addCount(m.getSignalCounters(item).sent, 1)
}

func (m *Metrics) countRetry(reason string) {
	m.addCountWithReason(m.telemetry.AgentcatEventsRetried, 1, reason)
}

func (m *Metrics) countDeadLetter(item Item, reason string) {
	m.addCountWithReason(m.telemetry.AgentcatEventsSetAside, 1, reason)
	m.addCount(m.getSignalCounters(item).sendFailed, 1)
}

func (m *Metrics) getSignalCounters(item Item) *signalCounters {
	if item.IsFromSpan() {
		return &m.spanCounters
	}
	return &m.logCounters
}

func (m *Metrics) addCount(counter metric.Int64Counter, count int) {
	counter.Add(context.Background(), int64(count), m.withExporter)
}

func (m *Metrics) addCountWithReason(counter metric.Int64Counter, count int, reason string) {
	counter.Add(context.Background(), int64(count), metric.WithAttributes(m.exporterAttribute, attribute.String("reason", reason)))
}

// ObserveQueue registers the gauges of q. The standard gauges have the data_type signal, and count bytes
// unless limit restricts the number of records.
func (m *Metrics) ObserveQueue(q *queue.Queue, limit journal.Size, signal pipeline.Signal) error {
	measureSize := func(size journal.Size) int64 {
		if limit.Records == math.MaxInt64 {
			return size.Bytes
		}
		return size.Records
	}
	withDataType := metric.WithAttributes(m.exporterAttribute, attribute.String("data_type", signal.String()))
	return errors.Join(
		m.telemetry.RegisterAgentcatQueueEventsCallback(func(_ context.Context, observer metric.Int64Observer) error {
			observer.Observe(q.GetSize().Records, m.withExporter)
			return nil
		}),
		m.telemetry.RegisterAgentcatQueueFillCallback(func(_ context.Context, observer metric.Float64Observer) error {
			observer.Observe(q.GetFillRatio(), m.withExporter)
			return nil
		}),
		m.telemetry.RegisterExporterQueueSizeCallback(func(_ context.Context, observer metric.Int64Observer) error {
			observer.Observe(measureSize(q.GetSize()), withDataType)
			return nil
		}),
		m.telemetry.RegisterExporterQueueCapacityCallback(func(_ context.Context, observer metric.Int64Observer) error {
			observer.Observe(measureSize(limit), withDataType)
			return nil
		}))
}

// Shutdown unregisters the gauges.
func (m *Metrics) Shutdown() { m.telemetry.Shutdown() }
