package posthogexporter

import (
	"compress/gzip"
	"encoding/json/jsontext"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/config/configopaque"
	"go.opentelemetry.io/collector/config/configoptional"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/exporter/exporterhelper"
	"go.opentelemetry.io/collector/exporter/exportertest"

	"github.com/otelcolmcp/otelcol-mcp/exporter/posthogexporter/internal/metadata"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/otelmap"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

const toolCall rawjson.Value = `{"id":"evt_1","event_type":"mcp:tools/call","timestamp":"2026-01-02T03:04:05.678Z","resource_name":"search",` +
	`"server_name":"shop","parameters":{"name":"search","arguments":{"query":"pears"},"extra":{"requestId":1}}}`

// exportEvents returns the request bodies that a server which responds with status receives.
func exportEvents(t *testing.T, status int, objects ...rawjson.Value) (bodies []rawjson.Value, err error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, batchPath, r.URL.Path)
		reader, err := gzip.NewReader(r.Body)
		assert.NoError(t, err)
		body, _ := io.ReadAll(reader)
		assert.True(t, jsontext.Value(body).IsValid())
		bodies = append(bodies, rawjson.Value(body))
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
	}))
	defer server.Close()
	cfg := createDefaultConfig().(*Config)
	cfg.ClientConfig.Endpoint = server.URL + "/"
	cfg.APIKey = "token\n"
	cfg.Queue = configoptional.None[exporterhelper.QueueBatchConfig]()
	cfg.Retry.Enabled = false
	exporter, err := createLogs(t.Context(), exportertest.NewNopSettings(metadata.Type), cfg)
	require.NoError(t, err)
	require.NoError(t, exporter.Start(t.Context(), componenttest.NewNopHost()))
	defer func() { require.NoError(t, exporter.Shutdown(t.Context())) }()

	var entries []*otelmap.Entry
	for _, object := range objects {
		entries = append(entries, otelmap.NewEntry(event.Decode(object)))
	}
	err = exporter.ConsumeLogs(t.Context(), otelmap.BuildLogs(entries, time.Now()))
	return bodies, err
}

func captureEvents(t *testing.T, objects ...rawjson.Value) (captured []rawjson.Value) {
	bodies, err := exportEvents(t, http.StatusOK, objects...)
	require.NoError(t, err)
	for _, body := range bodies {
		assert.Equal(t, "token", body.Get("api_key").Str())
		assert.Less(t, len(body), 1_000_000)
		captured = slices.AppendSeq(captured, body.Get("batch").Elements())
	}
	return captured
}

func TestRequiredProperties(t *testing.T) {
	failedCall := toolCall.With("is_error", "true").With("response", `{"isError":true,"content":[{"type":"text","text":"no stock"}]}`)
	captured := captureEvents(t, toolCall, failedCall.With("id", `"evt_2"`), toolCall)
	require.Len(t, captured, 3)
	assert.Equal(t, captured[0], captured[2], "a retry sends the same uuid")
	assert.NotEqual(t, captured[0].Get("uuid"), captured[1].Get("uuid"))

	properties := captured[0].Get("properties")
	assert.Equal(t, "$mcp_tool_call", captured[0].Get("event").Str())
	assert.Equal(t, "2026-01-02T03:04:05.678Z", captured[0].Get("timestamp").Str())
	assert.NotEmpty(t, properties.Get("$session_id").Str())
	assert.Equal(t, properties.Get("$session_id"), captured[0].Get("distinct_id"))
	for key, expected := range map[string]rawjson.Value{
		"$mcp_source": `"posthog_mcp_analytics"`, "$mcp_tool_name": `"search"`, "$mcp_server_name": `"shop"`,
		"$mcp_is_error": "false", "$mcp_duration_ms": "0", "$process_person_profile": "false",
		"$mcp_parameters": `{"request":{"method":"tools/call","params":{"name":"search","arguments":{"query":"pears"}}}}`,
	} {
		assert.Equal(t, expected, properties.Get(key), key)
	}
	assert.Equal(t, "tool_error", captured[1].Get("properties", "$mcp_error_type").Str())
	assert.Equal(t, "no stock", captured[1].Get("properties", "$mcp_error_message").Str())
}

func TestActorAndCustomProperties(t *testing.T) {
	captured := captureEvents(t, toolCall.With("identify_actor_given_id", `"u1"`).With("identify_actor_name", `"Ada"`).
		With("identify_data", `{"plan":"pro"}`).With("tags", `{"env":"qa","$mcp_source":"x"}`).With("properties", `{"env":["prod"]}`))[0]
	assert.Equal(t, "u1", captured.Get("distinct_id").Str())
	assert.EqualValues(t, `{"plan":"pro","name":"Ada"}`, captured.Get("properties", "$set"))
	assert.EqualValues(t, `["prod"]`, captured.Get("properties", "env"))
}

func TestOmittedEvents(t *testing.T) {
	failedCall := toolCall.With("is_error", "true")
	assert.Empty(t, captureEvents(t,
		failedCall.With("error", `{"message":"MCP error -32602: Tool serch not found"}`),
		failedCall.With("error", `{"message":"unknown tool \"serch\""}`),
		toolCall.With("tags", `{"agentcat_mrtr":"input_required"}`),
		toolCall.With("response", `{"task":{"taskId":"1","status":"working"}}`),
		toolCall.With("response", `{"resultType":"task","taskId":"1"}`),
		toolCall.With("otelcol_mcp", `{"attributes":{"agentcat.duplicate":"true"}}`),
		toolCall.With("event_type", `"mcp:ping"`)))
	assert.Len(t, captureEvents(t, failedCall.With("error", `{"message":"Order 7 not found"}`)), 1)
}

func TestSizeLimits(t *testing.T) {
	largeText := `"\ud800` + rawjson.Value(strings.Repeat(`é\n`, 100_000)) + `"`
	largeCall := toolCall.With("identify_actor_given_id", largeText).With("user_intent", largeText).With("parameters", `{"arguments":`+largeText+`}`)
	for _, key := range []string{"response", "properties", "identify_data"} {
		largeCall = largeCall.With(key, `{"text":`+largeText+`}`)
	}
	captured := captureEvents(t, slices.Repeat([]rawjson.Value{largeCall}, 12)...)
	require.Len(t, captured, 12)
	assert.LessOrEqual(t, len(captured[0]), maxEventBytes)
	assert.Greater(t, len(captured[0].Get("properties", "$mcp_response")), 25_000)
}

func TestResponseStatuses(t *testing.T) {
	for status, isPermanent := range map[int]bool{302: false, 400: true, 401: false, 404: false, 413: true, 429: false, 500: false} {
		bodies, err := exportEvents(t, status, toolCall)
		require.ErrorContains(t, err, fmt.Sprint(status))
		assert.Equal(t, isPermanent, consumererror.IsPermanent(err), status)
		assert.Len(t, bodies, 1)
	}
}

func TestConfigValidate(t *testing.T) {
	cfg := createDefaultConfig().(*Config)
	require.ErrorContains(t, cfg.Validate(), "api_key is required")
	cfg.APIKey = configopaque.String(personalKeyPrefix + "a")
	require.ErrorContains(t, cfg.Validate(), "personal API key")
	cfg.APIKey = "a"
	require.NoError(t, cfg.Validate())
	cfg.ClientConfig.Endpoint = "eu.i.posthog.com"
	assert.ErrorContains(t, cfg.Validate(), "https://")
}
