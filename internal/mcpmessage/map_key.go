package mcpmessage

import (
	"crypto/sha256"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// FormatIDKey returns the map key of a request ID or progress token. Equivalent encodings of an ID
// have the same key, while 7 and "7" have different keys.
func FormatIDKey(id rawjson.Value) string {
	if id.Kind() == rawjson.String {
		return formatMapKey(`"` + id.Str())
	}
	return formatMapKey(strings.TrimSuffix(string(id), ".0"))
}

// EmptyCursorKey is the key of the empty string. The specification allows it as a cursor, but some
// servers end a listing with it, and some clients start one with it.
const EmptyCursorKey = "."

// FormatCursorKey returns the map key of a pagination cursor. The key is empty if cursor is absent
// or null, but not if it is the empty string, which is a valid cursor.
func FormatCursorKey(cursor rawjson.Value) string {
	if cursor == "" || cursor == "null" {
		return ""
	}
	return formatMapKey(EmptyCursorKey + cursor.Text())
}

// formatMapKey returns a copy of text, or its hash if text exceeds MaxNameBytes.
func formatMapKey(text string) string {
	if len(text) > MaxNameBytes {
		digest := sha256.Sum256([]byte(text))
		return string(digest[:])
	}
	return strings.Clone(text)
}
