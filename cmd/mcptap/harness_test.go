//go:build unix

package main

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
	"github.com/otelcolmcp/otelcol-mcp/internal/stdioproxy/ingesttest"
)

// runMainVariable is the environment variable that makes the test binary run as mcptap.
const runMainVariable = "MCPTAP_TEST_RUN_MAIN"

// defaultTimeout limits each wait for a condition. It is long enough for a heavily loaded machine.
const defaultTimeout = 30 * time.Second

func TestMain(m *testing.M) {
	if os.Getenv(runMainVariable) != "" {
		main()
	}
	os.Exit(m.Run())
}

// proxyProcess is a running mcptap, with the client's ends of its standard streams.
type proxyProcess struct {
	t      *testing.T
	cmd    *exec.Cmd
	stdin  *os.File
	stdout *os.File
	reader *bufio.Reader
}

// mockIngest is a mock ingest API on loopback.
type mockIngest struct {
	ingesttest.Handler
	url string
	// stateDirectory is shared by all mcptap processes that report to this mock.
	stateDirectory string
}

func startIngest(t *testing.T, selectStatus ingesttest.StatusFunc) *mockIngest {
	ingest := &mockIngest{stateDirectory: t.TempDir()}
	ingest.SelectStatus = selectStatus
	server := httptest.NewServer(ingest)
	t.Cleanup(server.Close)
	ingest.url = server.URL
	return ingest
}

func startAcceptingIngest(t *testing.T) *mockIngest {
	return startIngest(t, func(*http.Request, string) int { return http.StatusAccepted })
}

// newCommand returns an mcptap command that reports to the mock and runs in a temporary directory.
func (m *mockIngest) newCommand(t *testing.T, args ...string) *exec.Cmd {
	executable, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.Command(executable, append([]string{"--endpoint", m.url}, args...)...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(cmd.Environ(), runMainVariable+"=1", statedir.Variable+"="+m.stateDirectory,
		enabledVariable+"=", event.ProjectVariable+"=", "GORACE=atexit_sleep_ms=0")
	return cmd
}

// startScript starts mcptap with a shell script as the server.
func (m *mockIngest) startScript(t *testing.T, script string, flags ...string) *proxyProcess {
	return startProxy(t, m.newCommand(t, append(flags, "--", "sh", "-c", script)...))
}

func startProxy(t *testing.T, cmd *exec.Cmd) *proxyProcess {
	childStdin, stdin, err := os.Pipe()
	require.NoError(t, err)
	defer childStdin.Close()
	stdout, childStdout, err := os.Pipe()
	require.NoError(t, err)
	defer childStdout.Close()
	stderr, err := os.Create(filepath.Join(cmd.Dir, "stderr"))
	require.NoError(t, err)
	defer stderr.Close()
	cmd.Stdin = childStdin
	cmd.Stdout = childStdout
	if cmd.Stderr == nil {
		cmd.Stderr = stderr
	}
	require.NoError(t, cmd.Start())
	killTimer := time.AfterFunc(defaultTimeout, func() { _ = cmd.Process.Kill() })
	t.Cleanup(func() {
		killTimer.Stop()
		_ = cmd.Process.Kill()
		_ = stdin.Close()
		_ = stdout.Close()
		_ = cmd.Wait()
	})
	require.NoError(t, stdout.SetReadDeadline(time.Now().Add(defaultTimeout)))
	return &proxyProcess{t, cmd, stdin, stdout, bufio.NewReader(stdout)}
}

func (p *proxyProcess) writeInput(text string) {
	_, err := io.WriteString(p.stdin, text)
	require.NoError(p.t, err)
}

func (p *proxyProcess) readLine() string {
	line, err := p.reader.ReadString('\n')
	require.NoError(p.t, err)
	return strings.TrimSuffix(line, "\n")
}

func (p *proxyProcess) readPID() int {
	pid, err := strconv.Atoi(p.readLine())
	require.NoError(p.t, err)
	return pid
}

func (p *proxyProcess) sendSignal(signal syscall.Signal) {
	require.NoError(p.t, p.cmd.Process.Signal(signal))
}

// waitForOutput returns the remaining output and the exit code.
func (p *proxyProcess) waitForOutput() (string, int) {
	output, err := io.ReadAll(p.reader)
	require.NoError(p.t, err)
	return string(output), p.waitForExit()
}

func (p *proxyProcess) waitForExit() int {
	_ = p.cmd.Wait()
	return p.cmd.ProcessState.ExitCode()
}

func (p *proxyProcess) readFile(name string) string {
	content, err := os.ReadFile(filepath.Join(p.cmd.Dir, name))
	require.NoError(p.t, err)
	return string(content)
}

// attachStderrPipe sets the standard error of cmd to a pipe, which every descendant inherits. The
// returned function waits for EOF, which means that all of them have exited.
func attachStderrPipe(t *testing.T, cmd *exec.Cmd) (waitForDescendants func()) {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	cmd.Stderr = writer
	return func() {
		defer reader.Close()
		require.NoError(t, writer.Close())
		require.NoError(t, reader.SetReadDeadline(time.Now().Add(defaultTimeout)))
		_, err := io.Copy(io.Discard, reader)
		require.NoError(t, err, "a descendant is still running")
	}
}

// getToolCalls returns the tool calls that the mock has accepted.
func (m *mockIngest) getToolCalls(t *testing.T) (calls []*event.Event) {
	for _, line := range m.GetAcceptedLines() {
		value, err := rawjson.Parse(line)
		require.NoError(t, err)
		e := event.Decode(value)
		if e.GetMethod() == "tools/call" {
			calls = append(calls, e)
		}
	}
	return calls
}
