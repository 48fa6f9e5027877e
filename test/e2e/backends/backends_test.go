// Package backends_test runs the files in config/backends against mock backends.
package backends_test

import (
	"encoding/base64"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

const (
	fakeKey          = "0123-made-up"
	postHogBatchPath = "/batch/"
)

type backend struct {
	// urlVariable is set to the mock's URL followed by urlSuffix.
	urlVariable, urlSuffix string
	// requiredVariables are the other variables that the collector needs to start. Each is set to fakeKey.
	requiredVariables []string
	// paths and headers are expected in the exporter's requests.
	paths   []string
	headers map[string]string
}

func getSignalPaths(prefix string) []string {
	return []string{prefix + "/v1/logs", prefix + "/v1/traces"}
}

var backends = map[string]backend{
	"otlp":   {urlVariable: "OTLP_ENDPOINT", paths: getSignalPaths("")},
	"jaeger": {urlVariable: "JAEGER_OTLP_ENDPOINT", paths: []string{"/v1/traces"}},
	"datadog": {
		urlVariable: "DD_OTLP_ENDPOINT", requiredVariables: []string{"DD_API_KEY"},
		paths: getSignalPaths(""), headers: map[string]string{
			"dd-api-key": fakeKey, "compute_stats": "true", "dd-otel-span-mapping": `{"span_name_as_resource_name": false}`,
		},
	},
	"sentry": {
		urlVariable: "SENTRY_OTLP_ENDPOINT", urlSuffix: "/api/7/integration/otlp/", requiredVariables: []string{"SENTRY_PUBLIC_KEY"},
		paths: getSignalPaths("/api/7/integration/otlp"), headers: map[string]string{"x-sentry-auth": "sentry sentry_key=" + fakeKey},
	},
	"posthog": {
		urlVariable: "POSTHOG_HOST", requiredVariables: []string{"POSTHOG_API_KEY"},
		paths: append(getSignalPaths("/i"), postHogBatchPath), headers: map[string]string{"authorization": "Bearer " + fakeKey},
	},
	"honeycomb": {
		urlVariable: "HONEYCOMB_API_ENDPOINT", requiredVariables: []string{"HONEYCOMB_API_KEY"},
		paths: getSignalPaths(""), headers: map[string]string{"x-honeycomb-team": fakeKey},
	},
	"grafana": {
		urlVariable: "GRAFANA_CLOUD_OTLP_ENDPOINT", urlSuffix: "/otlp", requiredVariables: []string{"GRAFANA_CLOUD_INSTANCE_ID", "GRAFANA_CLOUD_API_KEY"},
		paths: getSignalPaths("/otlp"), headers: map[string]string{"authorization": "Basic " + base64.StdEncoding.EncodeToString([]byte(fakeKey+":"+fakeKey))},
	},
}

func newCollector(t *testing.T) *testharness.Collector {
	return &testharness.Collector{Configs: []string{testharness.ResolveRepositoryPath("config", "default.yaml"), testharness.LoopbackConfig}, API: testharness.StartMockAPI(t)}
}

// attachBackend adds a backend's file to collector, and returns the mock that it exports to.
func attachBackend(t *testing.T, collector *testharness.Collector, name string) *testharness.MockOTLP {
	mock := testharness.StartMockOTLP(t)
	b := backends[name]
	collector.Configs = append(collector.Configs, testharness.ResolveRepositoryPath("config", "backends", name+".yaml"), "connectors::journal::max_retry_interval: 200ms")
	collector.Env = append(collector.Env, b.urlVariable+"="+mock.URL+b.urlSuffix)
	for _, variable := range b.requiredVariables {
		collector.Env = append(collector.Env, variable+"="+fakeKey)
	}
	return mock
}

// waitForEvents waits until the span and the log record of each of the first eventCount events have arrived.
func waitForEvents(t *testing.T, mock *testharness.MockOTLP, eventCount int) {
	t.Helper()
	testharness.WaitUntil(t, "every span and log record", func() bool {
		recordIDs, spanIDs := mock.GetEventIDs()
		return len(slices.Compact(spanIDs)) == eventCount && len(slices.Compact(recordIDs)) == eventCount
	})
}

func TestAllBackends(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob(testharness.ResolveRepositoryPath("config", "backends", "*.yaml"))
	require.NoError(t, err)
	require.Len(t, files, len(backends), "each file needs an entry in backends")
	collector := newCollector(t)
	mocks := map[string]*testharness.MockOTLP{}
	for name := range backends {
		mocks[name] = attachBackend(t, collector, name)
	}
	healthAddress := testharness.ReserveAddress(t)
	collector.Configs = append(collector.Configs, testharness.ResolveRepositoryPath("config", "health.yaml"), testharness.ResolveRepositoryPath("config", "metrics.yaml"))
	collector.Env = append(collector.Env, "OTELCOL_MCP_HEALTH_ENDPOINT="+healthAddress, "OTELCOL_MCP_METRICS_ENDPOINT="+testharness.ReserveAddress(t))
	collector.Start(t).Send(testharness.NewEvent(1, "pears"))
	collector.API.WaitForEvents(t, 1)
	assert.Contains(t, fetchBody(t, "http://"+healthAddress), "available")

	for name, b := range backends {
		mock := mocks[name]
		testharness.WaitUntil(t, name+"'s signals", func() bool { return len(mock.GetRequests()) >= len(b.paths) })
	}
	collector.Stop()
	for name, b := range backends {
		var paths []string
		for _, request := range mocks[name].GetRequests() {
			paths = append(paths, request.Path)
			if request.Path == postHogBatchPath {
				assert.Equal(t, fakeKey, rawjson.Value(request.Body).Get("api_key").Str())
				continue
			}
			assert.Equal(t, "application/x-protobuf", request.Header.Get("Content-Type"), name)
			for header, value := range b.headers {
				assert.Equal(t, value, request.Header.Get(header), name)
			}
		}
		assert.ElementsMatch(t, b.paths, paths, name)
		assert.Equal(t, "tools/call search", mocks[name].GetSpans()[0].Name(), name)
		assert.NotContains(t, mocks[name].GetBodies(), testharness.NewToken(1), name)
	}
	assert.NotContains(t, collector.ReadStateFiles()+collector.GetOutput(), fakeKey)
}

// print-config starts nothing, so nothing connects to the vendors' default URLs.
func TestDefaultURLs(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ name, setting, url string }{
		{"datadog", "", "https://otlp.datadoghq.com"},
		{"datadog", "DD_SITE=datadoghq.eu", "https://otlp.datadoghq.eu"},
		{"posthog", "", "https://us.i.posthog.com/i"},
		{"honeycomb", "", "https://api.honeycomb.io"},
	} {
		collector := newCollector(t)
		collector.Configs = append(collector.Configs, testharness.ResolveRepositoryPath("config", "backends", test.name+".yaml"))
		collector.Env = append(strings.Fields(test.setting), backends[test.name].requiredVariables[0]+"="+fakeKey)
		collector.Launch(t, "print-config")
		require.Zero(t, collector.Wait().ExitCode())
		assert.Contains(t, collector.GetOutput(), "endpoint: "+test.url+"\n")
	}
}

func TestMissingRequiredVariable(t *testing.T) {
	t.Parallel()
	for name, b := range backends {
		for _, variable := range b.requiredVariables {
			collector := newCollector(t)
			attachBackend(t, collector, name)
			collector.Env = append(collector.Env, variable+"=")
			collector.Launch(t)
			assert.NotZero(t, collector.Wait().ExitCode())
			assert.Contains(t, collector.GetOutput(), variable+" must be set")
		}
	}
}

func TestBackendOutage(t *testing.T) {
	t.Parallel()
	collector := newCollector(t)
	unavailable := attachBackend(t, collector, "datadog")
	available := attachBackend(t, collector, "honeycomb")
	unavailable.Down.Store(true)
	const eventsPerRun = 40
	for i, stopCollector := range []func(){collector.Kill, func() { collector.Stop() }, collector.Kill} {
		collector.Start(t)
		for n := range eventsPerRun {
			collector.Send(testharness.NewEvent(i*eventsPerRun+n, strings.Repeat("pear ", 8000)))
		}
		if i == 0 {
			waitForEvents(t, available, eventsPerRun)
		}
		stopCollector()
	}
	assert.NotContains(t, collector.ReadStateFiles(), testharness.NewToken(1))
	info, err := os.Stat(filepath.Join(collector.StateDir, "journal"))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o700), info.Mode().Perm())

	unavailable.Down.Store(false)
	collector.Start(t)
	waitForEvents(t, unavailable, 3*eventsPerRun)
	waitForEvents(t, available, 3*eventsPerRun)
	collector.API.WaitForEvents(t, 3*eventsPerRun)
}

func TestMaxRequestSize(t *testing.T) {
	t.Parallel()
	collector := newCollector(t)
	mock := attachBackend(t, collector, "posthog")
	collector.Start(t)
	longText := rawjson.Quote(strings.Repeat("pear ", 400_000))
	events := []string{
		testharness.NewEvent(0, longText.Str()),
		string(rawjson.Value(testharness.NewEvent(1, "")).With("user_intent", longText).With("server_name", longText)),
		string(rawjson.Value(testharness.NewEvent(2, "")).With("is_error", "true").With("error", `{"message":`+longText+`}`)),
	}
	for n := len(events); n < 100; n++ {
		events = append(events, testharness.NewEvent(n, strings.Repeat("pear ", 10_000)))
	}
	collector.Send(strings.Join(events, "\n"))
	waitForEvents(t, mock, len(events))
	for _, request := range mock.GetRequests() {
		assert.Less(t, len(request.Body), 1_000_000)
	}
	records := mock.GetRecords()
	firstIndex := slices.IndexFunc(records, func(r testharness.Record) bool {
		return testharness.GetAttribute(r.Attributes(), event.AttrEventID) == testharness.FormatEventID(0)
	})
	assert.Equal(t, "item 0", rawjson.Value(records[firstIndex].Body().Str()).Get("parameters", "request", "params", "arguments", "query").Str())
}

func fetchBody(t *testing.T, url string) string {
	t.Helper()
	response, err := http.Get(url) //nolint:gosec // loopback
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusOK, response.StatusCode)
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(body)
}
