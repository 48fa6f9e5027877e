package observer

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

func TestRequestIDMatching(t *testing.T) {
	fixture := newConnectionFixture(t, Config{})
	ids := []string{`0`, `7`, `"7"`, `9100000000000000123`, `9100000000000000124`, `""`}
	for _, id := range ids {
		fixture.sendFromClient(`{"id":%s,"method":"ping"}`, id)
	}
	fixture.sendFromServer(`{"id":7,"method":"roots/list"}`)
	fixture.sendFromClient(`{"id":7,"result":{"roots":[]}}`)
	assert.Equal(t, "mcp:roots/list", fixture.getLastEvent().Type)
	assert.Equal(t, event.Hints{OTLPOnly: true, FromServer: true, Attributes: fixture.getLastEvent().Hints.Attributes}, fixture.getLastEvent().Hints)
	for i := range ids {
		id := ids[len(ids)-1-i]
		fixture.sendFromServer(`{"id":%s,"result":{"for":%[1]s}}`, id)
		assert.EqualValues(t, id, fixture.getLastEvent().Parameters.Get("extra", "requestId"))
		assert.EqualValues(t, id, fixture.getLastEvent().Response.Get("for"))
	}
	fixture.sendFromClient(`{"id":"<é>","method":"ping"}`)
	fixture.sendFromServer(`{"id":"\u003c\u00e9>","result":{}}`)
	assert.Len(t, fixture.events, len(ids)+2)
	assert.Zero(t, fixture.observer.pendingCalls.Len())
}

func TestDuplicateIDAcrossExchanges(t *testing.T) {
	fixture := newConnectionFixture(t, Config{})
	fixture.openConnection(ConnectionInfo{Transport: TransportTCP, SessionID: "secret-session"})
	first := &Exchange{}
	second := &Exchange{}
	fixture.Observe(&Message{Text: `{"id":5,"method":"tools/call","params":{"name":"a"}}`, Exchange: first})
	fixture.Observe(&Message{Text: `{"id":5,"method":"tools/call","params":{"name":"b"}}`, Exchange: second})
	fixture.Observe(&Message{From: Server, Text: `{"id":5,"result":{}}`, Exchange: second})
	assert.Equal(t, "b", fixture.getLastEvent().ResourceName)
	for range 2 { // resumed on another stream, and replayed
		fixture.Observe(&Message{From: Server, Text: `{"id":5,"result":{}}`, Exchange: &Exchange{}})
	}
	require.Len(t, fixture.events, 2)
	assert.Equal(t, "a", fixture.getLastEvent().ResourceName)
	assert.Equal(t, event.DeriveSessionID("secret-session", testProjectID), fixture.getLastEvent().SessionID)
	assert.Equal(t, event.HashMCPSession("secret-session"), getAttribute(fixture.getLastEvent(), event.AttrMCPSessionID))
	assert.NotContains(t, fixture.getLastEvent().Encode(), "secret-session")
}

func TestSplitBatchResponse(t *testing.T) {
	fixture := newConnectionFixture(t, Config{})
	fixture.sendFromClient(`[{"id":1,"method":"ping"},{"method":"notifications/initialized"},7,{"id":2,"method":"custom/thing"},{"id":3,"method":"ping"}]`)
	fixture.sendFromServer(`[{"id":2,"result":{}},{"id":3,"result":{}}]`)
	fixture.sendFromServer(`{"id":1,"result":{}}`)
	var actual []string
	for _, e := range fixture.events {
		actual = append(actual, fmt.Sprint(e.GetMethod(), " ", e.Hints.OTLPOnly))
	}
	assert.Equal(t, []string{"notifications/initialized true", "custom/thing true", "ping false", "ping false"}, actual)
}
