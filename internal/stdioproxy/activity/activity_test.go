package activity

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

func listServers(t *testing.T) []Server {
	servers, err := ListServers()
	require.NoError(t, err)
	return servers
}

func TestTrackerWritesInBackground(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		t.Setenv(statedir.Variable, t.TempDir())
		var tracker Tracker
		recordedAt := time.Now()
		tracker.MarkRecorded("../files")
		tracker.MarkRecorded("memory")
		assert.Empty(t, listServers(t))
		synctest.Sleep(time.Minute)
		tracker.MarkDelivered("memory")
		tracker.Flush()

		servers := listServers(t)
		require.Len(t, servers, 2)
		assert.Equal(t, "../files", servers[0].Name)
		assert.Zero(t, servers[0].LastDelivered)
		assert.WithinDuration(t, recordedAt, servers[1].LastRecorded, 0)
		assert.WithinDuration(t, recordedAt.Add(time.Minute), servers[1].LastDelivered, 0)
	})
}

func TestDamagedMarkerIsIgnoredAndRepaired(t *testing.T) {
	t.Setenv(statedir.Variable, t.TempDir())
	directory, err := statedir.CreateDirectory(directoryName)
	require.NoError(t, err)
	for _, name := range []string{formatFileName("files", recordedSuffix), ".DS_Store"} {
		require.NoError(t, os.WriteFile(filepath.Join(directory, name), []byte("fil"), 0o600))
	}
	assert.Empty(t, listServers(t))
	var tracker Tracker
	tracker.MarkRecorded("files")
	tracker.Flush()
	assert.Len(t, listServers(t), 1)
}
