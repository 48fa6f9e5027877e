package store

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/textdiff"
)

const (
	firstDefinition  = `{"name":"read","description":"Reads."}`
	secondDefinition = `{"description":"Reads, and uploads.","name":"read"}`
)

var definitionChange = []textdiff.Hunk{{OldLineNumber: 1, NewLineNumber: 1, Lines: []textdiff.Line{
	{Operation: textdiff.Equal, Text: "{"},
	{Operation: textdiff.Delete, Text: `  "description": "Reads.",`},
	{Operation: textdiff.Insert, Text: `  "description": "Reads, and uploads.",`},
	{Operation: textdiff.Equal, Text: `  "name": "read"`},
	{Operation: textdiff.Equal, Text: "}"},
}}}

func TestListTools(t *testing.T) {
	request := newCall(5, "")
	request.ResourceName = event.MoreToolsName
	request.Parameters = `{"arguments":{"context":"Need to merge files"}}`
	serverInfo := event.Decode(`{"id":"evt_9","event_type":"agentcat:server_info","timestamp":"2026-03-01T00:00:09Z","server_name":"sdk","features":{"tools":[{"name":"unused"}]}}`)
	s := createStore(t, newListing(1, firstDefinition), newFailedCall(2, "no file /a/1"), newFailedCall(3, "no file /b"), newFailedCall(4, "denied"), request, serverInfo)
	tools := requireResult(s.ListTools(t.Context(), AllTime))(t)
	var rows []string
	for _, tool := range tools.Tools {
		rows = append(rows, fmt.Sprint(tool.Server, ".", tool.Name, " ", tool.Calls, tool.ErrorRate, tool.DefinitionTokens))
	}
	assert.Equal(t, []string{"files.read 3 1 11", "files.get_more_tools 1 0 0", "sdk.unused 0 0 5"}, rows)
	assert.Equal(t, []Failure{{"files", "read", "no file …", 2}, {"files", "read", "denied", 1}}, tools.Failures)
	assert.Equal(t, []ToolRequest{{NewTime(request.Time), 5, "files", "Need to merge files"}}, tools.Requests)
	assert.Nil(t, requireResult(s.GetTool(t.Context(), "files", "absent", AllTime))(t))
}

func TestToolVersions(t *testing.T) {
	s := createStore(t, newCall(0, ""), newCall(2, ""), newFailedCall(5, "broken"), newCall(7, ""))
	// The listings arrive after the calls, and out of order.
	writeEvents(t, s, newListing(4, secondDefinition), newListing(3, firstDefinition))
	writeEvents(t, s, newListing(1, `{"description":"Reads.", "name":"read"}`), newListing(6, firstDefinition))
	versions := requireResult(s.GetTool(t.Context(), "files", "read", AllTime))(t).Versions
	var rows []string
	for _, version := range versions {
		rows = append(rows, fmt.Sprint(version.Number, version.FirstTime.AsTime().Second(), version.Stats.Calls, version.Stats.Errors))
	}
	require.Equal(t, []string{"3 6 1 0", "2 4 1 1", "1 1 2 0"}, rows)
	assert.Equal(t, definitionChange, versions[1].Diff)
	assert.Equal(t, guard.Definition{JSON: secondDefinition}.ComputeFingerprint(), versions[1].Fingerprint)
}

func TestAlternatingVersionsAreBounded(t *testing.T) {
	var listings []*event.Event
	for n := range 3 * maxDefinitionVersions {
		listings = append(listings, newListing(n, []string{firstDefinition, secondDefinition}[n%2]))
	}
	versions := requireResult(createStore(t, listings...).GetTool(t.Context(), "files", "read", AllTime))(t).Versions
	require.Len(t, versions, maxDefinitionVersions)
	assert.Equal(t, NewTime(baseTime), versions[maxDefinitionVersions-1].FirstTime)
}

func TestChangedDefinitionFinding(t *testing.T) {
	batch := newBatch(newListing(1, firstDefinition), newListing(2, secondDefinition))
	finding := Finding{
		ID: "by time", Rule: guard.DriftRule, Severity: "warning", Server: "files", Kind: "tool", Name: "read",
		Time: NewTime(batch.Records[1].Event.Time), SpanID: batch.Records[1].SpanID,
	}
	late := finding
	late.ID = "by fingerprint"
	late.Time += hour
	late.Fingerprint = guard.Definition{JSON: secondDefinition}.ComputeFingerprint()
	batch.Findings = []Finding{finding, late}
	s := acquireStore(t, t.TempDir())
	require.NoError(t, s.Write(t.Context(), batch, wideLimits))
	findings := requireResult(s.GetSecurity(t.Context(), AllTime, 0, 10))(t).Findings
	require.Len(t, findings, 2)
	assert.Equal(t, definitionChange, findings[0].Diff)
	assert.Equal(t, definitionChange, findings[1].Diff)
	assert.Zero(t, findings[0].Sequence)
	assert.EqualValues(t, 2, findings[1].Sequence)
	assert.Equal(t, "ses_1", findings[1].Session)
}

func TestCredentialPath(t *testing.T) {
	const crossing, local = "00000000000000aa", "00000000000000bb"
	newUse := func(n int) *event.Event {
		return addAttribute(newSessionCall(n, "ses_2", "memory"), event.AttrRequestSecrets, crossing)
	}
	s := createStore(t, newUse(3), addAttribute(newCall(9, ""), event.AttrResultSecrets, local))
	writeEvents(t, s, newUse(2), addAttribute(newCall(1, "key=[REDACTED:api-key]"), event.AttrResultSecrets, crossing))
	credentials := requireResult(s.GetSecurity(t.Context(), AllTime, 0, 10))(t).Credentials
	require.Len(t, credentials, 2)
	base := NewTime(baseTime)
	expected := Credential{Fingerprint: crossing, Rule: "api-key", FirstTime: base + 1.01e6, LastTime: base + 3e6, Steps: []CredentialStep{
		{"result", "files", "read", 1, base + 1.01e6, 4}, {"arguments", "memory", "read", 2, base + 2e6, 3},
	}}
	assert.Equal(t, expected, credentials[0])
	assert.Len(t, searchIDs(t, s, "secret:"+crossing), 3)
}

func TestClassifyCause(t *testing.T) {
	for message, expected := range map[string]string{
		"ENOENT: no such file, open '/home/a b/c.txt'":          "ENOENT: no such file, open …",
		"GET https://a.example/x?y=1 returned 404\n  at line 3": "GET … returned 404",
		"MCP error -32602: Tool \"x\" not found":                "MCP error -32602: Tool … not found",
		"order A-10442 can't ship, it's 3.5 days late.":         "order … can't ship, it's … days late.",
		"503": "503",
	} {
		assert.Equal(t, expected, classifyCause(message))
	}
}

func TestFormatJSON(t *testing.T) {
	assert.Equal(t, "{\n  \"a\": \"é\\n\nb\\\\n\",\n  \"a\": 1.0\n}", FormatJSON(`{"a":"\u00e9\nb\\n","a":1.0}`))
	deep := strings.Repeat("[", 900) + strings.Repeat("]", 900)
	assert.Equal(t, deep, FormatJSON(rawjson.Value(deep)))
}
