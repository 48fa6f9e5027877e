package observer

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

const unknownErrorMessage = "Unknown error"

// handleResponse completes the calls that a response matches. A late or replayed response matches none.
func (c *Connection) handleResponse(message *Message, frame *frame) {
	switch {
	case frame.injection.ListRequest != nil:
		cursorKey := frame.injection.ListRequest.CursorKey
		c.detectSDKFromListing(mcpspec.MethodListTools, cursorKey, frame.Result)
		c.recordListingPage(mcpspec.MethodListTools, cursorKey, frame.getClientListing(), message.At)
	case frame.ID != "":
		call := c.findPendingCall(newCallKey(message.From.getPeer(), frame.ID), message.Exchange)
		if call != nil {
			call.completeWithResponse(message, frame)
		}
	case isExchangeError(message, frame):
		for _, call := range c.listPendingCalls(message.Exchange) {
			call.completeWithResponse(message, frame)
		}
	}
}

// handleMalformedResponse ends the call of a complete result that is not valid JSON, for example because
// it nests too deeply. The peer may well accept it, so the call has not failed.
func (c *Connection) handleMalformedResponse(message *Message) {
	text := strings.TrimSpace(message.Text)
	frame := mcpmessage.ParseFrame(rawjson.Value(text))
	if frame.ID == "" || frame.Result == "" || !strings.HasSuffix(text, "}") {
		return
	}
	call := c.findPendingCall(newCallKey(message.From.getPeer(), frame.ID), message.Exchange)
	if call != nil {
		call.abortWithReason(CloseReason{Type: errorTypeUnobserved, At: message.At, Expected: true})
	}
}

// isExchangeError reports whether a frame without an ID is the server's rejection of a whole HTTP request.
func isExchangeError(message *Message, frame *frame) bool {
	return message.Exchange != nil && message.From == Server && frame.Error.Get("code").Kind() == rawjson.Number
}

func (c *call) completeWithResponse(message *Message, frame *frame) {
	c.removeFromPending()
	if frame.Error == "" {
		c.completeWithResult(message, frame)
		return
	}
	c.setRPCError(frame.Error)
	c.finishRequest(message.At)
}

// completeWithResult emits the event of a call that has a result, which may still be a tool error.
func (c *call) completeWithResult(message *Message, frame *frame) {
	result := &frame.getResult().Result
	if message.From == Server {
		c.connection.recordServerInfo(c.method, result)
	}
	if result.Type == mcpmessage.ResultInputRequired {
		c.setTag(tagRoundTrip, mcpmessage.ResultInputRequired)
	}
	if c.method == mcpspec.MethodCallTool {
		c.event.OutputTokens = new(event.EstimateTokens(mcpmessage.CountOutputBytes(result) + message.truncation.getOmittedTextBytes()))
		c.connection.detectSDKFromResult(result)
	}
	if result.IsError {
		c.setToolError(result.Content)
	}
	if message.truncation != nil {
		c.setAttribute(event.AttrResponseSize, strconv.Itoa(message.truncation.messageBytes))
	}
	c.recordTaskResult(result)

	_, isListMethod := mcpspec.LookupListing(c.method)
	isWithinLimit := len(frame.Result) <= maxListingBytes
	isListing := isListMethod && isWithinLimit && message.From == Server && message.truncation == nil
	if isListing || isWithinLimit && isHandshakeMethod(c.method) {
		// The guard scans these results, so truncation must not hide the end of a long description.
		c.event.Response = frame.getClientListing()
	} else {
		c.connection.observer.ensureRecordedResult(message, frame)
		c.event.Response = frame.result.response
		c.event.UntruncatedResponse = frame.result.untruncatedResponse
		c.setAttribute(attrStateIssued, hashRequestState(result.RequestState))
		c.setAttribute(event.AttrUntruncatedGuardRules, frame.result.violatedRules)
	}
	if isListing {
		c.connection.detectSDKFromListing(c.method, c.cursorKey, frame.Result)
	}
	c.finishRequest(message.At)
	if isListing {
		c.connection.recordListingPage(c.method, c.cursorKey, frame.getClientListing(), message.At)
	}
}

func (c *call) setRPCError(rpcError rawjson.Value) {
	var object rawjson.Builder
	message := cmp.Or(rpcError.Get("message").Text(), rpcError.Str(), unknownErrorMessage)
	object.AddString("message", mcpmessage.TruncateText(message))
	code, ok := rpcError.Get("code").Int()
	if ok {
		object.AddString("type", event.FormatRPCErrorType(code))
	}
	c.setError(object.AddRaw("data", truncateValue(rpcError.Get("data"))).Build())
}

func (c *call) setToolError(content rawjson.Value) {
	var texts []string
	for block := range content.Elements() {
		if block.Get("type") == `"text"` {
			texts = append(texts, block.Get("text").Str())
		}
	}
	message := mcpmessage.TruncateText(strings.TrimSpace(strings.Join(texts, " ")))
	c.setError(new(rawjson.Builder).AddString("message", cmp.Or(message, unknownErrorMessage)).Build())
}

func (c *call) setError(errorObject rawjson.Value) {
	if c.method == mcpspec.MethodDiscover {
		// Clients use this method as a probe, so a server of an older revision is expected to reject it.
		c.event.Response = new(rawjson.Builder).AddRaw("refused", errorObject).Build()
		return
	}
	c.event.Error = errorObject
	c.event.IsError = new(true)
}
