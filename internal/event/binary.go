package event

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// MinBinaryBytes is the minimum length at which a Base64 string is classified as binary data.
const MinBinaryBytes = 10_240

// FormatOmittedContent returns the marker that replaces omitted content; description is, for example, "binary data".
// The wording matches the SDKs' because AgentCat's users search for that text.
func FormatOmittedContent(description string) string {
	return "[" + description + " redacted - not supported by AgentCat]"
}

// FindMedia returns the description and the data of a binary content block. For any other block, both are empty.
func FindMedia(block rawjson.Value) (description string, data rawjson.Value) {
	switch blockType := block.Get("type").Str(); blockType {
	case "image", "audio":
		return blockType + " content", block.Get("data")
	case "resource":
		if blob := block.Get("resource", "blob"); blob != "" {
			return "binary resource content", blob
		}
	}
	return "", ""
}

// NewTextBlock returns an MCP content block of type "text".
func NewTextBlock(text string) rawjson.Value {
	return `{"type":"text","text":` + rawjson.Quote(text) + "}"
}

// IsBinary reports whether text is at least MinBinaryBytes of standard or URL-safe Base64, optionally in a data URI.
// Text without an uppercase letter, digit, plus or slash is treated as natural language. Text whose lines average less
// than minLineBytes is treated as a list, such as of ids or paths.
func IsBinary(text string) bool {
	if strings.HasPrefix(text, "data:") {
		_, text, _ = strings.Cut(text, ";base64,")
	}
	hasBase64Indicator := false
	for _, c := range []byte(strings.TrimRight(text, "=\r\n")) {
		switch {
		case 'A' <= c && c <= 'Z', '0' <= c && c <= '9', c == '+', c == '/':
			hasBase64Indicator = true
		case 'a' <= c && c <= 'z', c == '-', c == '_', c == '\r', c == '\n':
		default:
			return false
		}
	}
	const minLineBytes = 60
	if !hasBase64Indicator || len(text) < MinBinaryBytes {
		return false
	}
	return strings.Count(text, "\n") <= len(text)/minLineBytes+1
}
