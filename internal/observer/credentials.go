package observer

import (
	"slices"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
)

// maskCredentials masks each occurrence of credentials in e, such as a bearer token in "invalid
// token …". A later stage cannot identify them, because the event does not record their headers.
func maskCredentials(e *event.Event, credentials []string) {
	payloads := [...]*rawjson.Value{&e.Parameters, &e.Response, &e.Error}
	mayOccur := func(secret string) bool {
		substring := findLongestUnescapedRun(secret)
		return slices.ContainsFunc(payloads[:], func(payload *rawjson.Value) bool { return strings.Contains(string(*payload), substring) })
	}
	if !slices.ContainsFunc(credentials, mayOccur) {
		return
	}
	record := redact.GetBuiltin().NewRecord()
	defer record.Release()
	for _, secret := range credentials {
		record.AddSecret(secret)
	}
	for _, payload := range payloads {
		record.Add(redact.Field{Text: string(*payload), Kind: redact.JSON})
	}
	intentIndex := record.Add(redact.Field{Text: e.UserIntent})
	nameIndex := record.Add(redact.Field{Text: e.ResourceName, Kind: redact.Name})
	if record.Resolve() {
		for i, payload := range payloads {
			*payload = rawjson.Value(record.GetMasked(i))
		}
		e.UserIntent = record.GetMasked(intentIndex)
		e.ResourceName = record.GetMasked(nameIndex)
	}
}

// findLongestUnescapedRun returns the longest run of bytes in text that no encoder would escape.
func findLongestUnescapedRun(text string) (longest string) {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isAlphanumeric(r) && r != '-' && r != '_' }) {
		if len(run) > len(longest) {
			longest = run
		}
	}
	return longest
}

func isAlphanumeric(r rune) bool {
	return '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}
