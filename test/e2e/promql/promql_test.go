//go:build promql

// Package promql runs the documented queries and the Grafana dashboard's against a real Prometheus. Run it with make promql.
package promql

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

var (
	promqlBlockPattern = regexp.MustCompile("(?s)```promql\n(.*?)```")
	grafanaVariables   = strings.NewReplacer("$server", ".+", "$__rate_interval", "1m", "$__range", "1h")
)

// sample is one element of an instant vector.
type sample struct {
	Labels map[string]string `json:"metric"`
	// Value is the timestamp and the value, which is a string.
	Value [2]jsontext.Value `json:"value"`
}

func listDocumentedQueries(t *testing.T) (queries []string) {
	pages, err := filepath.Glob(testharness.ResolveRepositoryPath("docs", "*.md"))
	require.NoError(t, err)
	for _, page := range pages {
		content, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, block := range promqlBlockPattern.FindAllStringSubmatch(string(content), -1) {
			for line := range strings.Lines(block[1]) {
				if !strings.HasPrefix(line, "#") {
					queries = append(queries, strings.TrimSpace(line))
				}
			}
		}
	}
	require.NotEmpty(t, queries)
	return queries
}

func listDashboardQueries(t *testing.T) (queries []string) {
	content, err := os.ReadFile(testharness.ResolveRepositoryPath("deploy", "grafana", "dashboard.json"))
	require.NoError(t, err)
	dashboard, err := rawjson.Parse(string(content))
	require.NoError(t, err)
	for panel := range dashboard.Get("panels").Elements() {
		for target := range panel.Get("targets").Elements() {
			queries = append(queries, grafanaVariables.Replace(target.Get("expr").Str()))
		}
	}
	require.NotEmpty(t, queries)
	return queries
}

func startPrometheus(t *testing.T, targetAddress string) (address string) {
	directory := t.TempDir()
	configPath := filepath.Join(directory, "prometheus.yaml")
	config := fmt.Sprintf("scrape_configs: [{job_name: mcp, scrape_interval: 500ms, static_configs: [{targets: [%q]}]}]", targetAddress)
	require.NoError(t, os.WriteFile(configPath, []byte(config), 0o600))
	address = testharness.ReserveAddress(t)
	cmd := exec.CommandContext(t.Context(), "prometheus", "--config.file", configPath, "--storage.tsdb.path", directory, "--web.listen-address", address)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it
	return address
}

// runQuery returns the positive samples of query, or nil while Prometheus starts.
func runQuery(t *testing.T, address, query string) []sample {
	response, err := http.PostForm("http://"+address+"/api/v1/query", url.Values{"query": {query}})
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusServiceUnavailable {
		return nil
	}
	require.Equal(t, http.StatusOK, response.StatusCode, query)
	var body struct {
		Data struct {
			Result []sample `json:"result"`
		} `json:"data"`
	}
	require.NoError(t, json.UnmarshalRead(response.Body, &body))
	return slices.DeleteFunc(body.Data.Result, func(s sample) bool {
		value := rawjson.Value(s.Value[1]).Str()
		return value == "0" || value == "NaN"
	})
}

func TestQueriesReturnEachServer(t *testing.T) {
	metricsAddress := testharness.ReserveAddress(t)
	collector := (&testharness.Collector{
		API: testharness.StartMockAPI(t),
		Env: []string{"OTELCOL_MCP_METRICS_ENDPOINT=" + metricsAddress},
		Configs: []string{
			testharness.ResolveRepositoryPath("config", "default.yaml"), testharness.ResolveRepositoryPath("config", "metrics.yaml"), testharness.LoopbackConfig,
			"connectors: {span_metrics: {metrics_flush_interval: 200ms}, mcp_metrics: {flush_interval: 200ms, tokens_by_user: true}}",
		},
	}).Start(t)
	prometheusAddress := startPrometheus(t, metricsAddress)
	// Both servers have a tool named search. The events have no token counts, so those are estimated.
	sendTraffic := func() {
		for _, serverName := range []string{"shop", "library"} {
			call := rawjson.Value(`{"event_type":"mcp:tools/call","resource_name":"search","duration":80,"identify_actor_given_id":"u1",`+
				`"parameters":{"arguments":{"query":"pears"}},"response":{"content":[{"type":"text","text":"three pears"}]}}`).
				With("server_name", rawjson.Quote(serverName))
			listing := call.Without("resource_name").With("event_type", `"mcp:tools/list"`).With("response", `{"tools":[{"name":"search"}]}`)
			collector.Send(string(rawjson.NewArray(call, call.With("is_error", "true"), listing)))
		}
	}
	for _, query := range append(listDocumentedQueries(t), listDashboardQueries(t)...) {
		expectedServers := []string{"shop", "library"}
		if !strings.Contains(query, "by (service_name") {
			assert.NotContains(t, query, "gen_ai_tool_name", "a query must not merge the tools of different servers")
			expectedServers = []string{""}
		}
		testharness.WaitUntil(t, fmt.Sprintf("positive samples of %q for %q", query, expectedServers), func() bool {
			sendTraffic()
			missingServers := slices.Clone(expectedServers)
			for _, s := range runQuery(t, prometheusAddress, query) {
				missingServers = slices.DeleteFunc(missingServers, func(name string) bool { return name == s.Labels["service_name"] })
			}
			return len(missingServers) == 0
		})
	}
}
