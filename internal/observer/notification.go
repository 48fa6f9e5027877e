package observer

import (
	"cmp"

	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
)

func (c *Connection) handleNotification(message *Message, frame *frame) {
	var request *call
	if frame.Method == mcpspec.NotificationProgress {
		request = c.callsByProgressToken[newCallKey(message.From.getPeer(), frame.Params.Get("progressToken"))]
	}
	if request != nil {
		request.progressCount++
		if request.progressCount > 1 {
			return // only the first progress notification of a call is an event
		}
	}
	notification := c.newCall(message, frame)
	if request != nil && request.hasOwnSession {
		notification.setSession(request.event.SessionID)
	}
	class := classOther
	switch frame.Method {
	case mcpspec.NotificationLogMessage:
		level := cmp.Or(mcpmessage.TruncateName(frame.Params.Get("level").Str()), "info")
		notification.event.Hints.LogOnly = true
		notification.event.Hints.Level = level
		class = classifyLogLevel(level)
	case mcpspec.NotificationCancelled:
		c.handleCancellation(message, frame)
	default:
		notification.recordTaskState(frame.Params)
	}
	c.throttles[class].submitNotification(notification)
}

func (c *Connection) handleCancellation(message *Message, frame *frame) {
	id := frame.Params.Get("requestId")
	cancelled := c.findPendingCall(newCallKey(message.From, id), nil)
	if cancelled == nil {
		// Only a subscription can be cancelled by the side that received the request.
		cancelled = c.findPendingCall(newCallKey(message.From.getPeer(), id), message.Exchange)
		if cancelled == nil || cancelled.method != mcpspec.MethodListen {
			return
		}
	}
	reason := CloseReason{Type: ErrorTypeCancelled, Message: "The call was cancelled", At: message.At}
	detail := frame.Params.Get("reason").Str()
	if detail != "" {
		reason.Message += ": " + detail
	}
	cancelled.abortWithReason(reason)
}
