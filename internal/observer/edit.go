package observer

import (
	"unsafe"

	"github.com/otelcolmcp/otelcol-mcp/internal/injector"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// Action tells the transport what to send for a message.
type Action struct {
	// Forward is sent to the peer. It is the original message unless that was edited, keeps the
	// surrounding white space, such as the newline, and is empty if nothing is to be sent.
	Forward []byte
	// Response, if not empty, is a locally generated response for the client. It has no newline.
	Response []byte
	// IsUnreadable reports that the message is not JSON-RPC. Edit does not set it.
	IsUnreadable bool
}

// GetForwardText returns Forward without a copy. It applies to the result of Edit, whose bytes are never modified.
func (a Action) GetForwardText() string {
	return unsafe.String(unsafe.SliceData(a.Forward), len(a.Forward)) //nolint:gosec // see above
}

// Edit runs the in-line stage on each frame of message, and stores in message what Observe needs.
// If changed is false, the transport ignores action and forwards the message as it is. For a call
// to a tool that has not been listed yet, Edit blocks while the injector lists the server's tools.
func (c *Connection) Edit(message *Message) (action Action, changed bool) {
	if c.enforcement != nil {
		return c.editEnforced(message)
	}
	if c.injection == nil || message.truncation != nil {
		return Action{}, false
	}
	defer c.observer.recoverPanic()
	if message.SessionID != "" {
		c.injection.StartSession()
	}
	message.parseFrames()
	var forwardedFrames []rawjson.Value
	isEdited := false // not changed itself, which must stay false after a panic
	for i := range message.frames {
		frame := &message.frames[i]
		forward, response := c.applyInjection(message, frame)
		isEdited = isEdited || forward != frame.Text
		if forward != "" {
			forwardedFrames = append(forwardedFrames, forward)
		}
		if response != "" {
			action.Response = []byte(response)
		}
	}
	if isEdited && len(forwardedFrames) > 0 {
		action.Forward = message.encodeWithFrames(forwardedFrames)
	}
	return action, isEdited
}

// applyInjection returns the frame to forward and the local response to send. Either may be empty.
func (c *Connection) applyInjection(message *Message, frame *frame) (forward, response rawjson.Value) {
	envelope := message.buildEnvelope()
	var outcome injector.Outcome
	if message.From == Client {
		outcome = c.injection.EditClientFrame(envelope, &frame.Frame)
	} else {
		outcome = c.injection.EditServerFrame(envelope, &frame.Frame)
	}
	frame.injection = outcome.Report
	if outcome.Report.LocalResult != "" {
		frame.Result = outcome.Report.LocalResult
		frame.Error = ""
	}
	return outcome.Forward, outcome.Response
}

func (m *Message) buildEnvelope() injector.Envelope {
	envelope := injector.Envelope{At: m.At, CanRespond: !m.isBatch}
	if m.Exchange == nil {
		return envelope
	}
	envelope.Send = m.Exchange.Send
	if m.Exchange.HasNoResponse {
		envelope.CanRespond = false
	} else {
		envelope.Exchange = &m.Exchange.injection
	}
	return envelope
}
