//go:build interop

// Package interop runs published Node packages against the built binaries: the AgentCat SDK, the
// official MCP SDK, its example server and the conformance suite. Run it with make interop.
package interop

import (
	"bufio"
	"encoding/json/v2"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

const (
	nodeDirectory          = "testdata/node"
	conformanceScript      = "node_modules/@modelcontextprotocol/conformance/dist/index.js"
	everythingServerScript = "node_modules/@modelcontextprotocol/server-everything/dist/index.js"
)

// proxyConfigTemplate adds the proxy to testharness.StandardConfig.
const proxyConfigTemplate = `
receivers:
  mcp:
    proxy: {endpoint: "%s", upstream: "%s", inject: [%s]}
exporters:
  agentcat: {project_id: ` + testharness.ProjectID + `}
`

// target tells a client script how to reach a server.
type target struct {
	Transport string            `json:"transport"`
	Command   []string          `json:"command,omitempty"`
	URL       string            `json:"url,omitempty"`
	Headers   map[string]string `json:"headers,omitempty"`
}

func newCollector(t *testing.T) *testharness.Collector {
	return &testharness.Collector{Configs: []string{testharness.StandardConfig}, API: testharness.StartMockAPI(t), OTLP: testharness.StartMockOTLP(t), Address: testharness.ReserveAddress(t)}
}

// startProxy starts the collector as a proxy for upstream, and returns the proxy's URL.
func startProxy(t *testing.T, collector *testharness.Collector, upstream, inject string) string {
	address := testharness.ReserveAddress(t)
	collector.Configs = append(collector.Configs, fmt.Sprintf(proxyConfigTemplate, address, upstream, inject))
	collector.Start(t)
	return "http://" + address
}

func wrapCommand(t *testing.T, collector *testharness.Collector, inject string, command ...string) []string {
	return append([]string{testharness.FindBinary(t, "mcptap"), "--endpoint", collector.GetURL(), "--project", testharness.ProjectID, "--inject", inject, "--"}, command...)
}

// newNodeCommand prepares a Node process, whose standard error is shown if the test fails.
func newNodeCommand(t *testing.T, env []string, args ...string) *exec.Cmd {
	require.DirExists(t, nodeDirectory+"/node_modules", "run `make interop`")
	stderr := new(testharness.SyncBuffer)
	home := t.TempDir() // the AgentCat SDK writes a log in the home directory
	cmd := exec.CommandContext(t.Context(), "node", args...)
	cmd.Dir = nodeDirectory
	cmd.Stderr = stderr
	cmd.WaitDelay = testharness.DefaultTimeout
	cmd.Env = slices.Concat(os.Environ(), []string{"DISABLE_DIAGNOSTICS=1", "HOME=" + home, statedir.Variable + "=" + home}, env)
	t.Cleanup(func() {
		if cmd.Process != nil && cmd.ProcessState == nil {
			_ = cmd.Wait() // the test's context has killed it
		}
		if t.Failed() {
			t.Logf("stderr of node %s:\n%.4000s", args[0], stderr)
		}
	})
	return cmd
}

var listeningPattern = regexp.MustCompile(`listening on (http://127\.0\.0\.1:\d+)\n`)

// startNodeServer starts an HTTP server and returns its URL.
func startNodeServer(t *testing.T, env []string, args ...string) (url string) {
	cmd := newNodeCommand(t, env, append([]string{"--import", "./loopback.mjs"}, args...)...)
	stdout := new(testharness.SyncBuffer)
	cmd.Stdout = stdout
	require.NoError(t, cmd.Start())
	testharness.WaitUntil(t, "the server to listen", func() bool { return listeningPattern.MatchString(stdout.String()) })
	return listeningPattern.FindStringSubmatch(stdout.String())[1]
}

// runClient returns the line that a client script prints, and a function that ends the script.
func runClient(t *testing.T, env []string, script string, server target, args ...string) (report rawjson.Value, stopClient func()) {
	encodedTarget, err := json.Marshal(server)
	require.NoError(t, err)
	cmd := newNodeCommand(t, env, append([]string{script, string(encodedTarget)}, args...)...)
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	report, err = rawjson.Parse(line)
	require.NoError(t, err)
	return report, func() {
		_ = stdin.Close() // the script may have exited already
		require.NoError(t, cmd.Wait())
	}
}

// waitForCallSpans waits until the OTLP mock has count spans of tool calls, and returns their tools.
func waitForCallSpans(t *testing.T, collector *testharness.Collector, count int) (tools []string) {
	testharness.WaitUntil(t, fmt.Sprint(count, " spans of tool calls"), func() bool {
		tools = nil
		for _, span := range collector.OTLP.GetSpans() {
			if testharness.GetAttribute(span.Attributes(), event.AttrMethod) == "tools/call" {
				tools = append(tools, testharness.GetAttribute(span.Attributes(), event.AttrToolName))
			}
		}
		return len(tools) >= count
	})
	return tools
}

func listToolNames(calls []*event.Event) (tools []string) {
	for _, e := range calls {
		tools = append(tools, e.ResourceName)
	}
	return tools
}
