package journalconnector

import (
	"bytes"
	"os"
	"slices"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/delivery"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
)

func TestBothSignalsShareOneSync(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.getSink("logs").setFault(failAlways)
	f.start("logs", "traces")
	f.send(formatIDs(0, 10)...)
	assert.Equal(t, 10, f.disk.CountSyncs())

	logs := plog.NewLogs()
	require.NoError(t, f.logs.ConsumeLogs(t.Context(), logs))
	logs.ResourceLogs().AppendEmpty().ScopeLogs().AppendEmpty().LogRecords().AppendEmpty()
	require.NoError(t, f.logs.ConsumeLogs(t.Context(), logs))
	assert.Equal(t, 11, f.disk.CountSyncs(), "a call without a commit group syncs before it returns")
}

func TestPowerCutLosesNothingAcknowledged(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.config.MaxBytes = 1 << 20 // small segments
	names := []string{"logs/late", "traces/late", "logs/live"}
	f.getSink("logs/late").setFault(failAlways)
	f.getSink("traces/late").setFault(failAlways)
	var mu sync.Mutex
	var acknowledgedIDs []string
	const senderCount, idsPerSender = 4, 1000
	for round := range 4 {
		f.start(names...)
		var senders sync.WaitGroup
		for sender := range senderCount {
			firstIndex := (round*senderCount + sender) * idsPerSender
			senders.Go(func() {
				for _, id := range formatIDs(firstIndex, firstIndex+idsPerSender) {
					if f.trySend(t.Context(), id) != nil {
						return
					}
					mu.Lock()
					acknowledgedIDs = append(acknowledgedIDs, id)
					mu.Unlock()
				}
			})
		}
		waitUntil(t, "acknowledgements", func() bool {
			mu.Lock()
			defer mu.Unlock()
			return len(acknowledgedIDs) >= 300*(round+1)
		})
		require.NoError(t, f.disk.CutPower())
		senders.Wait()
		_ = f.shutDown() // the disk fails every sync
	}

	for _, sink := range f.sinks {
		sink.setFault(nil)
	}
	f.start(names...)
	for _, name := range names {
		f.waitUntilDrained(name)
		receivedIDs := f.getSink(name).getSortedIDs()
		for _, id := range acknowledgedIDs {
			_, found := slices.BinarySearch(receivedIDs, id)
			require.True(t, found, "%s misses %s", name, id)
		}
	}
}

func TestFailedSyncIsRefusedUnlessDisabled(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.getSink("logs").setFault(failAlways)
	f.start("logs")
	f.disk.SetErrors(nil, syscall.EIO)
	err := f.trySend(t.Context(), "refused")
	require.ErrorIs(t, err, syscall.EIO)
	assert.False(t, consumererror.IsPermanent(err))

	f.config.Fsync = false
	assert.NoError(t, f.trySend(t.Context(), "accepted"))
}

func TestFullDiskStillDrains(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.paddingBytes = 10_000
	f.getSink("logs").setFault(failAlways)
	f.start("logs")
	f.send(formatIDs(0, 50)...)
	f.disk.SetErrors(syscall.ENOSPC, nil)
	require.ErrorIs(t, f.trySend(t.Context(), "refused"), syscall.ENOSPC)

	f.getSink("logs").setFault(nil)
	f.assertDelivered("logs", formatIDs(0, 50))
	waitUntil(t, "the segments to be deleted", func() bool { return len(f.listSegments()) == 0 })
	f.disk.SetErrors(nil, nil)
	f.send(formatIDs(50, 60)...)
	f.assertDelivered("logs", formatIDs(0, 60))
}

func TestCorruptionCostsOnlyDamagedRecords(t *testing.T) {
	t.Parallel()
	for name, isRestarted := range map[string]bool{"while stopped": true, "while running": false} {
		f := newFixture(t)
		ids := formatIDs(0, 30)
		f.getSink("logs").setFault(failAlways)
		f.start("logs")
		f.send(ids...)
		if isRestarted {
			require.NoError(t, f.shutDown())
		}
		path := f.listSegments()[0]
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		file, err := journal.OpenFile(path, os.O_WRONLY)
		require.NoError(t, err)
		for _, damagedID := range []string{ids[0], ids[12], ids[29]} {
			_, err = file.WriteAt([]byte("damage"), int64(bytes.Index(content, []byte(damagedID))))
			require.NoError(t, err)
		}
		require.NoError(t, file.Close())
		f.getSink("logs").setFault(nil)
		if isRestarted {
			f.start("logs")
		}
		f.send(formatIDs(30, 31)...)
		f.assertDelivered("logs", slices.Concat(ids[1:12], ids[13:29], formatIDs(30, 31)))
		assert.EqualValues(t, 3, f.getStatus("logs").DroppedCounts[delivery.DropCorrupt], name)
		assert.FileExists(t, path+".corrupt", name)
	}
}

func TestDamagedCursorRestartsFromOldestItem(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.getSink("logs").setFault(failAlways)
	f.start("logs")
	f.send(formatIDs(0, 10)...)
	require.NoError(t, f.shutDown())
	require.NoError(t, os.Truncate(f.getPipelinePath("logs", "cursor"), 0))
	f.getSink("logs").setFault(nil)
	f.start("logs")
	f.assertDelivered("logs", formatIDs(0, 10))
	f.waitForLog("The cursor is damaged")
}

func TestSequenceContinuesAfterJournalIsEmpty(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.paddingBytes = 100_000
	f.start("logs")
	f.send(formatIDs(0, 10)...)
	f.waitUntilDrained("logs")
	require.NoError(t, f.shutDown())
	require.Empty(t, f.listSegments())
	f.start("logs/new", "logs")
	f.send(formatIDs(10, 15)...)
	f.assertDelivered("logs", formatIDs(0, 15))
	f.assertDelivered("logs/new", formatIDs(10, 15))
}

func TestSecondCollectorIsRefused(t *testing.T) {
	t.Parallel()
	first := newFixture(t)
	first.start("logs")
	second := newFixture(t)
	second.config.Directory = first.config.Directory
	assert.ErrorIs(t, second.tryStart("logs"), journal.ErrLocked)
}
