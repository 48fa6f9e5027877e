package agentcatexporter

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/delivery"
	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/queue"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/commitgroup"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/deliverystatus"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
)

// overflowPollInterval is the delay between attempts to append to a full queue with block_on_overflow.
const overflowPollInterval = 20 * time.Millisecond

// enqueueItems makes all items durable and returns their record IDs, or queues none. With sending_queue
// disabled, it sends them and returns no IDs.
func (x *agentcatExporter) enqueueItems(ctx context.Context, items [][]byte) ([]journal.ID, error) {
	recordIDs, err := x.appendItems(ctx, items)
	if recordIDs == nil {
		return nil, err
	}
	return recordIDs, x.syncItems(items, recordIDs)
}

// enqueueInCommitGroup is enqueueItems, but leaves the fsync to the commit group of ctx if there is one. The
// proxy uses that to avoid delaying a call.
func (x *agentcatExporter) enqueueInCommitGroup(ctx context.Context, items [][]byte) error {
	recordIDs, err := x.appendItems(ctx, items)
	if recordIDs == nil {
		return err
	}
	syncBatch := func() error { return x.syncItems(items, recordIDs) }
	isStaged := commitgroup.Stage(ctx, x.settings.ID.String(),
		func() *pendingSyncs { return &pendingSyncs{} },
		func(pending *pendingSyncs) { *pending = append(*pending, syncBatch) })
	if isStaged {
		return nil
	}
	return syncBatch()
}

// pendingSyncs is a commitgroup.Participant whose batches are appended already.
type pendingSyncs []func() error

func (*pendingSyncs) Append() error { return nil }

func (p *pendingSyncs) Sync() (err error) {
	for _, syncBatch := range *p {
		err = errors.Join(err, syncBatch())
	}
	return err
}

// appendItems returns nil IDs if there is nothing to sync.
func (x *agentcatExporter) appendItems(ctx context.Context, items [][]byte) ([]journal.ID, error) {
	if len(items) == 0 {
		return nil, nil
	}
	if x.queue == nil {
		return nil, x.sender.SendBatch(ctx, items)
	}
	recordIDs, err := x.queue.Append(items)
	for x.shouldRetryAppend(ctx, err) {
		time.Sleep(overflowPollInterval)
		recordIDs, err = x.queue.Append(items)
	}
	if err != nil {
		return nil, x.reportEnqueueFailure(items, err)
	}
	x.dispatcher.NotifyAppend()
	x.sender.Status.RecordResult(delivery.Enqueue, nil)
	return recordIDs, nil
}

func (x *agentcatExporter) shouldRetryAppend(ctx context.Context, err error) bool {
	isCancelled := ctx.Err() != nil || x.taskContext.Err() != nil
	return errors.Is(err, queue.ErrFull) && x.cfg.Queue.Get().BlockOnOverflow && !isCancelled
}

func (x *agentcatExporter) syncItems(items [][]byte, recordIDs []journal.ID) error {
	if err := x.queue.Sync(recordIDs); err != nil {
		return x.reportEnqueueFailure(items, err)
	}
	return nil
}

// reportEnqueueFailure counts and logs err, and returns it with the remedy.
func (x *agentcatExporter) reportEnqueueFailure(items [][]byte, err error) error {
	if errors.Is(err, queue.ErrFull) {
		x.metrics.CountEnqueueFailure(items, "queue_full")
		err = fmt.Errorf("%w; restore delivery to AgentCat or raise sending_queue::queue_size", err)
	} else {
		x.metrics.CountEnqueueFailure(items, "storage")
		err = fmt.Errorf("cannot write the queue: %w; free space on its disk, or move it", err)
	}
	x.sender.Status.RecordResult(delivery.Enqueue, err)
	x.sampledLogger.Error("Rejecting new events; queued events are retained", zap.Error(err))
	return deliverystatus.MarkBackpressure(err)
}
