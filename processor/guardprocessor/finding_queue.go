package guardprocessor

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/eventpayload"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
	"github.com/otelcolmcp/otelcol-mcp/processor/guardprocessor/internal/metadata"
	"github.com/otelcolmcp/otelcol-mcp/processor/guardprocessor/internal/pins"
)

const (
	maxPendingFindings = 10_000
	retryInterval      = 2 * time.Second
	// maxCountedSubjects is the number of pairs of server and name that label the counter. Others get overflowLabel.
	maxCountedSubjects = 200
	overflowLabel      = "(other)"
)

// findingQueue forwards events, and delivers each finding once. Findings follow the events in a
// separate batch, so that the rejection of one batch neither loses nor duplicates the other.
type findingQueue struct {
	next      consumer.Logs
	telemetry *metadata.TelemetryBuilder
	logger    *zap.Logger
	store     *pins.Store
	stopRetry func()
	// pendingCount is the number of findings that are pending or in flight.
	pendingCount atomic.Int64
	// areEventsRejected pauses the retry loop, because healthy exporters would receive a duplicate on each attempt.
	areEventsRejected atomic.Bool
	// areFindingsRejected leaves delivery to the retry loop, so that events do not incur the cost of failed attempts.
	areFindingsRejected atomic.Bool

	mu sync.Mutex
	// definitionKeys and resultKeys hold the keys of the findings that this pipeline has enqueued. They
	// are separate, so that a burst of result findings cannot evict definition findings.
	definitionKeys, resultKeys *lru.Cache[pins.Digest, struct{}]
	// pending holds one ResourceLogs for each undelivered finding.
	pending plog.Logs
	// pendingKeys holds the keys of the pending definition findings, which are persisted after delivery.
	pendingKeys []pins.Digest
	// countedSubjects holds the server and name labels in use.
	countedSubjects map[[2]string]bool
}

func newFindingQueue(next consumer.Logs, telemetry *metadata.TelemetryBuilder, logger *zap.Logger) *findingQueue {
	return &findingQueue{
		next: next, telemetry: telemetry, logger: logger, pending: plog.NewLogs(), countedSubjects: map[[2]string]bool{},
		definitionKeys: newLRUSet[pins.Digest](pins.MaxReportedFindings), resultKeys: newLRUSet[pins.Digest](maxPendingFindings),
	}
}

func (q *findingQueue) start(store *pins.Store) {
	q.store = store
	for _, key := range store.ListReportedKeys() {
		q.definitionKeys.Add(key, struct{}{})
	}
	ctx, cancel := context.WithCancel(context.Background())
	var retryLoop sync.WaitGroup
	retryLoop.Go(func() {
		ticks := time.Tick(retryInterval)
		for {
			select {
			case <-ticks:
				if !q.areEventsRejected.Load() {
					q.flushFindings(ctx)
				}
			case <-ctx.Done():
				return
			}
		}
	})
	q.stopRetry = func() {
		cancel()
		retryLoop.Wait()
	}
}

func (q *findingQueue) stop(ctx context.Context) {
	q.stopRetry()
	q.flushFindings(ctx)
	q.telemetry.Shutdown()
}

// enqueueFinding ignores a duplicate. It returns false if it drops f because maxPendingFindings is reached.
func (q *findingQueue) enqueueFinding(ctx context.Context, source sourceEvent, f finding) bool {
	seenKeys := q.definitionKeys
	if f.kind == resultKind {
		seenKeys = q.resultKeys
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	_, isDuplicate := seenKeys.Get(f.key)
	if isDuplicate {
		return true
	}
	if q.pendingCount.Load() >= maxPendingFindings {
		q.telemetry.ProcessorMcpGuardFindingsDropped.Add(ctx, 1)
		return false
	}
	seenKeys.Add(f.key, struct{}{})
	if f.kind != argumentsKind {
		eventpayload.RetainForFinding(ctx, f.key.String(), source.record)
	}
	f.appendLogRecord(q.pending, source)
	q.pendingCount.Add(1)
	if f.kind != resultKind {
		q.pendingKeys = append(q.pendingKeys, f.key)
	}
	q.telemetry.ProcessorMcpGuardFindings.Add(ctx, 1, q.buildMetricLabels(f))
	return true
}

// buildMetricLabels bounds the cardinality of the counter, and masks the names, which redaction has not seen. It requires q.mu.
func (q *findingQueue) buildMetricLabels(f finding) metric.AddOption {
	subject := [2]string{redact.GetBuiltin().MaskText(formatLabel(f.server)), redact.GetBuiltin().MaskText(formatLabel(f.name))}
	if !q.countedSubjects[subject] && len(q.countedSubjects) >= maxCountedSubjects {
		subject = [2]string{overflowLabel, overflowLabel}
	}
	q.countedSubjects[subject] = true
	return metric.WithAttributes(attribute.String("rule", f.Rule), attribute.String("server", subject[0]), attribute.String("name", subject[1]))
}

func (*findingQueue) Capabilities() consumer.Capabilities { return consumer.Capabilities{} }

// ConsumeLogs returns the result of forwarding events. A failure to deliver findings does not affect it.
func (q *findingQueue) ConsumeLogs(ctx context.Context, events plog.Logs) error {
	err := q.next.ConsumeLogs(ctx, events)
	q.areEventsRejected.Store(err != nil)
	if err == nil && !q.areFindingsRejected.Load() {
		q.flushFindings(ctx)
	}
	return err
}

func (q *findingQueue) flushFindings(ctx context.Context) {
	if q.pendingCount.Load() == 0 {
		return
	}
	q.mu.Lock()
	findings := q.pending
	keys := q.pendingKeys
	q.pending = plog.NewLogs()
	q.pendingKeys = nil
	q.mu.Unlock()
	findingCount := int64(findings.ResourceLogs().Len())
	if findingCount == 0 {
		return
	}

	findingsCopy := plog.NewLogs() // the next consumer takes ownership of its argument, even if it fails
	findings.CopyTo(findingsCopy)
	err := q.next.ConsumeLogs(ctx, findingsCopy)
	q.areFindingsRejected.Store(err != nil && !consumererror.IsPermanent(err))
	switch {
	case err == nil:
		for _, key := range keys {
			q.store.MarkReported(key)
		}
	case consumererror.IsPermanent(err):
		q.telemetry.ProcessorMcpGuardFindingsDropped.Add(ctx, findingCount)
		q.logger.Warn("Dropping findings after a permanent error from the pipeline", zap.Int64("findings", findingCount), zap.Error(err))
	default:
		q.mu.Lock()
		defer q.mu.Unlock()
		findings.ResourceLogs().MoveAndAppendTo(q.pending.ResourceLogs())
		q.pendingKeys = append(q.pendingKeys, keys...)
		return
	}
	q.pendingCount.Add(-findingCount)
}
