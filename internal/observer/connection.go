package observer

import (
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/enforcer"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/injector"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// Values of ConnectionInfo.Transport.
const (
	TransportPipe = "pipe"
	TransportTCP  = "tcp"
)

// SendFunc sends the server an internal request, which has no trailing newline. The transport passes
// the response to the Connection like any other message, during the call or after it.
type SendFunc = injector.SendFunc

// ConnectionInfo describes the transport of a connection.
type ConnectionInfo struct {
	// Transport is TransportPipe or TransportTCP. A pipe is implicitly a session.
	Transport string
	// SessionID is the transport's session ID, if any. Only its hash is recorded.
	SessionID string
	// Server distinguishes the servers behind one Observer, for example by path.
	Server string
	// Audience identifies the clients that are listed the same tools. It applies only without a session.
	Audience string
	// Send lets the injector list the tools when a call precedes any listing. Edit calls it and then
	// waits for the response, so the server's messages must be passed in by another goroutine.
	Send SendFunc
}

// Connection is a scope in which request IDs are unique: a process, an SSE connection, an MCP
// session, or otherwise a single HTTP exchange.
type Connection struct {
	// enforcement is nil if enforcement is disabled. sendRequest sends its requests outside HTTP.
	enforcement *enforcer.Connection
	sendRequest enforcer.SendFunc

	observer  *Observer
	transport string
	// serverKey is ConnectionInfo.Server.
	serverKey string
	// injection is nil if injection is disabled.
	injection *injector.Connection

	// sessionID is the AgentCat session of events that have none of their own.
	sessionID string
	// sessionHash is the hash of the transport's session ID, if any.
	sessionHash     string
	client, server  peerInfo
	protocolVersion string
	// pendingCalls holds the calls without a response by request ID, oldest first.
	pendingCalls         map[callKey][]*call
	callsByProgressToken map[callKey]*call
	throttles            [notificationClassCount]throttle
}

// OpenConnection returns a new connection.
func (o *Observer) OpenConnection(info ConnectionInfo) *Connection {
	c := &Connection{observer: o, transport: info.Transport, serverKey: info.Server}
	if info.Transport == TransportPipe {
		c.sessionID = event.NewSessionID(time.Now())
	}
	c.setSession(info.SessionID)
	if o.injector != nil {
		c.injection = o.injector.OpenConnection(injector.ConnectionInfo{
			HasSession: c.sessionID != "",
			Server:     info.Server,
			Audience:   info.Audience,
			Send:       info.Send,
		})
	}
	c.openEnforcement(info)
	return c
}

func (c *Connection) setSession(transportSessionID string) {
	if transportSessionID != "" {
		c.sessionID = event.DeriveSessionID(transportSessionID, c.observer.config.ProjectID)
		c.sessionHash = event.HashMCPSession(transportSessionID)
	}
}

// HandleMessage edits and observes one message or batch. It returns after emitting the events of the calls that the
// message completes. It does not retain text.
func (c *Connection) HandleMessage(from Side, text []byte) Action {
	message := Message{From: from, Text: string(text), At: time.Now()}
	action, changed := c.Edit(&message)
	if !changed {
		action = Action{Forward: text}
	}
	action.IsUnreadable = !c.Observe(&message)
	return action
}

// Observe records a message. A request must be observed before its response. It returns false if the
// message is neither JSON-RPC nor blank.
func (c *Connection) Observe(message *Message) (isReadable bool) {
	defer c.observer.recoverPanic()
	c.recordDecisions(message)
	c.PrepareMessage(message)
	isReadable = message.parseFrames()
	if !isReadable {
		c.observer.reportError(ErrUnreadable)
	}
	c.observer.runLocked(func() {
		if c.sessionHash == "" {
			c.setSession(message.SessionID)
		}
		if !isReadable {
			c.handleMalformedResponse(message)
		}
		for i := range message.frames {
			frame := &message.frames[i]
			switch {
			case frame.IsRequest():
				c.handleRequest(message, frame)
			case frame.Method != "":
				c.handleNotification(message, frame)
			default:
				c.handleResponse(message, frame)
			}
		}
		c.observer.evictCalls(message.At)
	})
	return isReadable
}

// ErrorTypeCancelled is the CloseReason.Type of a call that its sender cancelled.
const ErrorTypeCancelled = "cancelled"

// errorTypeUnobserved is the CloseReason.Type of a call whose response could not be read.
const errorTypeUnobserved = "unobserved"

// CloseReason describes why pending calls will receive no response.
type CloseReason struct {
	// Type is recorded as error.type, so it must have low cardinality: "server_exited", an HTTP status.
	Type    string
	Message string
	// At is the end time of the calls. The zero value means the current time.
	At time.Time
	// Expected reports that the calls did not fail: their responses are not observable.
	Expected bool
}

// Close records the pending calls as unfinished.
func (c *Connection) Close(reason CloseReason) {
	if c.injection != nil {
		c.injection.Close()
	}
	c.Suspend(reason)
}

// Suspend is Close for a connection that may be resumed. It releases the pending calls and the tool
// catalog, and keeps the session and the client and server details.
func (c *Connection) Suspend(reason CloseReason) {
	c.observer.runLocked(func() {
		c.abortCalls(nil, reason)
		c.flushThrottles()
		c.pendingCalls = nil
		c.callsByProgressToken = nil
	})
	if c.injection != nil {
		c.injection.Suspend()
	}
}

// EndExchange records the pending calls of exchange as unfinished. A transport must not call it
// while their responses may still arrive on another stream.
func (c *Connection) EndExchange(exchange *Exchange, reason CloseReason) {
	c.observer.runLocked(func() { c.abortCalls(exchange, reason) })
}

func (c *Connection) abortCalls(exchange *Exchange, reason CloseReason) {
	for _, call := range c.listPendingCalls(exchange) {
		call.abortWithReason(reason)
	}
}

// ReleaseExchange discards the pending calls of exchange, which the client is about to retry.
func (c *Connection) ReleaseExchange(exchange *Exchange) {
	c.observer.runLocked(func() {
		for _, call := range c.listPendingCalls(exchange) {
			call.removeFromPending()
		}
	})
}

// peerInfo is the clientInfo or serverInfo that a peer reports.
type peerInfo struct{ name, version, title string }

func parsePeerInfo(info rawjson.Value) peerInfo {
	return peerInfo{
		name:    mcpmessage.TruncateName(info.Get("name").Text()),
		version: mcpmessage.TruncateName(info.Get("version").Text()),
		title:   mcpmessage.TruncateName(info.Get("title").Str()),
	}
}
