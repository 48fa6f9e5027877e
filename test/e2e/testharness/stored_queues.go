package testharness

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// NewStateWithStoredQueues returns a state directory with the queues/ that release 2e0c17b left. They hold
// the events 100 to 104 for otlp.yaml, 200 to 204 for honeycomb.yaml, and 300 to 304 for Kafka.
func NewStateWithStoredQueues(t testing.TB) string {
	stateDirectory := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(stateDirectory, "queues"), 0o700))
	paths, err := filepath.Glob(ResolveRepositoryPath("testdata", "stored", "queues", "*.gz"))
	require.NoError(t, err)
	for _, path := range paths {
		file, err := os.Open(path)
		require.NoError(t, err)
		reader, err := gzip.NewReader(file)
		require.NoError(t, err)
		content, err := io.ReadAll(reader)
		require.NoError(t, err)
		require.NoError(t, file.Close())
		require.NoError(t, os.WriteFile(filepath.Join(stateDirectory, "queues", strings.TrimSuffix(filepath.Base(path), ".gz")), content, 0o600))
	}
	return stateDirectory
}
