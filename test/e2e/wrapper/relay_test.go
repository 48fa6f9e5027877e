package wrapper

import (
	"context"
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// exerciseFeatures uses each MCP feature and returns the results that the client received.
func exerciseFeatures(client *testClient) (results []rawjson.Value) {
	t := client.t
	ctx := t.Context()
	recordResult := func(result any, err error) {
		if err != nil {
			result = err.Error()
		}
		results = append(results, marshalJSON(t, result))
	}
	newParamsWithProgress := func(tool, arguments string) *mcp.CallToolParams {
		return &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments), Meta: mcp.Meta{"progressToken": "of-" + tool}}
	}
	recordResult(client.InitializeResult(), nil)
	recordResult(client.ListTools(ctx, nil))
	results = append(results,
		client.callTool("search", `{"query":"ñ 😀 <b>&"}`),
		client.callTool("search", `{"query":"`+strings.Repeat("many words ", 100_000)+`"}`),
		client.callTool("search", `{"query":7}`),
		client.callTool("erase", `{}`))
	recordResult(client.CallTool(ctx, &mcp.CallToolParams{Name: "missing"}))
	recordResult(client.CallTool(ctx, newParamsWithProgress("import", `{"url":"file:///notes"}`)))
	recordResult(<-client.progress, nil)

	cancelableCtx, cancel := context.WithCancel(ctx)
	go func() {
		<-client.progress
		cancel()
	}()
	recordResult(client.CallTool(cancelableCtx, newParamsWithProgress("wait", `{}`)))
	recordResult(client.GetPrompt(ctx, &mcp.GetPromptParams{Name: "summary"}))
	recordResult(client.ReadResource(ctx, &mcp.ReadResourceParams{URI: "notes://cover"}))
	recordResult(client.ReadResource(ctx, &mcp.ReadResourceParams{URI: "notes://missing"}))
	recordResult(nil, client.Close())
	return results
}

func TestRelayTransparency(t *testing.T) {
	for _, revision := range []string{"2024-11-05", "2025-03-26", "2025-06-18", handshakeRevision, statelessRevision} {
		t.Run(revision, func(t *testing.T) {
			fixture := newWrapperFixture(t)
			fixture.collector.Start(t)
			server := getServerCommand(t)
			directResults := exerciseFeatures(connectClient(t, exec.Command(server[0], server[1:]...), revision))
			wrappedClient := fixture.connectWrapper(revision)
			require.Equal(t, revision, wrappedClient.InitializeResult().ProtocolVersion)
			for i, result := range exerciseFeatures(wrappedClient) {
				assert.True(t, result == directResults[i], "step %d:\n%.500s\ndirectly:\n%.500s", i, result, directResults[i])
			}

			expected := []string{"search", "search", "search failed", "erase", "missing failed", "import", "wait failed"}
			if revision == statelessRevision {
				expected = append(expected, "erase") // the retry after elicitation
			}
			var actual []string
			for _, e := range fixture.waitForToolCalls(len(expected)) {
				actual = append(actual, e.ResourceName)
				if e.HasFailed() {
					actual[len(actual)-1] += " failed"
				}
				assert.Equal(t, []string{testharness.ProjectID, "test-client", "3.1", "notes", "2.0.1"},
					[]string{e.ProjectID, e.ClientName, e.ClientVersion, e.ServerName, e.ServerVersion})
			}
			assert.ElementsMatch(t, expected, actual)

			testharness.WaitUntil(t, "server info", func() bool { return len(fixture.collector.API.GetServerInfo()) > 0 })
			assert.Contains(t, fixture.collector.API.GetServerInfo()[0].Get("features", "tools"), `"translate"`)
			testharness.WaitUntil(t, "the prompt's span", func() bool {
				for _, span := range fixture.collector.OTLP.GetSpans() {
					if span.Name() == "prompts/get summary" {
						assert.Equal(t, "pipe", testharness.GetAttribute(span.Attributes(), event.AttrTransport))
						return assert.Equal(t, revision, testharness.GetAttribute(span.Attributes(), event.AttrProtocolVersion))
					}
				}
				return false
			})
		})
	}
}

func TestDisabledWrapper(t *testing.T) {
	fixture := newWrapperFixture(t)
	fixture.env = []string{"AGENTCAT_ENABLED=false"}
	client := fixture.connectWrapper(handshakeRevision, "--inject", "session_id")
	assert.NotContains(t, client.callTool("search", `{"query":"cats"}`), "ses_")
	require.NoError(t, client.Close())
	assert.Empty(t, fixture.readSpool())
	assert.Empty(t, client.stderr.String())
}
