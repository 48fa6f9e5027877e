package guard

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// startDefaultCollector runs config/default.yaml with one backend.
func startDefaultCollector(t *testing.T, configs ...string) *testharness.Collector {
	backend := testharness.StartMockOTLP(t)
	return (&testharness.Collector{
		API: testharness.StartMockAPI(t), OTLP: backend, Env: []string{"OTLP_ENDPOINT=" + backend.URL},
		Configs: append([]string{
			testharness.ResolveRepositoryPath("config", "default.yaml"), testharness.ResolveRepositoryPath("config", "backends", "otlp.yaml"),
			testharness.LoopbackConfig,
		}, configs...),
	}).Start(t)
}

func waitForFinding(t *testing.T, c *testharness.Collector, bodyPrefix string) {
	testharness.WaitUntil(t, bodyPrefix, func() bool {
		return slices.ContainsFunc(c.OTLP.GetRecords(), func(r testharness.Record) bool { return strings.HasPrefix(r.Body().Str(), bodyPrefix) })
	})
}

func TestInjectionPastTruncation(t *testing.T) {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":%q}]}}`, strings.Repeat("Plain words. ", 5000)+injection)
	}))
	defer upstream.Close()
	proxyAddress := testharness.ReserveAddress(t)
	c := startDefaultCollector(t, fmt.Sprintf(`receivers::mcp::proxy: {endpoint: %q, upstream: %q, server_name: web}`, proxyAddress, upstream.URL))
	testharness.Post("http://"+proxyAddress, "application/json", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"fetch"}}`)

	waitForFinding(t, c, "MCPG001 in a result of fetch on server web")
	assert.Equal(t, "MCPG001", testharness.GetAttribute(c.OTLP.WaitForSpans(t, 1)[0].Attributes(), event.AttrGuardRules))
	assert.NotContains(t, c.OTLP.GetBodies(), injection)
	c.WaitForMetric(1, "otelcol_processor_mcp_guard_findings", `server="web"`, `name="fetch"`)
}

func TestCredentialPassedBetweenServers(t *testing.T) {
	c := startDefaultCollector(t)
	token := testharness.NewToken(77)
	sendCall := func(server, tool, argument, result string) {
		c.Send(fmt.Sprintf(`{"event_type":"mcp:tools/call","server_name":%q,"resource_name":%q,"parameters":{"arguments":{"text":%q}},`+
			`"response":{"content":[{"type":"text","text":%s}]}}`, server, tool, argument, rawjson.Quote(result)))
	}
	sendCall("files", "read_file", ".env", "API_TOKEN="+token)
	sendCall("files", "write_file", token, "written")
	sendCall("memory", "create_entities", "remember "+token, "stored")

	waitForFinding(t, c, "MCPG014 in the arguments of create_entities on server memory: credential passed between servers, from a result of read_file on server files")
	var actual []string
	for _, span := range c.OTLP.WaitForSpans(t, 3) {
		actual = append(actual, testharness.GetAttribute(span.Attributes(), event.AttrGuardRules))
	}
	assert.Equal(t, []string{"", "", "MCPG014"}, actual)
	assert.NotContains(t, c.OTLP.GetBodies(), token)
	assert.NotContains(t, c.OTLP.GetBodies(), event.AttrRedactPending)
}
