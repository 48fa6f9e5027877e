// Package otelmap maps an event to its span and log record, and a log record or span back to an event.
package otelmap

import (
	"cmp"
	"slices"
	"strconv"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

const (
	// toolErrorType is the error.type of a tool result with isError set.
	toolErrorType = "tool_error"
	// unknownServerName is the default service.name, because backends index all telemetry by that attribute.
	unknownServerName = "unknown_service:mcp"
)

// Entry is an event with the precomputed values that its span and its log record share.
type Entry struct {
	Event *event.Event
	// Body is the body of the log record.
	Body rawjson.Value

	call      event.Call
	ids       traceIdentity
	estimates tokenEstimates
	// errorType is the error.type attribute. If it is empty, the span status is unset.
	errorType string
	// rpcCode is the decimal JSON-RPC error code, or empty.
	rpcCode string
}

// NewEntry returns the Entry for e, whose ID, Type and Time must be set (see Event.FillDefaults).
func NewEntry(e *event.Event) *Entry {
	entry := &Entry{Event: e, Body: e.EncodeBody(), call: e.ParseCall()}
	entry.ids = deriveTraceIdentity(e, &entry.call)
	entry.estimates = estimateMissingTokens(e, &entry.call)
	if e.HasFailed() {
		entry.errorType, entry.rpcCode = classifyError(e)
	}
	for _, hint := range e.Hints.Attributes {
		if hint.Key == event.AttrErrorType {
			entry.errorType = hint.Value
		}
	}
	return entry
}

// classifyError returns the error.type and the JSON-RPC code of a failed event, as the semantic conventions define
// them.
func classifyError(e *event.Event) (errorType, rpcCode string) {
	typeName := e.Error.Get("type").Str()
	if code, ok := event.ParseRPCErrorType(typeName); ok {
		rpcCode = strconv.FormatInt(code, 10)
		if event.IsCallerError(code) && !e.Hints.FromServer {
			return "", rpcCode
		}
		return rpcCode, rpcCode
	}
	isErrorResult := cmp.Or(e.Response.Get("isError"), e.Response.Get("is_error")) == "true"
	isUntypedToolError := typeName == "" && e.GetMethod() == mcpspec.MethodCallTool
	if isErrorResult || isUntypedToolError {
		return toolErrorType, ""
	}
	return cmp.Or(typeName, "_OTHER"), ""
}

// getTargetAttribute returns the attribute that holds the resource_name of an event with the given method.
func getTargetAttribute(method string) string {
	switch method {
	case mcpspec.MethodCallTool:
		return event.AttrToolName
	case mcpspec.MethodGetPrompt:
		return event.AttrPromptName
	case mcpspec.MethodReadResource, mcpspec.MethodSubscribeResource, mcpspec.MethodUnsubscribeResource,
		mcpspec.NotificationResourceUpdated:
		return event.AttrResourceURI
	}
	return event.AttrResourceName
}

func (entry *Entry) putAttributes(attributes pcommon.Map) {
	e := entry.Event
	method := e.GetMethod()
	attributes.EnsureCapacity(24 + len(e.Tags) + len(e.Hints.Attributes))
	putString := func(key, value string) {
		if key != "" && value != "" {
			attributes.PutStr(key, value)
		}
	}
	putString(event.AttrMethod, method)
	putString(getTargetAttribute(method), e.ResourceName)
	for i := range event.TextFields {
		putString(event.TextFields[i].Attribute, *event.TextFields[i].GetPointer(e))
	}
	if method == mcpspec.MethodCallTool {
		putString(event.AttrOperation, "execute_tool")
	}
	putString(event.AttrErrorType, entry.errorType)
	putString(event.AttrStatusCode, entry.rpcCode)
	putString(event.AttrLegacyStatusCode, entry.rpcCode)
	if method != "" {
		entry.putTransportAttributes(putString)
	}
	putTypedAttributes(e, attributes)
	entry.estimates.putAttributes(attributes)
	for _, tag := range e.Tags {
		attributes.PutStr(event.AttrTagPrefix+tag.Key, tag.Value)
	}
	for _, hint := range e.Hints.Attributes {
		if port, ok := rawjson.Value(hint.Value).Int(); ok && isPortAttribute(hint.Key) {
			attributes.PutInt(hint.Key, port)
		} else {
			putString(hint.Key, hint.Value)
		}
	}
}

func isPortAttribute(key string) bool { return key == "client.port" || key == "server.port" }

func (entry *Entry) putTransportAttributes(putString func(key, value string)) {
	call := &entry.call
	putString(event.AttrRequestID, call.RequestID.Text())
	if call.MCPSessionID != "" {
		putString(event.AttrMCPSessionID, event.HashMCPSession(call.MCPSessionID))
	}
	putString(event.AttrProtocolVersion, cmp.Or(
		call.Meta.Get(mcpspec.MetaProtocolVersion).Str(), call.GetHeader(mcpspec.HeaderProtocolVersion)))
	if call.Headers.Kind() == rawjson.Object {
		putString(event.AttrTransport, "tcp")
		putString(event.AttrProtocolName, "http")
	} else if call.RequestID != "" {
		putString(event.AttrTransport, "pipe")
	}
}

func putTypedAttributes(e *event.Event, attributes pcommon.Map) {
	if durationMS := e.DurationMS; durationMS != nil && *durationMS == float64(int64(*durationMS)) {
		attributes.PutInt(event.AttrDuration, int64(*durationMS))
	} else if durationMS != nil {
		attributes.PutDouble(event.AttrDuration, *durationMS)
	}
	if e.InputTokens != nil {
		attributes.PutInt(event.AttrInputTokens, *e.InputTokens)
	}
	if e.OutputTokens != nil {
		attributes.PutInt(event.AttrOutputTokens, *e.OutputTokens)
	}
	if e.IsError != nil {
		attributes.PutBool(event.AttrIsError, *e.IsError)
	}
	if e.Hints.OTLPOnly {
		attributes.PutBool(event.AttrOTLPOnly, true)
	}
}

func (entry *Entry) hasSameResource(other *Entry) bool {
	if other == nil {
		return false
	}
	isSameServer := entry.Event.ServerName == other.Event.ServerName && entry.Event.ServerVersion == other.Event.ServerVersion
	return isSameServer && slices.Equal(entry.Event.Hints.Resource, other.Event.Hints.Resource)
}

func (entry *Entry) fillResourceAndScope(resource pcommon.Resource, scope pcommon.InstrumentationScope) {
	resource.Attributes().PutStr(event.AttrServerName, cmp.Or(entry.Event.ServerName, unknownServerName))
	if entry.Event.ServerVersion != "" {
		resource.Attributes().PutStr(event.AttrServerVersion, entry.Event.ServerVersion)
	}
	for _, attribute := range entry.Event.Hints.Resource {
		if attribute.Key != event.AttrServerName {
			resource.Attributes().PutStr(attribute.Key, attribute.Value)
		}
	}
	scope.SetName("otelcol-mcp")
}
