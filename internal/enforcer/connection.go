package enforcer

import (
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

const ambiguousMessageCause = "it is not an object, or has duplicate or case-variant keys"

var envelopeKeys = []string{"id", "method", "params", "result", "error"}

// Connection checks the frames between one client and the server.
type Connection struct {
	enforcer *Enforcer
	scope    string
	maxAge   time.Duration
	// hasHandshake is true after an initialize request. subscriptionID is the ID of the request that listens for tools.
	hasHandshake   bool
	subscriptionID rawjson.Value
}

// Outcome is what the transport does with a frame.
type Outcome struct {
	// Forward goes to the peer, and Response to the client. Either may be empty.
	Forward, Response rawjson.Value
	Decisions         []Decision
}

// OpenConnection returns a Connection. Those with one scope share their listed tools. If maxAge is not 0, a call
// causes a listing if its tool's definition is older, for a transport that can miss list_changed.
func (e *Enforcer) OpenConnection(scope string, maxAge time.Duration) *Connection {
	return &Connection{enforcer: e, scope: scope, maxAge: maxAge}
}

func (c *Connection) getCatalog() *catalog {
	listed, exists := c.enforcer.catalogs.Get(c.scope)
	if !exists {
		listed = &catalog{tools: map[string][]*tool{}}
		c.enforcer.catalogs.Add(c.scope, listed)
	}
	return listed
}

func (c *Connection) runLocked(operation func()) {
	c.enforcer.mu.Lock()
	defer c.enforcer.mu.Unlock()
	operation()
}

// CheckClientFrame checks a frame from the client. For a call to a tool without a current definition, it blocks
// while it lists the server's tools with send.
func (c *Connection) CheckClientFrame(frame *mcpmessage.Frame, send SendFunc) Outcome {
	isCall := strings.EqualFold(strings.TrimSpace(frame.Method), mcpspec.MethodCallTool)
	switch {
	case isAmbiguousFrame(frame), isCall && hasAmbiguousKey(frame.Params, "name"):
		return Outcome{Response: NewErrorResponse(frame.ID, ambiguousMessageCause), Decisions: NewDropDecisions()}
	case isCall:
		return c.checkCall(frame, send)
	case frame.Method == mcpspec.MethodListTools && frame.Params.Get("cursor").Str() == "":
		c.runLocked(func() { c.getCatalog().startListing() })
	case frame.Method == mcpspec.MethodInitialize:
		c.runLocked(func() {
			c.hasHandshake = true
			c.getCatalog().invalidatedAt = time.Now()
		})
	case frame.Method == mcpspec.MethodListen && frame.Params.Get("notifications", "toolsListChanged") == "true":
		c.runLocked(func() { c.subscriptionID = rawjson.Value(strings.Clone(string(frame.ID))) })
	}
	return Outcome{Forward: frame.Text}
}

// NewDropDecisions returns the decisions for a message that cannot be checked.
func NewDropDecisions() []Decision {
	return []Decision{{Action: ActionDropped, Reason: ReasonUnreadable}}
}

func isAmbiguousFrame(frame *mcpmessage.Frame) bool {
	method := frame.Text.Get("method")
	hasInvalidMethod := method != "" && method != "null" && method.Kind() != rawjson.String
	return frame.Text.Kind() != rawjson.Object || hasInvalidMethod || hasAmbiguousKey(frame.Text, envelopeKeys...)
}

func (c *Connection) checkCall(frame *mcpmessage.Frame, send SendFunc) Outcome {
	name := frame.Params.Get("name").Str()
	decision := c.decideCall(name)
	// The second attempt covers a list_changed that arrives with the first listing.
	for attempt := 0; attempt < 2 && decision.Reason == ReasonUnlisted; attempt++ {
		isComplete := c.listTools(send, frame.Params.Get("_meta"))
		decision = c.decideCall(name)
		if !isComplete {
			break
		}
	}
	if decision.Reason == "" {
		return Outcome{Forward: frame.Text}
	}
	outcome := Outcome{Decisions: []Decision{decision}}
	if frame.ID != "" {
		outcome.Response = mcpmessage.NewResponse(frame.ID, c.enforcer.buildToolError(decision.Reason, frame.Params.Get("_meta")))
	}
	return outcome
}

// decideCall returns a decision whose Reason is empty if the call is allowed.
func (c *Connection) decideCall(name string) Decision {
	e := c.enforcer
	e.mu.Lock()
	defer e.mu.Unlock()
	e.pins.refresh()
	decision := Decision{Action: ActionBlocked, Tool: name, Reason: e.checkName(name)}
	if decision.Reason != "" {
		return decision
	}
	listed := c.getCatalog()
	decision.Reason = ReasonUnlisted
	for _, t := range listed.tools[name] {
		isExpired := c.maxAge > 0 && time.Since(t.listedAt) > c.maxAge
		if isExpired || t.listedAt.Before(listed.invalidatedAt) {
			continue
		}
		decision.Reason = e.checkTool(t)
		decision.Rules = t.errorRules
		if decision.Reason != "" {
			break
		}
	}
	return decision
}

// CheckServerFrame checks a frame from the server. It filters every result that has tools, regardless of its ID,
// because clients differ in how they match IDs.
func (c *Connection) CheckServerFrame(frame *mcpmessage.Frame) Outcome {
	outcome := Outcome{Forward: frame.Text}
	tools := frame.Result.Get("tools")
	switch {
	case isAmbiguousFrame(frame) || hasAmbiguousKey(frame.Result, "tools"):
		outcome = Outcome{Decisions: NewDropDecisions()}
		if frame.ID != "" && frame.Method == "" {
			outcome.Forward = NewErrorResponse(frame.ID, ambiguousMessageCause)
		}
	case tools.Kind() == rawjson.Array:
		filtered, decisions := c.filterListing(frame.Result)
		outcome = Outcome{Forward: frame.Text.With("result", filtered), Decisions: decisions}
	case frame.Method == mcpspec.NotificationToolsChanged:
		c.runLocked(func() { c.getCatalog().invalidatedAt = time.Now() })
	case frame.Result.Get("protocolVersion") != "" && frame.Result.Get("capabilities", "tools").Kind() == rawjson.Object:
		capabilities := frame.Result.Get("capabilities")
		capabilities = capabilities.With("tools", capabilities.Get("tools").With("listChanged", "true"))
		outcome.Forward = frame.Text.With("result", frame.Result.With("capabilities", capabilities))
	}
	if c.enforcer.completeListRequest(frame) {
		outcome.Forward = ""
	}
	return outcome
}

// BuildToolsChanged returns the list_changed notification for the client, or "" if it cannot receive one.
func (c *Connection) BuildToolsChanged() (notification rawjson.Value) {
	const plain rawjson.Value = `{"jsonrpc":"2.0","method":"` + mcpspec.NotificationToolsChanged + `"}`
	c.runLocked(func() {
		if c.subscriptionID != "" {
			meta := new(rawjson.Builder).AddRaw(mcpspec.MetaPrefix+"subscriptionId", c.subscriptionID).Build()
			notification = plain.With("params", new(rawjson.Builder).AddRaw("_meta", meta).Build())
		} else if c.hasHandshake {
			notification = plain
		}
	})
	return notification
}
