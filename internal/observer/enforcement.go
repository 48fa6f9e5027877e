package observer

import (
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/enforcer"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// maxHTTPDefinitionAge is how long a listed definition is trusted over HTTP, where list_changed may have no stream.
const maxHTTPDefinitionAge = time.Minute

// openEnforcement attaches the enforcer, if there is one.
func (c *Connection) openEnforcement(info ConnectionInfo) {
	if c.observer.config.Enforcer == nil {
		return
	}
	var maxAge time.Duration
	if info.Transport != TransportPipe {
		maxAge = maxHTTPDefinitionAge
	}
	c.enforcement = c.observer.config.Enforcer.OpenConnection(info.Server+"\n"+info.SessionID+"\n"+info.Audience, maxAge)
	c.sendRequest = info.Send
}

// BuildToolsChanged returns the enforcer's list_changed notification, or "" if the client cannot receive one.
func (c *Connection) BuildToolsChanged() rawjson.Value { return c.enforcement.BuildToolsChanged() }

// editEnforced is Edit with an enforcer. It forwards only what the enforcer has checked.
func (c *Connection) editEnforced(message *Message) (action Action, changed bool) {
	changed = true // a panic drops the message
	defer c.observer.recoverPanic()
	if !message.parseFrames() || message.truncation != nil {
		return rejectMessage(message), true
	}
	if message.SessionID != "" && c.injection != nil {
		c.injection.StartSession()
	}
	var forwardedFrames, responses []rawjson.Value
	isEdited := false
	for i := range message.frames {
		frame := &message.frames[i]
		forward, response := c.enforceFrame(message, frame)
		if strings.Contains(string(forward), "\r") {
			forward = forward.Compact() // some line readers would split the frame into unchecked messages
		}
		isEdited = isEdited || forward != frame.Text
		if forward != "" {
			forwardedFrames = append(forwardedFrames, forward)
		}
		if response != "" {
			responses = append(responses, response)
		}
	}
	if len(responses) > 0 && message.Exchange != nil {
		// An HTTP request has one response, so the rest of its batch cannot be forwarded.
		responses = append(responses, rejectFrames(forwardedFrames)...)
		forwardedFrames = nil
	}
	if len(responses) > 0 && message.isBatch {
		action.Response = []byte(rawjson.NewArray(responses...))
	} else if len(responses) > 0 {
		action.Response = []byte(responses[0])
	}
	if isEdited && len(forwardedFrames) > 0 {
		action.Forward = message.encodeWithFrames(forwardedFrames)
	}
	return action, isEdited
}

// enforceFrame runs the enforcer on the server's side of the injector, so that it sees neither injected
// parameters nor injected tools.
func (c *Connection) enforceFrame(message *Message, original *frame) (forward, response rawjson.Value) {
	if message.From == Server {
		outcome := c.enforcement.CheckServerFrame(&original.Frame)
		message.decisions = append(message.decisions, outcome.Decisions...)
		if c.injection == nil || outcome.Forward == "" {
			return outcome.Forward, ""
		}
		if outcome.Forward == original.Text {
			return c.applyInjection(message, original)
		}
		filtered := frame{Frame: mcpmessage.ParseFrame(outcome.Forward)}
		forward, response = c.applyInjection(message, &filtered)
		original.injection = filtered.injection
		return forward, response
	}
	checked := original.Frame
	if c.injection != nil {
		forward, response = c.applyInjection(message, original)
		if forward == "" {
			return forward, response
		}
		checked = mcpmessage.ParseFrame(forward)
	}
	send := c.sendRequest
	if message.Exchange != nil {
		send = message.Exchange.Send
	}
	outcome := c.enforcement.CheckClientFrame(&checked, send)
	message.decisions = append(message.decisions, outcome.Decisions...)
	if outcome.Response != "" {
		original.injection.LocalResult = outcome.Response.Get("result")
		original.Result = original.injection.LocalResult
	}
	return outcome.Forward, outcome.Response
}

func rejectFrames(frames []rawjson.Value) (responses []rawjson.Value) {
	for _, text := range frames {
		request := mcpmessage.ParseFrame(text)
		if request.IsRequest() {
			responses = append(responses, enforcer.NewErrorResponse(request.ID, "its batch contains a blocked request; send it separately"))
		}
	}
	return responses
}

// rejectMessage returns the action for a message that is unreadable or truncated.
func rejectMessage(message *Message) Action {
	const cause = "it is not valid JSON-RPC, or exceeds the size or memory limit"
	var first mcpmessage.Frame
	if len(message.frames) > 0 {
		first = message.frames[0].Frame
	}
	if message.From == Client || strings.Contains(message.Text, "{") { // a startup banner is only a log line
		message.decisions = enforcer.NewDropDecisions()
	}
	switch {
	case message.From == Client:
		return Action{Response: []byte(enforcer.NewErrorResponse(first.ID, cause))}
	case first.ID != "" && first.Method == "":
		return Action{Forward: []byte(enforcer.NewErrorResponse(first.ID, cause))}
	}
	return Action{}
}

// recordDecisions emits an event of type event.TypeDecision for each decision about message.
func (c *Connection) recordDecisions(message *Message) {
	for _, decision := range message.decisions {
		c.observer.runLocked(func() {
			e := c.newLogEvent(event.TypeDecision, message.At)
			e.ResourceName = mcpmessage.TruncateName(decision.Tool)
			e.Parameters = new(rawjson.Builder).AddString("action", string(decision.Action)).AddString("reason", string(decision.Reason)).
				AddString("tool", e.ResourceName).AddString("rules", decision.Rules).Build()
			e.Hints.Attributes = setPair(nil, event.AttrDecisionAction, string(decision.Action))
			if decision.Reason != "" {
				e.Hints.Attributes = setPair(e.Hints.Attributes, event.AttrDecisionReason, string(decision.Reason))
			}
			c.identifyServer(e)
			c.observer.emitEvent(e)
		})
	}
}
