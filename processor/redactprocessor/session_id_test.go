package redactprocessor

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

func TestRawSessionID(t *testing.T) {
	const sessionID = "11111111-2222-4333-8444-555555555555"
	for extra, hasDigest := range map[string]bool{
		`{"sessionId":"§","requestInfo":{"headers":{"mcp-session-id":"§"}}}`: true,
		`{"mcpReq":{"sessionId":"§"}}`:                                       true,
		`{"requestInfo":{"headers":{"mcp-session-id":["other","§"]}}}`:       false,
		`{"http":{"req":{"headers":{"mcp-session-id":"other, §"}}}}`:         false,
		`{"header":{"Mcp-Session-Id":["§"]}}`:                                false,
		`{"requestInfo":{"url":"http://localhost/messages?session_id=§"}}`:   false,
	} {
		logs, traces := newProcessorFixture(t, "").processEvents(strings.ReplaceAll(`{"event_type":"mcp:tools/call","is_error":true,
			"session_id":"ses_1","parameters":{"extra":`+extra+`},"error":{"message":"§ has expired"}}`, "§", sessionID))
		assert.NotContains(t, marshalLogs(t, logs)+marshalTraces(t, traces), sessionID, extra)
		attributes := getLogRecord(logs, 0).Attributes().AsRaw()
		assert.Equal(t, hasDigest, attributes[event.AttrMCPSessionID] == event.HashMCPSession(sessionID), extra)
		assert.Equal(t, "ses_1", attributes[event.AttrSessionID])
		assert.NotContains(t, attributes, event.AttrRequestSecrets)
	}
}

func TestSessionDigestIsKept(t *testing.T) {
	digest := event.HashMCPSession("a")
	logs, _ := newProcessorFixture(t, "").processEvents(strings.ReplaceAll(`{"event_type":"mcp:tools/call",
		"parameters":{"extra":{"sessionId":"§"}},"otelcol_mcp":{"attributes":{"mcp.session.id":"§"}}}`, "§", digest))
	assert.Contains(t, getLogRecord(logs, 0).Body().Str(), digest)
}
