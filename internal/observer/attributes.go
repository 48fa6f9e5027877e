package observer

import (
	"slices"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

// sessionSourceHook is the tagSessionSource of a transport's session. The SDKs use it for a session
// that a hook supplies.
const sessionSourceHook = "hook"

// Event tag keys. All but tagUnfinished are defined by AgentCat's SDKs.
const (
	tagSessionSource   = "agentcat_session_id_source"
	tagAgentID         = "agentcat_agent_id"
	tagAgentIDSource   = "agentcat_agent_id_source"
	tagProtocolVersion = "agentcat_protocol_version"
	tagRoundTrip       = "agentcat_mrtr"
	tagUnfinished      = "mcp_unfinished"
)

// Attribute keys that the OpenTelemetry semantic conventions do not define.
const (
	attrProgressCount   = "mcp.progress.count"
	attrSuppressedCount = "mcp.notifications.suppressed"
	attrStateIssued     = "mcp.request_state.issued"
	attrStateReceived   = "mcp.request_state.received"
	attrTaskID          = "mcp.task.id"
	attrTaskStatus      = "mcp.task.status"
	attrSuppressedLines = "mcp.output.suppressed"
)

func (c *call) setTag(key, value string) { c.event.Tags = setPair(c.event.Tags, key, value) }

func (c *call) setAttribute(key, value string) {
	c.event.Hints.Attributes = setPair(c.event.Hints.Attributes, key, value)
}

// setPair adds or replaces the pair with key. It ignores an empty value.
func setPair(pairs []event.Pair, key, value string) []event.Pair {
	if value == "" {
		return pairs
	}
	index := slices.IndexFunc(pairs, func(pair event.Pair) bool { return pair.Key == key })
	if index >= 0 {
		pairs[index].Value = value
		return pairs
	}
	return append(pairs, event.Pair{Key: key, Value: value})
}
