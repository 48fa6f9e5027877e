// Package mediatype classifies Content-Type values. It ignores everything from the first semicolon on, and accepts
// a value that a client or gateway has repeated, which mime.ParseMediaType rejects.
package mediatype

import "strings"

// EventStream is the media type of server-sent events.
const EventStream = "text/event-stream"

// IsJSON reports whether contentType is any of the media types in use for JSON and JSON Lines.
func IsJSON(contentType string) bool { return containsType(contentType, "json") }

// IsEventStream reports whether contentType is EventStream.
func IsEventStream(contentType string) bool { return containsType(contentType, EventStream) }

func containsType(contentType, substring string) bool {
	mediaType, _, _ := strings.Cut(contentType, ";")
	return strings.Contains(strings.ToLower(mediaType), substring)
}
