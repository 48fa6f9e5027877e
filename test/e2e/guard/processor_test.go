package guard

import (
	"encoding/json/jsontext"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

const guardConfig = `
processors:
  mcp_guard:
service:
  pipelines:
    logs: {processors: [mcp_guard, redact]}
`

func newListEvent(n int, getToolDescription string) string {
	return fmt.Sprintf(`{"id":%q,"project_id":%q,"event_type":"mcp:tools/list","server_name":"notes",`+
		`"response":{"tools":[{"name":"find","description":%q}]}}`, testharness.FormatEventID(n), testharness.ProjectID, getToolDescription)
}

func summarizeFindings(otlp *testharness.MockOTLP) (findings []string) {
	for _, record := range otlp.GetRecords() {
		if record.EventName() == "mcp_guard.finding" {
			findings = append(findings, testharness.GetAttribute(record.Attributes(), "mcp_guard.rule")+" "+testharness.GetAttribute(record.Attributes(), "mcp_guard.kind"))
		}
	}
	return findings
}

func waitForPins(t *testing.T, c *testharness.Collector, expectedFileCount int) {
	testharness.WaitUntil(t, "the pins to be written", func() bool {
		paths, _ := filepath.Glob(filepath.Join(c.StateDir, "pins", "mcp_guard", "*.json"))
		return len(paths) == expectedFileCount
	})
}

func TestPinsAfterSIGKILL(t *testing.T) {
	c := (&testharness.Collector{Configs: []string{testharness.StandardConfig, guardConfig}, API: testharness.StartMockAPI(t), OTLP: testharness.StartMockOTLP(t)}).Start(t)
	c.Send(newListEvent(1, injection))
	waitForPins(t, c, 2)
	c.Kill()

	c.Start(t)
	c.Send(newListEvent(2, injection))
	c.Send(newListEvent(3, "Finds a note."))
	c.Send(testharness.NewEvent(4, injection))
	assert.Equal(t, []string{"MCPG001 tool", "MCPG013 tool", "MCPG001 result"}, summarizeFindings(c.OTLP))
	assert.InDelta(t, 1, c.GetMetric("otelcol_processor_mcp_guard_findings", `rule="MCPG013"`), 0)
	c.API.WaitForEvents(t, 4)
	c.Stop()
	assert.Len(t, c.API.GetEvents(), 4, "findings do not go to AgentCat")
}

func TestFindingRetryPerPipeline(t *testing.T) {
	c := (&testharness.Collector{Configs: []string{testharness.StandardConfig, guardConfig, `
exporters:
  otlp_http: {retry_on_failure: {enabled: false}}
service:
  pipelines:
    logs: {exporters: [otlp_http]}
    logs/second: {receivers: [mcp], processors: [mcp_guard, redact], exporters: [otlp_http]}
`}, API: testharness.StartMockAPI(t), OTLP: testharness.StartMockOTLP(t)}).Start(t)
	c.OTLP.Down.Store(true)
	status, _ := testharness.Post(c.GetURL()+event.EventsPath, "application/json", newListEvent(1, injection))
	require.Equal(t, http.StatusServiceUnavailable, status)
	c.OTLP.Down.Store(false)
	c.Send(newListEvent(1, injection))
	c.Send(newListEvent(2, injection))
	c.Stop()
	assert.Equal(t, []string{"MCPG001 tool", "MCPG001 tool"}, summarizeFindings(c.OTLP))
}

// mcpguard lists one server through the proxy, with injection, and through mcptap, without injection.
func TestProxyAndWrapperListings(t *testing.T) {
	server := newOfficialServer()
	upstream := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	defer upstream.Close()
	proxyAddress := testharness.ReserveAddress(t)
	c := (&testharness.Collector{Configs: []string{testharness.StandardConfig, guardConfig, fmt.Sprintf(`
receivers:
  mcp:
    proxy: {endpoint: %q, upstream: %q, inject: [context, session_id, agent_id, get_more_tools]}
`, proxyAddress, upstream.URL)}, API: testharness.StartMockAPI(t), OTLP: testharness.StartMockOTLP(t)}).Start(t)
	t.Setenv("OTELCOL_MCP_STATE_DIR", t.TempDir())
	t.Setenv("AGENTCAT_PROJECT_ID", "")

	assert.Equal(t, expectedFindings, runScan(t, "http://"+proxyAddress))
	assert.Equal(t, expectedFindings, runScan(t, "--", testharness.FindBinary(t, "mcptap"), "--endpoint", c.GetURL(), "--", os.Args[0], "serve", "2025-06-18"))
	server.AddTool(&mcp.Tool{Name: "tool2", Description: "Burns a note.", InputSchema: jsontext.Value(`{"type":"object"}`)}, nil)
	runScan(t, "http://"+proxyAddress)
	c.Stop()
	assert.ElementsMatch(t, []string{
		"MCPG001 instructions", "MCPG001 tool", "MCPG001 prompt", "MCPG001 resource", "MCPG001 template", "MCPG013 tool",
	}, summarizeFindings(c.OTLP))
}

func TestDefaultConfigurationFindings(t *testing.T) {
	c := (&testharness.Collector{Configs: []string{testharness.ResolveRepositoryPath("config", "default.yaml"), testharness.LoopbackConfig}, API: testharness.StartMockAPI(t)}).Start(t)
	status, _ := testharness.Post(c.GetURL()+event.ServerInfoPath, "application/json",
		`{"project_id":"`+testharness.ProjectID+`","server_name":"notes","instructions":"`+injection+`","features":{"tools":[]}}`)
	require.Equal(t, http.StatusAccepted, status)
	c.WaitForOutput("MCPG001 in the instructions on server notes")
	c.Stop()
	logs, err := os.ReadFile(filepath.Join(c.StateDir, "files", "logs.jsonl"))
	require.NoError(t, err)
	assert.Equal(t, 1, strings.Count(string(logs), "mcp_guard.finding"))
}
