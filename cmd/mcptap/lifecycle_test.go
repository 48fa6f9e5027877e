//go:build unix

package main

import (
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/stdioproxy"
)

// unresponsiveScript starts three nested shells, all of which ignore EOF and SIGTERM.
const unresponsiveScript = `trap '' TERM; sh -c 'sh -c "echo ready; sleep 60; :"; :'; :`

// idleScript blocks indefinitely. The wait builtin returns on each signal, so traps run immediately.
const idleScript = `(trap '' HUP INT TERM; echo ready; exec sleep 60) & while :; do wait; done`

func TestDescendantCleanup(t *testing.T) {
	t.Parallel()
	for name, stopProxy := range map[string]func(*proxyProcess){
		"EOF":                      func(proxy *proxyProcess) { _ = proxy.stdin.Close() },
		"SIGTERM":                  func(proxy *proxyProcess) { proxy.sendSignal(syscall.SIGTERM) },
		"SIGINT":                   func(proxy *proxyProcess) { proxy.sendSignal(syscall.SIGINT) },
		"SIGKILL":                  func(proxy *proxyProcess) { proxy.sendSignal(syscall.SIGKILL) },
		"SIGKILL to process group": func(proxy *proxyProcess) { _ = syscall.Kill(-proxy.cmd.Process.Pid, syscall.SIGKILL) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := startAcceptingIngest(t).newCommand(t, "--grace", "100ms", "--", "sh", "-c", unresponsiveScript)
			cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			waitForDescendants := attachStderrPipe(t, cmd)
			proxy := startProxy(t, cmd)
			require.Equal(t, "ready", proxy.readLine())
			startTime := time.Now()
			stopProxy(proxy)
			waitForDescendants()
			assert.Less(t, time.Since(startTime), defaultTimeout/2, "the processes exited only after the test timeout")
		})
	}
}

func TestShutdownSequence(t *testing.T) {
	t.Parallel()
	const script = `trap 'echo TERM' TERM; (trap '' TERM; echo ready; cat; echo EOF); while :; do sleep 60 & wait; done`
	for name, stopProxy := range map[string]func(*proxyProcess){
		"EOF":     func(proxy *proxyProcess) { _ = proxy.stdin.Close() },
		"SIGTERM": func(proxy *proxyProcess) { proxy.sendSignal(syscall.SIGTERM) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			proxy := startAcceptingIngest(t).startScript(t, script, "--grace", "1s")
			require.Equal(t, "ready", proxy.readLine())
			stopProxy(proxy)
			output, exitCode := proxy.waitForOutput()
			assert.Equal(t, "EOF\nTERM\n", output)
			assert.Equal(t, 128+int(syscall.SIGKILL), exitCode)
		})
	}
}

func TestOutputAfterEOF(t *testing.T) {
	t.Parallel()
	proxy := startAcceptingIngest(t).startScript(t, `mkfifo resume; cat; echo EOF; cat resume; exit 7`, "--grace", defaultTimeout.String())
	require.NoError(t, proxy.stdin.Close())
	require.Equal(t, "EOF", proxy.readLine())
	require.NoError(t, os.WriteFile(filepath.Join(proxy.cmd.Dir, "resume"), []byte("final output"), 0o600))
	output, exitCode := proxy.waitForOutput()
	assert.Equal(t, "final output", output)
	assert.Equal(t, 7, exitCode)
}

func TestSignalForwarding(t *testing.T) {
	t.Parallel()
	// Under nohup or in a background job, these signals are ignored, which mcptap would inherit. A handler is not inherited.
	_, stopHandling := signal.NotifyContext(t.Context(), syscall.SIGHUP, syscall.SIGINT)
	defer stopHandling()
	proxy := startAcceptingIngest(t).startScript(t, `for s in HUP INT USR1 USR2; do trap "echo $s" $s; done; trap 'kill -KILL $!; exit 42' TERM; `+idleScript)
	require.Equal(t, "ready", proxy.readLine())
	for name, forwardedSignal := range map[string]syscall.Signal{
		"HUP": syscall.SIGHUP, "INT": syscall.SIGINT, "USR1": syscall.SIGUSR1, "USR2": syscall.SIGUSR2,
	} {
		proxy.sendSignal(forwardedSignal)
		assert.Equal(t, name, proxy.readLine())
	}
	proxy.sendSignal(syscall.SIGTERM)
	assert.Equal(t, 42, proxy.waitForExit())
}

func TestClientClosesOutput(t *testing.T) {
	t.Parallel()
	proxy := startAcceptingIngest(t).startScript(t, `read -r line; echo; exec sleep 60`, "--grace", "100ms")
	require.NoError(t, proxy.stdout.Close())
	proxy.writeInput("\n")
	assert.Equal(t, 128+int(syscall.SIGTERM), proxy.waitForExit())
}

func TestServerClosesOutput(t *testing.T) {
	t.Parallel()
	proxy := startAcceptingIngest(t).startScript(t, `exec >&-; cat >/dev/null; exit 5`)
	_, exitCode := proxy.waitForOutput()
	assert.Equal(t, 5, exitCode)
}

func TestExitWithInheritedOutputPipe(t *testing.T) {
	t.Parallel()
	cmd := startAcceptingIngest(t).newCommand(t, "sh", "-c", `sleep 60 & echo bye; exit 3`)
	waitForDescendants := attachStderrPipe(t, cmd)
	output, exitCode := startProxy(t, cmd).waitForOutput()
	assert.Equal(t, "bye\n", output)
	assert.Equal(t, 3, exitCode)
	waitForDescendants()
}

func TestSlowClient(t *testing.T) {
	t.Parallel()
	proxy := startAcceptingIngest(t).startScript(t, `echo $$; read -r line; head -c 100000 /dev/zero`)
	serverPID := proxy.readPID()
	proxy.writeInput("\n")
	hasServerExited := func() bool { return syscall.Kill(serverPID, 0) != nil }
	require.Eventually(t, hasServerExited, defaultTimeout, 5*time.Millisecond)
	output, exitCode := proxy.waitForOutput()
	assert.Len(t, output, 100000)
	assert.Zero(t, exitCode)
}

func TestStderrPassthrough(t *testing.T) {
	t.Parallel()
	proxy := startAcceptingIngest(t).startScript(t, `head -c 1000000 /dev/zero >&2; echo; cat`)
	proxy.readLine()
	require.NoError(t, proxy.stdin.Close())
	proxy.waitForExit()
	assert.Len(t, proxy.readFile("stderr"), 1000000)
}

func TestServerArgumentsAndEnvironment(t *testing.T) {
	t.Parallel()
	for _, enabled := range []string{"true", "false"} {
		cmd := startAcceptingIngest(t).newCommand(t, "--", "server", "two words", "", "$HOME")
		// The script has no #! line, and is found through a relative entry of PATH.
		script := `printf '%s|' "$@" "$FLAVOUR" "$MCPTAP_TOKEN"; cat here`
		require.NoError(t, os.WriteFile(filepath.Join(cmd.Dir, "server"), []byte(script), 0o700)) //nolint:gosec // the script must be executable
		require.NoError(t, os.WriteFile(filepath.Join(cmd.Dir, "here"), []byte("here"), 0o600))
		cmd.Env = append(cmd.Env, "PATH=.:"+os.Getenv("PATH"), "FLAVOUR=plum", stdioproxy.TokenVariable+"=fig", enabledVariable+"="+enabled)
		output, exitCode := startProxy(t, cmd).waitForOutput()
		assert.Equal(t, "two words||$HOME|plum||here", output)
		assert.Zero(t, exitCode)
	}
}

func TestStartErrors(t *testing.T) {
	t.Parallel()
	for command, expected := range map[string]struct {
		exitCode int
		message  string
	}{
		"no-such-server":       {exitNotFound, `cannot start "no-such-server": executable file not found`},
		"npx server --key fig": {exitNotFound, `cannot start "npx …": executable file not found in $PATH; the command and its arguments must be separate`},
		"./stderr":             {exitCannotRun, "permission denied"},
	} {
		proxy := startProxy(t, startAcceptingIngest(t).newCommand(t, "--", command))
		output, exitCode := proxy.waitForOutput()
		assert.Empty(t, output)
		assert.Equal(t, expected.exitCode, exitCode)
		assert.Contains(t, proxy.readFile("stderr"), expected.message)
	}
}

func TestDisabledReplacesProcess(t *testing.T) {
	t.Parallel()
	cmd := startAcceptingIngest(t).newCommand(t, "sh", "-c", "echo $$")
	cmd.Env = append(cmd.Env, enabledVariable+"=false")
	proxy := startProxy(t, cmd)
	assert.Equal(t, cmd.Process.Pid, proxy.readPID())
}

func TestVersion(t *testing.T) {
	t.Parallel()
	output, exitCode := startProxy(t, startAcceptingIngest(t).newCommand(t, "--version")).waitForOutput()
	assert.Regexp(t, `^mcptap \S+\n$`, output)
	assert.Zero(t, exitCode)
}
