package ingest

import (
	"context"
	"runtime"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/budget"
)

const (
	// A batch, the events of one pipeline call, has up to maxBatchEvents and maxBatchBytes, or one larger event.
	maxBatchEvents = 256
	maxBatchBytes  = 1 << 20
	// eventOverheadBytes accounts for the attributes of an event's span and log record.
	eventOverheadBytes = 1 << 10

	// The pipelines hold several copies of a batch, so the batches in them have limits of their own. Oversized
	// events are counted separately, so that they delay no other batch.
	regularLimitBytes   = 8 << 20
	oversizedLimitBytes = 16 << 20
	// admissionTimeout limits the wait for those limits.
	admissionTimeout = 5 * time.Second
)

// Like budget.Process, these are shared by all receivers.
var (
	regularBytes   = semaphore.NewWeighted(regularLimitBytes)
	oversizedBytes = semaphore.NewWeighted(oversizedLimitBytes)
)

// measureBatch returns the length and the size of the first batch of objects, which must not be empty.
func measureBatch(objects []rawjson.Value) (eventCount, batchBytes int) {
	for _, object := range objects[:min(len(objects), maxBatchEvents)] {
		eventBytes := eventOverheadBytes + len(object)
		if eventCount > 0 && batchBytes+eventBytes > maxBatchBytes {
			break
		}
		eventCount++
		batchBytes += eventBytes
	}
	return eventCount, batchBytes
}

// acquirePipelineBytes waits until the pipelines may receive a batch of batchBytes.
func acquirePipelineBytes(ctx context.Context, batchBytes int) (release func(), err error) {
	limit := regularBytes
	if batchBytes > maxBatchBytes {
		limit = oversizedBytes
	}
	weight := int64(min(batchBytes, oversizedLimitBytes))
	if !limit.TryAcquire(weight) {
		ctx, cancel := context.WithTimeout(ctx, admissionTimeout)
		defer cancel()
		if limit.Acquire(ctx, weight) != nil {
			return nil, budget.ErrExhausted
		}
	}
	return func() {
		if weight == oversizedLimitBytes {
			runtime.GC() // otherwise the next event's copies are allocated beside this one's, up to twice the peak
		}
		limit.Release(weight)
	}, nil
}
