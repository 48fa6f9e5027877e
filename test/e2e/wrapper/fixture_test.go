// Package wrapper tests the mcptap binary between the official Go SDK's client and server, with the
// collector binary as its destination.
package wrapper

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/notes"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

const (
	handshakeRevision = mcpspec.LastHandshakeRevision
	statelessRevision = mcpspec.StatelessRevision
)

func TestMain(m *testing.M) {
	notes.ServeIfRequested()
	os.Exit(m.Run())
}

// wrapperFixture is a state directory and a collector that has not been started.
type wrapperFixture struct {
	t              *testing.T
	collector      *testharness.Collector
	endpoint       string
	stateDirectory string
	env            []string
}

func newWrapperFixture(t *testing.T) *wrapperFixture {
	t.Parallel()
	collector := &testharness.Collector{Configs: []string{testharness.StandardConfig}, API: testharness.StartMockAPI(t), OTLP: testharness.StartMockOTLP(t), Address: testharness.ReserveAddress(t)}
	return &wrapperFixture{t: t, collector: collector, endpoint: collector.GetURL(), stateDirectory: t.TempDir()}
}

// testClient is a connected MCP client. process is the command that it started.
type testClient struct {
	*mcp.ClientSession
	t        *testing.T
	process  *os.Process
	stderr   *testharness.SyncBuffer
	progress chan *mcp.ProgressNotificationParams
}

func getServerCommand(t *testing.T) []string {
	executable, err := os.Executable()
	require.NoError(t, err)
	return []string{executable, notes.Argument}
}

func (fixture *wrapperFixture) newWrapperCommand(flags ...string) *exec.Cmd {
	args := slices.Concat([]string{"--endpoint", fixture.endpoint}, flags, []string{"--"}, getServerCommand(fixture.t))
	cmd := exec.Command(testharness.FindBinary(fixture.t, "mcptap"), args...)
	cmd.Env = append(os.Environ(), statedir.Variable+"="+fixture.stateDirectory, event.ProjectVariable+"="+testharness.ProjectID)
	cmd.Env = append(cmd.Env, fixture.env...)
	return cmd
}

func (fixture *wrapperFixture) connectWrapper(revision string, flags ...string) *testClient {
	return connectClient(fixture.t, fixture.newWrapperCommand(flags...), revision)
}

func connectClient(t *testing.T, cmd *exec.Cmd, revision string) *testClient {
	client := &testClient{t: t, stderr: new(testharness.SyncBuffer), progress: make(chan *mcp.ProgressNotificationParams, 8)}
	cmd.Stderr = client.stderr
	sdkClient := mcp.NewClient(&mcp.Implementation{Name: "test-client", Version: "3.1"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { client.progress <- r.Params },
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "decline"}, nil
		},
	})
	var err error
	client.ClientSession, err = sdkClient.Connect(t.Context(), &mcp.CommandTransport{Command: cmd, TerminateDuration: testharness.DefaultTimeout},
		&mcp.ClientSessionOptions{ProtocolVersion: revision})
	require.NoError(t, err, client.stderr)
	client.process = cmd.Process
	t.Cleanup(func() { _ = client.Close() })
	return client
}

// callTool returns the result as JSON.
func (client *testClient) callTool(tool, arguments string) rawjson.Value {
	result, err := client.CallTool(client.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	require.NoError(client.t, err)
	return marshalJSON(client.t, result)
}

func (client *testClient) callSearch(prefix string, count int) (queries []string) {
	for n := range count {
		queries = append(queries, fmt.Sprint(prefix, " ", n))
		client.callTool("search", `{"query":"`+queries[n]+`"}`)
	}
	return queries
}

// killWrapper sends SIGKILL to mcptap and closes the session.
func (client *testClient) killWrapper() {
	require.NoError(client.t, client.process.Kill())
	require.Error(client.t, client.Close())
}

func marshalJSON(t *testing.T, value any) rawjson.Value {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return rawjson.Value(text)
}

func (fixture *wrapperFixture) waitForToolCalls(count int) []*event.Event {
	return fixture.collector.API.WaitForToolCalls(fixture.t, count)
}

func extractQueries(calls []*event.Event) (queries []string) {
	for _, e := range calls {
		queries = append(queries, e.ParseCall().Params.Get("arguments", "query").Str())
	}
	return queries
}

// readSpool returns the concatenated content of all spool files.
func (fixture *wrapperFixture) readSpool() (spoolContent string) {
	paths, err := filepath.Glob(filepath.Join(fixture.stateDirectory, "spool", "*", "*"))
	require.NoError(fixture.t, err)
	for _, path := range paths {
		content, _ := os.ReadFile(path) // the file may have been delivered and deleted
		spoolContent += string(content)
	}
	return spoolContent
}
