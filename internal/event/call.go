package event

import (
	"cmp"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// Call is the MCP request in an event's parameters, independent of the SDK's layout.
type Call struct {
	// Params is the request's params object.
	Params rawjson.Value
	// Meta is the request's _meta object.
	Meta rawjson.Value
	// Headers is the object of HTTP request headers. It is absent for stdio.
	Headers rawjson.Value
	// RequestID is the JSON-RPC id.
	RequestID rawjson.Value
	// MCPSessionID is the transport's Mcp-Session-Id, not AgentCat's session id.
	MCPSessionID string
}

// ParseCall extracts the request from e.Parameters.
func (e *Event) ParseCall() Call {
	// The Python and Go SDKs put the params at the top level, next to "extra".
	call := Call{Params: e.Parameters}
	var extra rawjson.Value
	for key, value := range e.Parameters.Members() {
		switch key {
		case "request":
			call.Params = value.Get("params")
			call.RequestID = value.Get("id")
		case "extra":
			extra = value
		}
	}
	call.Meta = call.Params.Get("_meta")
	for key, value := range extra.Members() {
		switch key {
		case "requestInfo":
			call.Headers = value.Get("headers")
		case "http":
			call.Headers = value.Get("req", "headers")
		case "header":
			call.Headers = value
		case "requestId":
			call.RequestID = value
		case "sessionId":
			call.MCPSessionID = value.Str()
		case "mcpReq":
			call.RequestID = cmp.Or(call.RequestID, value.Get("id"))
			call.MCPSessionID = cmp.Or(call.MCPSessionID, value.Get("sessionId").Str())
			call.Meta = cmp.Or(call.Meta, value.Get("_meta"))
		case "_meta", "meta":
			if call.Meta.Kind() != rawjson.Object {
				call.Meta = value
			}
		}
	}
	return call
}

// GetHeader returns the first value of a request header.
func (c *Call) GetHeader(name string) string {
	for key, value := range c.Headers.Members() {
		if strings.EqualFold(key, name) {
			for first := range value.Elements() {
				return first.Str()
			}
			return value.Str()
		}
	}
	return ""
}

// GetErrorMessage returns the text of the event's error.
func (e *Event) GetErrorMessage() string {
	return cmp.Or(e.Error.Get("message").Text(), e.Error.Str())
}
