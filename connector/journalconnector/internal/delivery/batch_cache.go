package delivery

import (
	"slices"
	"sync"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/itemlog"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/otlpwire"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/rangeset"
)

// These bound the memory of the batches that a slow or failing pipeline has not taken.
const (
	maxCachedBatches = 4
	cacheTimeout     = 250 * time.Millisecond
)

// decodedBatch is a batch that is ready to be sent. It is immutable once it is in a cacheEntry.
type decodedBatch struct {
	// Batch has no Payloads.
	itemlog.Batch
	// items is set if the Kind is Deliverable and decodeErr is nil.
	items     otlpwire.Items
	decodeErr error
	readTime  time.Time
	// isNewest means that the batch reached the end of the journal at readTime.
	isNewest bool
}

// batchCache lets the pipelines of one signal share the reading and decoding of a batch. It is safe for concurrent use.
type batchCache struct {
	pipelineCount int

	mu sync.Mutex
	// entries is in the order of creation.
	entries []*cacheEntry
}

type cacheEntry struct {
	start uint64
	// batch is set before loaded is closed. It stays nil if the batch cannot be shared.
	batch  *decodedBatch
	loaded chan struct{}
	// takenCount is the number of pipelines that have requested the entry. batchCache.mu guards it.
	takenCount int
	expiry     *time.Timer
}

type readFunc func(rangeset.Range) (*decodedBatch, error)

// getOrRead returns a batch that starts at requested.Start: that of another pipeline, or else the result of read.
// Another pipeline's batch may end after requested.End.
func (c *batchCache) getOrRead(requested rangeset.Range, read readFunc) (*decodedBatch, error) {
	if c.pipelineCount < 2 {
		return read(requested)
	}
	entry, isNew := c.takeEntry(requested.Start)
	if isNew {
		return c.loadEntry(entry, requested, read)
	}
	<-entry.loaded
	if entry.batch == nil {
		return read(requested)
	}
	return entry.batch, nil
}

func (c *batchCache) takeEntry(start uint64) (entry *cacheEntry, isNew bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	index := slices.IndexFunc(c.entries, func(entry *cacheEntry) bool { return entry.start == start })
	if index < 0 {
		return c.addEntryLocked(start), true
	}
	entry = c.entries[index]
	entry.takenCount++
	if entry.takenCount == c.pipelineCount {
		c.removeEntryLocked(entry)
	}
	return entry, false
}

func (c *batchCache) addEntryLocked(start uint64) *cacheEntry {
	if len(c.entries) == maxCachedBatches {
		c.removeEntryLocked(c.entries[0])
	}
	entry := &cacheEntry{start: start, loaded: make(chan struct{}), takenCount: 1}
	entry.expiry = time.AfterFunc(cacheTimeout, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.removeEntryLocked(entry)
	})
	c.entries = append(c.entries, entry)
	return entry
}

func (c *batchCache) removeEntryLocked(entry *cacheEntry) {
	entry.expiry.Stop()
	c.entries = slices.DeleteFunc(c.entries, func(other *cacheEntry) bool { return other == entry })
}

func (c *batchCache) loadEntry(entry *cacheEntry, requested rangeset.Range, read readFunc) (*decodedBatch, error) {
	defer close(entry.loaded)
	batch, err := read(c.clipToNextEntry(requested))
	if err == nil && batch.IsShareable() && batch.decodeErr == nil {
		batch.items.MarkShared()
		entry.batch = batch
	}
	return batch, err
}

// clipToNextEntry ends requested where a cached batch starts, so that a pipeline that has lagged rejoins the others.
func (c *batchCache) clipToNextEntry(requested rangeset.Range) rangeset.Range {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, entry := range c.entries {
		if entry.start > requested.Start {
			requested.End = min(requested.End, entry.start)
		}
	}
	return requested
}
