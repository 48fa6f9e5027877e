package injector

import (
	"context"
	"encoding/json/jsontext"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

const (
	searchTool       = `{"name":"search","inputSchema":{"type":"object","properties":{"q":{}}},"outputSchema":{"type":"object"}}`
	allArguments     = `{"context":"Why","q":"cats","session_id":"start","agent_id":"agent"}`
	structuredResult = `{"content":[{"type":"text","text":"1"}],"structuredContent":{"n":1}}`
)

var allOptions = Options{Context: true, SessionID: true, AgentID: true, GetMoreTools: true}

// connectionFixture is a Connection with allOptions, for which the test acts as both client and server.
type connectionFixture struct {
	*Connection
	t *testing.T
	// pages holds the server's results for internal list requests, by cursor.
	pages            map[string]string
	listRequestCount int
}

func newConnectionFixture(t *testing.T) *connectionFixture {
	f := &connectionFixture{t: t}
	f.Connection = New(allOptions, nil).OpenConnection(ConnectionInfo{HasSession: true, Send: f.serveListRequest})
	return f
}

func (f *connectionFixture) serveListRequest(_ context.Context, request []byte) error {
	f.listRequestCount++
	frame := mcpmessage.ParseFrame(rawjson.Value(request))
	response := `{"id":` + frame.ID + `,"error":{"code":-32601}}`
	page, ok := f.pages[frame.Params.Get("cursor").Str()]
	if ok {
		response = mcpmessage.NewResponse(frame.ID, rawjson.Value(page))
	}
	require.Empty(f.t, f.editFrame(f.EditServerFrame, response))
	return nil
}

// editFrame returns the frame that edit forwards for text.
func (f *connectionFixture) editFrame(edit func(Envelope, *mcpmessage.Frame) Outcome, text rawjson.Value) rawjson.Value {
	forward := edit(Envelope{At: time.Now(), CanRespond: true}, new(mcpmessage.ParseFrame(text))).Forward
	require.True(f.t, forward == "" || jsontext.Value(forward).IsValid(), forward)
	return forward
}

// roundTrip edits a request and its response, and returns the forwarded params and result.
func (f *connectionFixture) roundTrip(method, params, result string) (rawjson.Value, rawjson.Value) {
	request := f.editFrame(f.EditClientFrame, rawjson.Value(`{"id":1,"method":"`+method+`","params":`+params+`}`))
	response := f.editFrame(f.EditServerFrame, mcpmessage.NewResponse("1", rawjson.Value(result)))
	return request.Get("params"), response.Get("result")
}

// callTool returns the forwarded arguments and result of a tool call.
func (f *connectionFixture) callTool(name, arguments, result string) (string, rawjson.Value) {
	params, edited := f.roundTrip(mcpspec.MethodCallTool, `{"name":"`+name+`","arguments":`+arguments+`}`, result)
	return string(params.Get("arguments")), edited
}

// listTools returns the forwarded definitions of a listing of the comma-separated tools.
func (f *connectionFixture) listTools(tools string) []rawjson.Value {
	_, edited := f.roundTrip(mcpspec.MethodListTools, "{}", `{"tools":[`+tools+`]}`)
	return slices.Collect(edited.Get("tools").Elements())
}
