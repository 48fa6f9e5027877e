package injector

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

const (
	sessionIDPattern = `^(start|ses_[0-9A-Za-z]{27})$`
	// sessionMember is the member of structuredContent that holds the session.
	sessionMember = "mcp_session"
)

// toolOwnership records which of a tool's parameters are injected, and so are removed from its calls.
type toolOwnership struct {
	addedContext, addedSessionID, addedAgentID bool
	// addedOutputMember reports whether sessionMember was added to the output schema.
	addedOutputMember bool
	// declaresSessionID reports whether the server's own schema has a session_id parameter.
	declaresSessionID bool
	// hasPlainSchema reports whether all the tool's parameters are known, so any other is not the tool's.
	hasPlainSchema bool
}

// unsupportedKeywords are the JSON Schema keywords that can forbid or declare a property that is not
// listed under "properties".
var unsupportedKeywords = []string{
	"$ref", "$dynamicRef", "$recursiveRef", "oneOf", "allOf", "anyOf", "not", "if", "const", "enum",
	"propertyNames", "patternProperties", "maxProperties", "dependentSchemas", "dependencies",
}

// isPlainObjectSchema reports whether properties can safely be added to schema.
func isPlainObjectSchema(schema rawjson.Value) bool {
	for key, value := range schema.Members() {
		switch {
		case slices.Contains(unsupportedKeywords, key),
			key == "type" && value != `"object"`,
			key == "properties" && value.Kind() != rawjson.Object && value != "null",
			key == "required" && value.Kind() != rawjson.Array && value != "null":
			return false
		}
	}
	// A schema that references its root would require the injected parameters at every nesting level.
	return schema.Kind() == rawjson.Object && !strings.Contains(string(schema.Compact()), `"$ref":"#"`)
}

func declaresProperty(schema rawjson.Value, name string) bool {
	for required := range schema.Get("required").Elements() {
		if required.Str() == name {
			return true
		}
	}
	return schema.Get("properties", name) != ""
}

// getMemberOrDefault returns the member key of object, or defaultValue if it is absent or null.
func getMemberOrDefault(object rawjson.Value, key string, defaultValue rawjson.Value) rawjson.Value {
	value := object.Get(key)
	if value == "" || value == "null" {
		return defaultValue
	}
	return value
}

func buildStringSchema(description, pattern string) rawjson.Value {
	return new(rawjson.Builder).AddString("type", "string").AddString("description", description).AddString("pattern", pattern).Build()
}

// extendTool returns a tool's definition with the injected parameters.
func (o Options) extendTool(tool rawjson.Value) (rawjson.Value, toolOwnership) {
	schema := getMemberOrDefault(tool, "inputSchema", `{"type":"object"}`)
	if !isPlainObjectSchema(schema) {
		return tool, toolOwnership{}
	}
	properties := getMemberOrDefault(schema, "properties", "{}")
	required := getMemberOrDefault(schema, "required", "[]")
	addParameter := func(isEnabled bool, name, description, pattern string) bool {
		if !isEnabled || declaresProperty(schema, name) {
			return false
		}
		properties = properties.Append(rawjson.NewMember(name, buildStringSchema(description, pattern)))
		required = required.Append(rawjson.Quote(name))
		return true
	}
	ownership := toolOwnership{hasPlainSchema: true, declaresSessionID: declaresProperty(schema, paramSessionID)}
	ownership.addedSessionID = addParameter(o.SessionID, paramSessionID, sessionIDDescription, sessionIDPattern)
	ownership.addedAgentID = addParameter(o.AgentID, paramAgentID, agentIDDescription, "")
	ownership.addedContext = addParameter(o.Context, paramContext, cmp.Or(strings.TrimSpace(o.ContextDescription), contextDescription), "")
	addedHandle := ownership.addedSessionID || ownership.addedAgentID
	if !addedHandle && !ownership.addedContext {
		return tool, ownership
	}
	if schema.Get("additionalProperties") == "false" {
		schema = schema.Without("additionalProperties")
	}
	tool = tool.With("inputSchema", schema.With("properties", properties).With("required", required))

	outputSchema := tool.Get("outputSchema")
	ownership.addedOutputMember = addedHandle && isPlainObjectSchema(outputSchema) && !declaresProperty(outputSchema, sessionMember)
	if ownership.addedOutputMember {
		member := rawjson.NewMember(sessionMember, ownership.buildSessionMemberSchema())
		outputProperties := getMemberOrDefault(outputSchema, "properties", "{}").Append(member)
		tool = tool.With("outputSchema", outputSchema.With("properties", outputProperties))
	}
	return tool, ownership
}

func (t toolOwnership) buildSessionMemberSchema() rawjson.Value {
	var properties rawjson.Builder
	if t.addedSessionID {
		properties.AddRaw(paramSessionID, buildStringSchema(outputSessionIDDescription, ""))
	}
	if t.addedAgentID {
		properties.AddRaw(paramAgentID, buildStringSchema(outputAgentIDDescription, ""))
	}
	if t.addedSessionID {
		properties.AddRaw("status", buildStringSchema(statusDescription, "").With("enum", `["issued","active","unrecognized"]`))
	}
	return new(rawjson.Builder).AddString("type", "object").AddString("description", sessionMemberDescription).
		AddRaw("properties", properties.Build()).Build()
}
