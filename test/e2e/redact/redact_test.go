// Package redact tests redaction in the built collector.
package redact

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

var eventsPath = flag.String("events", "", "a JSON Lines file of additional events, whose secrets match "+secretPattern.String())

var secretPattern = regexp.MustCompile(`FAKE-[a-z]+-\d{4}`)

const debugLogConfig = "service: {telemetry: {logs: {level: debug}}}"

// buildToolCall returns a tool call event with members, in which each § becomes a unique secret and ¶ repeats the first.
func buildToolCall(n int, tool, members string) string {
	formatSecret := func(i int) string { return fmt.Sprintf("FAKE-%s-%04d", "word", 100*n+i) }
	members = strings.ReplaceAll(members, "¶", formatSecret(0))
	for i := 0; strings.Contains(members, "§"); i++ {
		members = strings.Replace(members, "§", formatSecret(i), 1)
	}
	return fmt.Sprintf(`{"id":%q,"project_id":%q,"event_type":"mcp:tools/call","timestamp":"2026-01-01T00:00:00Z","resource_name":%q,%s}`,
		testharness.FormatEventID(n), testharness.ProjectID, tool, members)
}

func TestDefaultRedaction(t *testing.T) {
	events := []string{
		buildToolCall(1, "login", `"is_error":true,"parameters":{"arguments":{"password":"§"}},"user_intent":"Signing in with ¶","userIntent":"¶",`+
			`"tags":{"note":"¶"},"error":{"message":"bad login ¶","stack":"GET https://crm.example/a?token=§"}`),
		buildToolCall(2, "read", `"parameters":{"extra":{"requestInfo":{"headers":{"authorization":"Bearer §","cookie":"sid=§; theme=dark"}}}},`+
			`"response":{"content":[{"type":"text","text":"PORT=1\nDB_PASSWORD=§\n"},{"type":"text","text":"{\"access_token\":\"§\"}"}]}`),
		buildToolCall(3, "query", `"parameters":{"arguments":{"dsn":"postgres://app:§@db/shop"}},"identify_data":{"apiKey":"§"},`+
			`"properties":{"args":["--token","§"]},"unknown":{"secret":"§"}`),
	}
	if *eventsPath != "" {
		content, err := os.ReadFile(*eventsPath)
		require.NoError(t, err)
		lines := regexp.MustCompile(`proj_\w+`).ReplaceAllString(strings.TrimSpace(string(content)), testharness.ProjectID)
		events = append(events, strings.Split(lines, "\n")...)
	}
	api := testharness.StartMockAPI(t)
	otlp := testharness.StartMockOTLP(t)
	api.SetFault(testharness.RespondWithStatus(http.StatusServiceUnavailable))
	collector := (&testharness.Collector{Configs: []string{testharness.StandardConfig, debugLogConfig}, API: api, OTLP: otlp}).Start(t)
	for _, text := range events {
		collector.Send(text)
	}
	queued := collector.ReadStateFiles()
	require.Contains(t, queued, "bad login [REDACTED:echo]", "the queue must contain the events")

	api.SetFault(nil)
	delivered := api.WaitForEvents(t, len(events))
	otlp.WaitForSpans(t, len(events))
	otlp.WaitForRecords(t, len(events))
	assert.Positive(t, collector.GetMetric("otelcol_processor_redact_masked", `rule="url-password"`))
	for destination, text := range map[string]string{
		"queue": queued, "AgentCat": string(rawjson.NewArray(delivered...)), "OTLP": otlp.GetBodies(), "collector log": collector.GetOutput(),
	} {
		assert.Empty(t, secretPattern.FindAllString(text, -1), destination)
	}
}

func TestUserRules(t *testing.T) {
	const rules = `
processors:
  redact:
    keys: [ssn]
    patterns: {employee_id: 'EMP-\d{6}'}
    pii: [email]
    drop:
      - {attributes: {user.id: "qa-*"}}
      - {tool: "vault_*", fields: [response]}
`
	api := testharness.StartMockAPI(t)
	otlp := testharness.StartMockOTLP(t)
	collector := (&testharness.Collector{Configs: []string{testharness.StandardConfig, rules}, API: api, OTLP: otlp}).Start(t)
	collector.Send(buildToolCall(1, "search", `"identify_actor_given_id":"qa-7","user_intent":"§"`))
	collector.Send(buildToolCall(2, "vault_read", `"is_error":true,"response":{"isError":true,"content":[{"type":"text","text":"§"}]},`+
		`"error":{"message":"¶"},"parameters":{"arguments":{"ssn":"§","who":"EMP-123456 zoe@example.com"}}`))

	delivered := api.WaitForEvents(t, 1)[0]
	assert.Equal(t, testharness.FormatEventID(2), delivered.Get("id").Str())
	assert.Empty(t, delivered.Get("response"))
	assert.Equal(t, "[REDACTED:dropped]", delivered.Get("error", "message").Str())
	assert.JSONEq(t, `{"ssn":"[REDACTED:key]","who":"[REDACTED:employee_id] [REDACTED:email]"}`, string(delivered.Get("parameters", "arguments")))
	assert.Len(t, otlp.WaitForSpans(t, 1), 1)
	assert.Len(t, otlp.WaitForRecords(t, 1), 1)
	assert.Empty(t, secretPattern.FindAllString(otlp.GetBodies(), -1))
	assert.InDelta(t, 2, collector.GetMetric("otelcol_processor_redact_dropped", `rule="drop-0"`), 0, "the span and the log record")
}

func TestInvalidPattern(t *testing.T) {
	collector := &testharness.Collector{Configs: []string{testharness.StandardConfig, `processors: {redact: {patterns: {staff: "("}}}`}}
	collector.Launch(t)
	assert.NotZero(t, collector.Wait().ExitCode())
	assert.Contains(t, collector.GetOutput(), "patterns::staff: error parsing regexp")
}
