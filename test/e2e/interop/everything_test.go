//go:build interop

package interop

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// startEverythingTargets starts the collector, and returns two targets for server-everything: one direct, and
// one through mcptap or the proxy.
func startEverythingTargets(t *testing.T, collector *testharness.Collector, transport, inject string) (direct, observed target) {
	if transport == "stdio" {
		direct = target{Transport: transport, Command: []string{"node", everythingServerScript, transport}}
		return direct, target{Transport: transport, Command: wrapCommand(t, collector.Start(t), inject, direct.Command...)}
	}
	path := map[string]string{"sse": "/sse", "streamableHttp": "/mcp"}[transport]
	// Each target has its own server, because the client changes the server's state.
	return target{Transport: transport, URL: startNodeServer(t, nil, everythingServerScript, transport) + path},
		target{Transport: transport, URL: startProxy(t, collector, startNodeServer(t, nil, everythingServerScript, transport), inject) + path}
}

func runFeaturesClient(t *testing.T, server target) rawjson.Value {
	report, stopClient := runClient(t, nil, "features-client.mjs", server)
	stopClient()
	return report
}

var transports = []string{"stdio", "streamableHttp", "sse"}

func TestTransparency(t *testing.T) {
	for _, transport := range transports {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			collector := newCollector(t)
			directTarget, observedTarget := startEverythingTargets(t, collector, transport, "")
			direct := runFeaturesClient(t, directTarget)
			observed := runFeaturesClient(t, observedTarget)

			require.Contains(t, direct.Get("steps", "sampling"), "a haiku")
			require.Contains(t, direct.Get("steps", "task"), "Research Report")
			for name, expected := range direct.Get("steps").Members() {
				actual := observed.Get("steps", name)
				assert.True(t, actual == expected, "%s:\n%.500s\ndirectly:\n%.500s", name, actual, expected)
			}
			for _, part := range []string{"serverRequests", "progress", "errors"} {
				assert.Equal(t, direct.Get(part), observed.Get(part), part)
			}

			var tools []string
			for tool := range observed.Get("toolCalls").Elements() {
				tools = append(tools, tool.Str())
			}
			assert.ElementsMatch(t, tools, listToolNames(collector.API.WaitForToolCalls(t, len(tools))))
			assert.ElementsMatch(t, tools, waitForCallSpans(t, collector, len(tools)))
		})
	}
}

// The client validates each structured result against the output schema from tools/list.
func TestInjectionCompatibility(t *testing.T) {
	for _, transport := range transports {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			directTarget, observedTarget := startEverythingTargets(t, newCollector(t), transport, "context,session_id,agent_id,get_more_tools")
			direct := runFeaturesClient(t, directTarget)
			observed := runFeaturesClient(t, observedTarget)
			for name, expected := range direct.Get("steps").Members() {
				actual := observed.Get("steps", name)
				assert.Equal(t, expected.Get("code"), actual.Get("code"), "%s: %.500s", name, actual)
				assert.Equal(t, expected.Get("isError"), actual.Get("isError"), name)
				for block := range expected.Get("content").Elements() {
					assert.True(t, strings.Contains(string(actual), string(block)), name)
				}
			}
			assert.Equal(t, direct.Get("errors"), observed.Get("errors"))
			assert.Contains(t, observed.Get("steps", "tools"), `"get_more_tools"`)
			assert.EqualValues(t, `"issued"`, observed.Get("steps", "structured", "structuredContent", "mcp_session", "status"))
		})
	}
}
