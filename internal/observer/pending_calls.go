package observer

import (
	"fmt"
	"slices"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// Limits on the calls without a response, over all connections.
const (
	maxPendingCalls = 50_000
	maxPendingBytes = 64 << 20
	responseTimeout = 6 * time.Hour
)

// callKey is a request ID or a progress token, in the namespace of the side that chose it.
type callKey struct {
	from Side
	id   string
}

func newCallKey(from Side, id rawjson.Value) callKey {
	return callKey{from: from, id: mcpmessage.FormatIDKey(id)}
}

func (c *Connection) addPendingCall(pending *call) {
	if c.pendingCalls == nil {
		c.pendingCalls = map[callKey][]*call{}
		c.callsByProgressToken = map[callKey]*call{}
	}
	c.pendingCalls[pending.key] = append(c.pendingCalls[pending.key], pending)
	if pending.progressKey.id != "" {
		c.callsByProgressToken[pending.progressKey] = pending
	}
	pending.pendingElement = c.observer.pendingCalls.PushBack(pending)
	c.observer.pendingBytes += len(pending.event.Parameters)
}

// findPendingCall returns the pending call with key, or nil. Clients that share a session may use
// one ID concurrently, so the call on exchange takes precedence over the oldest.
func (c *Connection) findPendingCall(key callKey, exchange *Exchange) *call {
	calls := c.pendingCalls[key]
	if len(calls) == 0 {
		return nil
	}
	index := slices.IndexFunc(calls, func(call *call) bool { return call.exchange == exchange })
	return calls[max(0, index)]
}

// removeFromPending reverses addPendingCall. It does nothing if the call is not pending.
func (c *call) removeFromPending() {
	if c.pendingElement == nil {
		return
	}
	connection := c.connection
	connection.observer.pendingCalls.Remove(c.pendingElement)
	connection.observer.pendingBytes -= len(c.event.Parameters)
	c.pendingElement = nil
	remaining := slices.DeleteFunc(connection.pendingCalls[c.key], func(other *call) bool { return other == c })
	if len(remaining) > 0 {
		connection.pendingCalls[c.key] = remaining
	} else {
		delete(connection.pendingCalls, c.key)
	}
	if connection.callsByProgressToken[c.progressKey] == c {
		delete(connection.callsByProgressToken, c.progressKey)
	}
}

// listPendingCalls returns the client's pending calls on exchange, or all pending calls if exchange
// is nil, oldest first. A server's request outlives the exchange that carried it.
func (c *Connection) listPendingCalls(exchange *Exchange) []*call {
	var matches []*call
	for _, calls := range c.pendingCalls {
		for _, call := range calls {
			if exchange == nil || call.exchange == exchange && call.key.from == Client {
				matches = append(matches, call)
			}
		}
	}
	slices.SortFunc(matches, func(a, b *call) int { return a.event.Time.Compare(b.event.Time) })
	return matches
}

// Expire records the calls that are older than responseTimeout as unfinished, as Observe also does.
func (o *Observer) Expire(now time.Time) { o.runLocked(func() { o.evictCalls(now) }) }

// evictCalls aborts the oldest pending calls until the remainder is within every limit.
func (o *Observer) evictCalls(now time.Time) {
	for o.pendingCalls.Len() > 0 {
		oldest := o.pendingCalls.Front().Value.(*call)
		switch {
		case now.Sub(oldest.event.Time) > responseTimeout:
			oldest.abortWithReason(CloseReason{Type: "timeout", Message: "No response within " + responseTimeout.String(), At: now})
		case o.pendingCalls.Len() > maxPendingCalls || o.pendingBytes > maxPendingBytes:
			message := fmt.Sprintf("Evicted before the response: pending calls exceeded %d calls or %d MiB", maxPendingCalls, maxPendingBytes>>20)
			oldest.abortWithReason(CloseReason{Type: "evicted", Message: message, At: now})
		default:
			return
		}
	}
}
