package observer

import (
	"cmp"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/injector"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// handleRequest starts the event of a request. The call stays pending unless the injector responded.
func (c *Connection) handleRequest(message *Message, frame *frame) {
	params := frame.getParams(message)
	call := c.newCall(message, frame)
	call.key = newCallKey(message.From, frame.ID)
	progressToken := params.Meta.Get("progressToken")
	if progressToken != "" {
		call.progressKey = newCallKey(message.From, progressToken)
	}
	switch frame.Method {
	case mcpspec.MethodInitialize:
		c.client = parsePeerInfo(params.ClientInfo)
	case mcpspec.MethodCallTool:
		call.event.ResourceName = cmp.Or(call.event.ResourceName, "Unknown Tool")
		if params.argumentBytes > 0 {
			call.event.InputTokens = new(event.EstimateTokens(params.argumentBytes + message.truncation.getOmittedBytes()))
		}
		call.recordInjectedArguments(frame.injection.Call)
		if c.getSDKSignature() >= injector.ContextParameter {
			call.event.UserIntent = injector.ExtractIntent(params.Arguments)
		}
	}
	if frame.injection.LocalResult != "" {
		call.completeWithResult(message, frame)
		return
	}
	c.addPendingCall(call)
	if c.observer.config.OnPending != nil {
		c.observer.config.OnPending(call.event)
	}
}

// newCall starts the event of a request or notification.
func (c *Connection) newCall(message *Message, frame *frame) *call {
	params := frame.getParams(message)
	request := message.Exchange.getRequest()
	client := parsePeerInfo(params.Meta.Get(mcpspec.MetaClientInfo))
	e := &event.Event{
		ID:            event.NewID(message.At),
		ProjectID:     c.observer.config.ProjectID,
		Type:          event.MethodPrefix + mcpmessage.TruncateName(frame.Method),
		Time:          message.At,
		ActorID:       mcpmessage.TruncateName(request.ActorID),
		ActorName:     mcpmessage.TruncateName(request.ActorName),
		ClientName:    client.name,
		ClientVersion: client.version,
		SDKLanguage:   event.ObserverLanguage,
		SDKVersion:    c.observer.version,
	}
	call := &call{
		connection:      c,
		exchange:        message.Exchange,
		event:           e,
		method:          e.GetMethod(),
		protocolVersion: mcpmessage.TruncateName(params.Meta.Get(mcpspec.MetaProtocolVersion).Str()),
		cursorKey:       mcpmessage.FormatCursorKey(params.Cursor),
		taskID:          mcpmessage.TruncateName(params.TaskID.Str()),
	}
	e.Hints.FromServer = message.From == Server
	e.Hints.OTLPOnly = message.From == Server || frame.ID == "" || !event.IsAgentCatMethod(frame.Method)
	e.Hints.Attributes = append(make([]event.Pair, 0, len(request.Attributes)+4), request.Attributes...)
	call.setTag(tagProtocolVersion, call.protocolVersion)

	if frame.Method == mcpspec.MethodCallTool || frame.Method == mcpspec.MethodGetPrompt {
		e.ResourceName = mcpmessage.TruncateName(params.Name.Str())
	} else {
		e.ResourceName = mcpmessage.TruncateText(params.URI.Str())
	}
	if params.InputResponses != "" || params.RequestState != "" {
		call.setTag(tagRoundTrip, "continuation")
	}
	call.setAttribute(attrStateReceived, hashRequestState(params.RequestState))
	e.Parameters = c.encodeParameters(call.method, params.text, frame.ID, request)
	return call
}

// encodeParameters returns the event's parameters in the format of AgentCat's TypeScript SDK.
func (c *Connection) encodeParameters(method string, params, id rawjson.Value, request *Request) rawjson.Value {
	var extra rawjson.Builder
	if len(id) <= mcpmessage.MaxNameBytes {
		extra.AddRaw("requestId", id)
	}
	extra.AddString("sessionId", c.sessionHash)
	if request.URL != "" {
		var headers, requestInfo rawjson.Builder
		for _, header := range request.Headers {
			headers.AddString(header.Key, mcpmessage.TruncateText(header.Value))
		}
		requestInfo.AddRaw("headers", headers.Build()).AddString("url", mcpmessage.TruncateText(request.URL))
		extra.AddRaw("requestInfo", requestInfo.Build())
	}
	if params != "" {
		return `{"request":{"method":` + rawjson.Quote(method) + `,"params":` + params + `},"extra":` + extra.Build() + "}"
	}
	return `{"request":{"method":` + rawjson.Quote(method) + `},"extra":` + extra.Build() + "}"
}

// recordInjectedArguments copies info, which is nil without injection, to a tool call's event.
func (c *call) recordInjectedArguments(info *injector.CallInfo) {
	if info == nil {
		return
	}
	c.event.UserIntent = info.Intent
	if info.SessionSource != "" {
		c.setSession(info.SessionID)
		c.setTag(tagSessionSource, info.SessionSource)
	}
	if info.AgentID != "" {
		c.setTag(tagAgentID, info.AgentID)
		c.setTag(tagAgentIDSource, injector.SourceSupplied)
	}
}
