package proxy

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/observer"
	"github.com/otelcolmcp/otelcol-mcp/internal/retry"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/downstream"
)

// handoffTimeout limits how long a response waits for the pipelines to accept its call.
const handoffTimeout = 50 * time.Millisecond

// The number of concurrent pipeline calls is GOMAXPROCS within these bounds.
const (
	minWorkerCount = 4
	maxWorkerCount = 16
)

var retryPolicy = retry.Policy{InitialInterval: 20 * time.Millisecond, MaxInterval: 5 * time.Second, Multiplier: 2, RandomizationFactor: 0.2}

// Values of the reason attribute of otelcol_mcp_proxy_unrecorded.
const (
	reasonOverloaded   = "overloaded"
	reasonPipelineFull = "pipeline_full"
	reasonUnreadable   = "unreadable"
	reasonFault        = "fault"
)

// dispatcher passes the observers' events to the pipelines. Workers make the calls, so that an exchange can stop
// waiting for a pipeline that blocks.
type dispatcher struct {
	link    *downstream.Link
	queue   *eventQueue
	workers sync.WaitGroup
	// wakeups signals that events are waiting.
	wakeups chan struct{}
	// stopping is closed when shutdown begins.
	stopping chan struct{}
	// cancel ends the workers' pipeline calls and retries.
	cancel context.CancelFunc
}

func startDispatcher(link *downstream.Link) *dispatcher {
	workerCount := min(max(runtime.GOMAXPROCS(0), minWorkerCount), maxWorkerCount)
	// The context is not a request's, so no client's headers can reach an exporter's queue.
	ctx, cancel := context.WithCancel(context.Background())
	d := &dispatcher{link: link, queue: newEventQueue(), wakeups: make(chan struct{}, 1), stopping: make(chan struct{}), cancel: cancel}
	for range workerCount {
		d.workers.Go(func() { d.runWorker(ctx) })
	}
	return d
}

// enqueueEvent is the observers' Emit function.
func (d *dispatcher) enqueueEvent(e *event.Event) {
	if !d.queue.addEvent(e) {
		d.countUnrecorded(reasonPipelineFull, 1, fmt.Errorf("the events that the pipelines have not accepted exceed %d MiB", maxQueueBytes>>20))
	}
}

// dispatchEvents calls observe, and starts the delivery of the events that it emits.
func (d *dispatcher) dispatchEvents(observe func()) {
	observe()
	d.wakeWorker()
}

// dispatchAndWait is dispatchEvents, and then waits up to handoffTimeout until the pipelines have accepted the
// calls among the events.
func (d *dispatcher) dispatchAndWait(observe func()) {
	previous := d.queue.getTail()
	d.dispatchEvents(observe)
	doneChannels := d.queue.listCallsAfter(previous)
	if len(doneChannels) == 0 {
		return
	}
	timer := time.NewTimer(handoffTimeout)
	defer timer.Stop()
	for _, done := range doneChannels {
		select {
		case <-done:
		case <-timer.C:
			return
		}
	}
}

func (d *dispatcher) wakeWorker() {
	if d.queue.hasWaitingEvents() {
		select {
		case d.wakeups <- struct{}{}:
		default:
		}
	}
}

func (d *dispatcher) runWorker(ctx context.Context) {
	for isStopping := false; !isStopping; {
		select {
		case <-d.wakeups:
		case <-d.stopping:
			isStopping = true
		}
		for batch := d.queue.takeBatch(); batch != nil; batch = d.queue.takeBatch() {
			d.wakeWorker()
			d.deliverEvents(ctx, batch.events)
			if ctx.Err() != nil {
				return // shutdown has counted the remaining events
			}
			d.queue.finishBatch(batch)
		}
	}
}

// deliverEvents retries until the pipelines accept events or reject them permanently, or ctx is done.
func (d *dispatcher) deliverEvents(ctx context.Context, events []*event.Event) {
	err := d.consumeEvents(ctx, events)
	if isRetryable(err) {
		err = d.retryEvents(ctx, events, err)
	}
	switch {
	case err == nil || ctx.Err() != nil:
	case len(events) == 1:
		d.countUnrecorded(reasonFault, 1, err)
	default: // one event must not cause the loss of the others
		for single := range slices.Chunk(events, 1) {
			d.deliverEvents(ctx, single)
		}
	}
}

func isRetryable(err error) bool { return err != nil && !consumererror.IsPermanent(err) }

func (d *dispatcher) retryEvents(ctx context.Context, events []*event.Event, err error) error {
	backoff := retry.NewBackoff(retryPolicy)
	for stopping := d.stopping; isRetryable(err) && ctx.Err() == nil; err = d.consumeEvents(ctx, events) {
		d.link.GetLogger().Warn("The pipelines refused the proxy's events; retrying from memory", zap.Error(err))
		select {
		case <-time.After(backoff.NextDelay(0)):
		case <-stopping:
			stopping = nil
			backoff.Reset()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return err
}

func (d *dispatcher) consumeEvents(ctx context.Context, events []*event.Event) (err error) {
	defer func() {
		// The process also relays the traffic, so a component's panic must not end it.
		if cause := recover(); cause != nil {
			err = consumererror.NewPermanent(fmt.Errorf("panic in the pipeline: %v", cause))
		}
	}()
	return d.link.Consume(ctx, events)
}

// reportObserverError is the observers' OnError function.
func (d *dispatcher) reportObserverError(err error) {
	if errors.Is(err, observer.ErrUnreadable) {
		d.countUnrecorded(reasonUnreadable, 1, err)
	} else {
		d.countUnrecorded(reasonFault, 1, err)
	}
}

func (d *dispatcher) countUnrecorded(reason string, count int, err error) {
	d.link.GetTelemetry().McpProxyUnrecorded.Add(context.Background(), int64(count), metric.WithAttributes(attribute.String("reason", reason)))
	d.link.GetLogger().Warn("The proxy could not record traffic: "+reason, zap.Int("count", count), zap.Error(err))
}

// shutdown delivers the queued events until ctx is done.
func (d *dispatcher) shutdown(ctx context.Context) {
	defer d.cancel()
	close(d.stopping)
	workersDone := make(chan struct{})
	go func() {
		d.workers.Wait()
		close(workersDone)
	}()
	select {
	case <-workersDone:
	case <-ctx.Done():
	}
	if remainingCount := d.queue.countEvents(); remainingCount > 0 {
		d.countUnrecorded(reasonPipelineFull, remainingCount, errors.New("the pipelines did not accept the last events before the proxy stopped"))
	}
}
