package fingerprint

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/format"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// minKeyBodyBytes is the length in base64 of the smallest private key, which has 32 bytes.
const minKeyBodyBytes = 43

// extractKeyBody returns the base64 of the PEM private key in value as one line, or "" if value is not such a key. All
// copies of a key have the same result, however their lines are wrapped, indented or escaped.
func extractKeyBody(value string) string {
	header, isPEM := strings.CutPrefix(value[lex.Spaces.Skip(value, 0):], format.PEMHeaderPrefix)
	if !isPEM || len(value) > 2*maxSecretBytes {
		return ""
	}
	label, rest, _ := strings.Cut(header, "-----")
	content, _, _ := strings.Cut(rest, "-----")
	var body strings.Builder
	for line := range strings.FieldsSeq(rawjson.Unescape(content)) {
		if lex.Base64Bytes.MatchesAll(line) { // an encrypted key has headers
			body.WriteString(line)
		}
	}
	if !strings.Contains(label, "PRIVATE KEY") || body.Len() < minKeyBodyBytes {
		return ""
	}
	return body.String()
}
