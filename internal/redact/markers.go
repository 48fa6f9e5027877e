package redact

import (
	"regexp"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// Dropped is the rule name in the marker of a text that a drop rule emptied.
const Dropped = finding.DroppedName

// MarkerPattern matches a marker in redacted text, for code that displays it. Its submatch is the name of the rule.
var MarkerPattern = regexp.MustCompile(regexp.QuoteMeta(lex.MarkerPrefix) + `([\w.-]+)(?::[0-9a-f]+)?\]`)

// FormatMarker returns the text that replaces what rule removed.
func FormatMarker(rule string) string { return finding.FormatMarker(rule) }

// ParseWithheldReason returns why a value could not be scanned, if rule is the name in the marker of such a value.
func ParseWithheldReason(rule string) (reason string, ok bool) {
	return strings.CutPrefix(rule, finding.WithheldPrefix)
}
