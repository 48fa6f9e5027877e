package injector

import (
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson/truncate"
)

// Values of CallInfo.SessionSource, as AgentCat's SDKs name them.
const (
	// SourceMinted means that the injector generated the session ID for this call.
	SourceMinted = "minted"
	// SourceSupplied means that the client sent a well-formed value.
	SourceSupplied = "supplied"
	// SourceInvalid means that the client sent a malformed session ID.
	SourceInvalid = "invalid"
	// SourceForeign means that the tool declares session_id itself.
	SourceForeign = "foreign"
)

// maxAgentIDBytes is the size of the longest tag value that AgentCat stores.
const maxAgentIDBytes = 200

var newlineReplacer = strings.NewReplacer("\r", " ", "\n", " ")

// CallInfo holds the values of a tool call's injected parameters. It does not retain the message.
type CallInfo struct {
	// Intent is the context argument.
	Intent string
	// SessionID is set if SessionSource is SourceMinted or SourceSupplied.
	SessionID string
	// SessionSource is empty if session_id injection does not apply to the tool.
	SessionSource string
	AgentID       string
}

// isSessionID reports whether text is "ses_" followed by 27 Base62 digits.
func isSessionID(text string) bool {
	const base62Digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	id, ok := strings.CutPrefix(text, "ses_")
	return ok && len(id) == 27 && strings.TrimLeft(id, base62Digits) == ""
}

func isStartKeyword(text string) bool { return strings.EqualFold(text, "start") }

// extractArguments returns the values of the injected parameters, and the replacements that remove them.
func (o Options) extractArguments(tool toolOwnership, arguments rawjson.Value, now time.Time) (CallInfo, []mcpmessage.Replacement) {
	var intent, agentID, sessionID rawjson.Value
	for key, value := range arguments.Members() {
		switch key {
		case paramContext:
			intent = value
		case paramAgentID:
			agentID = value
		case paramSessionID:
			sessionID = value
		}
	}
	var call CallInfo
	var removedKeys []string
	if tool.addedContext && intent != "" {
		call.Intent = mcpmessage.TruncateText(intent.Text())
		removedKeys = append(removedKeys, paramContext)
	}
	if tool.addedAgentID && agentID != "" {
		call.AgentID = normalizeAgentID(agentID.Str())
		removedKeys = append(removedKeys, paramAgentID)
	}
	sessionText := strings.TrimSpace(sessionID.Str())
	call.SessionID, call.SessionSource = o.resolveSession(tool, sessionText, now)
	if sessionID != "" && tool.isInjectedSessionArgument(sessionText) {
		removedKeys = append(removedKeys, paramSessionID)
	}
	if len(removedKeys) == 0 {
		return call, nil
	}
	return call, mcpmessage.ListRemovals(arguments, removedKeys)
}

func normalizeAgentID(agentID string) string {
	agentID = newlineReplacer.Replace(strings.TrimSpace(agentID))
	if len(agentID) > maxAgentIDBytes {
		agentID = mcpmessage.TruncateString(agentID, maxAgentIDBytes-len(truncate.Ellipsis))
	}
	return strings.Clone(agentID)
}

// resolveSession returns the session of a call whose session_id argument is sessionText.
func (o Options) resolveSession(tool toolOwnership, sessionText string, now time.Time) (sessionID, source string) {
	switch {
	case tool.declaresSessionID && o.SessionID:
		return "", SourceForeign
	case !tool.addedSessionID:
		return "", ""
	case sessionText == "" || isStartKeyword(sessionText):
		return event.NewSessionID(now), SourceMinted
	case isSessionID(sessionText):
		return strings.Clone(sessionText), SourceSupplied
	default:
		return "", SourceInvalid
	}
}

// isInjectedSessionArgument reports whether a session_id argument must be removed from a call.
func (t toolOwnership) isInjectedSessionArgument(sessionText string) bool {
	if t.addedSessionID {
		return true
	}
	// The client's cached listing may date from a configuration that injected session_id.
	isUndeclared := t.hasPlainSchema && !t.declaresSessionID
	return isUndeclared && (isStartKeyword(sessionText) || isSessionID(sessionText))
}

// decorateResult returns object, a tool's result, with the replacements of listDecorations.
func (c *CallInfo) decorateResult(object rawjson.Value) rawjson.Value {
	return mcpmessage.ApplyReplacements(object, c.listDecorations(object, false))
}

// listDecorations returns the replacements that add the session to a tool's result: a notice to content and, if
// hasOutputMember, sessionMember to structuredContent. Both are prepended, because some clients truncate long results.
func (c *CallInfo) listDecorations(object rawjson.Value, hasOutputMember bool) (decorations []mcpmessage.Replacement) {
	notice, status := c.describeSession()
	if notice == "" && !hasOutputMember {
		return nil
	}
	result := mcpmessage.ParseResult(object)
	if !result.IsFinal() {
		return nil
	}
	if notice != "" && result.Content.Kind() == rawjson.Array {
		decorations = append(decorations, mcpmessage.NewPrepend(result.Content, event.NewTextBlock(notice)))
	}
	hasHandle := status != "" || c.AgentID != ""
	if hasOutputMember && hasHandle && canAddSessionMember(result.StructuredContent) {
		session := new(rawjson.Builder).AddString(paramSessionID, c.SessionID).AddString(paramAgentID, c.AgentID).AddString("status", status).Build()
		decorations = append(decorations, mcpmessage.NewPrepend(result.StructuredContent, rawjson.NewMember(sessionMember, session)))
	}
	return decorations
}

// describeSession returns the text block and the status that report the session. Either may be empty.
func (c *CallInfo) describeSession() (notice, status string) {
	switch c.SessionSource {
	case SourceMinted:
		return issuedNoticePrefix + c.SessionID + issuedNoticeSuffix, "issued"
	case SourceSupplied:
		return "", "active"
	case SourceInvalid:
		return unrecognizedNotice, "unrecognized"
	default:
		return "", ""
	}
}

func canAddSessionMember(structuredContent rawjson.Value) bool {
	return structuredContent.Kind() == rawjson.Object && structuredContent.Get(sessionMember) == ""
}
