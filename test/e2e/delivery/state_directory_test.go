package delivery

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

func listQueueFiles(collector *testharness.Collector) []string {
	paths, _ := filepath.Glob(filepath.Join(collector.StateDir, "agentcat", "*", "*.queue"))
	return paths
}

// newCollectorWithBacklog returns a killed collector that has eventCount events queued. Its mock API has no fault.
func newCollectorWithBacklog(t *testing.T, eventCount int) *testharness.Collector {
	collector := startCollector(t, agentcatOnlyConfig)
	collector.API.SetFault(testharness.HangRequest)
	sendEvents(collector, 0, eventCount)
	collector.Kill()
	collector.API.SetFault(nil)
	return collector
}

// A limit on file size fails writes as a full disk does, and needs no privilege.
func TestFileSizeLimit(t *testing.T) {
	t.Parallel()
	collector := &testharness.Collector{Configs: []string{agentcatOnlyConfig}, API: testharness.StartMockAPI(t), Prefix: []string{"sh", "-c", `ulimit -f 1000 && exec "$@"`, "sh"}}
	collector.API.SetFault(testharness.ResetConnection)
	acceptedCount := fillQueue(t, collector.Start(t), strings.Repeat("some words ", 1000))
	collector.WaitForOutput("free space")
	collector.Kill()
	collector.API.SetFault(nil)
	assert.Len(t, collector.Start(t).API.WaitForEvents(t, acceptedCount), acceptedCount)
	assert.NotContains(t, collector.GetOutput(), "corrupt", "a failed write must not leave a partial record")
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	collector := &testharness.Collector{Configs: []string{agentcatOnlyConfig}, API: testharness.StartMockAPI(t), StateDir: mountSmallDisk(t, "1m")}
	collector.API.SetFault(testharness.ResetConnection)
	acceptedCount := fillQueue(t, collector.Start(t), strings.Repeat("some words ", 1000))
	collector.Kill()
	collector.API.SetFault(nil)
	collector.Start(t).API.WaitForEvents(t, acceptedCount)
	collector.WaitForMetric(0, "otelcol_agentcat_queue_events")
	sendEvents(collector, acceptedCount, acceptedCount+50)
}

func TestCorruptQueueFile(t *testing.T) {
	collector := newCollectorWithBacklog(t, 100)
	file, err := os.OpenFile(listQueueFiles(collector)[0], os.O_WRONLY, 0)
	require.NoError(t, err)
	_, err = file.WriteAt(make([]byte, 100), 200)
	require.NoError(t, err)
	require.NoError(t, file.Close())

	collector.Start(t).API.WaitForEvents(t, 99)
	collector.WaitForOutput(file.Name() + ".corrupt")
	assert.FileExists(t, file.Name()+".corrupt")
	assert.Zero(t, collector.API.CountCopies(testharness.FormatEventID(0)))
}

func TestUnwritableStateDirectory(t *testing.T) {
	t.Parallel()
	notADirectory := filepath.Join(t.TempDir(), "file") // unlike file permissions, this also fails for root
	require.NoError(t, os.WriteFile(notADirectory, nil, 0o600))
	for _, configs := range [][]string{{agentcatOnlyConfig}, {testharness.ResolveRepositoryPath("config", "default.yaml"), testharness.LoopbackConfig}} {
		collector := &testharness.Collector{Configs: configs, StateDir: notADirectory}
		collector.Launch(t)
		assert.NotZero(t, collector.Wait().ExitCode())
		assert.Contains(t, collector.GetOutput(), notADirectory)
		assert.Contains(t, collector.GetOutput(), "set "+statedir.Variable)
	}
}

func TestStateDirectoryLock(t *testing.T) {
	first := startCollector(t, agentcatOnlyConfig)
	second := &testharness.Collector{Configs: first.Configs, API: first.API, StateDir: first.StateDir}
	second.Launch(t)
	assert.NotZero(t, second.Wait().ExitCode())
	assert.Contains(t, second.GetOutput(), "in use by another collector; stop that one, or give each its own "+statedir.Variable)
	sendEvents(first, 0, 1)
	first.API.WaitForEvents(t, 1)
}

func TestOrphanedQueue(t *testing.T) {
	collector := newCollectorWithBacklog(t, 30)
	orphanedQueue := listQueueFiles(collector)[0]
	collector.API = testharness.StartMockAPI(t)
	collector.Start(t).WaitForOutput(`"events": 30`)
	assert.Contains(t, collector.GetOutput(), filepath.Dir(orphanedQueue))
	collector.Stop()
	assert.Empty(t, collector.API.GetEvents())

	// Apply the remedy from the log message.
	queueDirectories, _ := filepath.Glob(filepath.Join(collector.StateDir, "agentcat", "*"))
	for _, queueDirectory := range queueDirectories {
		if queueDirectory != filepath.Dir(orphanedQueue) {
			require.NoError(t, os.Rename(orphanedQueue, filepath.Join(queueDirectory, filepath.Base(orphanedQueue))))
		}
	}
	collector.Start(t).API.WaitForEvents(t, 30)
}

func TestReloadPreservesQueue(t *testing.T) {
	collector := startCollector(t, agentcatOnlyConfig)
	collector.API.SetFault(testharness.ResetConnection)
	sendEvents(collector, 0, 50)
	require.NoError(t, collector.GetProcess().Signal(syscall.SIGHUP))
	testharness.WaitUntil(t, "the reload", func() bool { return strings.Count(collector.GetOutput(), "Everything is ready") == 2 })
	sendEvents(collector, 50, 100)
	collector.API.SetFault(nil)
	collector.API.WaitForEvents(t, 100)
}

func TestExportLoopDetection(t *testing.T) {
	collector := startCollector(t, agentcatOnlyConfig, `exporters: {agentcat: {endpoint: "http://${env:INGEST_ADDRESS}"}}`)
	sendEvents(collector, 0, 3)
	collector.WaitForOutput("this collector's own receiver, which would be a loop")
	assert.EqualValues(t, 3, collector.GetMetric("otelcol_agentcat_events_received"))
	assert.EqualValues(t, 3, collector.GetMetric("otelcol_agentcat_queue_events"))
}

// The samples were written by the first release, and must open in every later one.
func TestStoredFormatCompatibility(t *testing.T) {
	collector := newCollectorWithBacklog(t, 1)
	queueDirectory := filepath.Dir(listQueueFiles(collector)[0])
	sample, err := os.ReadFile(testharness.ResolveRepositoryPath("testdata", "stored", "v1.queue"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(listQueueFiles(collector)[0], sample, 0o600))
	deadLetterSample, err := os.ReadFile(testharness.ResolveRepositoryPath("testdata", "stored", "v1-dead-letter.jsonl"))
	require.NoError(t, err)
	collector.Start(t).Send(string(deadLetterSample))
	collector.WaitForMetric(5, "otelcol_agentcat_events_delivered")
	assert.Len(t, collector.API.GetServerInfo(), 2)
	for id, expectedCopyCount := range map[string]int{"queued_1": 1, "queued_2": 1, "rejected": 1} {
		assert.Equal(t, expectedCopyCount, collector.API.CountCopies(id), id)
	}
	assert.NotContains(t, collector.GetOutput(), "corrupt")

	replayPath := filepath.Join(queueDirectory, "replay", "dead-letter.7.jsonl")
	require.NoError(t, os.WriteFile(replayPath, deadLetterSample, 0o600))
	collector.WaitForMetric(7, "otelcol_agentcat_events_delivered")
	assert.Len(t, collector.API.GetServerInfo(), 3)
	assert.Equal(t, 2, collector.API.CountCopies("rejected"))
}
