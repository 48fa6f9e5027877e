package redactprocessor

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMethodSpellings(t *testing.T) {
	for method, eventType := range map[string]string{
		"mcp:tools/call": "mcp:tools/call", "Tools/Call": "mcp:tools/call", " MCP:TOOLS/* ": "mcp:tools/call", "mcp:*": "mcp:tools/call",
		"{mcp:ping, mcp:tools/call}": "mcp:tools/call", "mcp:{ping,tools/call}": "mcp:tools/call", "logging/setlevel": "mcp:logging/setLevel",
		"agentcat:custom": "agentcat:custom", "acme/export": "mcp:acme/export", "*": "mcp:ping",
	} {
		logs, traces := newProcessorFixture(t, fmt.Sprintf("drop: [{method: %q}]", method)).
			processEvents(`{"event_type":"`+eventType+`"}`, `{"event_type":"agentcat:identify"}`)
		assert.Equal(t, []int{1, 1}, []int{logs.LogRecordCount(), traces.SpanCount()}, method)
		assert.Equal(t, "agentcat:identify", getLogRecord(logs, 0).EventName(), method)
	}
}

func TestUnmatchableMethod(t *testing.T) {
	for method, expected := range map[string]string{
		"tool/call": `use "tools/call"`, "tools.call": `use "tools/call"`, "callTool": `use "tools/call"`, "/tools/call": `use "tools/call"`,
		"tools": `use "tools/*"`, "mcp.tools/list": `use "tools/list"`, "mcp:": "matches no method", "tools/.*": "matches no method",
		"ping|tools/list": "matches no method", "ping,tools/list": "matches no method", "^ping$": "matches no method",
		"tools/call search": "matches no method",
	} {
		_, err := parseConfig(t, fmt.Sprintf("drop: [{method: %q}]", method))
		assert.ErrorContains(t, err, "drop::0: method: ", method)
		assert.ErrorContains(t, err, expected, method)
	}
}
