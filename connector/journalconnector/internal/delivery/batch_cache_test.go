package delivery

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/itemlog"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/otlpwire"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/rangeset"
)

// getBatch requests [start, end) from cache, with a reader that returns the whole range as kind.
func getBatch(t *testing.T, cache *batchCache, kind itemlog.Kind, start, end uint64) *decodedBatch {
	batch, err := cache.getOrRead(rangeset.Range{Start: start, End: end}, func(requested rangeset.Range) (*decodedBatch, error) {
		items, err := otlpwire.Logs.Decode()
		return &decodedBatch{Batch: itemlog.Batch{Kind: kind, Range: requested}, items: items}, err
	})
	require.NoError(t, err)
	return batch
}

func TestBatchCacheSharesUntilAllPipelinesHaveBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache := &batchCache{pipelineCount: 2}
		first := getBatch(t, cache, itemlog.Deliverable, 0, 10)
		assert.True(t, first.items.Logs.IsReadOnly())
		assert.Same(t, first, getBatch(t, cache, itemlog.Deliverable, 0, 12))
		assert.Empty(t, cache.entries)
	})
}

func TestBatchCacheRealignsLaggingPipeline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache := &batchCache{pipelineCount: 2}
		newest := getBatch(t, cache, itemlog.Deliverable, 10, 20)
		assert.Equal(t, rangeset.Range{Start: 3, End: 10}, getBatch(t, cache, itemlog.Deliverable, 3, 25).Range)
		assert.Same(t, newest, getBatch(t, cache, itemlog.Deliverable, 10, 25))
	})
}

func TestBatchCacheLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache := &batchCache{pipelineCount: 2}
		for start := range uint64(2 * maxCachedBatches) {
			getBatch(t, cache, itemlog.Deliverable, start, start+1)
		}
		assert.Len(t, cache.entries, maxCachedBatches)
		synctest.Sleep(cacheTimeout)
		assert.Empty(t, cache.entries)
	})
}

func TestBatchCacheOmitsForeignBatch(t *testing.T) {
	cache := &batchCache{pipelineCount: 2}
	getBatch(t, cache, itemlog.Foreign, 0, 10)
	assert.Equal(t, itemlog.Deliverable, getBatch(t, cache, itemlog.Deliverable, 0, 10).Kind)
}

func TestBatchOfOnlyPipelineIsMutable(t *testing.T) {
	assert.False(t, getBatch(t, &batchCache{pipelineCount: 1}, itemlog.Deliverable, 0, 10).items.Logs.IsReadOnly())
}
