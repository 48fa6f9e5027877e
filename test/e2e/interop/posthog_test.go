//go:build interop

package interop

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// The properties whose values must equal the SDK's, and those of which only the JSON type must.
var (
	equalPostHogProperties = []string{
		"$mcp_source", "$mcp_interface", "$mcp_tool_name", "$mcp_resource_name", "$mcp_server_name", "$mcp_server_version",
		"$mcp_client_name", "$mcp_client_version", "$mcp_protocol_version", "$mcp_is_error", "$mcp_intent", "$mcp_intent_source",
		"$mcp_listed_tool_names", "$process_person_profile",
	}
	sameKindPostHogProperties = []string{"$session_id", "$mcp_duration_ms", "$mcp_error_type", "$mcp_error_message", "$mcp_parameters"}
)

func TestPostHogEventsMatchSDK(t *testing.T) {
	t.Parallel()
	const calls = `[{"name":"echo","arguments":{"text":"pears","context":"Checking the stock"}},
		{"name":"login","arguments":{"user":"ada","password":"plum-tree","context":"Signing in"}}]`
	serverCommand := []string{"node", "shop-server.mjs", "stdio"}
	sdkMock := testharness.StartMockPostHog(t)
	_, stopSDKClient := runClient(t, []string{"SHOP_POSTHOG_HOST=" + sdkMock.URL}, "call-client.mjs", target{Transport: "stdio", Command: serverCommand}, calls)
	defer stopSDKClient()

	exporterMock := testharness.StartMockPostHog(t)
	collector := (&testharness.Collector{
		API: testharness.StartMockAPI(t),
		Env: []string{"POSTHOG_HOST=" + exporterMock.URL, "POSTHOG_API_KEY=test"},
		Configs: []string{
			testharness.ResolveRepositoryPath("config", "default.yaml"), testharness.ResolveRepositoryPath("config", "backends", "posthog.yaml"),
			testharness.LoopbackConfig,
		},
	}).Start(t)
	_, stopClient := runClient(t, nil, "call-client.mjs", target{Transport: "stdio", Command: wrapCommand(t, collector, "context", serverCommand...)}, calls)
	defer stopClient()

	compareToolNames := func(a, b rawjson.Value) int {
		return strings.Compare(a.Get("properties", "$mcp_tool_name").Str(), b.Get("properties", "$mcp_tool_name").Str())
	}
	for name, count := range map[string]int{"$mcp_initialize": 1, "$mcp_tools_list": 1, "$mcp_tool_call": 2} {
		expectedEvents := slices.SortedFunc(slices.Values(sdkMock.WaitForEvents(t, name, count)), compareToolNames)
		actualEvents := slices.SortedFunc(slices.Values(exporterMock.WaitForEvents(t, name, count)), compareToolNames)
		require.Len(t, actualEvents, len(expectedEvents), name)
		for i, expected := range expectedEvents {
			assertSameCaptureEvent(t, expected, actualEvents[i])
		}
	}
}

func assertSameCaptureEvent(t *testing.T, expected, actual rawjson.Value) {
	name := expected.Get("event").Str()
	for key, value := range expected.Members() {
		assert.Equal(t, value.Kind(), actual.Get(key).Kind(), "%s: %s", name, key)
	}
	for key, value := range expected.Get("properties").Members() {
		actualValue := actual.Get("properties", key)
		isPlaceholder := value == `"Unknown Tool Name"` // the SDK's resource name for initialize
		if slices.Contains(equalPostHogProperties, key) && !isPlaceholder {
			assert.Equal(t, value, actualValue, "%s: %s", name, key)
		} else if slices.Contains(sameKindPostHogProperties, key) {
			assert.Equal(t, value.Kind(), actualValue.Kind(), "%s: %s", name, key)
		}
	}
	if expected.Get("properties", "$mcp_tool_name").Str() == "echo" {
		for _, path := range [][]string{{"$mcp_parameters", "request", "params", "arguments", "text"}, {"$mcp_response", "content"}} {
			assert.JSONEq(t, string(expected.Get("properties").Get(path...)), string(actual.Get("properties").Get(path...)), path)
		}
	}
	assert.NotContains(t, actual, "plum-tree")
}
