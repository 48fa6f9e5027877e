package cursor

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/rangeset"
)

func openCursor(t *testing.T, path string) (c *Cursor, isIntact bool) {
	c, isIntact, err := Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, c.Close()) })
	return c, isIntact
}

func createCursor(t *testing.T) (c *Cursor, path string) {
	path = filepath.Join(t.TempDir(), "cursor")
	require.NoError(t, Create(path, rangeset.Set{{Start: 0, End: rangeset.Unbounded}}))
	c, _ = openCursor(t, path)
	return c, path
}

func TestTornWriteFallsBackToLastSync(t *testing.T) {
	c, path := createCursor(t)
	assert.EqualValues(t, 10, c.Remove(rangeset.Range{Start: 0, End: 10}))
	require.NoError(t, c.Sync())
	synced := c.GetPending()
	assert.EqualValues(t, 5, c.Remove(rangeset.Range{Start: 5, End: 15}))
	c.Remove(rangeset.NewSingle(20))
	reopened, _ := openCursor(t, path)
	assert.Equal(t, c.GetPending(), reopened.GetPending(), "an update survives the process without Sync")

	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Len(t, content, slotCount*slotBytes, "updates need no disk space")
	content[c.slotIndex*slotBytes+rangesOffset]++
	require.NoError(t, os.WriteFile(path, content, 0o600))
	reopened, isIntact := openCursor(t, path)
	assert.True(t, isIntact)
	assert.Equal(t, synced, reopened.GetPending())

	require.NoError(t, os.WriteFile(path, []byte("not a cursor, and shorter than a slot"), 0o600))
	_, isIntact = openCursor(t, path)
	assert.False(t, isIntact)
}

func TestExcessRangesAreStoredAsSuperset(t *testing.T) {
	c, path := createCursor(t)
	for index := range uint64(MaxRanges + 50) {
		c.Remove(rangeset.NewSingle(2*index + 1))
	}
	reopened, _ := openCursor(t, path)
	assert.Len(t, reopened.GetPending(), MaxRanges)
	assert.Empty(t, c.GetPending().Subtract(reopened.GetPending()...))
	assert.Equal(t, c.GetPending()[MaxRanges+50], reopened.GetPending()[MaxRanges-1], "the open range keeps its start")
}
