package clientconfig

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// parseJSON parses JSON with comments and trailing commas. It returns nil for a text without a value.
func parseJSON(text string) (*node, error) {
	if err := checkNestingDepth(text); err != nil {
		return nil, err
	}
	// hujson requires a line feed after a line comment.
	root, err := hujson.Parse([]byte(text + "\n"))
	if err == nil {
		return convertJSONValue(root), nil
	}
	if _, errWithValue := hujson.Parse([]byte(text + "\nnull")); errWithValue == nil {
		return nil, nil
	}
	return nil, errors.New("invalid JSON at " + strings.TrimPrefix(err.Error(), "hujson: "))
}

// checkNestingDepth protects the stack, because hujson recurses without a limit.
func checkNestingDepth(text string) error {
	depth := 0
	for token := range rawjson.Value(text).Tokens() {
		switch token.Text {
		case "{", "[":
			depth++
		case "}", "]":
			depth--
		}
		if depth > rawjson.MaxDepth {
			return fmt.Errorf("JSON nesting exceeds %d levels", rawjson.MaxDepth)
		}
	}
	return nil
}

func convertJSONValue(value hujson.Value) *node {
	converted := &node{start: value.StartOffset, end: value.EndOffset}
	switch typed := value.Value.(type) {
	case *hujson.Object:
		converted.kind = kindObject
		for _, member := range typed.Members {
			child := convertJSONValue(member.Value)
			child.key = convertJSONValue(member.Name).text
			child.keyStart = member.Name.StartOffset
			converted.children = append(converted.children, child)
		}
	case *hujson.Array:
		converted.kind = kindArray
		for _, element := range typed.Elements {
			converted.children = append(converted.children, convertJSONValue(element))
		}
	case hujson.Literal:
		literal := rawjson.Value(typed)
		converted.kind = kindByLiteralKind[literal.Kind()]
		if converted.kind != kindOther {
			converted.text = literal.Text()
		}
	}
	return converted
}

var kindByLiteralKind = map[rawjson.Kind]nodeKind{rawjson.Null: kindNull, rawjson.String: kindString, rawjson.Bool: kindBoolean}
