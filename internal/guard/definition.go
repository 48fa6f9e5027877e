package guard

import (
	"cmp"

	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// Kind is the type of a Definition.
type Kind string

// The kinds of Definition.
const (
	Tool     Kind = "tool"
	Prompt   Kind = "prompt"
	Resource Kind = "resource"
	Template Kind = "template"
	// Instructions is a server's self-description. Its JSON is an object with the non-empty members among
	// name, title, description and instructions, and its Name is "instructions".
	Instructions Kind = "instructions"
)

// Definition is one item of a listing.
type Definition struct {
	Kind Kind
	// Name is the item's name as the server sent it, or its URI when it has no name. Pass it through
	// EscapeInvisible before printing it.
	Name string
	JSON rawjson.Value
}

var kindsByResultKey = map[string]Kind{"tools": Tool, "prompts": Prompt, "resources": Resource, "resourceTemplates": Template}

// ExtractDefinitions returns the definitions in a list result, an initialize or server/discover result, a
// JSON-RPC response that contains one of these, or a server-info body. It returns nil for any other document.
func ExtractDefinitions(document rawjson.Value) []Definition {
	if result := document.Get("result"); result.Kind() == rawjson.Object {
		document = result
	}
	definitions := appendDefinitions(nil, document)
	definitions = appendDefinitions(definitions, document.Get("features"))
	if server, ok := extractServerDefinition(document); ok {
		definitions = append(definitions, server)
	}
	return definitions
}

func appendDefinitions(definitions []Definition, lists rawjson.Value) []Definition {
	for key, list := range lists.Members() {
		kind, ok := kindsByResultKey[key]
		if !ok {
			continue
		}
		for item := range list.Elements() {
			if item.Kind() != rawjson.Object {
				continue
			}
			name := item.Get("name").Text()
			if name == "" {
				name = cmp.Or(item.Get("uri"), item.Get("uriTemplate")).Text()
			}
			definitions = append(definitions, Definition{Kind: kind, Name: name, JSON: item})
		}
	}
	return definitions
}

// extractServerDefinition omits the version, which can change while the model's input stays the same.
func extractServerDefinition(document rawjson.Value) (Definition, bool) {
	info := cmp.Or(document.Get("serverInfo"), document.Get("_meta", mcpspec.MetaServerInfo))
	var builder rawjson.Builder
	object := builder.
		AddString("name", cmp.Or(info.Get("name"), document.Get("server_name")).Text()).
		AddString("title", cmp.Or(info.Get("title"), document.Get("server_title")).Text()).
		AddString("description", info.Get("description").Text()).
		AddString("instructions", document.Get("instructions").Text()).
		Build()
	return Definition{Kind: Instructions, Name: string(Instructions), JSON: object}, len(object) > len("{}")
}
