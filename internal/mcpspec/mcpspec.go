// Package mcpspec holds the names that the Model Context Protocol specification defines.
package mcpspec

// Request methods.
const (
	MethodInitialize            = "initialize"
	MethodDiscover              = "server/discover"
	MethodPing                  = "ping"
	MethodComplete              = "completion/complete"
	MethodSetLogLevel           = "logging/setLevel"
	MethodListen                = "subscriptions/listen"
	MethodListTools             = "tools/list"
	MethodCallTool              = "tools/call"
	MethodListPrompts           = "prompts/list"
	MethodGetPrompt             = "prompts/get"
	MethodListResources         = "resources/list"
	MethodListResourceTemplates = "resources/templates/list"
	MethodReadResource          = "resources/read"
	MethodSubscribeResource     = "resources/subscribe"
	MethodUnsubscribeResource   = "resources/unsubscribe"
	MethodListTasks             = "tasks/list"
	MethodGetTask               = "tasks/get"
	MethodGetTaskResult         = "tasks/result"
	MethodCancelTask            = "tasks/cancel"
)

// Notification methods.
const (
	NotificationInitialized     = "notifications/initialized"
	NotificationCancelled       = "notifications/cancelled"
	NotificationProgress        = "notifications/progress"
	NotificationLogMessage      = "notifications/message"
	NotificationToolsChanged    = "notifications/tools/list_changed"
	NotificationResourceUpdated = "notifications/resources/updated"
)

// HTTP headers, in the canonical form of net/http.
const (
	HeaderSessionID       = "Mcp-Session-Id"
	HeaderProtocolVersion = "Mcp-Protocol-Version"
	HeaderMethod          = "Mcp-Method"
	HeaderName            = "Mcp-Name"
	HeaderParamPrefix     = "Mcp-Param-"
)

// Keys of a message's _meta object.
const (
	MetaPrefix             = "io.modelcontextprotocol/"
	MetaProtocolVersion    = MetaPrefix + "protocolVersion"
	MetaClientInfo         = MetaPrefix + "clientInfo"
	MetaClientCapabilities = MetaPrefix + "clientCapabilities"
	MetaServerInfo         = MetaPrefix + "serverInfo"
)

// Protocol revisions.
const (
	// LastHandshakeRevision is the last revision that starts a session with MethodInitialize.
	LastHandshakeRevision = "2025-11-25"
	// StatelessRevision is the first revision in which each request carries the client's details in _meta.
	StatelessRevision = "2026-07-28"
)

// Listing describes a paginated list method.
type Listing struct {
	Method string
	// Capability is the member of the server's capabilities that announces Method.
	Capability string
	// ResultKey is the member of the result that holds the definitions.
	ResultKey string
}

// Listings are the methods that return definitions.
var Listings = []Listing{
	{Method: MethodListTools, Capability: "tools", ResultKey: "tools"},
	{Method: MethodListPrompts, Capability: "prompts", ResultKey: "prompts"},
	{Method: MethodListResources, Capability: "resources", ResultKey: "resources"},
	{Method: MethodListResourceTemplates, Capability: "resources", ResultKey: "resourceTemplates"},
}

// LookupListing returns the Listing of method, and whether method is a list method.
func LookupListing(method string) (Listing, bool) {
	for _, listing := range Listings {
		if listing.Method == method {
			return listing, true
		}
	}
	return Listing{}, false
}
