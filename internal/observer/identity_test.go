package observer

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/injector"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
)

func TestOperatorName(t *testing.T) {
	for name, expected := range map[string]string{"": "test-server", "files": "files"} {
		fixture := newConnectionFixture(t, Config{Name: name, ServerName: "npx"})
		fixture.initializeSession()
		fixture.listTools(`{"name":"a"}`)
		assert.Len(t, fixture.events, 3)
		for _, e := range fixture.events {
			assert.Equal(t, expected, e.ServerName)
			assert.Equal(t, "test-server", getAttribute(e, event.AttrReportedServerName))
		}
	}
}

func TestSessionFromHeader(t *testing.T) {
	fixture := newConnectionFixture(t, Config{})
	fixture.openConnection(ConnectionInfo{Transport: TransportTCP, SessionID: "transport"})
	exchange := &Exchange{Describe: func() Request { return Request{SessionKey: " conv-42 "} }}
	fixture.Observe(&Message{From: Client, Text: `{"id":1,"method":"tools/call","params":{"name":"a",` + statelessMeta + `}}`, Exchange: exchange})
	fixture.Observe(&Message{From: Server, Text: `{"id":1,"result":{}}`, Exchange: exchange})
	assert.Equal(t, testSessionID, fixture.getLastEvent().SessionID)
	assert.Equal(t, "hook", getPairValue(fixture.getLastEvent().Tags, tagSessionSource))
}

func TestAnonymousListingIsNotSentToAgentCat(t *testing.T) {
	fixture := newConnectionFixture(t, Config{})
	fixture.roundTrip(mcpspec.MethodListTools, "{"+statelessMeta+"}", `{"tools":[]}`)
	fixture.listTools("")
	listings := fixture.filterEvents("mcp:tools/list")
	assert.True(t, listings[0].Hints.OTLPOnly && listings[0].HasSpan())
	assert.False(t, listings[1].Hints.OTLPOnly)
	assert.False(t, fixture.filterEvents(event.TypeServerInfo)[0].Hints.OTLPOnly)
}

func TestCustomContextDescription(t *testing.T) {
	fixture := newConnectionFixture(t, Config{Inject: injector.Options{Context: true, ContextDescription: `Say "why"`}})
	tool := fixture.listTools(`{"name":"a"}`)[0]
	assert.Equal(t, `Say "why"`, tool.Get("inputSchema", "properties", "context", "description").Str())
}
