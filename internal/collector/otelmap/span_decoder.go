package otelmap

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// DecodeSpan converts a span that follows the MCP semantic conventions, from any instrumentation, to an event. It
// returns false for any other span. The event has an ID only if the span was built from an event.
func DecodeSpan(resource pcommon.Resource, span ptrace.Span) (*event.Event, bool) {
	attributes := span.Attributes()
	e := decodeAttributes(resource, attributes)
	if e.Type == "" {
		return nil, false
	}
	if span.StartTimestamp() != 0 {
		e.Time = span.StartTimestamp().AsTime()
	}
	if !IsEvent(attributes) {
		fillFromThirdPartySpan(e, resource, span)
	}
	e.Parameters = buildParameters(e, attributes)
	e.Response = buildResponse(attributes)
	e.Error = buildError(span)
	if e.Error != "" {
		e.IsError = new(true)
	}
	return e, true
}

// fillFromThirdPartySpan sets the fields of e from the attributes that other instrumentations use.
func fillFromThirdPartySpan(e *event.Event, resource pcommon.Resource, span ptrace.Span) {
	attributes := span.Attributes()
	e.Hints.OTLPOnly = !event.IsAgentCatMethod(e.GetMethod())
	e.ProjectID = cmp.Or(e.ProjectID, GetText(resource.Attributes(), event.AttrProjectID))
	e.SessionID = cmp.Or(e.SessionID, GetText(attributes, "gen_ai.conversation.id", event.AttrMCPSessionID))
	e.ActorID = cmp.Or(e.ActorID, GetText(attributes, "enduser.id"))
	e.ResourceName = cmp.Or(e.ResourceName, GetText(attributes, "mcp.tool.name"))
	e.SDKLanguage = cmp.Or(e.SDKLanguage, GetText(resource.Attributes(), "telemetry.sdk.language"))
	if span.Kind() == ptrace.SpanKindClient {
		// The resource describes the producer of the span, which for this kind is the MCP client.
		e.ClientName = cmp.Or(e.ClientName, e.ServerName)
		e.ClientVersion = cmp.Or(e.ClientVersion, e.ServerVersion)
		e.ServerName = GetText(attributes, "server.address")
		e.ServerVersion = ""
	}
	e.ServerName = cmp.Or(GetText(attributes, event.AttrReportedServerName), e.ServerName)
	e.ServerVersion = cmp.Or(GetText(attributes, "mcp.server.version"), e.ServerVersion)
	start := span.StartTimestamp()
	end := span.EndTimestamp()
	if start != 0 && end >= start {
		e.DurationMS = new(float64(end-start) / float64(time.Millisecond))
	}
}

func buildParameters(e *event.Event, attributes pcommon.Map) rawjson.Value {
	if e.GetMethod() == "" {
		return ""
	}
	targetKey := "name"
	if getTargetAttribute(e.GetMethod()) == event.AttrResourceURI {
		targetKey = "uri"
	}
	arguments := cmp.Or(getPayload(attributes, event.AttrArguments), getPayload(attributes, event.AttrPromptVariables),
		collectPromptVariables(attributes))
	params := new(rawjson.Builder).AddString(targetKey, e.ResourceName).AddRaw("arguments", arguments).Build()
	request := new(rawjson.Builder).AddString("method", e.GetMethod()).AddRaw("params", params).Build()
	parameters := new(rawjson.Builder).AddRaw("request", request)
	if id := GetText(attributes, event.AttrRequestID); id != "" {
		parameters.AddRaw("extra", new(rawjson.Builder).AddString("requestId", id).Build())
	}
	return parameters.Build()
}

// promptVariablePrefix starts the attribute of each prompt argument in the conventions before AttrPromptVariables.
const promptVariablePrefix = "gen_ai.prompt.variable."

// collectPromptVariables returns the attributes with promptVariablePrefix as an object, or "" if there are none.
func collectPromptVariables(attributes pcommon.Map) rawjson.Value {
	var variables rawjson.Builder
	for key, value := range attributes.All() {
		name, isVariable := strings.CutPrefix(key, promptVariablePrefix)
		if isVariable {
			variables.AddRaw(name, rawjson.Value(appendJSON(nil, value)))
		}
	}
	object := variables.Build()
	if object == "{}" {
		return ""
	}
	return object
}

// buildResponse returns the result attribute as an MCP tool result. Some instrumentations record only its content.
func buildResponse(attributes pcommon.Map) rawjson.Value {
	result := getPayload(attributes, event.AttrResult)
	if result == "" || result.Kind() == rawjson.Object {
		return result
	}
	for first := range result.Elements() {
		if first.Get("type") == `"text"` {
			return new(rawjson.Builder).AddRaw("content", result).Build()
		}
		break
	}
	return new(rawjson.Builder).AddRaw("content", rawjson.NewArray(event.NewTextBlock(result.Text()))).Build()
}

func getPayload(attributes pcommon.Map, key string) rawjson.Value {
	if value, ok := attributes.Get(key); ok {
		return convertToJSON(value)
	}
	return ""
}

func buildError(span ptrace.Span) rawjson.Value {
	errorType := GetText(span.Attributes(), event.AttrErrorType, event.AttrStatusCode, event.AttrLegacyStatusCode)
	if errorType == "" && span.Status().Code() != ptrace.StatusCodeError {
		return ""
	}
	if code, err := strconv.ParseInt(errorType, 10, 64); err == nil && code < 0 {
		errorType = event.FormatRPCErrorType(code)
	}
	exception := pcommon.NewMap()
	for _, spanEvent := range span.Events().All() {
		if strings.HasSuffix(spanEvent.Name(), "exception") {
			exception = spanEvent.Attributes()
		}
	}
	message := cmp.Or(span.Status().Message(), GetText(exception, "exception.message"), errorType, "Unknown error")
	if errorType == toolErrorType {
		errorType = "" // the SDKs omit the type for an isError result
	}
	return new(rawjson.Builder).
		AddString("message", message).
		AddString("type", cmp.Or(errorType, GetText(exception, "exception.type"))).
		AddString("stack", GetText(exception, "exception.stacktrace")).
		Build()
}
