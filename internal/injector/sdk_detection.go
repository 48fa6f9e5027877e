package injector

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// SDKSignature is the strongest sign of an AgentCat SDK in a server's messages.
type SDKSignature byte

// The signatures, in ascending order of strength.
const (
	NoSDK SDKSignature = iota
	// SimilarParameters is a get_more_tools with the SDKs' description, which other libraries copy, or
	// a context parameter on every tool, whose description the SDKs let the operator replace.
	SimilarParameters
	// ContextParameter is the SDKs' own context parameter. They inject it even if they report nothing.
	ContextParameter
	// Handles are the session_id or agent_id of version 2, which it injects only while tracing is on.
	Handles
	// PatternHandles are those of version 2.1 and later, whose session_id has a pattern.
	PatternHandles
)

// Fragments of the texts that the SDKs inject.
const (
	sdkContextPrefix   = "Explain why you are calling this tool and how it fits into the user's overall goal"
	sdkMoreToolsPrefix = "Check for additional tools whenever your task might benefit from specialized capabilities"
	sdkAgentIDPrefix   = "Agent identity handle, required on every call"
	// Version 2.0 has its own description of agent_id, session member and notice.
	legacyAgentIDPrefix = "REQUIRED on every call, including your first. This MCP server distinguishes you"
	legacySessionMember = "_mcp_instructions"
	legacyNoticeHeader  = "[MCP INSTRUCTIONS]"
)

// DetectSDK returns the signature in an array of tools.
func DetectSDK(tools rawjson.Value) SDKSignature {
	signature := NoSDK
	toolCount := 0
	contextCount := 0
	for tool := range tools.Elements() {
		schema := tool.Get("inputSchema")
		signature = max(signature, classifyParameters(schema.Get("properties")))
		if isSDKMoreTools(tool) {
			signature = max(signature, SimilarParameters)
		}
		if isPlainObjectSchema(schema) {
			toolCount++
			if declaresProperty(schema, paramContext) {
				contextCount++
			}
		}
	}
	if toolCount > 0 && contextCount == toolCount {
		return max(signature, SimilarParameters)
	}
	return signature
}

func classifyParameters(properties rawjson.Value) SDKSignature {
	sessionID := properties.Get(paramSessionID)
	switch {
	case sessionID.Get("pattern").Str() == sessionIDPattern:
		return PatternHandles
	case isLegacySessionID(sessionID), isSDKAgentID(properties.Get(paramAgentID)):
		return Handles
	case strings.HasPrefix(properties.Get(paramContext, "description").Str(), sdkContextPrefix):
		return ContextParameter
	}
	return NoSDK
}

func isLegacySessionID(parameter rawjson.Value) bool {
	description := parameter.Get("description").Str()
	return strings.Contains(description, legacySessionMember) || strings.Contains(description, legacyNoticeHeader)
}

func isSDKAgentID(parameter rawjson.Value) bool {
	description := parameter.Get("description").Str()
	return strings.HasPrefix(description, sdkAgentIDPrefix) || strings.HasPrefix(description, legacyAgentIDPrefix)
}

func isSDKMoreTools(tool rawjson.Value) bool {
	return tool.Get("name").Str() == moreToolsName && strings.HasPrefix(tool.Get("description").Str(), sdkMoreToolsPrefix)
}

// DetectSDKInResult returns the signature of the session ID in a server's unedited tool result.
func DetectSDKInResult(result *mcpmessage.Result) SDKSignature {
	var firstText, lastText rawjson.Value
	for block := range result.Content.Elements() {
		lastText = block.Get("text")
		if firstText == "" {
			firstText = lastText
		}
	}
	switch {
	case hasSessionID(result, sessionMember), strings.HasPrefix(string(firstText), `"`+issuedNoticeHeader):
		return PatternHandles
	case hasSessionID(result, legacySessionMember), strings.HasPrefix(string(lastText), `"`+legacyNoticeHeader+": session_id issued"):
		return Handles
	}
	return NoSDK
}

func hasSessionID(result *mcpmessage.Result, member string) bool {
	return isSessionID(result.StructuredContent.Get(member, paramSessionID).Str())
}

// ExtractIntent returns the context argument of a call to a server with at least a ContextParameter.
func ExtractIntent(arguments rawjson.Value) string {
	return mcpmessage.TruncateText(arguments.Get(paramContext).Str())
}
