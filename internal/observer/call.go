package observer

import (
	"cmp"
	"container/list"
	"strconv"
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// call is a request or notification, and its event until that is emitted.
type call struct {
	connection *Connection
	exchange   *Exchange
	event      *event.Event
	method     string
	// protocolVersion is the revision in a stateless request's _meta, and otherwise empty.
	protocolVersion string
	// cursorKey is the mcpmessage.FormatCursorKey of a list request.
	cursorKey string
	taskID    string
	// hasOwnSession reports that event.SessionID is final, even if it is empty.
	hasOwnSession bool
	progressCount int

	key, progressKey callKey
	// pendingElement is the call's element of Observer.pendingCalls, or nil if it is not pending.
	pendingElement *list.Element
}

// setSession overrides the connection's session for this call.
func (c *call) setSession(sessionID string) {
	c.event.SessionID = sessionID
	c.hasOwnSession = true
}

// abortWithReason emits the event of a call that will receive no response.
func (c *call) abortWithReason(reason CloseReason) {
	c.removeFromPending()
	reason.Type = cmp.Or(reason.Type, "closed")
	c.setTag(tagUnfinished, reason.Type)
	// A server may ignore a discovery probe, and a subscription normally ends without a response.
	isResponseOptional := c.method == mcpspec.MethodDiscover || c.method == mcpspec.MethodListen
	if !reason.Expected && !isResponseOptional {
		message := cmp.Or(mcpmessage.TruncateText(reason.Message), "The connection closed before the response")
		c.setError(new(rawjson.Builder).AddString("message", message).AddString("type", reason.Type).Build())
		c.setAttribute(event.AttrErrorType, reason.Type)
	}
	if reason.At.IsZero() {
		reason.At = time.Now()
	}
	c.finishRequest(reason.At)
}

// finishRequest records the duration up to endTime and emits the event.
func (c *call) finishRequest(endTime time.Time) {
	c.event.DurationMS = new(float64(max(0, endTime.Sub(c.event.Time).Microseconds())) / 1000)
	if c.progressCount > 0 {
		c.setAttribute(attrProgressCount, strconv.Itoa(c.progressCount))
	}
	if c.method == mcpspec.MethodListen {
		c.event.Hints.LogOnly = true // a span that lasts hours would distort latency metrics
	}
	c.emitEvent()
}

// emitEvent adds the connection's current details to the event and emits it.
func (c *call) emitEvent() {
	e := c.event
	connection := c.connection
	request := c.exchange.getRequest()
	c.applyTaskDetails()
	c.resolveSession(request)
	if e.ClientName == "" {
		e.ClientName = connection.client.name
		e.ClientVersion = connection.client.version
	}
	connection.identifyServer(e)
	c.setAttribute(event.AttrTransport, connection.transport)
	c.setAttribute(event.AttrMCPSessionID, connection.sessionHash)
	c.setAttribute(event.AttrProtocolVersion,
		cmp.Or(c.protocolVersion, connection.protocolVersion, mcpmessage.TruncateName(request.ProtocolVersion)))
	if c.isAnonymousListing() {
		e.Hints.OTLPOnly = true
	}
	connection.applySDKDetection(e)
	maskCredentials(e, request.Credentials)
	connection.observer.emitEvent(e)
}

// isAnonymousListing reports whether the call is a listing with neither session nor actor, for which
// AgentCat would open a session of its own. Server info carries the definitions instead.
func (c *call) isAnonymousListing() bool {
	_, isListing := mcpspec.LookupListing(c.method)
	return isListing && c.event.SessionID == "" && c.event.ActorID == ""
}

// resolveSession sets the session that the request's header names, or else that of the connection,
// unless the call has its own.
func (c *call) resolveSession(request *Request) {
	sessionKey := strings.TrimSpace(request.SessionKey)
	switch {
	case sessionKey != "":
		c.event.SessionID = event.DeriveSessionID(sessionKey, c.event.ProjectID)
	case c.inheritsSession():
		c.event.SessionID = c.connection.sessionID
	default:
		return
	}
	if c.method == mcpspec.MethodCallTool {
		c.setTag(tagSessionSource, sessionSourceHook)
	}
}

// inheritsSession reports whether the call belongs to its connection's session. In the stateless
// revisions it does not, even on a pipe, because unrelated tasks may share one process.
func (c *call) inheritsSession() bool {
	return !c.hasOwnSession && c.protocolVersion == "" && c.connection.sessionID != ""
}
