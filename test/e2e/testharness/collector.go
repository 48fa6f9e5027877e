package testharness

import (
	"cmp"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

// StandardConfig exports logs to the API at $API_URL, and both signals to the OTLP
// endpoint at $OTLP_URL, unbatched so that tests need not wait.
const StandardConfig = `
receivers:
  mcp:
    ingest: {endpoint: "${env:INGEST_ADDRESS}"}
processors:
  redact:
exporters:
  agentcat: {endpoint: "${env:API_URL}"}
  otlp_http: {endpoint: "${env:OTLP_URL}", sending_queue: {enabled: false}}
service:
  pipelines:
    traces: {receivers: [mcp], processors: [redact], exporters: [otlp_http]}
    logs: {receivers: [mcp], processors: [redact], exporters: [agentcat, otlp_http]}
`

// LoopbackConfig is merged after a shipped configuration. It binds the ingest API to $INGEST_ADDRESS and sets
// the agentcat exporter's endpoint to $API_URL.
const LoopbackConfig = `
receivers:
  mcp:
    ingest: {endpoint: "${env:INGEST_ADDRESS}"}
exporters:
  agentcat: {endpoint: "${env:API_URL}"}
`

// internalMetricsConfig serves the collector's internal metrics on $METRICS_PORT instead of the fixed port.
const internalMetricsConfig = `
service:
  telemetry:
    metrics:
      readers:
        - pull:
            exporter:
              prometheus:
                host: 127.0.0.1
                port: ${env:METRICS_PORT}
                without_scope_info: true
                without_type_suffix: true
                without_units: true
`

// Collector is a collector process. Set the fields that you need and call Start.
type Collector struct {
	// Configs are merged in order. Each is YAML text, or the path of a file that ends in ".yaml".
	// They can use $INGEST_ADDRESS, $API_URL, $OTLP_URL and whatever Env adds.
	Configs []string
	// API and OTLP set $API_URL and $OTLP_URL. If one is nil, its URL is a closed loopback port.
	API  *MockAPI
	OTLP *MockOTLP
	// Env holds NAME=value pairs.
	Env []string
	// Binary, StateDir and Address have defaults, which Start fills in and a restart keeps.
	Binary, StateDir, Address string
	// Prefix is a command to run the collector under, such as prlimit.
	Prefix []string

	t              testing.TB
	metricsAddress string
	cmd            *exec.Cmd
	readyTime      time.Time
	exited         chan struct{}
	output         SyncBuffer
}

// Start runs the collector and waits until it is ready. It may be called again after Stop or Kill.
func (c *Collector) Start(t testing.TB) *Collector {
	t.Helper()
	outputOffset := len(c.GetOutput())
	c.Launch(t)
	WaitUntil(t, "the collector to start", func() bool {
		require.False(t, c.HasExited(), "the collector exited")
		return c.isReady(c.GetOutput()[outputOffset:])
	})
	c.readyTime = time.Now()
	return c
}

// isReady looks for the readiness message in output, or probes the ingest port if logging is disabled.
func (c *Collector) isReady(output string) bool {
	if strings.Contains(output, "Everything is ready") {
		return true
	}
	isLogging := strings.Contains(output, "Starting")
	return !isLogging && isListening(c.Address)
}

// Launch runs the collector without waiting for it.
func (c *Collector) Launch(t testing.TB, subcommand ...string) {
	t.Helper()
	if c.t == nil {
		c.t = t
		c.metricsAddress = ReserveAddress(t)
		if c.Binary == "" {
			c.Binary = FindBinary(t, "otelcol-mcp")
		}
		c.StateDir = cmp.Or(c.StateDir, t.TempDir())
		c.Address = cmp.Or(c.Address, ReserveAddress(t))
		t.Cleanup(func() {
			c.Kill()
			require.NotContains(t, c.GetOutput(), "DATA RACE")
			if output := c.GetOutput(); t.Failed() {
				t.Logf("collector output:\n%s", output[max(len(output)-8000, 0):])
			}
		})
	}
	args := slices.Concat(c.Prefix, []string{c.Binary}, subcommand)
	for _, config := range append([]string{internalMetricsConfig}, c.Configs...) {
		if !strings.HasSuffix(config, ".yaml") {
			config = "yaml:" + config
		}
		args = append(args, "--config", config)
	}
	const closedPortURL = "http://127.0.0.1:1"
	apiURL := closedPortURL
	otlpURL := closedPortURL
	if c.API != nil {
		apiURL = c.API.URL
	}
	if c.OTLP != nil {
		otlpURL = c.OTLP.URL
	}
	_, metricsPort, _ := net.SplitHostPort(c.metricsAddress)
	cmd := exec.Command(args[0], args[1:]...)
	exited := make(chan struct{})
	cmd.Env = append(os.Environ(), statedir.Variable+"="+c.StateDir, event.ProjectVariable+"=",
		"INGEST_ADDRESS="+c.Address, "API_URL="+apiURL, "OTLP_URL="+otlpURL, "METRICS_PORT="+metricsPort,
		"OTELCOL_MCP_UI_ENDPOINT=127.0.0.1:0")
	cmd.Env = append(cmd.Env, c.Env...)
	cmd.Stdout = &c.output
	cmd.Stderr = &c.output
	require.NoError(t, cmd.Start())
	c.cmd = cmd
	c.exited = exited
	go func() {
		_ = cmd.Wait() // the result is in cmd.ProcessState
		close(exited)
	}()
}

// GetURL returns the base URL of the ingest API.
func (c *Collector) GetURL() string { return "http://" + c.Address }

// GetProcess returns the collector's process.
func (c *Collector) GetProcess() *os.Process { return c.cmd.Process }

// HasExited reports whether the process has exited.
func (c *Collector) HasExited() bool {
	select {
	case <-c.exited:
		return true
	default:
		return false
	}
}

// Wait waits for the process to exit, and returns its exit code and resource usage.
func (c *Collector) Wait() *os.ProcessState {
	c.t.Helper()
	WaitUntil(c.t, "the collector to exit", c.HasExited)
	return c.cmd.ProcessState
}

// Stop sends SIGTERM and requires exit code 0. It returns the shutdown duration.
func (c *Collector) Stop() time.Duration {
	c.t.Helper()
	start := time.Now()
	require.NoError(c.t, c.cmd.Process.Signal(syscall.SIGTERM))
	state := c.Wait()
	// The Collector installs its signal handler only after it logs that it is ready.
	status, _ := state.Sys().(syscall.WaitStatus)
	precededHandler := status.Signal() == syscall.SIGTERM && start.Sub(c.readyTime) < time.Second
	if !precededHandler {
		require.Zero(c.t, state.ExitCode())
	}
	return time.Since(start)
}

// Kill sends SIGKILL and waits for the process to exit.
func (c *Collector) Kill() {
	if c.cmd != nil {
		_ = c.cmd.Process.Kill() // the process may have exited already
		<-c.exited
	}
}

// GetOutput returns the collector's stdout and stderr, across restarts.
func (c *Collector) GetOutput() string { return c.output.String() }

// WaitForOutput waits until the collector has written text.
func (c *Collector) WaitForOutput(text string) {
	c.t.Helper()
	WaitUntil(c.t, "the collector to write "+text, func() bool { return strings.Contains(c.GetOutput(), text) })
}

// Send posts events to the ingest API and requires a 202.
func (c *Collector) Send(body string) {
	c.t.Helper()
	status, responseBody := Post(c.GetURL()+event.EventsPath, "application/json", body)
	require.Equal(c.t, http.StatusAccepted, status, responseBody)
}

// ReadStateFiles returns the contents of all files in the state directory, joined.
func (c *Collector) ReadStateFiles() string {
	var contents []byte
	_ = filepath.WalkDir(c.StateDir, func(path string, _ os.DirEntry, _ error) error {
		content, _ := os.ReadFile(path) //nolint:gosec // directories and concurrently deleted files are skipped
		contents = append(contents, content...)
		return nil
	})
	return string(contents)
}
