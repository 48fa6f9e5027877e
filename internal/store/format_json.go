package store

import (
	"encoding/json/jsontext"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/textdiff"
)

// maxIndentedDepth bounds the output of FormatJSON, whose indentation grows with the depth.
const maxIndentedDepth = 32

// lineBreakReplacer starts a new line after each escaped line feed in a string.
var lineBreakReplacer = strings.NewReplacer(`\\`, `\\`, `\n`, "\\n\n")

// FormatJSON returns value for reading: indented, with needless escapes decoded and multi-line strings broken. The
// result is not JSON.
func FormatJSON(value rawjson.Value, options ...jsontext.Options) string {
	options = append(options, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if !exceedsDepth(value, maxIndentedDepth) {
		options = append(options, jsontext.WithIndent("  "))
	}
	formatted := jsontext.Value(value)
	_ = formatted.Format(options...) // invalid JSON is left as it is
	return lineBreakReplacer.Replace(string(formatted))
}

func exceedsDepth(value rawjson.Value, maxDepth int) bool {
	depth := 0
	for token := range value.Tokens() {
		switch token.Text {
		case "{", "[":
			depth++
		case "}", "]":
			depth--
		}
		if depth > maxDepth {
			return true
		}
	}
	return false
}

// diffDefinitions ignores the order of keys, as fingerprints do.
func diffDefinitions(oldJSON, newJSON jsontext.Value) []textdiff.Hunk {
	sortKeys := jsontext.ReorderRawObjects(true)
	return textdiff.ComputeHunks(FormatJSON(rawjson.Value(oldJSON), sortKeys)+"\n", FormatJSON(rawjson.Value(newJSON), sortKeys)+"\n")
}
