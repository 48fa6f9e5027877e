package web

import (
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson/truncate"
	"github.com/otelcolmcp/otelcol-mcp/internal/store"
)

// maxSectionBytes bounds the JSON behind each section of an event. The API has the whole event.
const maxSectionBytes = 192 << 10

// eventView is an event with its payload split into the sections of the page.
type eventView struct {
	*store.EventDetail
	Intent, Arguments, ErrorMessage, LogText string
	// ResultBlocks are the content blocks of the result, and then its other members.
	ResultBlocks []string
	// Raw is the whole event. IsTruncated is true if any section may be incomplete.
	Raw         string
	IsTruncated bool
}

// newEventView returns nil for a nil detail.
func newEventView(detail *store.EventDetail) *eventView {
	if detail == nil {
		return nil
	}
	e := detail.DecodePayload()
	view := &eventView{
		EventDetail: detail, Intent: e.UserIntent, ResultBlocks: formatResult(e),
		Raw: formatJSON(rawjson.Value(detail.Payload)), IsTruncated: len(detail.Payload) > maxSectionBytes,
	}
	if detail.IsLogLine() {
		view.LogText = store.ExtractLogLine(e).Text
	} else if arguments := store.ExtractArguments(e); arguments != "" {
		view.Arguments = formatJSON(arguments)
	}
	if detail.IsError {
		view.ErrorMessage = store.ExtractErrorMessage(e)
	}
	return view
}

func formatJSON(value rawjson.Value) string { return store.FormatJSON(limitJSON(value)) }

func limitJSON(value rawjson.Value) rawjson.Value {
	if len(value) <= maxSectionBytes {
		return value
	}
	return truncate.JSON(value, maxSectionBytes)
}

// formatResult returns text blocks as the model read them, and everything else as JSON.
func formatResult(e *event.Event) (blocks []string) {
	remainder := limitJSON(e.Response)
	if content := remainder.Get("content"); content.Kind() == rawjson.Array {
		remainder = remainder.Without("content").Without("isError")
		for block := range content.Elements() {
			blocks = append(blocks, formatContentBlock(block))
		}
	}
	if remainder != "" && (remainder.Compact() != "{}" || blocks == nil) {
		blocks = append(blocks, store.FormatJSON(remainder))
	}
	return blocks
}

func formatContentBlock(block rawjson.Value) string {
	if block.Get("type").Str() != "text" {
		return store.FormatJSON(block)
	}
	text := block.Get("text").Text()
	nested, _ := rawjson.Parse(text) // absent for other text
	if nested.Kind() == rawjson.Object || nested.Kind() == rawjson.Array {
		return store.FormatJSON(nested)
	}
	return text
}
