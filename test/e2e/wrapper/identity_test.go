package wrapper

import (
	"bytes"
	"os/exec"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// waitForSpan returns the first span of method from the server with the given service.name.
func (fixture *wrapperFixture) waitForSpan(serverName, method string) testharness.Span {
	var spans []testharness.Span
	testharness.WaitUntil(fixture.t, "a span of "+serverName, func() bool {
		spans = slices.DeleteFunc(fixture.collector.OTLP.GetSpans(), func(span testharness.Span) bool {
			isOfServer := testharness.GetAttribute(span.Resource.Attributes(), event.AttrServerName) == serverName
			return !isOfServer || testharness.GetAttribute(span.Attributes(), event.AttrMethod) != method
		})
		return len(spans) > 0
	})
	return spans[0]
}

// prefixCommand returns a copy of cmd that runs through launcher.
func prefixCommand(cmd *exec.Cmd, launcher ...string) *exec.Cmd {
	args := slices.Concat(launcher, cmd.Args)
	prefixed := exec.Command(args[0], args[1:]...)
	prefixed.Env = cmd.Env
	return prefixed
}

func TestServerNameAndResource(t *testing.T) {
	fixture := newWrapperFixture(t)
	fixture.collector.Start(t)
	token := testharness.NewToken(1)
	fixture.env = []string{"OTEL_SERVICE_NAME=from-variable", "OTEL_RESOURCE_ATTRIBUTES=team=search%20team,api_key=" + token}
	fixture.connectWrapper(handshakeRevision).callSearch("a", 1)
	fixture.connectWrapper(statelessRevision, "--name", "from-flag").callSearch("b", 1)
	assert.NotContains(t, fixture.readSpool(), token)

	for _, name := range []string{"from-variable", "from-flag"} {
		span := fixture.waitForSpan(name, "tools/call")
		assert.Equal(t, "notes", testharness.GetAttribute(span.Attributes(), event.AttrReportedServerName))
		assert.Equal(t, "search team", testharness.GetAttribute(span.Resource.Attributes(), "team"))
		assert.EqualValues(t, 0x101, span.Flags())
	}
	assert.Equal(t, "search team", testharness.GetAttribute(fixture.collector.OTLP.WaitForRecords(t, 1)[0].Resource.Attributes(), "team"))
	calls := fixture.waitForToolCalls(2)
	assert.ElementsMatch(t, []string{"from-variable", "from-flag"}, []string{calls[0].ServerName, calls[1].ServerName})
	assert.NotContains(t, fixture.collector.OTLP.GetBodies(), token)
}

func TestRunID(t *testing.T) {
	fixture := newWrapperFixture(t)
	fixture.collector.Start(t)
	getRunID := func(serverName, method string) string {
		return testharness.GetAttribute(fixture.waitForSpan(serverName, method).Attributes(), event.AttrRunID)
	}
	fixture.connectWrapper(handshakeRevision, "--name", "direct")
	runID := getRunID("direct", "initialize")
	require.Regexp(t, `^[0-9a-f]{32}$`, runID)
	for name, launcher := range map[string][]string{
		"shell":    {"sh", "-c", `"$@"; exit`, "sh"},
		"nested":   {"env", "sh", "-c", `sh -c '"$@"; exit' sh "$@"; exit`, "sh"},
		"pipeline": {"sh", "-c", `cat | "$@"`, "sh"},
	} {
		connectClient(t, prefixCommand(fixture.newWrapperCommand("--name", name), launcher...), handshakeRevision)
		assert.Equal(t, runID, getRunID(name, "initialize"), name)
	}

	// A shell script is the client here, because it supplies the input and reads the output.
	const clientScript = `echo '{"jsonrpc":"2.0","id":1,"method":"ping"}' | "$@" | cat`
	runIDs := []string{runID}
	for _, name := range []string{"first run", "second run"} {
		client := prefixCommand(fixture.newWrapperCommand("--name", name), "sh", "-c", clientScript, "sh")
		client.Stdout = new(bytes.Buffer)
		require.NoError(t, client.Run())
		assert.NotContains(t, runIDs, getRunID(name, "ping"))
		runIDs = append(runIDs, getRunID(name, "ping"))
	}
}
