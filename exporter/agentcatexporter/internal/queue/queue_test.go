package queue

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal/journaltest"
)

var unlimited = journal.Size{Records: math.MaxInt64, Bytes: math.MaxInt64}

func openJournalStore(t *testing.T, directory string, disk *journaltest.Disk, shouldSync bool) Store {
	t.Helper()
	j, err := journal.Open(t.Context(), journal.Options{Directory: directory, OpenFile: disk.OpenFile, SegmentBytes: 64 << 10})
	require.NoError(t, err)
	return NewJournalStore(j, shouldSync)
}

func appendAndSync(q *Queue, texts ...string) error {
	var records [][]byte
	for _, text := range texts {
		records = append(records, []byte(text))
	}
	ids, err := q.Append(records)
	if err != nil {
		return err
	}
	return q.Sync(ids)
}

func drainQueue(t *testing.T, q *Queue) (texts []string) {
	t.Helper()
	for {
		record, err := q.TakeOldest()
		require.NoError(t, err)
		if record.Data == nil {
			return texts
		}
		texts = append(texts, string(record.Data))
		require.NoError(t, q.Remove(record.ID))
	}
}

// checkModel asserts that, for a random sequence of operations and restarts, each stored record is taken
// exactly once in each run.
func checkModel(t *testing.T, openStore func() Store) {
	r := rand.New(rand.NewPCG(4, 4))
	q := New(openStore(), unlimited)
	storedIDs := map[string]journal.ID{}
	taken := map[string]bool{}
	for step := range 4000 {
		action := r.IntN(100)
		switch {
		case action < 20:
			var records [][]byte
			for index := range 1 + r.IntN(3) {
				records = append(records, fmt.Appendf(nil, "%05d-%d%s", step, index, strings.Repeat(".", r.IntN(1<<r.IntN(13)))))
			}
			ids, err := q.Append(records)
			require.NoError(t, err)
			for index, id := range ids {
				actual, err := q.Read(id)
				require.NoError(t, err)
				require.Equal(t, records[index], actual)
				storedIDs[string(actual)] = id
			}
		case action < 99:
			record, err := []func() (journal.Record, error){q.TakeOldest, q.TakeOldest, q.TakeNewest}[action%3]()
			require.NoError(t, err)
			text := string(record.Data)
			require.Equal(t, len(taken) < len(storedIDs), storedIDs[text] != 0 && !taken[text], "step %d", step)
			if record.Data != nil && r.IntN(2) == 0 {
				require.NoError(t, q.Remove(record.ID))
				require.NoError(t, q.Remove(record.ID))
				delete(storedIDs, text)
			} else if record.Data != nil {
				taken[text] = true
			}
		default:
			require.NoError(t, q.Close())
			q = New(openStore(), unlimited)
			clear(taken)
		}
	}
	require.NoError(t, q.Close())
	q = New(openStore(), unlimited)
	assert.True(t, slices.Equal(slices.Sorted(maps.Keys(storedIDs)), drainQueue(t, q)))
	assert.Zero(t, q.GetSize())
	require.NoError(t, q.Close())
}

func TestJournalStoreModel(t *testing.T) {
	directory := t.TempDir()
	checkModel(t, func() Store { return openJournalStore(t, directory, &journaltest.Disk{}, false) })
	segmentPaths, _ := filepath.Glob(filepath.Join(directory, "*"+journal.SegmentSuffix))
	assert.Empty(t, segmentPaths)
}

func TestKeyValueStoreModel(t *testing.T) {
	client := MemoryClient{}
	checkModel(t, func() Store {
		store, err := OpenKeyValueStore(t.Context(), client)
		require.NoError(t, err)
		return store
	})
	assert.Equal(t, MemoryClient{indexKey: client[indexKey]}, client)
}

func TestSizeLimit(t *testing.T) {
	const record = "0123456789"
	directory := t.TempDir()
	q := New(openJournalStore(t, directory, &journaltest.Disk{}, true), journal.Size{Records: 100, Bytes: 30})
	require.NoError(t, appendAndSync(q, record, record))
	require.ErrorIs(t, appendAndSync(q, record, record), ErrFull)
	require.NoError(t, appendAndSync(q, record))
	require.NoError(t, q.Close())

	q = New(openJournalStore(t, directory, &journaltest.Disk{}, true), journal.Size{Records: 100, Bytes: 25})
	defer q.Close()
	require.ErrorIs(t, appendAndSync(q, record), ErrFull)
	assert.Len(t, drainQueue(t, q), 3)
	require.NoError(t, appendAndSync(q, record))
	assert.NoError(t, appendAndSync(q, record, record, record), "one undeliverable record must not block an oversized batch")
}

func TestPowerCut(t *testing.T) {
	for _, shouldSync := range []bool{true, false} {
		directory := t.TempDir()
		disk := &journaltest.Disk{}
		q := New(openJournalStore(t, directory, disk, shouldSync), unlimited)
		if !shouldSync {
			disk.SetErrors(nil, syscall.EIO) // disables the background fsync
		}
		require.NoError(t, appendAndSync(q, "first", "second"))
		require.NoError(t, disk.CutPower())
		_ = q.Close()

		q = New(openJournalStore(t, directory, &journaltest.Disk{}, true), unlimited)
		assert.Equal(t, map[bool][]string{true: {"first", "second"}}[shouldSync], drainQueue(t, q))
		require.NoError(t, q.Close())
	}
}

func TestFailedBatchIsNotQueued(t *testing.T) {
	disk := &journaltest.Disk{}
	q := New(openJournalStore(t, t.TempDir(), disk, true), unlimited)
	defer q.Close()
	require.NoError(t, appendAndSync(q, "before"))
	disk.SetErrors(nil, syscall.EIO)
	require.ErrorIs(t, appendAndSync(q, "unsynced 1", "unsynced 2"), syscall.EIO)
	disk.SetErrors(syscall.ENOSPC, nil)
	require.ErrorIs(t, appendAndSync(q, "unwritten 1", "unwritten 2"), syscall.ENOSPC)
	disk.SetErrors(nil, nil)
	require.NoError(t, appendAndSync(q, "after"))
	assert.Equal(t, []string{"before", "after"}, drainQueue(t, q))
}

// The keys and values are those that the first release wrote to a storage extension.
func TestKeyValueFormatCompatibility(t *testing.T) {
	client := MemoryClient{
		"agentcat.index":                   []byte(`{"version":1,"head":9,"tail":12,"records":2,"bytes":10}`),
		"agentcat.record.0000000000000009": []byte("first"),
		"agentcat.record.000000000000000b": []byte("third"),
	}
	store, err := OpenKeyValueStore(t.Context(), client)
	require.NoError(t, err)
	assert.Equal(t, journal.Size{Records: 2, Bytes: 10}, store.GetSize())
	assert.Equal(t, []string{"first", "third"}, drainQueue(t, New(store, unlimited)))
	assert.JSONEq(t, `{"version":1,"head":12,"tail":12,"records":0,"bytes":0}`, string(client[indexKey]))

	_, err = OpenKeyValueStore(t.Context(), MemoryClient{"agentcat.index": []byte(`{"version":2}`)})
	assert.ErrorContains(t, err, "format version must be 1, got 2")
}
