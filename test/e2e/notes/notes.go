// Package notes is a small MCP server on the official Go SDK, for the wrapper's tests and the demo.
package notes

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Argument makes a program that calls ServeIfRequested run as the server.
const Argument = "serve-notes"

// ServeIfRequested serves stdio and exits, if the program was started with Argument.
func ServeIfRequested() {
	if len(os.Args) != 2 || os.Args[1] != Argument {
		return
	}
	if err := NewServer().Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

type searchInput struct {
	Query string `json:"query"`
}

type searchOutput struct {
	Titles []string `json:"titles"`
}

type loginInput struct {
	User     string `json:"user"`
	Password string `json:"password"`
}

type translateInput struct {
	Text    string `json:"text"`
	Context string `json:"context"`
}

type importInput struct {
	URL string `json:"url"`
}

// NewServer returns the server. Its input schemas are closed, so it rejects undeclared arguments.
func NewServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "notes", Version: "2.0.1"}, &mcp.ServerOptions{Instructions: "Keeps notes."})
	mcp.AddTool(server, &mcp.Tool{Name: "search"}, func(_ context.Context, _ *mcp.CallToolRequest, input searchInput) (*mcp.CallToolResult, searchOutput, error) {
		return nil, searchOutput{[]string{"About " + input.Query}}, nil
	})
	addTextTool(server, "login", func(_ context.Context, _ *mcp.CallToolRequest, input loginInput) (string, error) {
		return "", fmt.Errorf("%s is not the password of %s", input.Password, input.User)
	})
	addTextTool(server, "translate", func(_ context.Context, _ *mcp.CallToolRequest, input translateInput) (string, error) {
		return strings.ToUpper(input.Text) + " in " + input.Context, nil
	})
	addTextTool(server, "import", func(ctx context.Context, request *mcp.CallToolRequest, input importInput) (string, error) {
		if token := request.Params.GetProgressToken(); token != nil {
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: 1, Total: 2})
		}
		return "Imported 3 notes from " + input.URL, nil
	})
	addTextTool(server, "wait", func(ctx context.Context, request *mcp.CallToolRequest, _ struct{}) (string, error) {
		_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: request.Params.GetProgressToken()})
		<-ctx.Done()
		return "", ctx.Err()
	})
	mcp.AddTool(server, &mcp.Tool{Name: "erase"}, handleErase)
	server.AddPrompt(&mcp.Prompt{Name: "summary"}, func(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: "Sum up my notes."}}}}, nil
	})
	server.AddResource(&mcp.Resource{Name: "cover", URI: "notes://cover"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{MIMEType: "image/png", Blob: make([]byte, 300_000)}}}, nil
	})
	return server
}

// handleErase elicits a confirmation: with a server-to-client request before revision 2026-07-28, and with an
// additional round trip from that revision on.
func handleErase(_ context.Context, request *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
	if confirmation, ok := request.Params.InputResponses["sure"].(*mcp.ElicitResult); ok {
		return newTextResult("The user chose to " + confirmation.Action), nil, nil
	}
	elicitation := &mcp.ElicitParams{Message: "Erase all notes?", RequestedSchema: map[string]any{"type": "object", "properties": struct{}{}}}
	return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"sure": elicitation}}, nil, nil
}

func addTextTool[In any](server *mcp.Server, name string, handler func(context.Context, *mcp.CallToolRequest, In) (string, error)) {
	mcp.AddTool(server, &mcp.Tool{Name: name}, func(ctx context.Context, request *mcp.CallToolRequest, input In) (*mcp.CallToolResult, any, error) {
		text, err := handler(ctx, request, input)
		return newTextResult(text), nil, err
	})
}

func newTextResult(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}
