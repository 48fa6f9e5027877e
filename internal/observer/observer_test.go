package observer

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

func TestToolCallEvent(t *testing.T) {
	fixture := newConnectionFixture(t, Config{})
	fixture.initializeSession()
	fixture.callTool("find", `{"q":"cats","session_id":"start"}`, buildTextResult("hello world"))

	e := fixture.getLastEvent()
	assert.Equal(t, "mcp:tools/call", e.Type)
	assert.Equal(t, "find", e.ResourceName)
	assert.Equal(t, testProjectID, e.ProjectID)
	assert.Len(t, e.ID, 31)
	assert.True(t, isSessionID(e.SessionID))
	assert.Equal(t, fixture.events[0].SessionID, e.SessionID)
	assert.Equal(t, []string{"editor", "1.2", "test-server", "3"}, []string{e.ClientName, e.ClientVersion, e.ServerName, e.ServerVersion})
	assert.EqualValues(t, `{"request":{"method":"tools/call","params":{"name":"find","arguments":{"q":"cats","session_id":"start"}}},`+
		`"extra":{"requestId":1}}`, e.Parameters)
	assert.EqualValues(t, buildTextResult("hello world"), e.Response)
	assert.Equal(t, []int64{10, 4}, []int64{*e.InputTokens, *e.OutputTokens})
	assert.Nil(t, e.IsError)
	assert.False(t, e.Hints.OTLPOnly)
	assert.Equal(t, "2025-06-18", getAttribute(e, event.AttrProtocolVersion), "the negotiated version, not the requested one")
	assert.Equal(t, TransportPipe, getAttribute(e, event.AttrTransport))
}

func TestTokenEstimates(t *testing.T) {
	for arguments, size := range map[string]int{
		`{}`: 2, `{"city":"Zürich"}`: 18, `{ "city": "Z\u00fcrich" }`: 18, `{"x":"\u003cb\u003e\u0026"}`: 12,
		`{"t":"\ud83d\ude00"}`: 12, `{"t":"\u000a\/\u0001"}`: 17,
	} {
		assert.Equal(t, size, mcpmessage.CountCompactBytes(rawjson.Value(arguments)), arguments)
	}
	for result, expected := range map[string]int64{
		`{"content":[{"type":"text","text":"abcd"},{"type":"resource","resource":{"text":"\n"}}]}`: 2,
		`{"content":[{"type":"image","data":"AAAA"}]}`:                                             0,
		`{"content":[{"type":"text","text":"hi"}],"structuredContent":{"long":"enough"}}`:          1,
		`{"content":[],"structuredContent":{"result":"ok"}}`:                                       5,
		`{"result":"ok"}`:                            5,
		buildTextResult(strings.Repeat("a", 4096)):   1171,
		buildTextResult(strings.Repeat("a ", 70000)): 40000,
	} {
		fixture := newConnectionFixture(t, Config{})
		fixture.roundTrip(mcpspec.MethodCallTool, `{"name":"t"}`, result)
		assert.Equal(t, expected, *fixture.getLastEvent().OutputTokens, "%.80s", result)
		assert.Nil(t, fixture.getLastEvent().InputTokens)
	}
}

func TestPassthroughWithoutInjection(t *testing.T) {
	fixture := newConnectionFixture(t, Config{})
	for _, line := range []string{
		" { \"id\": 1, \"extension\":1, \"method\":\"tools/call\", \"params\":{\"arguments\":{\"context\":9100000000000000123}} }\r\n",
		"warming up...\n", "\n", `{"level":"info"}`, "[]", `{"id":1,"method":`,
	} {
		assert.EqualValues(t, line, fixture.sendFromClient("%s", line))
	}
	assert.Equal(t, []error{ErrUnreadable, ErrUnreadable, ErrUnreadable, ErrUnreadable}, fixture.reportedErrors)
	fixture.sendFromServer("\uFEFF" + `{"id":1,"result":{},"error":null}`)
	assert.Contains(t, fixture.getLastEvent().Parameters, "9100000000000000123")
	assert.Equal(t, "Unknown Tool", fixture.getLastEvent().ResourceName)
	assert.Empty(t, fixture.getLastEvent().UserIntent)
	assert.False(t, fixture.getLastEvent().HasFailed())
}

func TestInvalidUTF8(t *testing.T) {
	fixture := newConnectionFixture(t, Config{})
	const params = "{\"name\":\"caf\xe9\"}"
	sent, _ := fixture.roundTrip(mcpspec.MethodCallTool, params, params)
	assert.EqualValues(t, params, sent)
	assert.Equal(t, "caf\uFFFD", fixture.getLastEvent().ResourceName)
	assert.True(t, utf8.ValidString(string(fixture.getLastEvent().EncodeBody())))
}

func TestErrorResponses(t *testing.T) {
	for response, expected := range map[string]string{
		`"error":{"code":-32602,"message":"No such tool"}`: `{"message":"No such tool","type":"InvalidParams"}`,
		`"error":{"code":-32020,"message":"","data":[1]}`:  `{"message":"Unknown error","type":"JsonRpcError(-32020)","data":[1]}`,
		`"result":{"isError":true}`:                        `{"message":"Unknown error"}`,
		`"result":` + buildTextResult(" a b ")[:len(buildTextResult(" a b "))-2] + `,{"type":"text","text":"c "}],"isError":true}`: `{"message":"a b  c"}`,
	} {
		fixture := newConnectionFixture(t, Config{})
		fixture.sendFromClient(`{"id":1,"method":"tools/call","params":{"name":"t"}}`)
		fixture.sendFromServer(`{"id":1,%s}`, response)
		assert.True(t, fixture.getLastEvent().HasFailed())
		assert.EqualValues(t, expected, fixture.getLastEvent().Error)
		isRPCError := strings.HasPrefix(response, `"error"`)
		assert.Equal(t, isRPCError, fixture.getLastEvent().Response == "")
		assert.Equal(t, isRPCError, fixture.getLastEvent().OutputTokens == nil)
	}
}

func TestMixedProtocolRevisions(t *testing.T) {
	fixture := newConnectionFixture(t, Config{ServerName: "unnamed"})
	fixture.roundTrip(mcpspec.MethodCallTool, `{"name":"t"}`, `{}`)
	assert.Equal(t, "unnamed", fixture.getLastEvent().ServerName)
	fixture.initializeSession()
	fixture.roundTrip(mcpspec.MethodCallTool, `{"name":"t",`+statelessMeta+`}`, `{"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"new","version":"9"}}}`)
	e := fixture.getLastEvent()
	assert.Equal(t, []string{"modern", "new", "2026-07-28", "2026-07-28"},
		[]string{e.ClientName, e.ServerName, getAttribute(e, event.AttrProtocolVersion), getPairValue(e.Tags, tagProtocolVersion)})
	assert.Empty(t, e.SessionID, "a pipe is not a session in the stateless revision")
	fixture.roundTrip(mcpspec.MethodCallTool, `{"name":"t"}`, `{}`)
	assert.Equal(t, "editor", fixture.getLastEvent().ClientName)
	assert.NotEmpty(t, fixture.getLastEvent().SessionID)

	fixture.openConnection(ConnectionInfo{Transport: TransportTCP})
	fixture.roundTrip("resources/read", `{"uri":"file:///a"}`, `{}`)
	e = fixture.getLastEvent()
	assert.Equal(t, []string{"file:///a", "new", "", ""}, []string{e.ResourceName, e.ServerName, e.ClientName, e.SessionID})
}

func TestRequestStateHashing(t *testing.T) {
	fixture := newConnectionFixture(t, Config{})
	fixture.roundTrip(mcpspec.MethodCallTool, `{"name":"t"}`, `{"resultType":"input_required","requestState":"sealed-state"}`)
	first := fixture.getLastEvent()
	fixture.roundTrip(mcpspec.MethodCallTool, `{"name":"t","inputResponses":{},"requestState":"sealed-state"}`, buildTextResult("done"))
	assert.Equal(t, mcpmessage.ResultInputRequired, getPairValue(first.Tags, tagRoundTrip))
	assert.False(t, first.HasFailed())
	assert.Equal(t, "continuation", getPairValue(fixture.getLastEvent().Tags, tagRoundTrip))
	assert.NotEmpty(t, getAttribute(first, attrStateIssued))
	assert.Equal(t, getAttribute(first, attrStateIssued), getAttribute(fixture.getLastEvent(), attrStateReceived))
	assert.NotContains(t, first.Encode()+fixture.getLastEvent().Encode(), "sealed-state")
}

func TestTasks(t *testing.T) {
	t.Run("2025-11-25", func(t *testing.T) {
		fixture := newConnectionFixture(t, Config{})
		fixture.roundTrip(mcpspec.MethodCallTool, `{"name":"dig","task":{}}`, `{"task":{"taskId":"t1","status":"working"}}`)
		assert.Equal(t, "working", getAttribute(fixture.getLastEvent(), attrTaskStatus))
		fixture.roundTrip("tasks/get", `{"taskId":"t1"}`, `{"taskId":"t1","status":"failed"}`)
		assert.Equal(t, []string{"dig", "t1", "failed"},
			[]string{fixture.getLastEvent().ResourceName, getAttribute(fixture.getLastEvent(), attrTaskID), getAttribute(fixture.getLastEvent(), attrTaskStatus)})
		fixture.roundTrip("tasks/result", `{"taskId":"t1"}`, `{"isError":true,"content":[{"type":"text","text":"rock"}]}`)
		assert.Equal(t, "rock", fixture.getLastEvent().GetErrorMessage())
	})
	t.Run("2026-07-28", func(t *testing.T) {
		fixture := newConnectionFixture(t, Config{})
		fixture.openConnection(ConnectionInfo{Transport: TransportTCP})
		fixture.roundTrip(mcpspec.MethodCallTool, `{"name":"dig",`+statelessMeta+`}`, `{"resultType":"task","taskId":"t1","status":"working"}`)
		for _, failed := range []bool{true, false} {
			fixture.openConnection(ConnectionInfo{Transport: TransportTCP})
			fixture.roundTrip("tasks/get", `{"taskId":"t1"}`, `{"taskId":"t1","status":"completed","result":{"isError":true}}`)
			assert.Equal(t, "dig", getAttribute(fixture.getLastEvent(), event.AttrToolName))
			assert.Equal(t, failed, fixture.getLastEvent().HasFailed(), "only the first poll records the failure")
		}
	})
}

func TestServerInfo(t *testing.T) {
	fixture := newConnectionFixture(t, Config{})
	fixture.initializeSession()
	long := `{"name":"b","description":"` + strings.Repeat("word ", 50_000) + `"}`
	fixture.roundTrip("prompts/list", `{}`, `{"prompts":[{"name":"p"}]}`)
	fixture.roundTrip(mcpspec.MethodListTools, `{"cursor":"elsewhere"}`, `{"tools":[{"name":"z"}]}`)
	for range 2 {
		fixture.roundTrip(mcpspec.MethodListTools, `{}`, `{"tools":[{"name":"a"}],"nextCursor":"1"}`)
		fixture.roundTrip(mcpspec.MethodListTools, `{"cursor":"1"}`, `{"tools":[ ],"nextCursor":"2"}`)
		fixture.roundTrip(mcpspec.MethodListTools, `{"cursor":"2"}`, `{"tools":[`+long+`],"nextCursor":null}`)
	}
	assert.Contains(t, fixture.getLastEvent().Response, long, "listings are recorded without truncation")
	infos := fixture.filterEvents(event.TypeServerInfo)
	require.Len(t, infos, 1)
	assert.EqualValues(t, `{"server_title":"Test Server","instructions":"Be kind","features":{"tools":[{"name":"a"},`+long+`],"prompts":[{"name":"p"}]}}`, infos[0].EncodeBody())

	fixture.listTools(`{"name":"changed"}`)
	assert.Len(t, fixture.filterEvents(event.TypeServerInfo), 2)
}

func TestPanicRecovery(t *testing.T) {
	var reportedErrors []error
	connection := New(Config{Emit: func(*event.Event) { panic("boom") }, OnError: func(err error) { reportedErrors = append(reportedErrors, err) }}).OpenConnection(ConnectionInfo{})
	for range 2 {
		connection.HandleMessage(Client, []byte(`{"id":1,"method":"ping"}`))
		assert.Equal(t, `{"id":1,"result":{}}`, string(connection.HandleMessage(Server, []byte(`{"id":1,"result":{}}`)).Forward))
	}
	require.Len(t, reportedErrors, 2)
	assert.ErrorContains(t, reportedErrors[0], "boom")
}

func FuzzConnection(f *testing.F) {
	f.Add(`{"id":1,"method":"tools/list"}`, `{"id":1,"result":{"tools":[{"name":"t","inputSchema":{"required":null},"outputSchema":{}},3]}}`)
	f.Add(`[{"id":1,"method":"tools/call","params":{"name":"t","arguments":{"context":1}}}]`, `[{"id":1,"result":{"content":[{"type":"image"}]}}]`)
	f.Add(`{"id":1,"method":"tasks/get","params":{"taskId":"a","requestState":1}}`, `{"id":1,"error":"x"}`)
	f.Add(`{"id":1,"method":"tools/call","params":{"name":"get_more_tools"}}`, `{"method":"notifications/cancelled","params":[]}`)
	f.Fuzz(func(t *testing.T, request, response string) {
		fixture := newConnectionFixture(t, Config{Inject: allOptions})
		fixture.pages = map[string]string{"": `{"tools":[{"name":"t","outputSchema":{}}]}`}
		for _, step := range [][2]string{{request, string(fixture.sendFromClient("%s", request))}, {response, string(fixture.sendFromServer("%s", response))}} {
			_, err := rawjson.Parse(strings.TrimPrefix(step[1], "\uFEFF"))
			if step[1] != step[0] && step[1] != "" {
				require.NoError(t, err)
			}
		}
		fixture.Close(CloseReason{})
		for _, err := range fixture.reportedErrors {
			require.ErrorIs(t, err, ErrUnreadable)
		}
	})
}
