package journal_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal/journaltest"
)

func openJournal(t *testing.T, options journal.Options) *journal.Journal {
	t.Helper()
	j, err := journal.Open(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(func() { _ = j.Close() })
	return j
}

func appendText(t *testing.T, j *journal.Journal, text string) journal.ID {
	t.Helper()
	id, err := j.Append([]byte(text))
	require.NoError(t, err)
	return id
}

func readAllTexts(t *testing.T, j *journal.Journal) (texts []string) {
	t.Helper()
	var cursor journal.ID
	for {
		records, err := j.ReadAfter(cursor, 1000)
		require.NoError(t, err)
		if len(records) == 0 {
			return texts
		}
		for _, record := range records {
			texts = append(texts, string(record.Data))
			cursor = record.ID
		}
	}
}

func listSegments(t *testing.T, directory string) []string {
	paths, err := filepath.Glob(filepath.Join(directory, "*"+journal.SegmentSuffix))
	require.NoError(t, err)
	return paths
}

func TestCursorMatchesModel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	options := journal.Options{Directory: t.TempDir(), SegmentBytes: 4096, OpenFile: new(journaltest.Disk).OpenFile}
	j := openJournal(t, options)
	var cursor journal.ID
	var unread []string
	for step := range 3000 {
		switch action := random.IntN(100); {
		case action < 55:
			text := fmt.Sprint(step, strings.Repeat(".", random.IntN(600)))
			appendText(t, j, text)
			unread = append(unread, text)
		case action < 98:
			records, err := j.ReadAfter(cursor, 700)
			require.NoError(t, err)
			require.Equal(t, len(unread) > 0, len(records) > 0)
			for _, record := range records {
				require.Equal(t, unread[0], string(record.Data))
				unread = unread[1:]
				cursor = record.ID
			}
			require.NoError(t, j.DeleteBetween(0, cursor))
		default:
			require.NoError(t, j.Close())
			j = openJournal(t, options)
			require.NoError(t, j.LoadSegments(t.Context()))
			cursor = math.MaxUint64
			for range len(unread) + 1 {
				var err error
				cursor, err = j.FindPrevious(cursor)
				require.NoError(t, err)
			}
		}
		require.EqualValues(t, len(unread), j.GetSizeAfter(cursor).Records, "step %d", step)
	}
	require.NoError(t, j.DeleteBetween(0, math.MaxUint64))
	assert.Empty(t, listSegments(t, options.Directory))
	assert.Zero(t, j.GetSize())
}

func TestRemoveInAnyOrder(t *testing.T) {
	options := journal.Options{Directory: t.TempDir(), SegmentBytes: 20}
	j := openJournal(t, options)
	var ids []journal.ID
	for _, text := range []string{"a", "b", "c", "d", "e"} {
		ids = append(ids, appendText(t, j, text))
	}
	for _, index := range []int{2, 0, 3} {
		require.NoError(t, j.Remove(ids[index]))
	}
	next, err := j.FindNext(ids[1])
	require.NoError(t, err)
	assert.Equal(t, ids[4], next)
	previous, err := j.FindPrevious(ids[4])
	require.NoError(t, err)
	assert.Equal(t, ids[1], previous)
	removed, err := j.Read(ids[0])
	require.NoError(t, err)
	assert.Nil(t, removed)
	assert.Len(t, listSegments(t, options.Directory), 2)

	require.NoError(t, j.Close())
	assert.Equal(t, []string{"b", "e"}, readAllTexts(t, openJournal(t, options)))
}

func TestPowerCutKeepsSyncedRecords(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		disk := new(journaltest.Disk)
		directory := t.TempDir()
		j := openJournal(t, journal.Options{Directory: directory, OpenFile: disk.OpenFile})
		first := appendText(t, j, "first")
		require.NoError(t, j.Sync(appendText(t, j, "second")))
		require.NoError(t, j.Sync(first))
		assert.Equal(t, 1, disk.CountSyncs(), "one fsync covers both appends")
		appendText(t, j, "background")
		synctest.Sleep(time.Second)
		appendText(t, j, "unsynced")
		require.NoError(t, disk.CutPower())
		require.Error(t, j.Close())
		assert.Equal(t, []string{"first", "second", "background"}, readAllTexts(t, openJournal(t, journal.Options{Directory: directory})))
	})
}

func TestSyncErrorIsNotRetried(t *testing.T) {
	disk := new(journaltest.Disk)
	j := openJournal(t, journal.Options{Directory: t.TempDir(), OpenFile: disk.OpenFile})
	disk.SetErrors(nil, syscall.EIO)
	id := appendText(t, j, "lost pages")
	require.ErrorIs(t, j.Sync(id), syscall.EIO)
	disk.SetErrors(nil, nil)
	require.ErrorIs(t, j.Sync(id), syscall.EIO)
	require.NoError(t, j.Sync(appendText(t, j, "new segment")))
}

func TestFailedAppendStoresNothing(t *testing.T) {
	disk := new(journaltest.Disk)
	j := openJournal(t, journal.Options{Directory: t.TempDir(), OpenFile: disk.OpenFile})
	appendText(t, j, "before")
	disk.SetErrors(syscall.ENOSPC, nil)
	_, err := j.Append([]byte("refused"))
	require.ErrorIs(t, err, syscall.ENOSPC)
	disk.SetErrors(nil, nil)
	appendText(t, j, "after")
	assert.Equal(t, []string{"before", "after"}, readAllTexts(t, j))
}

func TestCorruptionCostsOnlyAffectedRecords(t *testing.T) {
	for name, testCase := range map[string]struct {
		corrupt  func([]byte) []byte
		expected []string
	}{
		"changed byte": {func(b []byte) []byte { return bytes.Replace(b, []byte("second"), []byte("sec\x00nd"), 1) }, []string{"first", "third"}},
		"torn end":     {func(b []byte) []byte { return b[:len(b)-2] }, []string{"first", "second"}},
		"bad magic":    {func(b []byte) []byte { return slices.Concat([]byte{0, 0}, b[2:]) }, []string{"second", "third"}},
		"all zeros":    {func(b []byte) []byte { return make([]byte, len(b)) }, nil},
	} {
		for _, shouldReopen := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", reopen ", shouldReopen), func(t *testing.T) {
				var reported journal.Corruption
				options := journal.Options{Directory: t.TempDir(), OnCorruption: func(c journal.Corruption) { reported = c }}
				j := openJournal(t, options)
				_, err := j.Append([]byte("first"), []byte("second"), []byte("third"))
				require.NoError(t, err)
				path := listSegments(t, options.Directory)[0]
				content, err := os.ReadFile(path)
				require.NoError(t, err)
				require.NoError(t, os.WriteFile(path, testCase.corrupt(content), 0o600))
				if shouldReopen {
					require.NoError(t, j.Close())
					j = openJournal(t, options)
				}
				assert.Equal(t, testCase.expected, readAllTexts(t, j))
				assert.FileExists(t, reported.CopyPath)
			})
		}
	}
}

func TestSegmentOrderAfterClockMovesBack(t *testing.T) {
	options := journal.Options{Directory: t.TempDir()}
	j := openJournal(t, options)
	appendText(t, j, "first")
	require.NoError(t, j.Close())
	synctest.Test(t, func(t *testing.T) { // its clock starts in the year 2000
		appendText(t, openJournal(t, options), "second")
	})
	assert.Equal(t, []string{"first", "second"}, readAllTexts(t, openJournal(t, options)))
}

func TestOpenLockedJournal(t *testing.T) {
	options := journal.Options{Directory: t.TempDir()}
	openJournal(t, options)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := journal.Open(ctx, options)
	assert.ErrorIs(t, err, journal.ErrLocked)
}
