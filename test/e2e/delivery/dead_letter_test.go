package delivery

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

func listDeadLetterFiles(collector *testharness.Collector) []string {
	paths, _ := filepath.Glob(filepath.Join(collector.StateDir, "agentcat", "*", "dead-letter*.jsonl"))
	return paths
}

func readDeadLetters(t *testing.T, collector *testharness.Collector) string {
	paths := listDeadLetterFiles(collector)
	require.Len(t, paths, 1)
	content, err := os.ReadFile(paths[0])
	require.NoError(t, err)
	return string(content)
}

// rejectEvent returns a Fault that responds 400 to the test event with that index.
func rejectEvent(index int) testharness.Fault {
	return func(w http.ResponseWriter, r *http.Request, body rawjson.Value) bool {
		return body.Get("id").Str() == testharness.FormatEventID(index) && testharness.RespondWithStatus(http.StatusBadRequest)(w, r, body)
	}
}

func TestDeadLetterReplay(t *testing.T) {
	for name, replay := range map[string]func(t *testing.T, collector *testharness.Collector) (resentRecordCount int){
		"ingest API": func(t *testing.T, collector *testharness.Collector) int {
			collector.Send(readDeadLetters(t, collector))
			return 1
		},
		"replay directory": func(t *testing.T, collector *testharness.Collector) int {
			path := listDeadLetterFiles(collector)[0]
			replayPath := filepath.Join(filepath.Dir(path), "replay", filepath.Base(path))
			require.NoError(t, os.Rename(path, replayPath))
			collector.WaitForOutput("Replayed a dead-letter file")
			assert.NoFileExists(t, replayPath)
			return 0
		},
	} {
		t.Run(name, func(t *testing.T) {
			collector := startCollector(t, testharness.StandardConfig, shortBackoffConfig)
			collector.API.SetFault(rejectEvent(2))
			sendEvents(collector, 0, 5)
			collector.Send(`{"event_type":"mcp:ping"}`)
			collector.WaitForMetric(4, "otelcol_agentcat_events_delivered")
			collector.WaitForMetric(1, "otelcol_agentcat_events_set_aside", `reason="rejected"`)
			collector.WaitForMetric(4, "otelcol_exporter_sent_log_records", `exporter="agentcat"`)
			collector.WaitForMetric(1, "otelcol_exporter_send_failed_log_records", `exporter="agentcat"`)
			assert.EqualValues(t, 1, collector.GetMetric("otelcol_agentcat_events_skipped", `reason="no_project"`))
			assert.EqualValues(t, 6, collector.GetMetric("otelcol_agentcat_events_received"))

			collector.API.SetFault(nil)
			resentRecordCount := replay(t, collector)
			replayed := collector.API.WaitForEvents(t, 5)[4]
			assert.Equal(t, testharness.FormatEventID(2), replayed.Get("id").Str())
			assert.Equal(t, collector.API.GetEvents()[0].Get("response"), replayed.Get("response"))
			assert.Len(t, collector.OTLP.GetRecords(), 6+resentRecordCount)
		})
	}
}

func TestFullDeadLetterFiles(t *testing.T) {
	collector := startCollector(t, agentcatOnlyConfig, shortBackoffConfig)
	collector.API.SetFault(rejectEvent(0))
	sendEvents(collector, 0, 5)
	collector.WaitForMetric(1, "otelcol_agentcat_events_set_aside")
	activePath := listDeadLetterFiles(collector)[0]
	const rotatedFileCount, maxFileBytes = 7, 16 << 20
	getRotatedPath := func(index int) string {
		return filepath.Join(filepath.Dir(activePath), fmt.Sprintf("dead-letter.%d.jsonl", index+1))
	}
	for index := range rotatedFileCount {
		require.NoError(t, os.WriteFile(getRotatedPath(index), []byte(testharness.NewEvent(100+index, "")+"\n"), 0o600))
	}
	require.NoError(t, os.WriteFile(activePath, []byte(strings.Repeat("\n", maxFileBytes)), 0o600))

	collector.API.SetFault(rejectEvent(5))
	sendEvents(collector, 5, 10)
	collector.WaitForOutput("dead-letter files are full")
	collector.WaitForMetric(1, "otelcol_agentcat_queue_events")
	for index := range rotatedFileCount {
		require.NoError(t, os.Rename(getRotatedPath(index), filepath.Join(filepath.Dir(activePath), "replay", fmt.Sprint(index))))
	}
	collector.WaitForMetric(2, "otelcol_agentcat_events_set_aside")
	collector.API.WaitForEvents(t, 8+rotatedFileCount)
}

func TestPersistentFailureIsolation(t *testing.T) {
	const failingCount = 500 // several times the number of concurrent requests
	collector := startCollector(t, agentcatOnlyConfig, shortBackoffConfig)
	collector.API.SetFault(func(w http.ResponseWriter, r *http.Request, body rawjson.Value) bool {
		return body.Get("id").Str() < testharness.FormatEventID(failingCount) && testharness.RespondWithStatus(http.StatusInternalServerError)(w, r, body)
	})
	sendEvents(collector, 0, failingCount+50)
	collector.API.WaitForEvents(t, 50)
	nextIndex := failingCount + 50
	testharness.WaitUntil(t, "all failing events to be dead-lettered", func() bool {
		sendEvents(collector, nextIndex, nextIndex+1)
		nextIndex++
		deadLetterCount, _ := collector.LookupMetric("otelcol_agentcat_events_set_aside", `reason="keeps_failing"`)
		return deadLetterCount == failingCount
	})
	assert.Equal(t, failingCount, strings.Count(readDeadLetters(t, collector), "\n"))
	collector.API.WaitForEvents(t, nextIndex-failingCount)
}
