package observer

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/injector"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

func TestNonFiniteNumbers(t *testing.T) {
	fixture := newConnectionFixture(t, Config{Inject: injector.Options{Context: true}})
	fixture.listTools(`{"name":"a"}`)
	forwarded := fixture.sendFromClient(`{"id":1,"method":"tools/call","params":{"name":"a","arguments":{"x":-Infinity,"y":"NaN","context":"Why"}}}`)
	assert.Contains(t, forwarded, `"arguments":{"x":-Infinity,"y":"NaN"}`)
	const response = `{"id":1,"result":{"structuredContent":{"mean":NaN,"range":[Infinity],"note":"\"NaN"}}}`
	assert.EqualValues(t, response, fixture.sendFromServer(response))
	call := fixture.getLastEvent()
	assert.False(t, call.HasFailed())
	assert.EqualValues(t, `{"mean":"NaN","range":["Infinity"],"note":"\"NaN"}`, call.Response.Get("structuredContent"))
	assert.Empty(t, fixture.reportedErrors)
}

func FuzzNonFiniteNumbers(f *testing.F) {
	for _, seed := range []string{`[NaN,-Infinity,"NaN"]`, `{"a\\":Infinity}`, `"NaN`, `-NaN"\`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		replaced := replaceNonFiniteNumbers(text)
		if isValidJSON(text) {
			assert.Equal(t, text, replaced)
		}
		if !strings.Contains(text, `\u004`) {
			assert.EqualValues(t, text, restoreNonFiniteNumbers(rawjson.Value(replaced), ""))
		}
	})
}

func TestMalformedResultIsNotAFailure(t *testing.T) {
	for _, result := range []string{strings.Repeat("[", 2000) + strings.Repeat("]", 2000), "{\"text\":\"a\tb\"}"} {
		fixture := newConnectionFixture(t, Config{})
		fixture.sendFromClient(`{"id":1,"method":"ping"}`)
		fixture.sendFromServer(`{"result":%s,"id":1}`, result)
		fixture.Close(CloseReason{Type: "server_exited"})
		assert.False(t, fixture.getLastEvent().HasFailed())
		assert.Equal(t, "unobserved", getPairValue(fixture.getLastEvent().Tags, tagUnfinished))
	}
}

func TestLogLinesAreUnreadable(t *testing.T) {
	fixture := newConnectionFixture(t, Config{})
	for _, line := range []string{`ready`, `[1,2]`, `{"level":"info","method":"GET"}`, `{"error":"no database"}`, `{"id":1,"result":`} {
		assert.True(t, fixture.HandleMessage(Server, []byte(line)).IsUnreadable, line)
	}
	assert.Empty(t, fixture.events)
}

func TestListingEndsWithEmptyCursor(t *testing.T) {
	const page = `{"tools":[{"name":"a"}],"nextCursor":""}`
	fixture := newConnectionFixture(t, Config{})
	for _, params := range []string{`{}`, `{"cursor":""}`} {
		fixture.roundTrip(mcpspec.MethodListTools, params, page)
		infos := fixture.filterEvents(event.TypeServerInfo)
		require.Len(t, infos, 1)
		assert.EqualValues(t, `{"tools":[{"name":"a"}]}`, infos[0].GetUnknownField("features"))
	}
	fixture.roundTrip(mcpspec.MethodListTools, `{"cursor":""}`, `{"tools":[{"name":"b"}]}`)
	assert.EqualValues(t, `{"tools":[{"name":"a"},{"name":"b"}]}`, fixture.getLastEvent().GetUnknownField("features"))
}

func TestInternalListingEndsWithEmptyCursor(t *testing.T) {
	fixture := newConnectionFixture(t, Config{Inject: allOptions})
	fixture.pages = map[string]string{"": `{"tools":[{"name":"a"}],"nextCursor":"2"}`, "2": `{"tools":[{"name":"b"}],"nextCursor":""}`}
	action := fixture.HandleMessage(Client, []byte(`{"id":1,"method":"tools/call","params":{"name":"get_more_tools"}}`))
	assert.Empty(t, action.Forward)
	assert.NotEmpty(t, action.Response)
}
