package storeexporter

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/deliverystatus"
	"github.com/otelcolmcp/otelcol-mcp/internal/store"
)

// minFreeBytes is the free space below which the store takes nothing. It is twice what the journal needs.
const minFreeBytes = 128 << 20

const lowDiskSpaceMessage = "Less than 128 MiB of disk space is free; the web UI's store is discarding new events"

func (e *storeExporter) measureFreeBytes() int64 {
	return e.getDiskUsage(filepath.Dir(e.store.GetPath())).FreeBytes
}

// computeLimits keeps the store no larger than the free space beside it, which the journal may need.
func (e *storeExporter) computeLimits() store.Limits {
	usableBytes := e.measureFreeBytes()
	if file, err := os.Stat(e.store.GetPath()); err == nil {
		usableBytes += file.Size()
	}
	return store.Limits{MaxBytes: min(e.cfg.MaxSizeMiB<<20, max(usableBytes/2, minSizeMiB<<20)), MaxAge: e.cfg.MaxAge}
}

// writeBatch discards batch if the disk is almost full. An error would keep it in the journal, on the same disk.
func (e *storeExporter) writeBatch(ctx context.Context, batch store.Batch) error {
	itemCount := len(batch.Records) + len(batch.Findings)
	if itemCount == 0 {
		return nil
	}
	if e.measureFreeBytes() < minFreeBytes {
		_ = e.store.Prune(ctx, e.computeLimits()) // prunePeriodically logs a failure
	}
	if e.measureFreeBytes() < minFreeBytes {
		e.logger.Warn(lowDiskSpaceMessage, zap.String("path", e.store.GetPath()))
		e.discards.recordDiscard(itemCount)
		return nil
	}
	if err := e.store.Write(ctx, batch, e.computeLimits()); err != nil {
		return err
	}
	e.discards.recordSuccess()
	return nil
}

// discardCounter reports discarded events to the Delivery page. The journal reports everything else.
type discardCounter struct {
	mu     sync.Mutex
	status deliverystatus.Destination
}

func (c *discardCounter) recordDiscard(itemCount int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.status.DroppedItems += int64(itemCount)
	c.status.LastError = lowDiskSpaceMessage
	c.status.LastErrorTime = time.Now()
}

func (c *discardCounter) recordSuccess() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.status.LastSuccessTime = time.Now()
}

func (c *discardCounter) listDestinations() []deliverystatus.Destination {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.status.DroppedItems == 0 {
		return nil
	}
	return []deliverystatus.Destination{c.status}
}
