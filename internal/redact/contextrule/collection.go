package contextrule

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

var unquotedItemBytes = lex.NewSet(lex.SpaceChars + "\"'`,:;=(){}[]<>").Complement()

// readCollection masks the literals of the list, tuple or map that opens at open, in any language. It
// returns 0, because the collection may contain further names.
func (a *assignment) readCollection(open int) int {
	text := a.text[:min(len(a.text), open+maxCollectionBytes)]
	if a.key.Strength < keyword.Likely || open < a.collectionEnd || text[open] == '{' && IsSchema(text, open, false) {
		return 0
	}
	item := *a
	item.separator = ' '
	item.isQuotedName = false
	var member keyword.Info
	depth := 0
	for offset := open; offset < len(text); {
		a.collectionEnd = offset
		c := text[offset]
		content := lex.NewRange(offset, unquotedItemBytes.Skip(text, offset))
		markerEnd := a.findings.FindMarkerEnd(text, offset)
		switch {
		case lex.Quotes[c]:
			content, offset = findLiteral(text, offset)
		case markerEnd > offset:
			offset = markerEnd
			continue
		case content.Len() > 0:
			offset = content.End
		default:
			depth += strings.Count("([{", string(c)) - strings.Count(")]}", string(c))
			if depth == 0 || c == '\n' && text[open] == '(' {
				return 0
			}
			offset++
			continue
		}
		value := content.Slice(text)
		if lex.IsOneOf(lex.GetByte(text, lex.Blanks.Skip(text, offset)), ":=(") {
			member = a.names.ClassifyValue(value)
			continue
		}
		if member.Label == keyword.IdentifierLabel {
			continue
		}
		isDescriptive := member.Has(keyword.Descriptive)
		isDirectItem := depth == 1 && text[open] != '(' && !isDescriptive && member.Schema == keyword.NotSchemaKeyword
		item.needsEvidence = !isDirectItem || a.key.Strength < keyword.Certain || !lex.NonSpaces.MatchesAll(value) || shape.IsCommonPhrase(value)
		if lex.Quotes[c] && item.isSecretLiteral(value) && (!isDescriptive || shape.LooksRandom(value)) {
			a.findings.MaskSecret(text, content.Start, content.End, finding.Assignment)
		}
	}
	return 0
}

var (
	schemaTypes = lex.NewWordSet(`"string" "object" "array" "integer" "number" "boolean" "null"`)
	// schemaOnlyKeywords do not occur in data.
	schemaOnlyKeywords = lex.NewWordSet(`$ref anyof oneof allof enum minlength maxlength inputschema`)
)

// IsSchema reports whether the JSON object at open describes a value instead of containing one.
// isProperty is true if the object is a member of "properties".
func IsSchema(text string, open int, isProperty bool) bool {
	for key, value := range rawjson.Value(lex.Peek(text, open, maxCollectionBytes)).Members() {
		isType := key == "type" && (value.Kind() == rawjson.Array || schemaTypes.Contains(string(value)))
		isDescription := key == "description" && (isProperty || strings.Contains(string(value), " "))
		if isType || isDescription || schemaOnlyKeywords.Contains(key) {
			return true
		}
	}
	return false
}
