package normalize

import (
	"slices"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson/truncate"
)

// reservedBodyBytes is the minimum budget for the other payload fields when parameters are not truncated.
const reservedBodyBytes = 2 << 10

// truncateEvent reduces e to at most MaxBytes. Parameters that fit are kept intact, regardless of the response size.
func truncateEvent(e *event.Event) {
	e.Tags = slices.DeleteFunc(e.Tags, func(tag event.Pair) bool { return len(tag.Key) > maxTagKeyBytes })
	e.Tags = e.Tags[:min(len(e.Tags), maxTagCount)]
	e.ProjectID = truncateRunes(e.ProjectID, maxTagValueRunes)

	parameters := e.Parameters.Compact()
	e.Parameters = ""
	body := e.EncodeBody().Compact()
	if e.UserIntent != "" {
		body = body.Prepend(rawjson.NewMember("user_intent", rawjson.Quote(e.UserIntent)))
	}
	e.UserIntent = ""
	e.UnknownFields = nil
	for _, payload := range event.PayloadFields {
		*payload.GetPointer(e) = ""
	}

	budgetBytes := MaxBytes - len(e.Encode()) - len(`,"parameters":`)
	if len(parameters) <= budgetBytes-reservedBodyBytes {
		e.Parameters = parameters
		budgetBytes -= len(parameters)
	} else {
		body = body.Prepend(rawjson.NewMember("parameters", parameters))
	}
	// 256 bytes are reserved for the prefixes that Encode adds to conflicting keys.
	e.Merge(truncate.JSON(body, budgetBytes-256))
}
