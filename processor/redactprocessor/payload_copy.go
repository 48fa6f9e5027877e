package redactprocessor

import (
	"slices"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// payloadAttributes are the span attributes that copy a part of the payload.
var payloadAttributes = []string{event.AttrArguments, event.AttrResult, event.AttrPromptVariables}

// statusMessageKey stands for a span's status message in a list of attribute keys.
const statusMessageKey = "otel.status_description"

// extractCopy returns the part of body that a span has under key.
func extractCopy(body, key string) string {
	switch key {
	case statusMessageKey:
		return (&event.Event{Error: rawjson.Value(body).Get("error")}).GetErrorMessage()
	case event.AttrResult:
		return string(rawjson.Value(body).Get("response"))
	}
	return string((&event.Event{Parameters: rawjson.Value(body).Get("parameters")}).ParseCall().Params.Get("arguments"))
}

// findPayloadCopies returns the keys under which span has an unmodified copy of a part of body.
func findPayloadCopies(span ptrace.Span, body string) (keys []string) {
	message := span.Status().Message()
	if message != "" && message == extractCopy(body, statusMessageKey) && !hasAttribute(span.Attributes(), statusMessageKey) {
		keys = append(keys, statusMessageKey)
	}
	for key, value := range span.Attributes().All() {
		if slices.Contains(payloadAttributes, key) && value.Str() != "" && value.Str() == extractCopy(body, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// replacePayloadCopies sets each of keys that span still has to its part of redactedBody.
func replacePayloadCopies(span ptrace.Span, keys []string, redactedBody string) {
	for _, key := range keys {
		redacted := extractCopy(redactedBody, key)
		switch {
		case key == statusMessageKey:
			span.Status().SetMessage(redacted)
		case redacted == "":
			span.Attributes().Remove(key)
		case hasAttribute(span.Attributes(), key):
			span.Attributes().PutStr(key, redacted)
		}
	}
}
