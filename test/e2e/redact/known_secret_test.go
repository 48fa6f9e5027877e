package redact

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

const serveArgument = "serve-shell"

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == serveArgument {
		_ = newShellServer().Run(context.Background(), &mcp.StdioTransport{}) // it ends with its input
		return
	}
	os.Exit(m.Run())
}

type shellInput struct {
	Command string `json:"command"`
}

// newShellServer returns a server whose tools read a file, print an environment variable, and accept any command.
func newShellServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "shell", Version: "1.0.0"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "run"}, func(_ context.Context, _ *mcp.CallToolRequest, input shellInput) (*mcp.CallToolResult, any, error) {
		output := "done"
		switch program, argument, _ := strings.Cut(input.Command, " "); program {
		case "cat":
			content, err := os.ReadFile(argument)
			if err != nil {
				return nil, nil, err
			}
			output = string(content)
		case "printenv":
			output = os.Getenv(argument) + "\n"
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: output}}}, nil, nil
	})
	return server
}

func generateSecret() string {
	return "q7" + rand.Text()[:10] + "x4" + strings.ToLower(rand.Text()[:10])
}

// shellClient is a client of one shell server.
type shellClient struct {
	t       *testing.T
	session *mcp.ClientSession
}

func connectClient(t *testing.T, transport mcp.Transport) shellClient {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test-client", Version: "1"}, nil).Connect(t.Context(), transport, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return shellClient{t, session}
}

// connectWrapper starts a shell server under mcptap, with the state directory and the address of collector.
func connectWrapper(t *testing.T, collector *testharness.Collector, projectID string, env ...string) shellClient {
	executable, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.Command(testharness.FindBinary(t, "mcptap"), "--endpoint", collector.GetURL(), "--", executable, serveArgument)
	cmd.Env = append(os.Environ(), statedir.Variable+"="+collector.StateDir, event.ProjectVariable+"="+projectID)
	cmd.Env = append(cmd.Env, env...)
	return connectClient(t, &mcp.CommandTransport{Command: cmd, TerminateDuration: testharness.DefaultTimeout})
}

func (c shellClient) runCommand(command string) string {
	result, err := c.session.CallTool(c.t.Context(), &mcp.CallToolParams{Name: "run", Arguments: shellInput{command}})
	require.NoError(c.t, err)
	return result.Content[0].(*mcp.TextContent).Text
}

// readSecret has the server read a new secret from an env file.
func (c shellClient) readSecret() string { return c.readSecretAfter("") }

func (c shellClient) readSecretAfter(prefix string) string {
	path := filepath.Join(c.t.TempDir(), ".env")
	require.NoError(c.t, os.WriteFile(path, []byte(prefix+"DB_PASSWORD="+generateSecret()), 0o600))
	return strings.TrimPrefix(c.runCommand("cat "+path), prefix+"DB_PASSWORD=")
}

// formatReuse returns a command in which nothing identifies secret. label makes the command unique.
func formatReuse(label, secret string) string {
	return "open " + label + " /builds/commit-id/a" + secret + "b"
}

func newCollector(t *testing.T, configs ...string) *testharness.Collector {
	t.Parallel()
	return &testharness.Collector{
		Configs: append([]string{testharness.StandardConfig}, configs...), API: testharness.StartMockAPI(t), OTLP: testharness.StartMockOTLP(t),
		Address: testharness.ReserveAddress(t), StateDir: t.TempDir(),
	}
}

// waitForRecord returns the first log record whose body contains text.
func waitForRecord(t *testing.T, collector *testharness.Collector, text string) (found testharness.Record) {
	t.Helper()
	testharness.WaitUntil(t, "a log record with "+text, func() bool {
		for _, found = range collector.OTLP.GetRecords() {
			if strings.Contains(found.Body().Str(), text) {
				return true
			}
		}
		return false
	})
	return found
}

func assertNotExported(t *testing.T, collector *testharness.Collector, secrets ...string) {
	t.Helper()
	for destination, text := range map[string]string{
		"OTLP": collector.OTLP.GetBodies(), "AgentCat": fmt.Sprint(collector.API.GetEvents()),
		"state directory": collector.ReadStateFiles(), "collector log": collector.GetOutput(),
	} {
		for _, secret := range secrets {
			assert.False(t, strings.Contains(text, secret), "%s contains %s", destination, secret)
		}
	}
}

func TestSecretPassedBetweenWrappers(t *testing.T) {
	collector := newCollector(t)
	reader := connectWrapper(t, collector, testharness.ProjectID)
	sender := connectWrapper(t, collector, testharness.ProjectID)
	var secrets []string
	for n := range 30 {
		secrets = append(secrets, reader.readSecretAfter(fmt.Sprintf("# read%d of the file\n", n)))
		sender.runCommand(formatReuse(fmt.Sprint("call", n), secrets[n]))
	}
	require.Equal(t, len(secrets), strings.Count(collector.ReadStateFiles(), "a[REDACTED:known-secret]b"), "the spool")
	assertNotExported(t, collector, secrets...)

	collector.Start(t)
	read := waitForRecord(t, collector, "# read0 ").Attributes()
	reuse := waitForRecord(t, collector, "call0 ").Attributes()
	require.Regexp(t, "^[0-9a-f]{16}$", testharness.GetAttribute(read, event.AttrResultSecrets))
	assert.Equal(t, testharness.GetAttribute(read, event.AttrResultSecrets), testharness.GetAttribute(reuse, event.AttrRequestSecrets))
	assert.Equal(t, "known-secret", testharness.GetAttribute(reuse, event.AttrRedactRules))
	collector.WaitForMetric(float64(len(secrets)), "otelcol_processor_redact_masked", `rule="known-secret"`)
	keyFile, err := os.ReadFile(filepath.Join(collector.StateDir, "fingerprints", "key.pem"))
	require.NoError(t, err)
	assert.NotContains(t, collector.OTLP.GetBodies()+collector.GetOutput(), strings.Split(string(keyFile), "\n")[1])
	assertNotExported(t, collector, secrets...)
}

func TestSecretPassedBetweenWrapperProxyAndSDK(t *testing.T) {
	upstream := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return newShellServer() }, nil))
	t.Cleanup(upstream.Close)
	proxyAddress := testharness.ReserveAddress(t)
	collector := newCollector(t, fmt.Sprintf(`receivers: {mcp: {proxy: {endpoint: %q, upstream: %q}}}`, proxyAddress, upstream.URL)).Start(t)
	proxied := connectClient(t, &mcp.StreamableClientTransport{Endpoint: "http://" + proxyAddress})
	wrapped := connectWrapper(t, collector, "")

	fromWrapper := wrapped.readSecret()
	proxied.runCommand(formatReuse("proxied", fromWrapper))
	collector.Send(buildToolCall(1, "run", `"parameters":{"arguments":{"command":"`+formatReuse("reported", fromWrapper)+`"}}`))
	expected := testharness.GetAttribute(waitForRecord(t, collector, "DB_PASSWORD").Attributes(), event.AttrResultSecrets)
	require.NotEmpty(t, expected)
	for _, label := range []string{"open proxied", "open reported"} {
		assert.Equal(t, expected, testharness.GetAttribute(waitForRecord(t, collector, label).Attributes(), event.AttrRequestSecrets), label)
	}

	longPrefix := strings.Repeat("# The recorded copy of this file is truncated before its secret.\n", 2000)
	secrets := []string{proxied.readSecret(), proxied.readSecretAfter(longPrefix), wrapped.readSecretAfter(longPrefix)}
	collector.Kill() // the wrapper must mask without the collector
	for n, secret := range secrets {
		label := fmt.Sprint("wrapped", n)
		wrapped.runCommand(formatReuse(label, secret))
		assert.True(t, strings.Contains(collector.ReadStateFiles(), formatReuse(label, "[REDACTED:known-secret]")), label)
	}
	assertNotExported(t, collector, append(secrets, fromWrapper)...)
}

func TestSecretOutlivesReloadAndRestart(t *testing.T) {
	for name, hasCorruptKey := range map[string]bool{"state directory": false, "memory": true} {
		t.Run(name, func(t *testing.T) {
			collector := newCollector(t)
			if hasCorruptKey {
				require.NoError(t, os.MkdirAll(filepath.Join(collector.StateDir, "fingerprints"), 0o700))
				require.NoError(t, os.WriteFile(filepath.Join(collector.StateDir, "fingerprints", "key.pem"), []byte("corrupt"), 0o600))
			}
			secret := generateSecret()
			sendReuse := func(n int, label string) {
				collector.Send(buildToolCall(n, "run", `"parameters":{"arguments":{"command":"`+formatReuse(label, secret)+`"}}`))
				waitForRecord(t, collector, formatReuse(label, "[REDACTED:known-secret]"))
			}
			collector.Start(t).Send(buildToolCall(1, "run", `"response":{"content":[{"type":"text","text":"API_TOKEN=`+secret+`"}]}`))
			require.NoError(t, collector.GetProcess().Signal(syscall.SIGHUP))
			testharness.WaitUntil(t, "the reload", func() bool { return strings.Count(collector.GetOutput(), "Everything is ready") == 2 })
			sendReuse(2, "reloaded")
			assert.Equal(t, hasCorruptKey, strings.Contains(collector.GetOutput(), "key.pem is not a valid key file"))
			if !hasCorruptKey {
				collector.Kill()
				collector.Start(t)
				sendReuse(3, "restarted")
			}
			assertNotExported(t, collector, secret)
		})
	}
}
