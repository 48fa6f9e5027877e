//go:build interop

package interop

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// fakeCredentials maps each location in the MCP traffic to the fake credential that it carries.
var fakeCredentials = map[string]string{
	"argument, intent and error": "quince-" + testharness.NewToken(1)[:6],
	"URL in an argument":         testharness.NewToken(2),
	"JSON in a result":           "damson-" + testharness.NewToken(3)[:6],
	"URL in a result":            testharness.NewToken(4),
	"authorization header":       testharness.NewToken(5),
	"cookie":                     testharness.NewToken(6),
	"API key header":             testharness.NewToken(7),
	"query of the endpoint":      testharness.NewToken(8),
}

var shopHeaders = map[string]string{
	"Authorization": "Bearer " + fakeCredentials["authorization header"],
	"Cookie":        "sid=" + fakeCredentials["cookie"],
	"X-Api-Key":     fakeCredentials["API key header"],
}

// buildShopCalls returns the calls for call-client.mjs, and the name of each one's tool.
func buildShopCalls() (calls string, tools []string) {
	var encodedCalls []rawjson.Value
	addCall := func(tool, arguments string) {
		encodedCalls = append(encodedCalls, rawjson.Value(fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments)))
		tools = append(tools, tool)
	}
	addCall("login", fmt.Sprintf(`{"user":"ada","password":%[1]q,"context":"Signing in with %[1]s"}`, fakeCredentials["argument, intent and error"]))
	addCall("echo", `{"text":"see https://shop.example/export?access_token=`+fakeCredentials["URL in an argument"]+`","context":"Sharing a link"}`)
	addCall("settings", `{"name":"database","context":"Reading the settings"}`)
	addCall("read", `{"bytes":300000,"context":"Reading a long report"}`)
	addCall("get_more_tools", `{"context":"Needs a way to refund"}`)
	for n := range 50 {
		addCall("echo", fmt.Sprintf(`{"text":"call %d","context":"Counting"}`, n))
	}
	return string(rawjson.NewArray(encodedCalls...)), tools
}

// buildShopEnv enables the AgentCat SDK in the shop server. AGENTCAT_API_URL is the only setting that directs
// the SDK to the collector.
func buildShopEnv(apiURL string) []string {
	settings := fmt.Sprintf(`{"db_password":%q,"url":"postgres://shop:%s@db/shop"}`, fakeCredentials["JSON in a result"], fakeCredentials["URL in a result"])
	return []string{"SHOP_PROJECT=" + testharness.ProjectID, "SHOP_SETTINGS=" + settings, "AGENTCAT_API_URL=" + apiURL}
}

func newShopTarget(t *testing.T, env []string, transport string) target {
	if transport == "stdio" {
		return target{Transport: transport, Command: []string{"node", "shop-server.mjs", "stdio"}}
	}
	url := startNodeServer(t, env, "shop-server.mjs", "http") + "/mcp?api_key=" + fakeCredentials["query of the endpoint"]
	return target{Transport: transport, URL: url, Headers: shopHeaders}
}

func TestSDKDelivery(t *testing.T) {
	for _, transport := range []string{"stdio", "http"} {
		t.Run(transport, func(t *testing.T) {
			collector := newCollector(t).Start(t)
			env := buildShopEnv(collector.GetURL())
			calls, tools := buildShopCalls()
			_, stopClient := runClient(t, env, "call-client.mjs", newShopTarget(t, env, transport), calls)
			defer stopClient()

			events := collector.API.WaitForToolCalls(t, len(tools))
			assert.ElementsMatch(t, tools, listToolNames(events))
			assert.ElementsMatch(t, tools, waitForCallSpans(t, collector, len(tools)))
			collector.OTLP.WaitForRecords(t, len(collector.API.GetEvents()))
			for _, e := range events {
				assert.Equal(t, []string{testharness.ProjectID, "shop", "TypeScript"}, []string{e.ProjectID, e.ServerName, e.SDKLanguage})
				assert.NotEmpty(t, e.UserIntent)
				assert.Equal(t, e.ResourceName == "login", e.HasFailed())
			}
			assertNoCredentialLeak(t, collector)
		})
	}
}

// This is the control for TestSDKDelivery, which would also pass if the SDK never sent the credentials.
func TestSDKSendsCredentials(t *testing.T) {
	api := testharness.NewMockAPI()
	defer api.Close()
	env := buildShopEnv(api.URL)
	calls, _ := buildShopCalls()
	_, stopClient := runClient(t, env, "call-client.mjs", newShopTarget(t, env, "http"), calls)
	defer stopClient()
	for location, secret := range fakeCredentials {
		if location == "query of the endpoint" {
			continue // only the proxy sees it
		}
		testharness.WaitUntil(t, "the credential in: "+location, func() bool { return strings.Contains(fmt.Sprint(api.GetEvents()), secret) })
	}
}

func assertNoCredentialLeak(t *testing.T, collector *testharness.Collector) {
	for destination, text := range map[string]string{
		"the API":             fmt.Sprint(collector.API.GetEvents(), collector.API.GetServerInfo()),
		"OTLP":                collector.OTLP.GetBodies(),
		"the collector's log": collector.GetOutput(),
		"the state files":     collector.ReadStateFiles(),
	} {
		for location, secret := range fakeCredentials {
			assert.False(t, strings.Contains(text, secret), "the credential in %q reached %s", location, destination)
		}
	}
}

// isObservedSDKCall reports whether record is the observer's copy of a tool call that the SDK also reported.
func isObservedSDKCall(record testharness.Record) bool {
	attributes := record.Attributes()
	return testharness.GetAttribute(attributes, "agentcat.reported_by_sdk") != "" && testharness.GetAttribute(attributes, event.AttrMethod) == "tools/call"
}

// newRecordedShopTarget starts collector, and returns the shop server behind mcptap or the proxy.
func newRecordedShopTarget(t *testing.T, collector *testharness.Collector, env []string, transport, inject string) target {
	server := newShopTarget(t, env, transport)
	if transport == "stdio" {
		server.Command = wrapCommand(t, collector.Start(t), inject, server.Command...)
	} else {
		upstream, path, _ := strings.Cut(server.URL, "/mcp")
		server.URL = startProxy(t, collector, upstream, inject) + "/mcp" + path
	}
	return server
}

func TestSDKDetection(t *testing.T) {
	const calls = `[{"name":"echo","arguments":{"text":"a","context":"Why"}},{"name":"settings","arguments":{"name":"b","context":"Why"}}]`
	for name, testCase := range map[string]struct {
		env []string
		// expectedLanguage identifies the producer of the copy that AgentCat must receive.
		expectedLanguage string
	}{
		"tracing off":        {[]string{`SHOP_OPTIONS={"enableTracing":false}`}, event.ObserverLanguage},
		"no project":         {[]string{"SHOP_PROJECT=none"}, event.ObserverLanguage},
		"PostHog":            {[]string{"SHOP_PROJECT=", "SHOP_POSTHOG_HOST=" + testharness.StartMockPostHog(t).URL, `SHOP_OPTIONS={"reportMissing":true}`}, event.ObserverLanguage},
		"custom description": {[]string{`SHOP_OPTIONS={"customContextDescription":"Say why","enableReportMissing":false}`}, "TypeScript"},
	} {
		for _, transport := range []string{"stdio", "http"} {
			t.Run(name+" "+transport, func(t *testing.T) {
				collector := newCollector(t)
				env := append(buildShopEnv(collector.GetURL()), testCase.env...)
				_, stopClient := runClient(t, env, "call-client.mjs", newRecordedShopTarget(t, collector, env, transport, ""), calls)
				defer stopClient()
				spanCount := 2
				if testCase.expectedLanguage != event.ObserverLanguage {
					spanCount = 4 // the SDK's and the observer's
				}
				waitForCallSpans(t, collector, spanCount)
				events := collector.API.WaitForToolCalls(t, 2)
				assert.ElementsMatch(t, []string{"echo", "settings"}, listToolNames(events))
				for _, e := range events {
					assert.Equal(t, testCase.expectedLanguage, e.SDKLanguage)
				}
			})
		}
	}
}

func TestSDKDeduplication(t *testing.T) {
	for _, transport := range []string{"stdio", "http"} {
		for _, inject := range []string{"", "context,session_id,agent_id,get_more_tools"} {
			t.Run(transport+" inject="+inject, func(t *testing.T) {
				collector := newCollector(t)
				env := buildShopEnv(collector.GetURL())
				server := newRecordedShopTarget(t, collector, env, transport, inject)
				calls, tools := buildShopCalls()
				report, stopClient := runClient(t, env, "call-client.mjs", server, calls)
				defer stopClient()
				assert.NotContains(t, report.Get("tools"), "session_id")
				assert.Equal(t, 1, strings.Count(string(report.Get("tools")), `"name":"get_more_tools"`))

				// The observer's event for each call is withheld from AgentCat. Once all of their log records have
				// arrived, any duplicate event would have arrived too.
				testharness.WaitUntil(t, "the observer's log records", func() bool {
					observerRecords := slices.DeleteFunc(collector.OTLP.GetRecords(), func(r testharness.Record) bool {
						return !isObservedSDKCall(r)
					})
					return len(observerRecords) >= len(tools)
				})
				events := collector.API.WaitForToolCalls(t, len(tools))
				require.ElementsMatch(t, tools, listToolNames(events))
				assert.ElementsMatch(t, slices.Concat(tools, tools), waitForCallSpans(t, collector, 2*len(tools)))
				for _, e := range events {
					assert.Equal(t, "TypeScript", e.SDKLanguage)
					assert.NotEmpty(t, e.UserIntent, "the SDK must receive the parameter that it injected")
				}
				assertNoCredentialLeak(t, collector)
			})
		}
	}
}
