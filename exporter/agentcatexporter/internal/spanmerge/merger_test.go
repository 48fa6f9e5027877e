package spanmerge

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/delivery"
	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/queue"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
)

// mergerFixture is a Merger with a queue.
type mergerFixture struct {
	*Merger
	t     *testing.T
	queue *queue.Queue
}

func newMergerFixture(t *testing.T) *mergerFixture {
	store, err := queue.OpenKeyValueStore(t.Context(), queue.MemoryClient{})
	require.NoError(t, err)
	return &mergerFixture{Merger: NewMerger(), t: t, queue: queue.New(store, journal.Size{Records: math.MaxInt64, Bytes: math.MaxInt64})}
}

// beginSpan adds one span of the call callIndex to a new batch.
func (f *mergerFixture) beginSpan(callIndex byte, kind ptrace.SpanKind) (batch *Batch, item []byte) {
	span := ptrace.NewSpan()
	span.SetKind(kind)
	span.SetTraceID(pcommon.TraceID{1, callIndex})
	span.SetSpanID(pcommon.SpanID{byte(kind)})
	e := &event.Event{Type: "mcp:tools/call", ResourceName: "search", Time: time.Unix(1e9, 0)}
	if isServerSpan(span) {
		span.SetParentSpanID(pcommon.SpanID{byte(ptrace.SpanKindClient)})
		e.ServerName = "server"
	} else {
		e.ClientName = "client"
	}
	batch = f.BeginBatch()
	return batch, batch.AddSpan(span, e, 0)
}

// queueSpan queues one span, and returns the event ID, or "" if the span yields no item.
func (f *mergerFixture) queueSpan(callIndex byte, kind ptrace.SpanKind) string {
	batch, record := f.beginSpan(callIndex, kind)
	if record == nil {
		batch.Commit(nil, nil)
		return ""
	}
	ids, err := f.queue.Append([][]byte{record})
	require.NoError(f.t, err)
	batch.Commit(ids, func(id journal.ID) { require.NoError(f.t, f.queue.Remove(id)) })
	item, _ := delivery.DecodeItem(record)
	return item.GetEventID()
}

func (f *mergerFixture) restartMerger() {
	f.Merger = NewMerger()
	batch := f.BeginBatch()
	require.NoError(f.t, batch.RestoreCalls(f.t.Context(), f.queue))
	batch.Commit(nil, nil)
}

func (f *mergerFixture) assertOnlyMergedEventIsQueued() {
	f.t.Helper()
	require.EqualValues(f.t, 1, f.queue.GetSize().Records)
	record, err := f.queue.ReadNext(0)
	require.NoError(f.t, err)
	assert.Contains(f.t, string(record.Data), `"server_name":"server"`)
	assert.Contains(f.t, string(record.Data), `"client_name":"client"`)
}

func TestRetryAfterRollback(t *testing.T) {
	f := newMergerFixture(t)
	for _, kind := range []ptrace.SpanKind{ptrace.SpanKindClient, ptrace.SpanKindServer} {
		batch, _ := f.beginSpan(0, kind)
		batch.Rollback()
		assert.NotEmpty(t, f.queueSpan(0, kind))
		assert.Empty(t, f.queueSpan(0, kind), "duplicate span")
	}
	f.assertOnlyMergedEventIsQueued()
}

func TestClaimProvisional(t *testing.T) {
	f := newMergerFixture(t)
	eventID := f.queueSpan(0, ptrace.SpanKindClient)
	batch, _ := f.beginSpan(0, ptrace.SpanKindServer)
	assert.False(t, f.ClaimProvisional(eventID), "the merged event is being queued")
	batch.Rollback()
	assert.True(t, f.ClaimProvisional(eventID))
	assert.Empty(t, f.queueSpan(0, ptrace.SpanKindServer), "span after the provisional event was sent")
}

func TestRestartBetweenSpans(t *testing.T) {
	f := newMergerFixture(t)
	eventID := f.queueSpan(0, ptrace.SpanKindServer)
	f.restartMerger()
	assert.Empty(t, f.queueSpan(0, ptrace.SpanKindServer), "duplicate span")
	assert.Equal(t, eventID, f.queueSpan(0, ptrace.SpanKindClient))
	f.assertOnlyMergedEventIsQueued()
}

func TestRestartBeforeProvisionalIsRemoved(t *testing.T) {
	f := newMergerFixture(t)
	f.queueSpan(0, ptrace.SpanKindClient)
	_, mergedRecord := f.beginSpan(0, ptrace.SpanKindServer)
	_, err := f.queue.Append([][]byte{mergedRecord})
	require.NoError(t, err)
	f.restartMerger()
	f.assertOnlyMergedEventIsQueued()
	assert.Zero(t, f.table.sizeBytes)
}

func TestMaxTableBytes(t *testing.T) {
	f := newMergerFixture(t)
	table := f.table
	table.maxBytes = 8 << 10
	for callIndex := range byte(200) {
		f.queueSpan(callIndex, ptrace.SpanKindClient)
		if callIndex%2 == 0 {
			f.queueSpan(callIndex, ptrace.SpanKindServer)
		}
		require.LessOrEqual(t, table.sizeBytes, table.maxBytes)
		require.Len(t, table.byEventID, table.byKey.Len())
	}
	assert.Empty(t, f.queueSpan(199, ptrace.SpanKindClient), "the newest call is retained")
	assert.NotEmpty(t, f.queueSpan(0, ptrace.SpanKindClient), "the oldest call is evicted")
	table.byKey.Purge()
	assert.Zero(t, table.sizeBytes)
}
