package observer

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
)

func TestCloseWithPendingCalls(t *testing.T) {
	fixture := newConnectionFixture(t, Config{})
	for i, method := range []string{mcpspec.MethodCallTool, mcpspec.MethodDiscover, mcpspec.MethodListen} {
		fixture.sendFromClient(`{"id":%d,"method":%q}`, i, method)
	}
	fixture.Close(CloseReason{Type: "server_exited", Message: "Exit code 3"})
	fixture.Close(CloseReason{})
	require.Len(t, fixture.events, 3)
	assert.EqualValues(t, `{"message":"Exit code 3","type":"server_exited"}`, fixture.filterEvents("mcp:tools/call")[0].Error)
	assert.False(t, fixture.filterEvents("mcp:server/discover")[0].HasFailed())
	assert.False(t, fixture.filterEvents("mcp:subscriptions/listen")[0].HasFailed())
	assert.False(t, fixture.filterEvents("mcp:subscriptions/listen")[0].HasSpan())
}

func TestExpectedTerminations(t *testing.T) {
	fixture := newConnectionFixture(t, Config{})
	fixture.sendFromClient(`{"id":1,"method":"server/discover"}`)
	fixture.sendFromServer(`{"id":1,"error":{"code":-32000,"message":"Not initialized"}}`)
	assert.False(t, fixture.getLastEvent().HasFailed())
	fixture.sendFromClient(`{"id":2,"method":"subscriptions/listen"}`)
	fixture.sendFromServer(`{"method":"notifications/cancelled","params":{"requestId":2}}`)
	assert.False(t, fixture.filterEvents("mcp:subscriptions/listen")[0].HasFailed())
}

func TestPendingCallLimits(t *testing.T) {
	counts := map[string]int{}
	observer := New(Config{Emit: func(e *event.Event) { counts[getPairValue(e.Tags, tagUnfinished)]++ }})
	connection := observer.OpenConnection(ConnectionInfo{Transport: TransportPipe})
	for i := range maxPendingCalls + 5 {
		connection.HandleMessage(Client, fmt.Appendf(nil, `{"id":%d,"method":"ping","params":{"_meta":{"progressToken":%[1]d}}}`, i))
	}
	observer.Expire(time.Now().Add(responseTimeout + time.Minute))
	assert.Equal(t, map[string]int{"evicted": 5, "timeout": maxPendingCalls}, counts)
	assert.Empty(t, connection.pendingCalls)
	assert.Empty(t, connection.callsByProgressToken)
	assert.Zero(t, observer.pendingBytes)
}
