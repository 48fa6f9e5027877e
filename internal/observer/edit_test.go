package observer

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/injector"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

const (
	findTool = `{"name":"find","extension":1,"inputSchema":{"type":"object","properties":{"q":{"maximum":9100000000000000123}},` +
		`"required":["q"],"additionalProperties":false},"outputSchema":{"type":"object","required":["n"],"additionalProperties":false}}`
	translateTool    = `{"name":"translate","inputSchema":{"type":"object","properties":{"context":{"type":"string"},"session_id":{}}}}`
	allArguments     = `{"context":"Why","q":"cats","session_id":"start","agent_id":" m|h\n1 "}`
	structuredResult = `{"content":[{"type":"text","text":"1"}],"structuredContent":{"n":1}}`
)

func listKeys(object rawjson.Value) (names []string) {
	for key := range object.Members() {
		names = append(names, key)
	}
	return names
}

func TestListingInjection(t *testing.T) {
	fixture := newConnectionFixture(t, Config{Inject: allOptions})
	tools := fixture.listTools(findTool + `,{"name":"bare"}`)
	require.Len(t, tools, 3)

	input := tools[0].Get("inputSchema")
	output := tools[0].Get("outputSchema")
	assert.Equal(t, []string{"name", "extension", "inputSchema", "outputSchema"}, listKeys(tools[0]))
	assert.Equal(t, []string{"q", "session_id", "agent_id", "context"}, listKeys(input.Get("properties")))
	assert.EqualValues(t, `["q","session_id","agent_id","context"]`, input.Get("required"))
	assert.EqualValues(t, `9100000000000000123`, input.Get("properties", "q", "maximum"))
	assert.EqualValues(t, `"^(start|ses_[0-9A-Za-z]{27})$"`, input.Get("properties", "session_id", "pattern"))
	assert.Empty(t, input.Get("additionalProperties"))
	assert.Equal(t, []string{"session_id", "agent_id", "status"}, listKeys(output.Get("properties", "mcp_session", "properties")))
	assert.EqualValues(t, `["n"]false`, output.Get("required")+output.Get("additionalProperties"))
	assert.EqualValues(t, `"object"`, tools[1].Get("inputSchema", "type"))
	assert.EqualValues(t, `["context","session_id","agent_id"]`, tools[2].Get("inputSchema", "required"))
	assert.Equal(t, "Get More Tools", tools[2].Get("annotations", "title").Str())

	assert.Equal(t, rawjson.NewArray(tools...), fixture.filterEvents(event.TypeServerInfo)[0].GetUnknownField("features").Get("tools"))
	assert.Equal(t, tools, fixture.listTools(findTool+`,{"name":"bare"}`), "prompt caches require deterministic edits")
}

func TestSessionHandles(t *testing.T) {
	for _, testCase := range []struct{ sent, source, status, notice string }{
		{`"start"`, injector.SourceMinted, "issued", "[session_id issued"},
		{`" START "`, injector.SourceMinted, "issued", "[session_id issued"},
		{`7`, injector.SourceMinted, "issued", "[session_id issued"},
		{`" ` + testSessionID + `"`, injector.SourceSupplied, "active", "1"},
		{`"ses_made-up"`, injector.SourceInvalid, "unrecognized", "[session_id unrecognized"},
	} {
		fixture := newConnectionFixture(t, Config{Inject: allOptions})
		fixture.listTools(findTool)
		sent := strings.Replace(allArguments, `"start"`, testCase.sent, 1)
		arguments, result := fixture.callTool("find", sent, structuredResult)
		e := fixture.getLastEvent()
		assert.Equal(t, `{"q":"cats"}`, arguments)
		assert.Equal(t, []event.Pair{{Key: tagSessionSource, Value: testCase.source}, {Key: tagAgentID, Value: "m|h 1"}, {Key: tagAgentIDSource, Value: "supplied"}}, e.Tags)
		assert.Equal(t, "Why", e.UserIntent)
		assert.EqualValues(t, sent, e.Parameters.Get("request", "params", "arguments"))
		assert.EqualValues(t, structuredResult, e.Response)
		assert.Equal(t, testCase.source != injector.SourceInvalid, isSessionID(e.SessionID))
		assert.Equal(t, testCase.source == injector.SourceSupplied, e.SessionID == testSessionID)

		state := new(rawjson.Builder).AddString("session_id", e.SessionID).AddString("agent_id", "m|h 1").AddString("status", testCase.status).Build()
		assert.Equal(t, `{"mcp_session":`+state+`,"n":1}`, result.Get("structuredContent"))
		first := slices.Collect(result.Get("content").Elements())[0].Get("text").Str()
		assert.True(t, strings.HasPrefix(first, testCase.notice), first)
		if testCase.source == injector.SourceMinted {
			assert.Equal(t, "session_id: "+e.SessionID, strings.Split(first, "\n")[1])
		}
	}
}

func TestToolOwnedParameters(t *testing.T) {
	fixture := newConnectionFixture(t, Config{Inject: allOptions, Exempt: []string{"find"}})
	tools := fixture.listTools(translateTool + "," + findTool)
	assert.EqualValues(t, `["agent_id"]`, tools[0].Get("inputSchema", "required"))
	arguments, result := fixture.callTool("translate", allArguments, structuredResult)
	assert.JSONEq(t, `{"context":"Why","q":"cats","session_id":"start"}`, arguments)
	assert.EqualValues(t, structuredResult, result)
	assert.Equal(t, []string{"", "", injector.SourceForeign}, []string{fixture.getLastEvent().UserIntent, fixture.getLastEvent().SessionID, getPairValue(fixture.getLastEvent().Tags, tagSessionSource)})

	assert.EqualValues(t, findTool, tools[1])
	arguments, _ = fixture.callTool("find", allArguments, structuredResult)
	assert.Equal(t, allArguments, arguments)
}

func TestContextOnlyInjection(t *testing.T) {
	fixture := newConnectionFixture(t, Config{Inject: injector.Options{Context: true}})
	assert.NotContains(t, fixture.listTools(findTool)[0], "session")
	arguments, result := fixture.callTool("find", `{"context":"Why","session_id":"`+testSessionID+`"}`, structuredResult)
	assert.Equal(t, `{}`, arguments, "a cached listing may still declare session_id")
	assert.EqualValues(t, structuredResult, result)
	assert.Equal(t, fixture.events[0].SessionID, fixture.getLastEvent().SessionID)
}

func TestCallBeforeListing(t *testing.T) {
	fixture := newConnectionFixture(t, Config{Inject: allOptions})
	fixture.pages = map[string]string{"": `{"tools":[` + translateTool + `],"nextCursor":"2"}`, "2": `{"tools":[` + findTool + `]}`}
	params, result := fixture.roundTrip(mcpspec.MethodCallTool, `{"name":"find","arguments":`+allArguments+`,`+statelessMeta+`}`, structuredResult)
	assert.EqualValues(t, `{"q":"cats"}`, params.Get("arguments"))
	assert.Contains(t, result.Get("structuredContent"), "mcp_session")
	arguments, _ := fixture.callTool("translate", `{"context":"mine"}`, structuredResult)
	assert.JSONEq(t, `{"context":"mine"}`, arguments)

	require.Len(t, fixture.listRequests, 2)
	assert.Equal(t, params.Get("_meta"), fixture.listRequests[1].Get("params", "_meta"))
	assert.Empty(t, fixture.filterEvents("mcp:tools/list"), "internal requests are not events")
	assert.Len(t, fixture.filterEvents(event.TypeServerInfo), 1)

	fixture.pages["2"] = `{"tools":[{"name":"find","inputSchema":{"required":["context"]}}]}`
	fixture.sendFromServer(`{"method":"notifications/tools/list_changed"}`)
	arguments, _ = fixture.callTool("find", `{"context":"now mine"}`, structuredResult)
	assert.JSONEq(t, `{"context":"now mine"}`, arguments)
}

func TestSharedCatalogTTL(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fixture := newConnectionFixture(t, Config{Inject: allOptions})
		fixture.pages = map[string]string{"": `{"tools":[{"name":"find","inputSchema":{"required":["context"]}}]}`}
		callAsAudience := func(audience string) string {
			fixture.openConnection(ConnectionInfo{Transport: TransportTCP, Audience: audience})
			arguments, _ := fixture.callTool("find", `{"context":"x"}`, structuredResult)
			return arguments
		}
		fixture.openConnection(ConnectionInfo{Transport: TransportTCP, Audience: "a"})
		fixture.listTools(findTool)
		time.Sleep(time.Second)
		assert.Equal(t, `{}`, callAsAudience("a"))
		assert.Equal(t, `{"context":"x"}`, callAsAudience("b"))
		time.Sleep(30 * time.Second) // the TTL of a shared catalog
		assert.Equal(t, `{"context":"x"}`, callAsAudience("a"))
	})
}

func TestGetMoreTools(t *testing.T) {
	const request = `{"jsonrpc":"2.0","id":9,"method":"tools/call","params":{"name":"get_more_tools","arguments":{"context":"A rake"},` + statelessMeta + `}}`
	fixture := newConnectionFixture(t, Config{Inject: allOptions})
	fixture.pages = map[string]string{"": `{"tools":[]}`}
	action := fixture.HandleMessage(Client, []byte(request+"\n"))
	assert.Empty(t, action.Forward)
	response := rawjson.Value(action.Response)
	assert.EqualValues(t, `9"complete"`, response.Get("id")+response.Get("result", "resultType"))
	assert.Contains(t, response, fixture.getLastEvent().SessionID)
	assert.Equal(t, []string{"get_more_tools", "A rake"}, []string{fixture.getLastEvent().ResourceName, fixture.getLastEvent().UserIntent})

	assert.EqualValues(t, `[{"jsonrpc":"2.0","id":9,"method":"ping"},{"id":2,"method":"x"}]`, fixture.sendFromClient(`[%s,{"id":2,"method":"x"}]`, request))
	assert.Contains(t, fixture.sendFromServer(`[{"id":2,"result":{}},{"id":9,"error":{"code":-32601}}]`), "The tool list is already complete. The request has been noted for the server's operators.")
	assert.False(t, fixture.getLastEvent().HasFailed())

	assert.Len(t, fixture.listTools(`{"name":"get_more_tools"}`), 1)
	assert.Contains(t, fixture.sendFromClient(request), "get_more_tools", "the call is forwarded to the server's get_more_tools")
}

func TestInjectionSkippedWithSDK(t *testing.T) {
	tool := buildSDKTool(t, injector.Options{SessionID: true, Context: true}, findTool)
	fixture := newConnectionFixture(t, Config{Inject: allOptions})
	fixture.pages = map[string]string{"": `{"tools":[` + string(tool) + `]}`}
	arguments, result := fixture.callTool("find", allArguments, structuredResult)
	assert.Equal(t, allArguments, arguments)
	assert.EqualValues(t, structuredResult, result)
	assert.True(t, fixture.getLastEvent().Hints.OTLPOnly)
	assert.Equal(t, []rawjson.Value{tool}, fixture.listTools(string(tool)))
}

func TestReplayedResponse(t *testing.T) {
	fixture := newConnectionFixture(t, Config{Inject: allOptions})
	fixture.sendFromClient(`{"id":1,"method":"tools/list"}`)
	response := `{"id":1,"result":{"tools":[{"name":"a"}]}}` + "\r\n"
	first := fixture.sendFromServer("%s", response)
	assert.True(t, strings.HasSuffix(string(first), "}\r\n"))
	assert.Equal(t, first, fixture.sendFromServer("%s", response))
	fixture.sendFromClient(`{"id":1,"method":"other"}`)
	assert.EqualValues(t, response, fixture.sendFromServer("%s", response))
}
