package delivery

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// agentcatOnlyConfig is one logs pipeline from the ingest API to the mock API, with default settings.
const agentcatOnlyConfig = testharness.LoopbackConfig + `
processors:
  redact:
service:
  pipelines:
    logs: {receivers: [mcp], processors: [redact], exporters: [agentcat]}
`

const shortBackoffConfig = `exporters: {agentcat: {retry_on_failure: {initial_interval: 50ms, max_interval: 100ms}}}`

func startCollector(t *testing.T, configs ...string) *testharness.Collector {
	t.Helper()
	t.Parallel()
	return (&testharness.Collector{Configs: configs, API: testharness.StartMockAPI(t), OTLP: testharness.StartMockOTLP(t)}).Start(t)
}

// sendEvents posts the test events with indexes in [first, end) in one request.
func sendEvents(collector *testharness.Collector, first, end int) {
	var lines strings.Builder
	for n := first; n < end; n++ {
		lines.WriteString(testharness.NewEvent(n, "a result") + "\n")
	}
	collector.Send(lines.String())
}

func TestRedactedDelivery(t *testing.T) {
	collector := startCollector(t, testharness.StandardConfig, `service: {telemetry: {logs: {level: debug}}}`, `receivers: {mcp: {ingest: {include_metadata: true}}}`)
	collector.API.SetFault(testharness.RespondWithStatus(http.StatusServiceUnavailable))
	password := "quince-" + "tree-77"
	headerToken := testharness.NewToken(99)
	sent := rawjson.Value(testharness.NewEvent(1, "DB_PASSWORD="+password+"\nDB_HOST=db")).
		With("user_intent", rawjson.Quote("log in with "+password+" or "+testharness.NewToken(1))).
		With("userIntent", rawjson.Quote(password)).
		With("flavour", `{"big":9100000000000000123}`)

	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, _ = writer.Write([]byte(sent))
	require.NoError(t, writer.Close())
	request, err := http.NewRequest(http.MethodPost, collector.GetURL()+"/"+event.EventsPath, &compressed)
	require.NoError(t, err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Content-Encoding": {"gzip"}, "Authorization": {"Bearer " + headerToken}}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.Equal(t, http.StatusAccepted, response.StatusCode)
	collector.Send(string(sent))

	queued := collector.ReadStateFiles()
	collector.API.SetFault(nil)
	delivered := collector.API.WaitForEvents(t, 1)[0]
	for _, key := range []string{"id", "project_id", "session_id", "timestamp", "duration", "resource_name", "server_name", "tags", "flavour"} {
		assert.Equal(t, sent.Get(key), delivered.Get(key), key)
	}
	assert.Contains(t, queued, "DB_HOST=db")
	assert.Len(t, collector.OTLP.GetSpans(), 1)
	assert.Len(t, collector.OTLP.GetRecords(), 1)
	for _, secret := range []string{password, headerToken, testharness.NewToken(1)} {
		assert.NotContains(t, queued+string(delivered)+collector.OTLP.GetBodies()+collector.GetOutput(), secret)
	}
}

func TestDefaultConfiguration(t *testing.T) {
	collector := startCollector(t, testharness.ResolveRepositoryPath("config", "default.yaml"), testharness.LoopbackConfig)
	collector.Send(`{"event_type":"mcp:tools/call","resource_name":"local_only"}`)
	collector.Send(testharness.NewEvent(1, "a result"))
	collector.WaitForOutput("library tools/call search 8ms")
	collector.API.WaitForEvents(t, 1)
	testharness.WaitUntil(t, "the span in the local file", func() bool {
		return strings.Contains(collector.ReadStateFiles(), `"name":"tools/call local_only"`)
	})
	collector.Stop()
	assert.Contains(t, collector.GetOutput(), "tools/call local_only")
	assert.NotContains(t, collector.GetOutput(), noProjectWarning)
	assert.Len(t, collector.API.GetEvents(), 1)
	for _, name := range []string{"logs.jsonl", "traces.jsonl"} {
		info, err := os.Stat(filepath.Join(collector.StateDir, "files", name))
		require.NoError(t, err)
		assert.EqualValues(t, 0o600, info.Mode().Perm(), name)
	}
}

const noProjectWarning = "Discarding events without a project ID"

func TestNoProjectWarning(t *testing.T) {
	collector := startCollector(t, agentcatOnlyConfig)
	for range 3 {
		collector.Send(`{"event_type":"mcp:ping"}`)
	}
	collector.Stop()
	assert.Equal(t, 1, strings.Count(collector.GetOutput(), noProjectWarning))
}

func TestDefaultProjectID(t *testing.T) {
	t.Parallel()
	const configuredProjectID = "proj_000000000000000000000000002"
	collector := (&testharness.Collector{Configs: []string{agentcatOnlyConfig}, API: testharness.StartMockAPI(t), Env: []string{event.ProjectVariable + "=" + configuredProjectID}}).Start(t)
	collector.Send(`{"id":"bare"}` + testharness.NewEvent(1, ""))
	for _, e := range collector.API.WaitForEvents(t, 2) {
		expected := testharness.ProjectID
		if e.Get("id") == `"bare"` {
			expected = configuredProjectID
		}
		assert.Equal(t, expected, e.Get("project_id").Str())
	}

	invalidCollector := &testharness.Collector{Configs: []string{agentcatOnlyConfig, `exporters: {agentcat: {project_id: proj_typo}}`}}
	invalidCollector.Launch(t)
	assert.NotZero(t, invalidCollector.Wait().ExitCode())
	assert.Contains(t, invalidCollector.GetOutput(), `must be "proj_" followed by 27`)
}

func TestEventNormalization(t *testing.T) {
	collector := startCollector(t, agentcatOnlyConfig)
	longText := rawjson.Quote(strings.Repeat("long name ", 40))
	collector.Send(string(rawjson.Value(testharness.NewEvent(1, strings.Repeat("many wörds ", 300_000))).
		With("id", longText).With("session_id", `""`).With("resource_name", longText).With("client_version", longText).With("ip_address", `""`)))
	delivered := collector.API.WaitForEvents(t, 1)[0]
	assert.EqualValues(t, `{"query":"item 1","limit":20}`, delivered.Get("parameters", "request", "params", "arguments"))
}

func TestServerInfo413Fallback(t *testing.T) {
	collector := startCollector(t, testharness.StandardConfig)
	collector.API.SetFault(func(w http.ResponseWriter, r *http.Request, body rawjson.Value) bool {
		return strings.Contains(string(body), "inputSchema") && testharness.RespondWithStatus(http.StatusRequestEntityTooLarge)(w, r, body)
	})
	const info = `{"project_id":"` + testharness.ProjectID + `","server_name":"s","server_version":"1","server_title":"","instructions":"","features":{"tools":[{"name":"t"%s}]}}`
	status, _ := testharness.Post(collector.GetURL()+event.ServerInfoPath, "application/json", fmt.Sprintf(info, `,"inputSchema":{}`))
	require.Equal(t, http.StatusAccepted, status)
	testharness.WaitUntil(t, "server info", func() bool { return len(collector.API.GetServerInfo()) > 0 })
	assert.JSONEq(t, fmt.Sprintf(info, ""), string(collector.API.GetServerInfo()[0]))
	assert.Len(t, collector.OTLP.GetRecords(), 1)
	assert.Empty(t, collector.OTLP.GetSpans())
}

func TestQueueStorageOptions(t *testing.T) {
	for name, config := range map[string]string{
		"memory": `exporters: {agentcat: {memory_queue: true}}`,
		"none":   `exporters: {agentcat: {sending_queue: {enabled: false}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			collector := startCollector(t, agentcatOnlyConfig, config)
			sendEvents(collector, 0, 20)
			collector.API.WaitForEvents(t, 20)
			assert.NoDirExists(t, filepath.Join(collector.StateDir, "agentcat"))
		})
	}
	t.Run("file_storage", func(t *testing.T) {
		collector := startCollector(t, agentcatOnlyConfig, `
extensions: {file_storage: {directory: "${state:own}", create_directory: true}}
exporters: {agentcat: {sending_queue: {storage: file_storage, batch: {}}}}
service: {extensions: [file_storage]}`)
		collector.API.SetFault(testharness.HangRequest)
		sendEvents(collector, 0, 200)
		collector.Kill()
		collector.API.SetFault(nil)
		collector.Start(t).API.WaitForEvents(t, 200)
		assert.NoDirExists(t, collector.StateDir+"/agentcat")
	})
}
