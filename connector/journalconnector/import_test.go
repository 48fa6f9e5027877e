package journalconnector

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.etcd.io/bbolt"
)

// storedQueueIDs holds the events in testdata/stored/queues, which release 2e0c17b wrote, by pipeline name.
var storedQueueIDs = map[string][]string{"otlp": formatIDs(100, 105), "honeycomb": formatIDs(200, 205), "kafka": formatIDs(300, 305)}

func newImportFixture(t *testing.T) *fixture {
	f := newFixture(t)
	f.config.ImportDirectory = t.TempDir()
	paths, err := filepath.Glob(filepath.Join("..", "..", "testdata", "stored", "queues", "*.gz"))
	require.NoError(t, err)
	for _, path := range paths {
		compressed, err := os.ReadFile(path)
		require.NoError(t, err)
		reader, err := gzip.NewReader(bytes.NewReader(compressed))
		require.NoError(t, err)
		content, err := io.ReadAll(reader)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(f.getQueuePath(strings.TrimSuffix(filepath.Base(path), ".gz")), content, 0o600))
	}
	return f
}

func (f *fixture) getQueuePath(name string) string {
	return filepath.Join(f.config.ImportDirectory, name)
}

func (f *fixture) waitForQueueFiles(expectedCount int) {
	f.t.Helper()
	waitUntil(f.t, "the imported queues to be deleted", func() bool {
		entries, err := os.ReadDir(f.config.ImportDirectory)
		return err == nil && len(entries) == expectedCount
	})
}

func TestImportReachesOnlyItsPipeline(t *testing.T) {
	t.Parallel()
	f := newImportFixture(t)
	f.start("logs/otlp", "traces/otlp", "logs/kafka", "traces/kafka", "logs/local")
	f.waitForQueueFiles(2)
	f.waitForLog("not behind the journal")

	f.restart("logs/otlp", "traces/otlp", "logs/kafka", "traces/kafka", "logs/local", "logs/honeycomb", "traces/honeycomb")
	f.waitForQueueFiles(0)
	for name, ids := range storedQueueIDs {
		f.assertDelivered("logs/"+name, ids)
		f.assertDelivered("traces/"+name, ids)
	}
	f.assertDelivered("logs/local", nil)
}

func TestImportResumesAfterPowerCut(t *testing.T) {
	t.Parallel()
	f := newImportFixture(t)
	f.config.MaxBatchBytes = 1 // one request in each chunk
	f.config.MaxBytes = 2      // the import waits for the delivery of each chunk
	f.getSink("logs/otlp").setFault(failAlways)
	f.start("logs/otlp")
	waitUntil(t, "the first chunk", func() bool {
		_, err := os.Stat(f.getQueuePath("exporter_otlp_http_otlp_logs.progress"))
		return err == nil
	})
	assert.EqualValues(t, 1, f.getStatus("logs/otlp").BacklogItems)
	require.NoError(t, f.disk.CutPower())
	_ = f.shutDown() // the disk fails every sync

	f.getSink("logs/otlp").setFault(nil)
	f.start("logs/otlp")
	f.assertDelivered("logs/otlp", storedQueueIDs["otlp"])
	f.waitForQueueFiles(5)
}

func TestImportSkipsQueueInUse(t *testing.T) {
	t.Parallel()
	f := newImportFixture(t)
	database, err := bbolt.Open(f.getQueuePath("exporter_otlp_http_otlp_logs"), 0o600, nil)
	require.NoError(t, err)
	defer database.Close()
	f.start("logs/otlp")
	f.waitForLog("not behind the journal") // it follows the attempt to import
	assert.FileExists(t, database.Path())
	assert.Empty(t, f.getSink("logs/otlp").getSortedIDs())
}

func TestImportOfDamagedQueues(t *testing.T) {
	t.Parallel()
	f := newImportFixture(t)
	damagedPath := f.getQueuePath("exporter_otlp_http_otlp_logs")
	database, err := bbolt.Open(damagedPath, 0o600, nil)
	require.NoError(t, err)
	require.NoError(t, database.Update(func(transaction *bbolt.Tx) error {
		return transaction.Bucket([]byte("default")).Put([]byte("0"), []byte("not OTLP"))
	}))
	require.NoError(t, database.Close())
	require.NoError(t, os.Truncate(f.getQueuePath("exporter_otlp_http_otlp_traces"), 9000))
	require.NoError(t, os.WriteFile(f.getQueuePath("exporter_kafka__logs"), bytes.Repeat([]byte("x"), 40_000), 0o600))

	f.start("logs/otlp", "traces/otlp", "logs/kafka")
	waitUntil(t, "a warning for each file", func() bool { return f.logOutput.FilterMessageSnippet("Cannot import").Len() == 3 })
	f.assertDelivered("logs/otlp", storedQueueIDs["otlp"][1:])
	assert.FileExists(t, damagedPath+".corrupt")
	assert.FileExists(t, f.getQueuePath("exporter_kafka__logs"))
}
