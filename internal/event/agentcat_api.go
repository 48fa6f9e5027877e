package event

import (
	"crypto/rand"

	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
)

// Paths of the AgentCat API, relative to its base URL.
const (
	EventsPath     = "/v1/public/events/"
	ServerInfoPath = "/v1/public/server-info/"
)

// SenderHeader carries SenderID on the exporter's requests, so that a receiver in the same process can reject them and
// prevent a forwarding loop.
const SenderHeader = "X-Otelcol-Mcp-Sender"

// SenderID is a random identifier of this process.
var SenderID = rand.Text()

// agentCatMethods is the set of MCP methods in AgentCat's schema.
var agentCatMethods = map[string]bool{
	mcpspec.MethodPing:                  true,
	mcpspec.MethodInitialize:            true,
	mcpspec.MethodComplete:              true,
	mcpspec.MethodSetLogLevel:           true,
	mcpspec.MethodGetPrompt:             true,
	mcpspec.MethodListPrompts:           true,
	mcpspec.MethodCallTool:              true,
	mcpspec.MethodListTools:             true,
	mcpspec.MethodListResources:         true,
	mcpspec.MethodListResourceTemplates: true,
	mcpspec.MethodReadResource:          true,
	mcpspec.MethodSubscribeResource:     true,
	mcpspec.MethodUnsubscribeResource:   true,
	mcpspec.MethodGetTask:               true,
	mcpspec.MethodGetTaskResult:         true,
	mcpspec.MethodListTasks:             true,
	mcpspec.MethodCancelTask:            true,
}

// IsAgentCatMethod reports whether AgentCat's schema has an event type for an MCP method.
func IsAgentCatMethod(method string) bool { return agentCatMethods[method] }
