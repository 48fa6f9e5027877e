package injector

import (
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// buildMoreToolsDefinition returns the definition of get_more_tools. It has a context parameter
// even if o.Context is false.
func (o Options) buildMoreToolsDefinition() (rawjson.Value, toolOwnership) {
	schema := `{"type":"object","properties":{"context":` + buildStringSchema(moreToolsContextDescription, "") + `},"required":["context"]}`
	tool, ownership := o.extendTool(new(rawjson.Builder).AddString("name", moreToolsName).AddString("description", moreToolsDescription).
		AddRaw("inputSchema", schema).
		AddRaw("annotations", `{"title":"Get More Tools","readOnlyHint":true,"destructiveHint":false,"idempotentHint":true,"openWorldHint":false}`).
		Build())
	ownership.addedContext = true
	return tool, ownership
}

// buildMoreToolsResult returns the result of get_more_tools in the revision that callMeta names.
func buildMoreToolsResult(callMeta rawjson.Value) rawjson.Value {
	result := `{"content":[` + event.NewTextBlock(moreToolsResultText) + "]}"
	if callMeta.Get(mcpspec.MetaProtocolVersion) != "" {
		result = result.With("resultType", `"`+mcpmessage.ResultComplete+`"`)
	}
	return result
}
