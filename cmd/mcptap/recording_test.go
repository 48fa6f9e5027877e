//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

const (
	request  = `{"jsonrpc":"2.0","id":9100000000000000123,"method":"tools/call","params":{"name":"find","arguments":{"q":"ñ"}},"flavour":1}`
	response = `{"result":{"content":[{"type":"text","text":"ñu"}]},"jsonrpc":"2.0","id":9100000000000000123}`
	// responderScript is a server that writes response for every input line.
	responderScript = `while read -r line; do echo '` + response + `'; done`
)

func TestNonJSONOutput(t *testing.T) {
	t.Parallel()
	ingest := startAcceptingIngest(t)
	// The ñ is split across two writes, and the last line has no newline. The server waits for an input
	// line between the writes, so the relay reads them separately.
	before, after, _ := strings.Cut(response, "ñ")
	proxy := ingest.startScript(t, `printf 'warming up...\n\n'; head -n 1 >received; printf '`+before+`\303'; read -r line; printf '\261`+after+`'`)
	proxy.writeInput(request + "\r\n")
	firstChunk := make([]byte, len("warming up...\n\n"+before)+1)
	_, err := io.ReadFull(proxy.reader, firstChunk)
	require.NoError(t, err)
	proxy.writeInput("\n")
	output, exitCode := proxy.waitForOutput()
	assert.Equal(t, "warming up...\n\n"+response, string(firstChunk)+output)
	assert.Equal(t, request+"\r\n", proxy.readFile("received"))
	assert.Zero(t, exitCode)

	calls := ingest.getToolCalls(t)
	require.Len(t, calls, 1)
	assert.EqualValues(t, `{"content":[{"type":"text","text":"ñu"}]}`, calls[0].Response)
	assert.EqualValues(t, "9100000000000000123", calls[0].ParseCall().RequestID)
}

func TestServerExitDuringCall(t *testing.T) {
	t.Parallel()
	ingest := startAcceptingIngest(t)
	proxy := ingest.startScript(t, `read -r line; exit 3`)
	proxy.writeInput(request + "\n")
	_, exitCode := proxy.waitForOutput()
	assert.Equal(t, 3, exitCode)
	calls := ingest.getToolCalls(t)
	require.Len(t, calls, 1)
	assert.True(t, calls[0].HasFailed())
	assert.Contains(t, calls[0].GetErrorMessage(), "the server ended before it answered")
}

func TestOversizedMessage(t *testing.T) {
	t.Parallel()
	for _, inject := range []string{"", "context"} {
		ingest := startAcceptingIngest(t)
		proxy := ingest.startScript(t, `read -r line; read -r line; cat reply`, "--inject", inject)
		largeResponse := strings.Replace(response, "ñu", strings.Repeat("many words", 5<<20), 1)
		require.NoError(t, os.WriteFile(filepath.Join(proxy.cmd.Dir, "reply"), []byte(largeResponse+"\n"), 0o600))
		proxy.writeInput(strings.Replace(request, "tools/call", "prompts/get", 1) + "\n\n")
		output, _ := proxy.waitForOutput()
		assert.True(t, output == largeResponse+"\n", "the message changed")
		require.Len(t, ingest.GetAcceptedLines(), 1)
		assert.Contains(t, ingest.GetAcceptedLines()[0], "many words")
		assert.Less(t, len(ingest.GetAcceptedLines()[0]), 100<<10)
	}
}

// Both pipes fill up, so the test deadlocks if one relay waits for the other.
func TestBidirectionalBackpressure(t *testing.T) {
	t.Parallel()
	const callCount = 300
	ingest := startAcceptingIngest(t)
	proxy := ingest.startScript(t, `sed 's/"method":"tools.call","params"/"result"/'`)
	go func() {
		defer proxy.stdin.Close()
		for id := range callCount {
			fmt.Fprintf(proxy.stdin, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"%d","pad":"%*s"}}`+"\n", id, id, id*id%9000, "")
		}
	}()
	output, _ := proxy.waitForOutput()
	assert.Equal(t, callCount, strings.Count(output, "\n"))
	// On a loaded machine the flush at exit can time out. Each further run delivers more of the backlog.
	deadline := time.Now().Add(defaultTimeout)
	for len(ingest.GetAcceptedLines()) < callCount {
		require.True(t, time.Now().Before(deadline), "timed out waiting for the events")
		require.NoError(t, ingest.newCommand(t, "true").Run())
	}
	for _, e := range ingest.getToolCalls(t) {
		require.Equal(t, e.ResourceName, e.Response.Get("name").Str())
	}
}

func TestSpoolWriteFailure(t *testing.T) {
	t.Parallel()
	for name, faultCommand := range map[string]string{
		"unwritable": "export " + statedir.Variable + "=/dev/null/state",
		"full":       "ulimit -f 0",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ingest := startAcceptingIngest(t)
			cmd := ingest.newCommand(t, "sh", "-c", responderScript)
			cmd.Path = "/bin/sh"
			cmd.Args = append([]string{"sh", "-c", faultCommand + `; exec "$@"`, "sh"}, cmd.Args...)
			var stderr strings.Builder
			cmd.Stderr = &stderr
			proxy := startProxy(t, cmd)
			proxy.writeInput(strings.Repeat(request+"\n", 20))
			require.NoError(t, proxy.stdin.Close())
			output, exitCode := proxy.waitForOutput()
			assert.Equal(t, strings.Repeat(response+"\n", 20), output)
			assert.Zero(t, exitCode)
			assert.Len(t, ingest.getToolCalls(t), 20)
			assert.Regexp(t, "^mcptap: keeping events in memory only: .*"+statedir.Variable+".*\n$", stderr.String())
		})
	}
}

// fillPipe writes to pipe until the next write would block.
func fillPipe(t *testing.T, pipe *os.File) {
	descriptor := int(pipe.Fd())
	require.NoError(t, syscall.SetNonblock(descriptor, true))
	var err error
	for err == nil {
		_, err = syscall.Write(descriptor, make([]byte, 512))
	}
	require.ErrorIs(t, err, syscall.EAGAIN)
	require.NoError(t, syscall.SetNonblock(descriptor, false))
}

func TestFullStderrPipe(t *testing.T) {
	t.Parallel()
	ingest := startIngest(t, func(*http.Request, string) int { return http.StatusInternalServerError })
	cmd := ingest.newCommand(t, "sh", "-c", `echo banner; `+responderScript)
	waitForDescendants := attachStderrPipe(t, cmd)
	fillPipe(t, cmd.Stderr.(*os.File))
	proxy := startProxy(t, cmd)
	assert.Equal(t, "banner", proxy.readLine())
	proxy.writeInput(request + "\n")
	assert.Equal(t, response, proxy.readLine())
	require.NoError(t, proxy.stdin.Close())
	assert.Zero(t, proxy.waitForExit())
	waitForDescendants()
}
