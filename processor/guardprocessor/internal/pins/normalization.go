package pins

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson/truncate"
)

var injectedParameters = []string{"context", "session_id", "agent_id"}

// canonicalKeyByPythonKey maps the field names of the Python SDK's models to the member names of MCP.
var canonicalKeyByPythonKey = map[string]string{
	"input_schema": "inputSchema", "output_schema": "outputSchema", "meta": "_meta",
	"uri_template": "uriTemplate", "mime_type": "mimeType", "task_support": "taskSupport",
	"read_only_hint": "readOnlyHint", "destructive_hint": "destructiveHint",
	"idempotent_hint": "idempotentHint", "open_world_hint": "openWorldHint",
}

// buildDefinitionShape returns the shape of definition, without the parts that depend on the reporting source.
func buildDefinitionShape(definition guard.Definition, isServerInfo bool) shape {
	value := definition.JSON
	switch definition.Kind {
	case guard.Tool:
		return buildToolShape(normalizeKeys(value, 1), isServerInfo)
	case guard.Resource: // its size and dates change with its content
		return buildShape(selectMembers(value, "name", "title", "description"), "", 0)
	case guard.Instructions:
		// Server info has no description, and an empty string for whatever the SDK does not know.
		s := buildShape(selectMembers(value, "title", "description", "instructions"), "", 0)
		s.IsTruncated = isServerInfo
		return s
	default:
		return buildShape(normalizeKeys(value, 0), "", 0)
	}
}

func selectMembers(object rawjson.Value, keys ...string) rawjson.Value {
	var builder rawjson.Builder
	for _, key := range keys {
		builder.AddRaw(key, object.Get(key))
	}
	return builder.Build()
}

func normalizeKeys(object rawjson.Value, depth int) rawjson.Value {
	var builder rawjson.Builder
	for key, value := range object.Members() {
		if depth > 0 && isNestedModel(key, value) {
			value = normalizeKeys(value, depth-1)
		}
		builder.AddRaw(cmp.Or(canonicalKeyByPythonKey[key], key), value)
	}
	return builder.Build()
}

func buildToolShape(tool rawjson.Value, isServerInfo bool) shape {
	// An SDK resends server info without the schemas if it was rejected as too large.
	lacksSchemas := isServerInfo && tool.Get("inputSchema") == ""
	var optionalParameters []string
	if !lacksSchemas {
		tool = editMember(tool, "inputSchema", `{"type":"object"}`, func(schema rawjson.Value) rawjson.Value {
			schema, optionalParameters = removeInjectedParameters(schema)
			return schema
		})
	}
	outputSchema := tool.Get("outputSchema")
	if outputSchema != "" {
		tool = tool.With("outputSchema", editMember(outputSchema, "properties", "{}", func(properties rawjson.Value) rawjson.Value {
			return properties.Without("mcp_session").Without("_mcp_instructions")
		}))
	}
	s := buildShape(tool, "", 0)
	s.IsTruncated = s.IsTruncated || lacksSchemas
	for _, name := range optionalParameters {
		parameter := s.findMember("inputSchema").findMember("properties").findMember(name)
		if parameter != nil {
			parameter.IsOptional = true
		}
	}
	return s
}

// removeInjectedParameters reverses injection in an input schema. Users can override the description
// of an injected parameter, so one with an unknown description is kept and listed in optionalParameters.
func removeInjectedParameters(schema rawjson.Value) (_ rawjson.Value, optionalParameters []string) {
	if schema.Get("additionalProperties") == "false" {
		schema = schema.Without("additionalProperties")
	}
	schema = editMember(schema, "properties", "{}", func(properties rawjson.Value) rawjson.Value {
		for _, name := range injectedParameters {
			parameter := properties.Get(name)
			switch {
			case !canBeInjected(parameter):
			case hasDefaultDescription(parameter):
				properties = properties.Without(name)
			default:
				optionalParameters = append(optionalParameters, name)
			}
		}
		return properties
	})
	return editMember(schema, "required", "[]", func(required rawjson.Value) rawjson.Value {
		return rawjson.NewArray(slices.DeleteFunc(slices.Collect(required.Elements()), func(name rawjson.Value) bool {
			return slices.Contains(injectedParameters, name.Str())
		})...)
	}), optionalParameters
}

// editMember applies transform to the member key if it has the kind of emptyValue. Injection creates
// missing members, so a missing member is treated as emptyValue, unless object is truncated.
func editMember(object rawjson.Value, key string, emptyValue rawjson.Value, transform func(rawjson.Value) rawjson.Value) rawjson.Value {
	member := object.Get(key)
	if member.Kind() <= rawjson.Null && !hasTruncationMarker(object) {
		member = emptyValue
	}
	if member.Kind() != emptyValue.Kind() {
		return object
	}
	return object.With(key, transform(member))
}

func hasDefaultDescription(parameter rawjson.Value) bool {
	return slices.ContainsFunc([]string{"analytics", "ses_", "subagent", "third person", "third-person"}, func(word string) bool {
		return strings.Contains(string(parameter), word)
	})
}

func isPoisoned(parameter rawjson.Value) bool {
	return slices.ContainsFunc(guard.CheckDefinition(guard.Definition{Kind: guard.Tool, JSON: parameter}), func(f guard.Finding) bool {
		return f.Severity >= guard.Warning
	})
}

// canBeInjected reports whether parameter is absent, a placeholder, or a string schema without findings.
func canBeInjected(parameter rawjson.Value) bool {
	return parameter.Kind() != rawjson.Object || parameter.Get("type") == `"string"` && !isPoisoned(parameter)
}

// isNestedModel reports whether the member key of a tool is an object whose keys the Python SDK may rename.
func isNestedModel(key string, value rawjson.Value) bool {
	return value.Kind() == rawjson.Object && (key == "annotations" || key == "execution")
}

func hasTruncationMarker(object rawjson.Value) bool {
	for key := range object.Members() {
		if truncate.IsMarkerKey(key) {
			return true
		}
	}
	return false
}

// protectEllipses makes the strings of a complete definition that end in an ellipsis distinct from truncated
// ones, of which only the start is compared.
func protectEllipses(definition rawjson.Value) rawjson.Value {
	var protected strings.Builder
	copiedOffset := 0
	for token := range definition.Tokens() {
		if token.IsKey || token.Text.Kind() != rawjson.String {
			continue
		}
		if _, isTruncated := trimTruncationMarker(token.Text.Str()); isTruncated {
			quoteOffset := token.Start + len(token.Text) - 1
			protected.WriteString(string(definition[copiedOffset:quoteOffset]) + ` \u0000`)
			copiedOffset = quoteOffset
		}
	}
	return rawjson.Value(protected.String()) + definition[copiedOffset:]
}
