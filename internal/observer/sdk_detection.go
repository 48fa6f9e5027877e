package observer

import (
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/injector"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// getSDKSignature returns the signature that has been detected in the connection's server.
func (c *Connection) getSDKSignature() injector.SDKSignature {
	server, ok := c.observer.servers.Peek(c.serverKey)
	if !ok {
		return injector.NoSDK
	}
	return server.sdkSignature
}

// applySDKDetection withholds e from AgentCat if an SDK is known to report it. A weaker signature is
// only a hint for the receiver, which sees whether the SDK's events arrive.
func (c *Connection) applySDKDetection(e *event.Event) {
	setting := c.observer.config.SDKReports
	signature := c.getSDKSignature()
	isToolCall := e.GetMethod() == mcpspec.MethodCallTool
	switch {
	case e.Hints.OTLPOnly:
	case setting == SDKReportsNo:
		e.Hints.SDK = event.SDKExcluded
	case isToolCall && (setting == SDKReportsYes || signature >= injector.Handles):
		e.MarkReportedBySDK()
	case signature == injector.SimilarParameters || signature == injector.ContextParameter:
		e.Hints.SDK = event.SDKSuspected
	}
}

// isServerInfoReportedBySDK reports whether the server runs an SDK recent enough to send server info.
func (c *Connection) isServerInfoReportedBySDK() bool {
	return c.observer.config.SDKReports != SDKReportsNo && c.getSDKSignature() == injector.PatternHandles
}

// detectSDKFromListing updates the server's signature from an unedited page. The first page resets
// the signature, so that removing the SDK from a server takes effect.
func (c *Connection) detectSDKFromListing(method, cursorKey string, page rawjson.Value) {
	if method != mcpspec.MethodListTools {
		return
	}
	server := c.getServerState()
	if cursorKey == "" {
		server.sdkSignature = injector.NoSDK
	}
	server.sdkSignature = max(server.sdkSignature, injector.DetectSDK(page.Get("tools")))
}

// detectSDKFromResult detects an SDK by the session ID in a tool's result, until the tools are listed.
func (c *Connection) detectSDKFromResult(result *mcpmessage.Result) {
	server := c.getServerState()
	if !server.hasToolListing() {
		server.sdkSignature = max(server.sdkSignature, injector.DetectSDKInResult(result))
	}
}
