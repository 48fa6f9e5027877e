package ui_test

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/notes"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == notes.Argument {
		fmt.Fprintln(os.Stderr, "opened the notebook")
	}
	notes.ServeIfRequested()
	os.Exit(m.Run())
}

func formatEvents(first, count int) string {
	var lines strings.Builder
	for n := first; n < first+count; n++ {
		fmt.Fprintln(&lines, testharness.NewEvent(n, "pears"))
	}
	return lines.String()
}

func TestTokenIsOnlyInPrintedURL(t *testing.T) {
	t.Parallel()
	token := rand.Text()
	c := newCollector()
	c.Env = []string{"OTELCOL_MCP_UI_TOKEN=" + token}
	c.Start(t)
	assert.Equal(t, token, c.GetUIURL().Query().Get("token"))
	assert.NotContains(t, c.GetOutput(), "service.instance.id")
	_, page := c.RequestUI("/?token=" + token)
	assert.Contains(t, page, "curl "+c.GetURL()+"/v1/public/events/")
	c.Send(testharness.NewEvent(1, "pears"))
	c.WaitForStoredEvents(1)

	request, err := http.NewRequest(http.MethodGet, c.GetUIURL().String(), nil)
	require.NoError(t, err)
	request.Host = "other.example"
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	response.Body.Close()
	assert.Equal(t, http.StatusForbidden, response.StatusCode)

	c.Stop()
	assert.Equal(t, 1, strings.Count(c.GetOutput(), token))
	assert.NotContains(t, c.ReadStateFiles(), token)
	assert.NotContains(t, c.ReadStateFiles(), testharness.NewToken(1))
}

func TestReloadKeepsTokenAndPort(t *testing.T) {
	t.Parallel()
	c := newCollector()
	c.Env = []string{"OTELCOL_MCP_UI_ENDPOINT=" + testharness.ReserveAddress(t)}
	c.Start(t)
	loginURL := c.GetUIURL()
	require.NoError(t, c.GetProcess().Signal(syscall.SIGHUP))
	testharness.WaitUntil(t, "the reload", func() bool { return strings.Count(c.GetOutput(), "Everything is ready") == 2 })
	assert.Equal(t, loginURL, c.GetUIURL())
	c.Send(testharness.NewEvent(1, "pears"))
	c.WaitForStoredEvents(1)
}

// TestRunAcrossWrappedServers passes a password from one real server to another, each behind mcptap.
func TestRunAcrossWrappedServers(t *testing.T) {
	t.Parallel()
	c := newCollector().Start(t)
	password := "Vq7" + rand.Text()[:14] + "x2"
	callTool := func(serverName, tool string, arguments map[string]string) {
		cmd := exec.Command(testharness.FindBinary(t, "mcptap"), "--endpoint", c.GetURL(), "--name", serverName, "--", os.Args[0], notes.Argument)
		cmd.Env = append(os.Environ(), statedir.Variable+"="+c.StateDir)
		client := mcp.NewClient(&mcp.Implementation{Name: "test-client", Version: "1"}, nil)
		session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
		require.NoError(t, err)
		defer session.Close()
		_, err = session.ListTools(t.Context(), nil)
		require.NoError(t, err)
		_, err = session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
		require.NoError(t, err)
		testharness.WaitUntil(t, "the call", func() bool { return searchEvents(c, "tool:"+tool) != "[]" })
	}
	callTool("vault", "login", map[string]string{"user": "test", "password": password})
	callTool("archive", "import", map[string]string{"url": "https://test:" + password + "@notes.example/all"})

	sessions := c.QueryUI("sessions").Get("sessions")
	require.Equal(t, []string{`["vault","archive"]`}, listTexts(sessions, "servers"))
	timeline := c.QueryUI("sessions/" + listTexts(sessions, "id")[0]).Get("events")
	assert.Regexp(t, `login.*import`, strings.Join(listTexts(timeline, "target"), " "))
	assert.Contains(t, listTexts(timeline, "summary"), "opened the notebook")
	_, page := c.RequestUI("/security")
	assert.Regexp(t, `arguments of .*vault\.login.*, then error of .*vault\.login.*, then arguments of .*archive\.import`, page)
	assert.Contains(t, listTexts(c.QueryUI("tools").Get("tools"), "name"), "translate")
	assert.NotContains(t, page+c.ReadStateFiles(), password)
}

func TestSessionExportRoundTrip(t *testing.T) {
	t.Parallel()
	source := startWithSample(t)
	sessionID := listTexts(searchEvents(source, "tool:create_entities"), "session")[0]
	status, export := source.RequestUI("/api/v1/sessions/" + sessionID + "/export")
	require.Equal(t, http.StatusOK, status)

	destination := newCollector().Start(t)
	destination.Send(export)
	destination.WaitForStoredEvents(strings.Count(export, "\n"))
	for _, member := range []string{"id", "time", "server", "summary", "has_secret"} {
		expected := listTexts(source.QueryUI("sessions/"+sessionID).Get("events"), member)
		assert.Equal(t, expected, listTexts(destination.QueryUI("sessions/"+sessionID).Get("events"), member))
	}
	assert.Regexp(t, `"read_file".*"create_entities"`, string(destination.QueryUI("security").Get("credentials")))
}

func TestForeignSpanAppearsOnce(t *testing.T) {
	t.Parallel()
	otlpAddress := testharness.ReserveAddress(t)
	c := newCollector(fmt.Sprintf(`{receivers: {otlp: {protocols: {http: {endpoint: %q}}}}, service::pipelines::traces::receivers: [mcp, otlp]}`, otlpAddress)).Start(t)
	password := "quince-" + rand.Text()[:8]
	for _, spanID := range []string{"0000000000000001", "0000000000000001", "0000000000000002"} {
		status, body := testharness.Post("http://"+otlpAddress+"/v1/traces", "application/json", fmt.Sprintf(`{"resourceSpans":[{
			"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"weather"}}]},"scopeSpans":[{"spans":[{
			"traceId":"00000000000000000000000000000001","spanId":%q,"kind":2,"name":"tools/call forecast",
			"startTimeUnixNano":"1767225600000000000","endTimeUnixNano":"1767225600250000000","attributes":[
			{"key":"mcp.method.name","value":{"stringValue":"tools/call"}},{"key":"gen_ai.tool.name","value":{"stringValue":"forecast"}},
			{"key":"gen_ai.tool.call.arguments","value":{"stringValue":"{\"city\":\"Lisbon\",\"password\":\"%s\"}"}}]}]}]}]}`, spanID, password))
		require.Equal(t, http.StatusOK, status, body)
	}
	c.WaitForStoredEvents(2)
	assert.Equal(t, []string{"250", "250"}, listTexts(searchEvents(c, "lisbon server:weather tool:forecast"), "duration_ms"))
	assert.NotContains(t, c.ReadStateFiles(), password)
}

func TestEventsSurviveSIGKILLOnce(t *testing.T) {
	t.Parallel()
	const roundCount, eventsPerRound = 3, 400
	c := newCollector()
	for round := range roundCount {
		c.Start(t)
		c.Send(formatEvents(0, (round+1)*eventsPerRound)) // repeats the earlier rounds
		time.Sleep(time.Duration(round) * 60 * time.Millisecond)
		c.Kill()
	}
	c.Start(t)
	c.Send(testharness.NewEvent(roundCount*eventsPerRound, "plums"))
	testharness.WaitUntil(t, "the last event", func() bool { return searchEvents(c, "plums") != "[]" })
	assert.EqualValues(t, fmt.Sprint(roundCount*eventsPerRound+1), c.QueryUI("overview").Get("total", "calls"))
	assert.NotContains(t, c.GetOutput(), "damaged")
}

func TestDamagedStore(t *testing.T) {
	t.Parallel()
	c := newCollector().Start(t)
	c.Send(testharness.NewEvent(1, "pears"))
	c.WaitForStoredEvents(1)
	c.Stop()
	path := filepath.Join(c.StateDir, "store", "events.db")
	require.NoError(t, os.WriteFile(path, []byte(strings.Repeat("not a database\n", 1000)), 0o600))
	c.Start(t)
	c.Send(testharness.NewEvent(2, "plums"))
	testharness.WaitUntil(t, "the new event", func() bool { return searchEvents(c, "plums") != "[]" })
	assert.FileExists(t, path+".corrupt")
	assert.Contains(t, c.GetOutput(), "The store was damaged")
}

func TestUnusableStoreDoesNotStopRecording(t *testing.T) {
	t.Parallel()
	const batchCount, batchSize = 40, 20 // several times the size of the journal
	c := newCollector(`connectors::journal::max_bytes: 400000`)
	c.API = testharness.StartMockAPI(t)
	c.StateDir = t.TempDir()
	obstacle := filepath.Join(c.StateDir, "store")
	require.NoError(t, os.WriteFile(obstacle, nil, 0o600))
	c.Start(t)
	for i := range batchCount {
		c.Send(formatEvents(i*batchSize, batchSize))
		testharness.WaitUntil(t, "the delivery", func() bool { return len(c.API.GetToolCalls()) == (i+1)*batchSize })
	}
	_, page := c.RequestUI("/delivery")
	assert.Regexp(t, `(?s)logs/store.*failing.*not a directory`, page)

	require.NoError(t, os.Remove(obstacle))
	c.Send(testharness.NewEvent(batchCount*batchSize, "plums"))
	testharness.WaitUntil(t, "the store to recover", func() bool { return searchEvents(c, "plums") != "[]" })
}

func TestOccupiedPort(t *testing.T) {
	t.Parallel()
	endpoint := testharness.ReserveAddress(t)
	var hosts []string
	for n := range 2 {
		c := newCollector()
		c.Env = []string{"OTELCOL_MCP_UI_ENDPOINT=" + endpoint}
		c.Start(t)
		c.Send(testharness.NewEvent(n, "pears"))
		c.WaitForStoredEvents(1)
		assert.Equal(t, []string{testharness.FormatEventID(n)}, listTexts(searchEvents(c, "pears"), "id"))
		hosts = append(hosts, c.GetUIURL().Host)
	}
	assert.Equal(t, endpoint, hosts[0])
	assert.NotEqual(t, endpoint, hosts[1])
}

func TestContainerServesUIOnlyIfAsked(t *testing.T) {
	t.Parallel()
	for _, setting := range []string{"OTELCOL_MCP_UNRELATED=", "OTELCOL_MCP_UI_ENABLED=true"} {
		endpoint := testharness.ReserveAddress(t)
		c := newCollector(testharness.ResolveRepositoryPath("deploy", "docker", "container.yaml"), testharness.LoopbackConfig)
		c.Env = []string{"OTELCOL_MCP_UI_ENDPOINT=" + endpoint, setting}
		c.Start(t)
		c.Send(testharness.NewEvent(1, "pears"))
		if strings.HasSuffix(setting, "true") {
			c.WaitForStoredEvents(1)
			continue
		}
		c.WaitForOutput("search")
		_, err := net.Dial("tcp", endpoint)
		assert.Error(t, err)
		assert.NoDirExists(t, filepath.Join(c.StateDir, "store"))
	}
}

func TestOtherDeploymentsDisableUI(t *testing.T) {
	for path, expected := range map[string]string{
		"config/hardened.yaml":               "mcp_ui:\n    enabled: ${env:OTELCOL_MCP_UI_ENABLED:-false}",
		"deploy/docker/Dockerfile":           "ENV OTELCOL_MCP_UI_ENABLED=false",
		"deploy/kubernetes/sidecar.yaml":     `{name: OTELCOL_MCP_UI_ENABLED, value: "false"}`,
		"deploy/systemd/otelcol-mcp.service": "Environment=OTELCOL_MCP_UI_ENABLED=false",
		"config/fleet/edge.yaml":             "",
		"config/fleet/gateway.yaml":          "",
	} {
		content, err := os.ReadFile(testharness.ResolveRepositoryPath(path))
		require.NoError(t, err)
		if expected == "" {
			assert.NotContains(t, string(content), "mcp_ui", path)
		} else {
			assert.Contains(t, string(content), expected, path)
		}
	}
}

func TestMarkupStaysTextInAPI(t *testing.T) {
	t.Parallel()
	c := newCollector().Start(t)
	sendMarkupEvents(c)
	assert.Equal(t, []string{markupText}, listTexts(searchEvents(c, "status:error injected"), "event", "user_intent"))
	assert.Equal(t, []string{markupText}, listTexts(c.QueryUI("tools").Get("tools"), "name"))
	assert.Regexp(t, `^ses_\w+$`, listTexts(c.QueryUI("sessions").Get("sessions"), "id")[0])
}
