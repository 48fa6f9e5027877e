package observer

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

func TestCancellation(t *testing.T) {
	fixture := newConnectionFixture(t, Config{})
	fixture.sendFromClient(`{"id":4,"method":"tools/call","params":{"name":"slow"}}`)
	fixture.sendFromServer(`{"method":"notifications/cancelled","params":{"requestId":4}}`)
	assert.Empty(t, fixture.filterEvents("mcp:tools/call"), "each side has its own ID namespace")
	fixture.sendFromClient(`{"method":"notifications/cancelled","params":{"requestId":4,"reason":"bored"}}`)
	fixture.sendFromServer(`{"id":4,"result":{}}`)
	fixture.Close(CloseReason{})

	calls := fixture.filterEvents("mcp:tools/call")
	require.Len(t, calls, 1)
	assert.Equal(t, "The call was cancelled: bored", calls[0].GetErrorMessage())
	assert.Equal(t, ErrorTypeCancelled, getAttribute(calls[0], event.AttrErrorType))
	assert.Equal(t, ErrorTypeCancelled, getPairValue(calls[0].Tags, tagUnfinished))
}

func TestProgressCount(t *testing.T) {
	fixture := newConnectionFixture(t, Config{})
	fixture.sendFromClient(`{"id":1,"method":"tools/call","params":{"name":"t","_meta":{"progressToken":"p"}}}`)
	for i := range 5000 {
		fixture.sendFromServer(`{"method":"notifications/progress","params":{"progressToken":"p","progress":%d.5}}`, i)
	}
	fixture.sendFromServer(`{"id":1,"result":{}}`)
	assert.Len(t, fixture.events, 2)
	assert.Equal(t, "5000", getAttribute(fixture.getLastEvent(), attrProgressCount))
}

func TestLogRateLimit(t *testing.T) {
	fixture := newConnectionFixture(t, Config{})
	now := time.Now()
	sendLog := func(level string) {
		fixture.Observe(&Message{From: Server, At: now, Text: `{"method":"notifications/message","params":{"level":"` + level + `","data":{"a":1}}}`})
	}
	for range 1000 {
		sendLog("debug")
	}
	sendLog("error")
	require.Len(t, fixture.events, notificationBurst+1)
	assert.Equal(t, event.Hints{OTLPOnly: true, LogOnly: true, FromServer: true, Level: "error", Attributes: fixture.getLastEvent().Hints.Attributes}, fixture.getLastEvent().Hints)
	now = now.Add(time.Second)
	for range notificationsPerSecond + 3 {
		sendLog("info")
	}
	assert.Equal(t, "800", getAttribute(fixture.events[notificationBurst+1], attrSuppressedCount))
	fixture.Close(CloseReason{})
	assert.Equal(t, "2", getAttribute(fixture.getLastEvent(), attrSuppressedCount))
}
