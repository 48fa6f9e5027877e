package injector

import (
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// Envelope describes the message that contains a frame.
type Envelope struct {
	// At is the message's arrival time.
	At time.Time
	// Exchange is the HTTP exchange that carries both a request and its response, or nil.
	Exchange *Exchange
	// Send, if not nil, overrides ConnectionInfo.Send.
	Send SendFunc
	// CanRespond reports whether the caller can deliver Outcome.Response to the client. It cannot if
	// the frame is part of a batch, or if responses travel on a separate stream.
	CanRespond bool
}

// Outcome is the result of editing one frame.
type Outcome struct {
	// Forward is the frame to send to the peer. It is empty if the frame is consumed.
	Forward rawjson.Value
	// Response, if not empty, is a locally generated response to send to the client.
	Response rawjson.Value
	Report   Report
}

// Report holds the facts about a frame that its event needs. It is zero for most frames.
type Report struct {
	// Call is set for a tools/call request. It is read-only.
	Call *CallInfo
	// LocalResult is the result of get_more_tools without the session notice. It is set on the request
	// if Outcome.Response is, and otherwise on the response whose result it replaces.
	LocalResult rawjson.Value
	// Listing is the result of a tools/list response after injection.
	Listing rawjson.Value
	// ListRequest is set for the timely response to an internal request.
	ListRequest *ListRequest
}

// EditClientFrame removes the injected arguments from a tool call and responds to get_more_tools.
// If the called tool is not in the catalog, it lists the server's tools and blocks for up to
// listTimeout, so the server's frames must be passed in by another goroutine.
func (c *Connection) EditClientFrame(envelope Envelope, frame *mcpmessage.Frame) (outcome Outcome) {
	var edit *responseEdit
	// Deferred so that even after a panic the edit of an earlier request with this ID is removed.
	defer func() {
		if frame.IsRequest() && outcome.Response == "" {
			c.storeEdit(envelope.Exchange, frame.ID, edit)
		}
	}()
	outcome.Forward = frame.Text
	switch frame.Method {
	case mcpspec.MethodListTools:
		edit = &responseEdit{isListing: true, cursorKey: mcpmessage.FormatCursorKey(frame.Params.Get("cursor"))}
	case mcpspec.MethodCallTool:
		outcome, edit = c.editToolCall(envelope, frame)
	}
	return outcome
}

func (c *Connection) editToolCall(envelope Envelope, frame *mcpmessage.Frame) (Outcome, *responseEdit) {
	params := mcpmessage.ParseParams(frame.Params)
	tool, isLocalTool := c.resolveTool(envelope, params.Name.Str(), params.Meta)
	call, removals := c.injector.options.extractArguments(tool, params.Arguments, envelope.At)
	edit := &responseEdit{call: call, hasOutputMember: tool.addedOutputMember}
	outcome := Outcome{Forward: frame.Text, Report: Report{Call: &edit.call}}
	isLocalRequest := isLocalTool && frame.ID != ""
	switch {
	case isLocalRequest && envelope.CanRespond:
		outcome.Forward = ""
		outcome.Report.LocalResult = buildMoreToolsResult(params.Meta)
		outcome.Response = mcpmessage.NewResponse(frame.ID, call.decorateResult(outcome.Report.LocalResult))
	case isLocalRequest:
		// The response must arrive among the server's, so send a ping and replace its result.
		edit.localResult = buildMoreToolsResult(params.Meta)
		outcome.Forward = `{"jsonrpc":"2.0","id":` + frame.ID + `,"method":"` + mcpspec.MethodPing + `"}`
	default:
		outcome.Forward = mcpmessage.ApplyReplacements(frame.Text, removals)
	}
	return outcome, edit
}

// EditServerFrame adds the injected parameters to a listing and the session to a tool's result. It
// consumes the responses to internal requests.
func (c *Connection) EditServerFrame(envelope Envelope, frame *mcpmessage.Frame) Outcome {
	outcome := Outcome{Forward: frame.Text}
	if frame.Method == mcpspec.NotificationToolsChanged {
		c.invalidateCatalog(envelope.At)
	}
	if frame.Method != "" || frame.ID == "" {
		return outcome
	}
	if strings.HasPrefix(string(frame.ID), c.injector.requestIDPrefix) {
		return Outcome{Report: c.handleListResponse(frame, envelope.At)}
	}
	edit := c.loadEdit(envelope.Exchange, frame.ID)
	switch {
	case edit == nil:
	case edit.localResult != "":
		outcome.Report.LocalResult = edit.localResult
		outcome.Forward = mcpmessage.NewResponse(frame.ID, edit.call.decorateResult(edit.localResult))
	case edit.isListing:
		outcome.Report.Listing = c.extendListing(frame.Result, edit.cursorKey, envelope.At)
		if outcome.Report.Listing != frame.Result {
			outcome.Forward = frame.Text.With("result", outcome.Report.Listing)
		}
	default:
		outcome.Forward = mcpmessage.ApplyReplacements(frame.Text, edit.call.listDecorations(frame.Result, edit.hasOutputMember))
	}
	return outcome
}
