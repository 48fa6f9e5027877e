package mcpmessage

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson/truncate"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
)

// Size limits of the strings that are kept from a message, excluding truncate.Ellipsis.
const (
	MaxNameBytes = 256
	MaxTextBytes = 2048
)

// TruncateName limits name to MaxNameBytes. It returns a copy, which does not retain the message.
func TruncateName(name string) string { return strings.Clone(TruncateString(name, MaxNameBytes)) }

// TruncateText limits an intent, an error message or a URI to MaxTextBytes. It returns a copy.
func TruncateText(text string) string { return strings.Clone(TruncateString(text, MaxTextBytes)) }

// TruncateString returns text if it fits in maxBytes, and otherwise a prefix followed by
// truncate.Ellipsis. The prefix never ends inside a secret.
func TruncateString(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return redact.GetBuiltin().Truncate(text, findWordBoundary(text, maxBytes)) + truncate.Ellipsis
}

// TruncateMaskedString is TruncateString for a text in which a scan has left no secret, so it does not scan.
func TruncateMaskedString(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return redact.TruncateMasked(text, findWordBoundary(text, maxBytes)) + truncate.Ellipsis
}

// findWordBoundary returns the offset after a separator shortly before maxBytes, or maxBytes. Truncating there avoids
// splitting a secret that only a user pattern or a known value matches.
func findWordBoundary(text string, maxBytes int) int {
	separatorIndex := strings.LastIndexAny(text[:maxBytes], " \n\t,")
	if separatorIndex >= max(maxBytes/2, maxBytes-MaxNameBytes) {
		return separatorIndex + 1
	}
	return maxBytes
}
