package journalconnector

import (
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/pipeline"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/delivery"
)

// newSmallFixture returns a fixture whose journal holds about 100 events.
func newSmallFixture(t *testing.T) *fixture {
	f := newFixture(t)
	f.config.MaxBytes = 1 << 20
	f.config.Fsync = false
	f.paddingBytes = 10_000
	return f
}

// sendUntilFull sends the events from index 0 on, and returns the IDs of the accepted ones.
func (f *fixture) sendUntilFull() []string {
	for index, id := range formatIDs(0, 1000) {
		if err := f.trySend(f.t.Context(), id); err != nil {
			require.ErrorIs(f.t, err, delivery.ErrFull)
			require.False(f.t, consumererror.IsPermanent(err))
			return formatIDs(0, index)
		}
	}
	require.FailNow(f.t, "the journal accepted ten times max_bytes")
	return nil
}

// sendPaced sends ids, and lets pipelineName catch up after each.
func (f *fixture) sendPaced(pipelineName string, ids []string) {
	for _, id := range ids {
		f.send(id)
		f.waitUntilDrained(pipelineName)
	}
}

func TestFullJournalRefusesAndRecovers(t *testing.T) {
	t.Parallel()
	f := newSmallFixture(t)
	f.getSink("traces/down").setFault(failAlways)
	f.start("logs/up", "traces/down")
	acceptedIDs := f.sendUntilFull()
	assert.InDelta(t, 100, len(acceptedIDs), 5)
	f.assertDelivered("logs/up", acceptedIDs)

	f.getSink("traces/down").setFault(nil)
	f.config.MaxBytes /= 4
	f.restart("logs/up", "traces/down")
	f.assertDelivered("traces/down", acceptedIDs)
	require.NoError(t, f.trySend(t.Context(), formatIDs(len(acceptedIDs), 300)...), "an empty journal accepts a request above max_bytes")
	f.assertDelivered("logs/up", formatIDs(0, 300))
}

func TestDropOldest(t *testing.T) {
	t.Parallel()
	f := newSmallFixture(t)
	f.config.Pipelines = map[pipeline.ID]PipelineConfig{parsePipelineID(t, "logs/lossy"): {DropOldest: true}}
	f.getSink("logs/lossy").setFault(failAlways)
	f.start("logs/lossy", "logs/up")
	ids := formatIDs(0, 300)
	f.sendPaced("logs/up", ids)
	f.assertDelivered("logs/up", ids)

	droppedCount := f.getStatus("logs/lossy").DroppedCounts[delivery.DropJournalFull]
	assert.InDelta(t, 200, droppedCount, 15)
	f.getSink("logs/lossy").setFault(nil)
	f.assertDelivered("logs/lossy", ids[droppedCount:])
}

func TestDropOldestRefusesNoConcurrentSender(t *testing.T) {
	t.Parallel()
	f := newSmallFixture(t)
	f.config.Pipelines = map[pipeline.ID]PipelineConfig{parsePipelineID(t, "logs"): {DropOldest: true}}
	f.getSink("logs").setFault(failAlways)
	f.start("logs")
	var senders sync.WaitGroup
	for range 8 {
		senders.Go(func() {
			for _, id := range formatIDs(0, 100) {
				assert.NoError(t, f.trySend(t.Context(), id))
			}
		})
	}
	senders.Wait()
	status := f.getStatus("logs")
	assert.EqualValues(t, 800, status.BacklogItems+status.DroppedCounts[delivery.DropJournalFull])
}

func TestDropOldestOnSmallDisk(t *testing.T) {
	t.Parallel()
	f := newSmallFixture(t)
	f.diskBytes = f.config.MaxBytes / 2
	f.config.Pipelines = map[pipeline.ID]PipelineConfig{parsePipelineID(t, "logs/lossy"): {DropOldest: true}}
	f.getSink("logs/lossy").setFault(failAlways)
	f.start("logs/lossy", "logs/up")
	f.sendPaced("logs/up", formatIDs(0, 100))
	assert.InDelta(t, 65, f.getStatus("logs/lossy").DroppedCounts[delivery.DropJournalFull], 8)

	f.getSink("logs/up").setFault(failAlways)
	var err error
	for _, id := range formatIDs(100, 200) {
		err = f.trySend(t.Context(), id)
	}
	assert.ErrorContains(t, err, "the disk is almost full")
}

func TestFailingDropOldestPipelineDoesNotHoldDiskReserve(t *testing.T) {
	t.Parallel()
	f := newSmallFixture(t)
	f.diskBytes = 0 // other files have taken the space above the reserve
	f.config.Pipelines = map[pipeline.ID]PipelineConfig{parsePipelineID(t, "logs/lossy"): {DropOldest: true}}
	f.getSink("logs/lossy").setFault(failAlways)
	f.start("logs/lossy", "logs/up")
	ids := formatIDs(0, 20)
	for _, id := range ids {
		waitUntil(t, "an acknowledgement", func() bool { return f.trySend(t.Context(), id) == nil })
	}
	f.assertDelivered("logs/up", ids)
}

func TestDropOldestDropsNothingThatAnotherPipelineRetains(t *testing.T) {
	t.Parallel()
	f := newSmallFixture(t)
	f.config.Pipelines = map[pipeline.ID]PipelineConfig{parsePipelineID(t, "logs/lossy"): {DropOldest: true}}
	f.getSink("logs/lossy").setFault(failAlways)
	f.getSink("traces/strict").setFault(failAlways)
	f.start("logs/lossy", "traces/strict")
	acceptedIDs := f.sendUntilFull()
	f.getSink("logs/lossy").setFault(nil)
	f.assertDelivered("logs/lossy", acceptedIDs)
}

func TestNewPipelineStartsAtEnd(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.getSink("logs/old").setFault(failAlways)
	f.start("logs/old")
	f.send(formatIDs(0, 5)...)
	f.restart("logs/old", "logs/new")
	f.send(formatIDs(5, 10)...)
	f.assertDelivered("logs/new", formatIDs(5, 10))
}

func TestMissingPipelineKeepsOnlyItsBacklog(t *testing.T) {
	t.Parallel()
	f := newSmallFixture(t)
	const name = "logs/eu/a-1"
	f.getSink(name).setFault(failAlways)
	f.start(name, "logs/up", "traces/finished")
	f.send(formatIDs(0, 20)...)
	f.waitUntilDrained("traces/finished")

	f.restart("logs/up")
	f.waitForLog("not in the configuration")
	assert.NoDirExists(t, f.getPipelinePath("traces-finished"))
	f.sendPaced("logs/up", formatIDs(20, 300))
	assert.True(t, f.getStatus(name).IsOrphaned)
	assert.EqualValues(t, 20, f.getStatus(name).BacklogItems)

	f.getSink(name).setFault(nil)
	f.restart(name, "logs/up")
	f.send(formatIDs(300, 305)...)
	f.assertDelivered(name, slices.Concat(formatIDs(0, 20), formatIDs(300, 305)))
}

func TestDeletedDirectoryDiscardsOrphanedBacklog(t *testing.T) {
	t.Parallel()
	f := newSmallFixture(t)
	f.getSink("logs/gone").setFault(failAlways)
	f.start("logs/gone")
	acceptedIDs := f.sendUntilFull()
	f.restart("logs/up")
	require.ErrorIs(t, f.trySend(t.Context(), "refused"), delivery.ErrFull)

	require.NoError(t, os.RemoveAll(f.getPipelinePath("logs-gone")))
	waitUntil(t, "the segments to be deleted", func() bool { return len(f.listSegments()) == 0 })
	assert.EqualValues(t, len(acceptedIDs), f.getStatus("logs/gone").DroppedCounts[delivery.DropDiscarded])
	f.send("accepted")
}
