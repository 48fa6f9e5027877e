package observer

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/injector"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

const (
	testProjectID = "proj_000000000000000000000000001"
	testSessionID = "ses_2bM10bv41M539AAHRt0AK32ac6R"
	statelessMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",` +
		`"io.modelcontextprotocol/clientInfo":{"name":"modern","version":"5"},"io.modelcontextprotocol/clientCapabilities":{}}`
)

var (
	allOptions  = injector.Options{Context: true, SessionID: true, AgentID: true, GetMoreTools: true}
	isSessionID = regexp.MustCompile(`^ses_[0-9A-Za-z]{27}$`).MatchString
)

// connectionFixture is a Connection for which the test acts as both client and server.
type connectionFixture struct {
	*Connection
	t              *testing.T
	events         []*event.Event
	reportedErrors []error
	// pages holds the server's results for internal list requests, by cursor.
	pages        map[string]string
	listRequests []rawjson.Value
}

func newConnectionFixture(t *testing.T, config Config) *connectionFixture {
	f := &connectionFixture{t: t}
	config.ProjectID = testProjectID
	config.OnError = func(err error) { f.reportedErrors = append(f.reportedErrors, err) }
	config.Emit = func(e *event.Event) {
		require.True(t, isValidJSON(e.Encode()), "%.300s", e.Encode())
		f.events = append(f.events, e)
	}
	f.Connection = New(config).OpenConnection(ConnectionInfo{Transport: TransportPipe, Send: f.serveListRequest})
	return f
}

// openConnection replaces the connection with a new one of the same Observer.
func (f *connectionFixture) openConnection(info ConnectionInfo) {
	info.Send = f.serveListRequest
	f.Connection = f.observer.OpenConnection(info)
}

func (f *connectionFixture) serveListRequest(_ context.Context, text []byte) error {
	request := rawjson.Value(text)
	f.listRequests = append(f.listRequests, request)
	member := `"error":{"code":-32601,"message":"no"}`
	page, ok := f.pages[request.Get("params", "cursor").Str()]
	if ok {
		member = `"result":` + page
	}
	require.Empty(f.t, f.sendFromServer(`{"jsonrpc":"2.0","id":%s,%s}`, request.Get("id"), member), "an internal response must not be forwarded")
	return nil
}

// sendFromClient returns the message that is forwarded to the server.
func (f *connectionFixture) sendFromClient(format string, args ...any) rawjson.Value {
	return rawjson.Value(f.HandleMessage(Client, fmt.Appendf(nil, format, args...)).Forward)
}

// sendFromServer returns the message that is forwarded to the client.
func (f *connectionFixture) sendFromServer(format string, args ...any) rawjson.Value {
	return rawjson.Value(f.HandleMessage(Server, fmt.Appendf(nil, format, args...)).Forward)
}

// roundTrip sends a request and its response, and returns the forwarded params and result.
func (f *connectionFixture) roundTrip(method, params, result string) (rawjson.Value, rawjson.Value) {
	request := f.sendFromClient(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params)
	response := f.sendFromServer(`{"jsonrpc":"2.0","id":1,"result":%s}`, result)
	require.True(f.t, isValidJSON(request) && isValidJSON(response))
	return request.Get("params"), response.Get("result")
}

// callTool returns the forwarded arguments and result of a tool call.
func (f *connectionFixture) callTool(name, arguments, result string) (string, rawjson.Value) {
	params, forwardedResult := f.roundTrip(mcpspec.MethodCallTool, fmt.Sprintf(`{"name":%q,"arguments":%s}`, name, arguments), result)
	return string(params.Get("arguments")), forwardedResult
}

// listTools returns the forwarded definitions of a listing of the comma-separated tools.
func (f *connectionFixture) listTools(tools string) []rawjson.Value {
	_, result := f.roundTrip(mcpspec.MethodListTools, "{}", `{"tools":[`+tools+`]}`)
	return slices.Collect(result.Get("tools").Elements())
}

func (f *connectionFixture) initializeSession() {
	f.roundTrip(mcpspec.MethodInitialize, `{"protocolVersion":"2025-11-25","clientInfo":{"name":"editor","version":"1.2"}}`,
		`{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"instructions":"Be kind",`+
			`"serverInfo":{"name":"test-server","version":"3","title":"Test Server"}}`)
}

func (f *connectionFixture) getLastEvent() *event.Event {
	require.NotEmpty(f.t, f.events)
	return f.events[len(f.events)-1]
}

func (f *connectionFixture) filterEvents(eventType string) []*event.Event {
	return slices.DeleteFunc(slices.Clone(f.events), func(e *event.Event) bool { return e.Type != eventType })
}

// buildSDKTool returns tool as a server with version 2 of an SDK lists it.
func buildSDKTool(t *testing.T, options injector.Options, tool string) rawjson.Value {
	return newConnectionFixture(t, Config{Inject: options}).listTools(tool)[0]
}

// isValidJSON checks the syntax only, because a peer's invalid UTF-8 and duplicate names are preserved.
func isValidJSON[T ~string | ~[]byte](text T) bool {
	return jsontext.Value(text).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

func getPairValue(pairs []event.Pair, key string) string {
	index := slices.IndexFunc(pairs, func(pair event.Pair) bool { return pair.Key == key })
	if index < 0 {
		return ""
	}
	return pairs[index].Value
}

func getAttribute(e *event.Event, key string) string { return getPairValue(e.Hints.Attributes, key) }

func buildTextResult(text string) string {
	return `{"content":[` + string(event.NewTextBlock(text)) + `]}`
}
