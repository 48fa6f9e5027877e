package testharness

import (
	"fmt"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// FormatEventID returns the id of the nth test event.
func FormatEventID(n int) string { return fmt.Sprintf("evt_%027d", n) }

// NewEvent returns the nth test event: a tool call over HTTP as the SDKs report it, with result as its text.
func NewEvent(n int, result string) string {
	return fmt.Sprintf(`{"id":%q,"project_id":%q,"session_id":"ses_%027d","event_type":"mcp:tools/call",`+
		`"timestamp":"2026-01-01T00:00:00.000Z","duration":8,"resource_name":"search","input_tokens":24,"output_tokens":%d,`+
		`"user_intent":"Looking up the records that the user asked about, to summarise them.",`+
		`"server_name":"library","server_version":"1.4.0","client_name":"test-client","client_version":"0.9.0",`+
		`"parameters":{"request":{"method":"tools/call","params":{"name":"search","arguments":{"query":"item %d","limit":20}}},`+
		`"extra":{"requestId":%d,"requestInfo":{"headers":{"accept":"application/json, text/event-stream",`+
		`"authorization":"Bearer %s","content-type":"application/json","user-agent":"node"}}}},`+
		`"response":{"content":[{"type":"text","text":%s}]},"tags":{"agentcat_session_id_source":"supplied"}}`,
		FormatEventID(n), ProjectID, n/50, (2*len(result)+6)/7, n, n, NewToken(n), rawjson.Quote(result))
}

// NewToken returns the fake bearer token of the nth test event.
func NewToken(n int) string { return fmt.Sprintf("t%016x%s", uint64(n+1)*0x9e3779b97f4a7c15, "Qz7w") }
