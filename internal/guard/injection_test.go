package guard_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/injector"
	"github.com/otelcolmcp/otelcol-mcp/internal/observer"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

func TestInjectorOutput(t *testing.T) {
	connection := observer.New(observer.Config{
		Inject: injector.Options{Context: true, SessionID: true, AgentID: true, GetMoreTools: true},
		Emit:   func(*event.Event) {},
	}).OpenConnection(observer.ConnectionInfo{Transport: observer.TransportPipe})
	exchange := func(request, response string) rawjson.Value {
		connection.HandleMessage(observer.Client, []byte(request))
		return rawjson.Value(connection.HandleMessage(observer.Server, []byte(response)).Forward)
	}

	tools := guard.ExtractDefinitions(exchange(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`,
		`{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"find","outputSchema":{"type":"object"}}]}}`))
	require.Len(t, tools, 2)
	require.Contains(t, tools[0].JSON, "mcp_session")
	var catalog guard.Catalog
	assert.Empty(t, append(catalog.Add("a", tools), catalog.Add("b", tools)...))
	for _, tool := range tools {
		assert.Empty(t, guard.CheckDefinition(tool))
	}

	for _, session := range []string{"start", "unknown"} {
		result := exchange(`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"find","arguments":{"session_id":"`+session+`"}}}`,
			`{"jsonrpc":"2.0","id":2,"result":{"content":[]}}`)
		require.Contains(t, result, "[session_id")
		assert.Empty(t, guard.CheckResult(result))
	}
}
