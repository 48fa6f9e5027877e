package observer

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// recordedParams is what an event keeps of the params of a request or notification.
type recordedParams struct {
	mcpmessage.Params
	// text is the params after truncation.
	text rawjson.Value
	// argumentBytes is the size of a tool call's arguments, or 0.
	argumentBytes int
}

// recordedResult is a parsed result. ensureRecordedResult sets the other fields, which do not apply to a listing or a handshake.
type recordedResult struct {
	mcpmessage.Result
	// response and untruncatedResponse are the values of the event's fields.
	response, untruncatedResponse rawjson.Value
	// violatedRules lists the guard's findings in untruncatedResponse.
	violatedRules string
}

// PrepareMessage does the part of Observe whose time depends on the size of message. It takes no lock and needs no earlier
// message, so a transport may call it for a response whose request is still being observed. It must follow Edit.
func (c *Connection) PrepareMessage(message *Message) {
	if message.isPrepared {
		return
	}
	message.isPrepared = true
	defer c.observer.recoverPanic()
	message.parseFrames()
	for i := range message.frames {
		frame := &message.frames[i]
		if message.hasNonFiniteNumbers {
			frame.quoteNonFiniteNumbers()
		}
		if frame.Params != "" {
			frame.getParams(message)
		}
		// A listing has no content, and is recorded whole.
		if frame.Result != "" && frame.getResult().Content != "" {
			c.observer.ensureRecordedResult(message, frame)
		}
	}
}

func (f *frame) getParams(message *Message) *recordedParams {
	if f.params != nil {
		return f.params
	}
	f.params = &recordedParams{Params: mcpmessage.ParseParams(f.Params)}
	f.params.text = message.truncatePayload(replaceRequestState(f.Params, f.params.RequestState))
	if f.Method == mcpspec.MethodCallTool && f.params.Arguments != "null" {
		f.params.argumentBytes = mcpmessage.CountCompactBytes(f.params.Arguments)
	}
	return f.params
}

func (f *frame) getResult() *recordedResult {
	if f.result == nil {
		f.result = &recordedResult{Result: mcpmessage.ParseResult(f.Result)}
	}
	return f.result
}

// ensureRecordedResult completes frame.result, unless an earlier call has.
func (o *Observer) ensureRecordedResult(message *Message, frame *frame) {
	recorded := frame.getResult()
	if recorded.response != "" {
		return
	}
	result := replaceRequestState(frame.Result, recorded.RequestState)
	recorded.response = o.truncateResult(message, result)
	if isTextTruncated(result, recorded.response) {
		recorded.untruncatedResponse = result
		recorded.violatedRules = listViolatedRules(frame.Result)
	}
}

// truncateResult skips the scan for secrets at the truncation only if Config.Emit will scan the whole of result.
func (o *Observer) truncateResult(message *Message, result rawjson.Value) rawjson.Value {
	if o.config.MasksUntruncatedResponse && message.truncation == nil && canScanWhole(result) {
		response := TruncateMaskedResult(result)
		if isTextTruncated(result, response) {
			return response
		}
	}
	return replaceMediaBlocks(message.truncatePayload(result))
}

// listViolatedRules scans a result for the guard, which would otherwise see only what truncation leaves.
func listViolatedRules(result rawjson.Value) string {
	var ruleIDs []string
	for _, finding := range guard.CheckResult(result) {
		ruleIDs = append(ruleIDs, finding.Rule)
	}
	return strings.Join(ruleIDs, ",")
}

// replaceRequestState replaces the requestState of object, which may contain the server's secrets, with its hash.
func replaceRequestState(object, requestState rawjson.Value) rawjson.Value {
	if requestState == "" {
		return object
	}
	return object.With("requestState", rawjson.Quote(hashRequestState(requestState)))
}

// hashRequestState returns the hash that correlates the round trips of one call, or "" if requestState is absent.
func hashRequestState(requestState rawjson.Value) string {
	if requestState == "" {
		return ""
	}
	return event.HashMCPSession(requestState.Text())
}
