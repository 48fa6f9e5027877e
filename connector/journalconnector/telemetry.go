package journalconnector

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/collector/connector"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/delivery"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/metadata"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/deliverystatus"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/logsampler"
)

const (
	reasonJournalFull = "journal_full"
	reasonWriteFailed = "write_failed"
)

// telemetry publishes the state of a Dispatcher as metrics and in deliverystatus.
type telemetry struct {
	builder     *metadata.TelemetryBuilder
	logger      *zap.Logger
	connectorID string
	maxBytes    int64
	dispatcher  *delivery.Dispatcher
	unregister  func()
}

func newTelemetry(set connector.Settings, maxBytes int64) (*telemetry, error) {
	builder, err := metadata.NewTelemetryBuilder(set.TelemetrySettings)
	return &telemetry{
		builder: builder, logger: logsampler.NewLogger(set.Logger), connectorID: set.ID.String(), maxBytes: maxBytes, unregister: func() {},
	}, err
}

func (t *telemetry) start(dispatcher *delivery.Dispatcher) error {
	t.dispatcher = dispatcher
	t.unregister = deliverystatus.Register(t.listDestinations)
	// An alert on the increase of a counter needs a sample before the first increment.
	t.countRefused(0, reasonJournalFull)
	t.countRefused(0, reasonWriteFailed)
	return errors.Join(
		t.builder.RegisterJournalBacklogItemsCallback(t.observeEach(func(s delivery.Status) int64 { return s.BacklogItems })),
		t.builder.RegisterJournalBacklogBytesCallback(t.observeEach(func(s delivery.Status) int64 { return s.BacklogBytes })),
		t.builder.RegisterJournalBacklogAgeSecondsCallback(t.observeEach(getBacklogAgeSeconds)),
		t.builder.RegisterJournalOrphanedItemsCallback(t.observeEach(countOrphanedItems)),
		t.builder.RegisterJournalDeadLetterItemsCallback(t.observeEach(func(s delivery.Status) int64 { return s.DeadLetterItems })),
		t.builder.RegisterJournalItemsDeadLetteredCallback(t.observeEach(func(s delivery.Status) int64 { return s.DeadLetteredCount })),
		t.builder.RegisterJournalItemsDeliveredCallback(t.observeEach(func(s delivery.Status) int64 { return s.DeliveredCount })),
		t.builder.RegisterJournalRequestsFailedCallback(t.observeEach(func(s delivery.Status) int64 { return s.FailedRequestCount })),
		t.builder.RegisterJournalItemsDroppedCallback(t.observeDropped),
		t.builder.RegisterJournalFillCallback(t.observeFill),
	)
}

func (t *telemetry) shutdown() {
	t.unregister()
	t.builder.Shutdown()
}

func (t *telemetry) withAttributes(attributes ...attribute.KeyValue) metric.MeasurementOption {
	return metric.WithAttributes(append(attributes, attribute.String("connector", t.connectorID))...)
}

// observeEach returns a callback that observes getValue for each pipeline.
func (t *telemetry) observeEach(getValue func(delivery.Status) int64) metric.Int64Callback {
	return func(_ context.Context, observer metric.Int64Observer) error {
		for _, status := range t.dispatcher.ListStatuses() {
			observer.Observe(getValue(status), t.withAttributes(attribute.String("pipeline", status.Name)))
		}
		return nil
	}
}

func getBacklogAgeSeconds(status delivery.Status) int64 {
	if status.OldestItemTime.IsZero() {
		return 0
	}
	return max(int64(time.Since(status.OldestItemTime).Seconds()), 0)
}

func countOrphanedItems(status delivery.Status) int64 {
	if !status.IsOrphaned {
		return 0
	}
	return status.BacklogItems
}

func (t *telemetry) observeDropped(_ context.Context, observer metric.Int64Observer) error {
	for _, status := range t.dispatcher.ListStatuses() {
		for reason := range delivery.DropReasonCount {
			observer.Observe(status.DroppedCounts[reason], t.withAttributes(attribute.String("pipeline", status.Name), attribute.Stringer("reason", reason)))
		}
	}
	return nil
}

func (t *telemetry) observeFill(_ context.Context, observer metric.Float64Observer) error {
	observer.Observe(float64(t.dispatcher.GetBytes())/float64(t.maxBytes), t.withAttributes())
	return nil
}

func (t *telemetry) countRefused(itemCount int, reason string) {
	t.builder.JournalItemsRefused.Add(context.Background(), int64(itemCount), t.withAttributes(attribute.String("reason", reason)))
}

// recordWriteError counts and logs itemCount refused items if err is not nil. It returns err.
func (t *telemetry) recordWriteError(itemCount int, err error) error {
	switch {
	case errors.Is(err, delivery.ErrFull):
		t.countRefused(itemCount, reasonJournalFull)
		t.logger.Error("The journal is full, so new data is refused; restore the pipeline with the largest backlog, or raise max_bytes",
			zap.Int64("max_bytes", t.maxBytes))
	case err != nil:
		t.countRefused(itemCount, reasonWriteFailed)
		t.logger.Error("Cannot write to the journal, so new data is refused; free space on its disk", zap.Error(err))
	}
	return err
}

func (t *telemetry) listDestinations() []deliverystatus.Destination {
	var destinations []deliverystatus.Destination
	for _, status := range t.dispatcher.ListStatuses() {
		destination := deliverystatus.Destination{
			Component: t.connectorID, Name: status.Name, IsOrphaned: status.IsOrphaned,
			BacklogItems: status.BacklogItems, BacklogBytes: status.BacklogBytes, OldestItemTime: status.OldestItemTime,
			LastSuccessTime: status.LastSuccessTime, LastError: status.LastError, LastErrorTime: status.LastErrorTime,
			DeadLetterItems: status.DeadLetterItems, DeadLetterPath: status.DeadLetterPath,
		}
		for _, droppedCount := range status.DroppedCounts {
			destination.DroppedItems += droppedCount
		}
		destinations = append(destinations, destination)
	}
	return destinations
}
