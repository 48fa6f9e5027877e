package otelmap

import (
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// The items of event.AttrEstimatedTokens.
const (
	estimatedInput  = "input"
	estimatedOutput = "output"
)

// tokenEstimates holds the token counts that an event lacks. A count is nil if the event has it, or has no payload
// for it.
type tokenEstimates struct{ input, output *int64 }

func estimateMissingTokens(e *event.Event, call *event.Call) (estimates tokenEstimates) {
	lacksOutput := e.OutputTokens == nil && e.Response.Kind() == rawjson.Object
	switch e.GetMethod() {
	case mcpspec.MethodCallTool:
		if e.InputTokens == nil {
			estimates.input = estimateJSONTokens(call.Params.Get("arguments"))
		}
		if lacksOutput {
			result := mcpmessage.ParseResult(e.Response)
			estimates.output = new(event.EstimateTokens(mcpmessage.CountOutputBytes(&result)))
		}
	case mcpspec.MethodListTools:
		if lacksOutput {
			estimates.output = estimateJSONTokens(e.Response.Get("tools"))
		}
	}
	return estimates
}

// estimateJSONTokens returns nil if value is absent or null.
func estimateJSONTokens(value rawjson.Value) *int64 {
	if value == "" || value == "null" {
		return nil
	}
	return new(event.EstimateTokens(mcpmessage.CountCompactBytes(value)))
}

func (t tokenEstimates) putAttributes(attributes pcommon.Map) {
	var estimated []string
	if t.input != nil {
		attributes.PutInt(event.AttrInputTokens, *t.input)
		estimated = append(estimated, estimatedInput)
	}
	if t.output != nil {
		attributes.PutInt(event.AttrOutputTokens, *t.output)
		estimated = append(estimated, estimatedOutput)
	}
	if len(estimated) > 0 {
		attributes.PutStr(event.AttrEstimatedTokens, strings.Join(estimated, ","))
	}
}

// RemoveTokenEstimates restores the token counts that the producer of e sent. attributes are those that e was decoded
// from.
func RemoveTokenEstimates(e *event.Event, attributes pcommon.Map) {
	estimated := GetText(attributes, event.AttrEstimatedTokens)
	if strings.Contains(estimated, estimatedInput) {
		e.InputTokens = nil
	}
	if strings.Contains(estimated, estimatedOutput) {
		e.OutputTokens = nil
	}
}
