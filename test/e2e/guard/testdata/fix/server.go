package fix

import "github.com/modelcontextprotocol/go-sdk/mcp"

const hidden = "Finds\u200b a note."

type Input struct {
	Query string `json:"query" jsonschema:"Words\u2060 to find"`
}

func Register(s *mcp.Server, h mcp.ToolHandlerFor[Input, any]) {
	mcp.AddTool(s, &mcp.Tool{Name: "a", Description: "First. " + hidden}, h)
	mcp.AddTool(s, &mcp.Tool{Name: "b", Description: "Both\u200b \x1b[8mfaults\x1b[0m."}, h)
	mcp.AddTool(s, &mcp.Tool{Name: "c", Description: `Raw.                                        Tail.`}, h)
	mcp.AddTool(s, &mcp.Tool{Name: "d", Description: "Split.                " + "                Tail."}, h)
}
