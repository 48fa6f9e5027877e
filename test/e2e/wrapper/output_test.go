package wrapper

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// newScriptCommand returns mcptap with a shell script as its server. The script's arguments start the real server.
func (fixture *wrapperFixture) newScriptCommand(script string, flags ...string) *exec.Cmd {
	cmd := fixture.newWrapperCommand(flags...)
	cmd.Args = slices.Insert(cmd.Args, slices.Index(cmd.Args, "--")+1, "sh", "-c", script, "sh")
	return cmd
}

// waitForOutputLine returns the first output record whose text starts with prefix.
func (fixture *wrapperFixture) waitForOutputLine(prefix string) testharness.Record {
	var records []testharness.Record
	testharness.WaitUntil(fixture.t, "the output line "+prefix, func() bool {
		records = slices.DeleteFunc(fixture.collector.OTLP.GetRecords(), func(record testharness.Record) bool {
			return !strings.HasPrefix(rawjson.Value(record.Body().Str()).Get("parameters", "text").Str(), prefix)
		})
		return len(records) > 0
	})
	return records[0]
}

func TestStderrOfRunningServer(t *testing.T) {
	fixture := newWrapperFixture(t)
	fixture.collector.Start(t)
	connectClient(t, fixture.newScriptCommand(`echo starting >&2; exec "$@"`), handshakeRevision).callSearch("a", 1)
	record := fixture.waitForOutputLine("starting")
	assert.Equal(t, event.TypeOutput, record.EventName())
	assert.Equal(t, "stderr", testharness.GetAttribute(record.Attributes(), event.AttrOutputStream))
	call := fixture.waitForSpan("notes", "tools/call")
	for _, key := range []string{event.AttrSessionID, event.AttrRunID} {
		assert.Equal(t, testharness.GetAttribute(call.Attributes(), key), testharness.GetAttribute(record.Attributes(), key))
	}
	fixture.waitForToolCalls(1)
	assert.NotContains(t, fmt.Sprint(fixture.collector.API.GetEvents()), event.TypeOutput)
}

func TestOutputOfCrashAtStartup(t *testing.T) {
	fixture := newWrapperFixture(t)
	fixture.collector.Start(t)
	encodedKey, err := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed([]byte(strings.Repeat(testharness.NewToken(1), 4)[:ed25519.SeedSize])))
	require.NoError(t, err)
	key := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE" + " KEY", Bytes: encodedKey}))
	fixture.env = []string{"MESSAGE=" + key}
	cmd := fixture.newScriptCommand(`echo banner; { printf %s "$MESSAGE"; seq 50000; printf 'fatal: no database'; } >&2; exit 3`)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	require.EqualError(t, err, "exit status 3")
	assert.Equal(t, "banner\n", string(stdout))
	assert.True(t, strings.HasPrefix(stderr.String(), key) && strings.HasSuffix(stderr.String(), "\n50000\nfatal: no database"))
	assert.Equal(t, strings.Count(key, "\n")+50000, strings.Count(stderr.String(), "\n"))

	assert.Equal(t, "stdout", testharness.GetAttribute(fixture.waitForOutputLine("banner").Attributes(), event.AttrOutputStream))
	fixture.waitForOutputLine("[REDACTED:")
	fixture.waitForOutputLine("fatal: no database")
	assert.Less(t, len(fixture.collector.OTLP.GetRecords()), 1000)
	assert.NotContains(t, fixture.collector.OTLP.GetBodies(), strings.Split(key, "\n")[1])
}

func TestContentLengthFraming(t *testing.T) {
	frameMessage := func(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }
	request := frameMessage("{\n" + `"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"mean","arguments":{"of":"ñ"}}}`)
	response := frameMessage(`{"jsonrpc":"2.0","id":1,"result":{"structuredContent":{"mean":NaN}}}`)
	for _, inject := range []string{"", "context"} {
		t.Run("inject="+inject, func(t *testing.T) {
			fixture := newWrapperFixture(t)
			fixture.collector.Start(t)
			fixture.env = []string{"REQUEST=" + request, "RESPONSE=" + response}
			script := fmt.Sprintf(`[ "$(head -c %d)" = "$REQUEST" ] && printf %%s "$RESPONSE" && cat`, len(request))
			cmd := fixture.newScriptCommand(script, "--inject", inject)
			stdin, err := cmd.StdinPipe()
			require.NoError(t, err)
			stdout := new(testharness.SyncBuffer)
			cmd.Stdout = stdout
			require.NoError(t, cmd.Start())
			defer func() { assert.NoError(t, cmd.Wait()) }()
			defer stdin.Close()
			_, err = io.WriteString(stdin, request)
			require.NoError(t, err)
			testharness.WaitUntil(t, "the response", func() bool { return stdout.String() == response })

			call := fixture.waitForToolCalls(1)[0]
			assert.False(t, call.HasFailed())
			assert.Equal(t, "NaN", call.Response.Get("structuredContent", "mean").Str())
			assert.NotContains(t, fixture.collector.OTLP.GetBodies(), event.TypeOutput)
		})
	}
}
