package wrapper

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

const allInjectOptions = "context,session_id,agent_id,get_more_tools"

func TestInjectedParameters(t *testing.T) {
	for _, revision := range []string{handshakeRevision, statelessRevision} {
		t.Run(revision, func(t *testing.T) {
			fixture := newWrapperFixture(t)
			fixture.collector.Start(t)
			client := fixture.connectWrapper(revision, "--inject", allInjectOptions)
			listing, err := client.ListTools(t.Context(), nil)
			require.NoError(t, err)
			tools := map[string]rawjson.Value{}
			for _, tool := range listing.Tools {
				tools[tool.Name] = marshalJSON(t, tool)
			}
			for _, name := range []string{"query", "context", "session_id", "agent_id"} {
				assert.NotEmpty(t, tools["search"].Get("inputSchema", "properties", name), name)
			}
			assert.NotEmpty(t, tools["search"].Get("outputSchema", "properties", "mcp_session"))
			require.Contains(t, tools, "get_more_tools")

			firstResult := client.callTool("search", `{"query":"cats","context":"Finding notes on cats","session_id":"start","agent_id":"a|b|1234"}`)
			assert.EqualValues(t, `["About cats"]`, firstResult.Get("structuredContent", "titles"))
			sessionID := firstResult.Get("structuredContent", "mcp_session", "session_id").Str()
			require.Regexp(t, `^ses_\w{27}$`, sessionID)
			assert.Contains(t, client.callTool("translate", `{"text":"hi","context":"a letter","session_id":"`+sessionID+`"}`), "HI in a letter")
			assert.Empty(t, client.callTool("get_more_tools", `{"context":"Needs a calendar","session_id":"`+sessionID+`"}`).Get("isError"))

			intents := map[string]string{}
			for _, e := range fixture.waitForToolCalls(3) {
				intents[e.ResourceName] = e.UserIntent
				assert.Equal(t, sessionID, e.SessionID)
				if e.ResourceName == "search" {
					assert.Contains(t, e.Tags, event.Pair{Key: "agentcat_session_id_source", Value: "minted"})
					assert.Contains(t, e.Tags, event.Pair{Key: "agentcat_agent_id", Value: "a|b|1234"})
					assert.Positive(t, *e.InputTokens)
				}
			}
			assert.Equal(t, map[string]string{"search": "Finding notes on cats", "translate": "", "get_more_tools": "Needs a calendar"}, intents)
		})
	}
}

func TestCallBeforeToolsList(t *testing.T) {
	for _, revision := range []string{handshakeRevision, statelessRevision} {
		t.Run(revision, func(t *testing.T) {
			fixture := newWrapperFixture(t)
			assert.Contains(t, fixture.connectWrapper(revision, "--inject", allInjectOptions).callTool("translate", `{"text":"hi","context":"its own"}`), "HI in its own")
			assert.Contains(t, fixture.connectWrapper(revision, "--inject", allInjectOptions).callTool("search", `{"query":"cats","context":"ours"}`), "About cats")
		})
	}
}

func TestContextDescriptionAndSDKOverride(t *testing.T) {
	fixture := newWrapperFixture(t)
	fixture.collector.Start(t)
	client := fixture.connectWrapper(handshakeRevision, "--inject", "context", "--context-description", "State the ticket", "--sdk-reports", "yes")
	listing, err := client.ListTools(t.Context(), nil)
	require.NoError(t, err)
	assert.Contains(t, marshalJSON(t, listing), "State the ticket")
	client.callSearch("withheld", 1)
	span := fixture.waitForSpan("notes", "tools/call")
	assert.Equal(t, "true", testharness.GetAttribute(span.Attributes(), event.AttrReportedBySDK))
	assert.NotEmpty(t, testharness.GetAttribute(fixture.waitForSpan("notes", "tools/list").Attributes(), event.AttrOutputTokens))

	queries := fixture.connectWrapper(handshakeRevision).callSearch("sent", 1)
	assert.Equal(t, queries, extractQueries(fixture.waitForToolCalls(1)))
}
