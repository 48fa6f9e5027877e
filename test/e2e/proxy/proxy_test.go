package proxy

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

type arguments = map[string]any

func encodeJSON(t *testing.T, value any) rawjson.Value {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return rawjson.Value(text)
}

// exerciseFeatures calls tools, prompts and resources, and returns the results that the client received.
func exerciseFeatures(t *testing.T, session *mcp.ClientSession) (results []string) {
	ctx := t.Context()
	recordResult := func(result any, err error) { results = append(results, fmt.Sprint(encodeJSON(t, result), err)) }
	recordResult(session.InitializeResult(), nil)
	for tool, err := range session.Tools(ctx, nil) {
		recordResult(tool, err)
	}
	recordResult(session.ListPrompts(ctx, nil))
	recordResult(session.GetPrompt(ctx, &mcp.GetPromptParams{Name: "haiku"}))
	recordResult(session.ReadResource(ctx, &mcp.ReadResourceParams{URI: "test://map"}))
	recordResult(session.CallTool(ctx, &mcp.CallToolParams{Name: "elicit"}))
	recordResult(session.CallTool(ctx, &mcp.CallToolParams{Name: "missing"}))
	recordResult(session.CallTool(ctx, &mcp.CallToolParams{Name: "fail_login", Arguments: itemArguments{"fern", "quince-tree"}}))
	recordResult(session.CallTool(ctx, &mcp.CallToolParams{Name: "create_item", Arguments: itemArguments{Name: "ñ <fern>"}}))
	return results
}

// waitForEvent returns the last event whose resource_name is name.
func waitForEvent(t *testing.T, api *testharness.MockAPI, name string) (found rawjson.Value) {
	testharness.WaitUntil(t, "the event for "+name, func() bool {
		for _, e := range api.GetEvents() {
			if e.Get("resource_name").Str() == name {
				found = e
			}
		}
		return found != ""
	})
	return found
}

func TestProxyTransparency(t *testing.T) {
	runForEachTransport(t, func(t *testing.T, tc transportCase) {
		upstream := tc.startServer(t)
		collector, proxyURL := startProxy(t, upstream, "")
		directResults := exerciseFeatures(t, tc.connectClient(t, upstream))
		session := tc.connectClient(t, proxyURL)
		require.Equal(t, directResults, exerciseFeatures(t, session))

		createEvent := waitForEvent(t, collector.API, "create_item")
		for key, expected := range map[string]string{
			"project_id": projectID, "event_type": "mcp:tools/call", "client_name": "test-client", "server_name": "test-server", "server_version": "3",
			"input_tokens": "6", "is_error": "",
		} {
			assert.Equal(t, expected, createEvent.Get(key).Text(), key)
		}
		assert.Equal(t, "ñ <fern>", createEvent.Get("response", "structuredContent", "name").Str())
		assert.Equal(t, tc.isStateless(), createEvent.Get("session_id").Str() == "")
		assert.Equal(t, createEvent.Get("session_id"), waitForEvent(t, collector.API, "haiku").Get("session_id"))
		assert.Equal(t, "InvalidParams", waitForEvent(t, collector.API, "missing").Get("error", "type").Str())
		assert.Contains(t, waitForEvent(t, collector.API, "fail_login").Get("error", "message").Str(), "bad login")
		assert.Contains(t, waitForEvent(t, collector.API, "test://map").Get("response"), "(300000 bytes)")
		testharness.WaitUntil(t, "server info", func() bool { return len(collector.API.GetServerInfo()) > 0 })
		info := collector.API.GetServerInfo()[0]
		assert.Equal(t, "Test instructions", info.Get("instructions").Str())
		assert.Len(t, slices.Collect(info.Get("features", "tools").Elements()), 4)

		require.NoError(t, session.Close())
		collector.Stop()
		var names, failedSpanNames []string
		for _, span := range collector.OTLP.GetSpans() {
			names = append(names, span.Name())
			if testharness.GetAttribute(span.Attributes(), "error.type") != "" {
				failedSpanNames = append(failedSpanNames, span.Name())
			}
			assert.Equal(t, tc.revision, testharness.GetAttribute(span.Attributes(), "mcp.protocol.version"), span.Name())
		}
		assert.Equal(t, []string{"tools/call fail_login"}, failedSpanNames)
		assert.Equal(t, !tc.isStateless(), slices.Contains(names, "elicitation/create"))
		assert.NotContains(t, fmt.Sprint(collector.API.GetEvents()), `"mcp:elicitation/create"`)
		assert.NotContains(t, collector.OTLP.GetBodies()+fmt.Sprint(collector.API.GetEvents())+collector.ReadStateFiles(), "quince-tree")
		if id := session.ID(); id != "" {
			assert.NotContains(t, collector.OTLP.GetBodies(), id)
		}
		assert.NotContains(t, collector.GetOutput(), "could not record")
	})
}

func TestInjection(t *testing.T) {
	runForEachTransport(t, func(t *testing.T, tc transportCase) {
		collector, proxyURL := startProxy(t, tc.startServer(t), "context, session_id, agent_id, get_more_tools")
		session := tc.connectClient(t, proxyURL)
		callTool := func(tool string, toolArguments arguments) rawjson.Value {
			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: toolArguments})
			require.NoError(t, err)
			require.False(t, result.IsError, encodeJSON(t, result))
			return encodeJSON(t, result)
		}

		// No tools/list request precedes these calls.
		createResult := callTool("create_item", arguments{"name": "fern", "context": "Filling the shade", "session_id": "start", "agent_id": "m|h|1"})
		sessionID := createResult.Get("structuredContent", "mcp_session", "session_id").Str()
		translated := callTool("translate", arguments{"context": "its own", "session_id": sessionID})
		assert.Equal(t, "its own", translated.Get("structuredContent", "context").Str())
		assert.Contains(t, callTool("elicit", arguments{"context": "Asking", "session_id": sessionID}), "decline")

		schemas := map[string]rawjson.Value{}
		for tool, err := range session.Tools(t.Context(), nil) {
			require.NoError(t, err)
			assert.Contains(t, encodeJSON(t, tool.InputSchema).Get("required"), "session_id")
			schemas[tool.Name] = encodeJSON(t, tool.OutputSchema)
		}
		assert.Len(t, schemas, 5)
		requireSchemaMatch(t, schemas["create_item"], createResult.Get("structuredContent"))
		callTool("get_more_tools", arguments{"context": "A rake", "session_id": sessionID})

		for tool, intent := range map[string]string{"create_item": "Filling the shade", "translate": "", "elicit": "Asking", "get_more_tools": "A rake"} {
			e := waitForEvent(t, collector.API, tool)
			assert.Equal(t, intent, e.Get("user_intent").Str())
			assert.Equal(t, sessionID, e.Get("session_id").Str())
		}
		assert.Equal(t, "minted", waitForEvent(t, collector.API, "create_item").Get("tags", "agentcat_session_id_source").Str())
	})
}

func requireSchemaMatch(t *testing.T, schemaText, valueText rawjson.Value) {
	var schema jsonschema.Schema
	var value any
	require.NoError(t, json.Unmarshal([]byte(schemaText), &schema))
	require.NoError(t, json.Unmarshal([]byte(valueText), &value))
	resolved, err := schema.Resolve(nil)
	require.NoError(t, err)
	require.NoError(t, resolved.Validate(value))
}

func TestChainedInjectingProxies(t *testing.T) {
	tc := transportCases[2]
	inner, innerURL := startProxy(t, tc.startServer(t), "context, session_id")
	outer, outerURL := startProxy(t, innerURL, "context, session_id")
	result, err := tc.connectClient(t, outerURL).CallTool(t.Context(), &mcp.CallToolParams{Name: "create_item", Arguments: arguments{"name": "fern", "context": "Why"}})
	require.NoError(t, err)
	assert.Len(t, result.Content, 2)
	assert.Equal(t, "Why", waitForEvent(t, inner.API, "create_item").Get("user_intent").Str())
	outer.Stop()
	assert.NotContains(t, fmt.Sprint(outer.API.GetEvents()), "mcp:tools/call")
	assert.Contains(t, outer.OTLP.GetBodies(), "agentcat.reported_by_sdk")
}

func TestShutdownFlush(t *testing.T) {
	tc := transportCases[2]
	collector, proxyURL := startProxy(t, tc.startServer(t), "")
	_, err := tc.connectClient(t, proxyURL).CallTool(t.Context(), &mcp.CallToolParams{Name: "create_item", Arguments: itemArguments{Name: "fern"}})
	require.NoError(t, err)
	collector.Stop() // with the session's stream open
	collector.Start(t)
	assert.NotEmpty(t, waitForEvent(t, collector.API, "create_item"))
}
