package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/notes"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// configTemplate is merged after config/default.yaml.
const configTemplate = `
receivers:
  mcp:
    ingest: {endpoint: "%s"}
    proxy: {endpoint: "%s", upstream: "%s", inject: [context]}
exporters:
  agentcat: {endpoint: "%s"}
service:
  telemetry: {metrics: {level: none}}
`

// environment is a collector process, the MCP server behind its proxy and the mock API that it exports to.
type environment struct {
	api                         *testharness.MockAPI
	server                      *httptest.Server
	collector                   *exec.Cmd
	ingestAddress, proxyAddress string
	stateDir, uiURL             string
}

// startEnvironment returns an environment that the caller must close, even if err is not nil.
func startEnvironment(ctx context.Context) (env *environment, err error) {
	server := notes.NewServer()
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	env = &environment{api: testharness.NewMockAPI(), server: httptest.NewServer(handler)}
	env.stateDir, err = os.MkdirTemp("", "otelcol-mcp-demo")
	if err != nil {
		return env, err
	}
	if err := allocateAddresses(&env.ingestAddress, &env.proxyAddress); err != nil {
		return env, err
	}
	var collectorLog testharness.SyncBuffer
	env.collector = env.newCommand(ctx, "otelcol-mcp", "--config", testharness.ResolveRepositoryPath("config", "default.yaml"),
		"--config", "yaml:"+fmt.Sprintf(configTemplate, env.ingestAddress, env.proxyAddress, env.server.URL, env.api.URL))
	env.collector.Stderr = &collectorLog
	if err := env.collector.Start(); err != nil {
		return env, fmt.Errorf("%w; run make demo, which builds it", err)
	}
	if err := waitUntil(ctx, "the collector", func() bool { return strings.Contains(collectorLog.String(), "Everything is ready") }); err != nil {
		return env, fmt.Errorf("%w; collector output:\n%s", err, &collectorLog)
	}
	env.uiURL = testharness.FindUIURL(collectorLog.String())
	return env, nil
}

func (env *environment) close() {
	if env.collector != nil && env.collector.Process != nil {
		_ = env.collector.Process.Kill()
		_ = env.collector.Wait()
	}
	env.server.Close()
	env.api.Close()
	_ = os.RemoveAll(env.stateDir)
}

func (env *environment) newProxyTransport() mcp.Transport {
	return &mcp.StreamableClientTransport{Endpoint: "http://" + env.proxyAddress + "/mcp"}
}

func (env *environment) newWrapperTransport(ctx context.Context) mcp.Transport {
	cmd := env.newCommand(ctx, "mcptap", "--endpoint", "http://"+env.ingestAddress, "--inject", "context", "--", os.Args[0], notes.Argument)
	cmd.Stderr = os.Stderr
	return &mcp.CommandTransport{Command: cmd}
}

// newCommand overrides the project id and the state directory, so that the demo does not use the user's.
func (env *environment) newCommand(ctx context.Context, binary string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, testharness.ResolveBinaryPath(binary), args...)
	cmd.Env = append(os.Environ(), statedir.Variable+"="+env.stateDir, event.ProjectVariable+"="+testharness.ProjectID, "AGENTCAT_ENABLED=true",
		"OTELCOL_MCP_UI_ENABLED=true", "OTELCOL_MCP_UI_ENDPOINT=localhost:0")
	return cmd
}

func allocateAddresses(addresses ...*string) error {
	for _, address := range addresses {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		defer listener.Close() // deferred, so that all the addresses differ
		*address = listener.Addr().String()
	}
	return nil
}

func waitUntil(ctx context.Context, description string, condition func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, testharness.DefaultTimeout)
	defer cancel()
	for !condition() {
		select {
		case <-ctx.Done():
			return fmt.Errorf("stopped waiting for %s: %w", description, context.Cause(ctx))
		case <-time.After(10 * time.Millisecond):
		}
	}
	return nil
}
