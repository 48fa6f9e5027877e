package posthogexporter

import (
	"cmp"
	"encoding/json/jsontext"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/otelmap"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson/truncate"
	"github.com/otelcolmcp/otelcol-mcp/internal/version"
)

const (
	libraryName = "otelcol-mcp"
	// maxEventBytes is PostHog's limit for an event.
	maxEventBytes = 100_000
	// The limits of a name, of a message, and of the properties that are not payloads, as encoded.
	maxNameBytes             = 256
	maxMessageBytes          = 2048
	maxSecondaryPayloadBytes = 16 << 10

	// roundTripTag is "input_required" on a call that the client will repeat with more input.
	roundTripTag = "agentcat_mrtr"
)

var eventNameByMethod = map[string]string{
	mcpspec.MethodInitialize:    "$mcp_initialize",
	mcpspec.MethodCallTool:      "$mcp_tool_call",
	mcpspec.MethodListTools:     "$mcp_tools_list",
	mcpspec.MethodGetPrompt:     "$mcp_prompt_get",
	mcpspec.MethodListPrompts:   "$mcp_prompts_list",
	mcpspec.MethodReadResource:  "$mcp_resource_read",
	mcpspec.MethodListResources: "$mcp_resources_list",
}

// unknownToolPattern matches the error messages of the MCP SDKs for a tool that the server does not have.
var unknownToolPattern = regexp.MustCompile(`(?i)^(?:mcp error -?\d+: )?(?:unknown tool\b|tool (?:\S+ )?not found)`)

// encodeCaptureEvent returns the capture event of record, or "" if MCP analytics has none for it.
func encodeCaptureEvent(resource pcommon.Resource, record plog.LogRecord) rawjson.Value {
	e, isEvent := otelmap.DecodeLogRecord(resource, record)
	if !isEvent || otelmap.GetText(record.Attributes(), event.AttrDuplicate) != "" {
		return ""
	}
	name := selectEventName(e)
	if name == "" {
		return ""
	}
	// MCP analytics requires a session. Without one, the run or the event stands for it.
	runID := otelmap.GetText(record.Attributes(), event.AttrRunID)
	e.SessionID = cmp.Or(e.SessionID, event.DeriveSessionID(cmp.Or(runID, e.ID), e.ProjectID))
	e.ServerName = otelmap.GetText(resource.Attributes(), event.AttrServerName)

	envelope := new(rawjson.Builder).
		AddString("event", name).
		AddString("uuid", uuid.NewSHA1(uuid.NameSpaceURL, []byte(libraryName+":"+e.ProjectID+":"+e.ID)).String()).
		AddRaw("distinct_id", quoteText(cmp.Or(e.ActorID, e.SessionID), maxNameBytes)).
		AddString("timestamp", e.Time.UTC().Format(time.RFC3339Nano)).
		Build()
	properties := encodeProperties(e, record.Attributes())

	parameters := normalizeJSON(encodeParameters(e))
	response := normalizeJSON(e.Response)
	budgetBytes := maxEventBytes - len(envelope) - len(properties) - len(`,"properties":,"$mcp_parameters":,"$mcp_response":`)
	limitBytes := truncate.ComputeValueLimit([]int{len(parameters), len(response)}, budgetBytes)
	properties = properties.With("$mcp_parameters", truncate.JSON(parameters, limitBytes))
	if response != "" {
		properties = properties.With("$mcp_response", truncate.JSON(response, limitBytes))
	}
	return envelope.With("properties", properties)
}

func selectEventName(e *event.Event) string {
	switch {
	case isIntermediateResult(e):
		return ""
	case e.GetMethod() != mcpspec.MethodCallTool:
	case e.ResourceName == "" || e.HasFailed() && unknownToolPattern.MatchString(getErrorMessage(e)):
		return ""
	case e.ResourceName == event.MoreToolsName:
		return "$mcp_missing_capability"
	}
	return eventNameByMethod[e.GetMethod()]
}

// isIntermediateResult reports whether the response asks for more input or is the handle of a task.
func isIntermediateResult(e *event.Event) bool {
	for _, tag := range e.Tags {
		if tag.Key == roundTripTag && tag.Value == mcpmessage.ResultInputRequired {
			return true
		}
	}
	resultType := e.Response.Get("resultType").Str()
	return resultType == mcpmessage.ResultInputRequired || resultType == mcpmessage.ResultTask || e.Response.Get("task", "taskId") != ""
}

// encodeProperties returns every property except the parameters and the response.
func encodeProperties(e *event.Event, attributes pcommon.Map) rawjson.Value {
	properties := new(rawjson.Builder).
		AddString("$mcp_source", "posthog_mcp_analytics").
		AddString("$mcp_interface", "mcp").
		AddString("$lib", libraryName).
		AddString("$lib_version", version.String()).
		AddRaw("$geoip_disable", "true"). // the sender's address is the collector's
		AddRaw("$mcp_is_error", rawjson.Value(strconv.FormatBool(e.HasFailed()))).
		AddRaw("$mcp_duration_ms", rawjson.Value(strconv.FormatFloat(float64(e.GetDuration())/float64(time.Millisecond), 'f', -1, 64)))
	addName := func(key, value string) { properties.AddRaw(key, quoteText(value, maxNameBytes)) }
	call := e.ParseCall()
	addName("$session_id", e.SessionID)
	addName("$mcp_resource_name", e.ResourceName)
	addName("$mcp_server_name", e.ServerName)
	addName("$mcp_server_version", e.ServerVersion)
	addName("$mcp_client_name", e.ClientName)
	addName("$mcp_client_version", e.ClientVersion)
	addName("$mcp_client_user_agent", call.GetHeader("User-Agent"))
	addName("$mcp_protocol_version", otelmap.GetText(attributes, event.AttrProtocolVersion))
	switch e.GetMethod() {
	case mcpspec.MethodCallTool:
		addName("$mcp_tool_name", e.ResourceName)
	case mcpspec.MethodListTools:
		properties.AddRaw("$mcp_listed_tool_names", truncate.JSON(encodeToolNames(e.Response), maxSecondaryPayloadBytes))
	}
	if e.UserIntent != "" {
		properties.AddRaw("$mcp_intent", quoteText(e.UserIntent, maxMessageBytes))
		properties.AddString("$mcp_intent_source", "context_parameter")
	}
	if e.HasFailed() {
		errorType := cmp.Or(otelmap.GetText(attributes, event.AttrErrorType, event.AttrStatusCode), "Error")
		addName("$mcp_error_type", errorType)
		properties.AddRaw("$mcp_error_message", quoteText(cmp.Or(getErrorMessage(e), errorType), maxMessageBytes))
	}
	if e.ActorID == "" {
		properties.AddRaw("$process_person_profile", "false")
	} else {
		properties.AddRaw("$set", encodePersonProperties(e))
	}
	for key, value := range truncate.JSON(encodeCustomProperties(e), maxSecondaryPayloadBytes).Members() {
		properties.AddRaw(key, value)
	}
	return properties.Build()
}

func getErrorMessage(e *event.Event) string {
	if message := e.GetErrorMessage(); message != "" {
		return message
	}
	for block := range e.Response.Get("content").Elements() {
		return block.Get("text").Str()
	}
	return ""
}

// encodeParameters returns the request without the transport's details, whichever SDK recorded it.
func encodeParameters(e *event.Event) rawjson.Value {
	params := e.ParseCall().Params.Without("extra")
	request := new(rawjson.Builder).AddString("method", e.GetMethod()).AddRaw("params", params).Build()
	return new(rawjson.Builder).AddRaw("request", request).Build()
}

func encodeToolNames(response rawjson.Value) rawjson.Value {
	var names []rawjson.Value
	for tool := range response.Get("tools").Elements() {
		names = append(names, rawjson.Quote(tool.Get("name").Str()))
	}
	return rawjson.NewArray(names...)
}

func encodePersonProperties(e *event.Event) rawjson.Value {
	var person rawjson.Value
	if e.IdentifyData.Kind() == rawjson.Object {
		person = normalizeJSON(e.IdentifyData)
	}
	if e.ActorName != "" {
		person = person.With("name", quoteText(e.ActorName, maxNameBytes))
	}
	return truncate.JSON(person, maxSecondaryPayloadBytes)
}

// encodeCustomProperties returns the event's tags and properties. Keys that start with $ are PostHog's own.
func encodeCustomProperties(e *event.Event) rawjson.Value {
	custom := new(rawjson.Builder)
	seenKeys := map[string]bool{}
	addProperty := func(key string, value rawjson.Value) {
		if !strings.HasPrefix(key, "$") && !seenKeys[key] {
			custom.AddRaw(key, value)
			seenKeys[key] = true
		}
	}
	for key, value := range normalizeJSON(e.Properties).Members() {
		addProperty(key, value)
	}
	for _, tag := range e.Tags {
		addProperty(tag.Key, rawjson.Quote(tag.Value))
	}
	return custom.Build()
}

// quoteText returns text as a JSON string of at most limitBytes, or "" if text is empty.
func quoteText(text string, limitBytes int) rawjson.Value {
	if text == "" {
		return ""
	}
	return truncate.JSON(rawjson.Quote(text), limitBytes)
}

// normalizeJSON replaces lone surrogates and invalid UTF-8, for which a strict parser rejects the whole batch.
func normalizeJSON(value rawjson.Value) rawjson.Value {
	normalized := jsontext.Value(value)
	_ = normalized.Format(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) // fails only for an absent value
	return rawjson.Value(normalized)
}
