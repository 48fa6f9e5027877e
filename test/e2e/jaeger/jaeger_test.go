//go:build jaeger

// Package jaeger_test queries the exported spans in a real Jaeger. Run it with `make jaeger`.
package jaeger_test

import (
	"io"
	"net/http"
	"os/exec"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

func startJaeger(t *testing.T, otlpAddress string) (queryURL string) {
	queryAddress := testharness.ReserveAddress(t)
	cmd := exec.Command(testharness.ResolveRepositoryPath(".tools", "jaeger"), "--collector.otlp.http.host-port="+otlpAddress, "--query.http-server.host-port="+queryAddress)
	for _, server := range []string{"admin.http", "collector.grpc-server", "collector.http-server", "collector.otlp.grpc", "query.grpc-server"} {
		cmd.Args = append(cmd.Args, "--"+server+".host-port="+testharness.ReserveAddress(t))
	}
	// Jaeger would send traces of its own queries to the default OTLP port.
	cmd.Env = []string{"OTEL_TRACES_SAMPLER=always_off", "OTEL_EXPORTER_OTLP_ENDPOINT=http://" + otlpAddress}
	var output testharness.SyncBuffer
	cmd.Stderr = &output
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // the process may have exited already
		_ = cmd.Wait()
		if t.Failed() {
			t.Log(output.String())
		}
	})
	return "http://" + queryAddress
}

// searchTraces returns the traces that match the search query, or nil while Jaeger starts.
func searchTraces(queryURL, search string) []rawjson.Value {
	response, err := http.Get(queryURL + "/api/traces?start=1&" + search)
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return slices.Collect(rawjson.Value(body).Get("data").Elements())
}

func TestSessionTrace(t *testing.T) {
	otlpAddress := testharness.ReserveAddress(t)
	collector := (&testharness.Collector{
		Configs: []string{testharness.ResolveRepositoryPath("config", "default.yaml"), testharness.LoopbackConfig, testharness.ResolveRepositoryPath("config", "backends", "jaeger.yaml")},
		Env:     []string{"JAEGER_OTLP_ENDPOINT=http://" + otlpAddress}, API: testharness.StartMockAPI(t),
	}).Start(t)
	collector.Send(testharness.NewEvent(1, "pears"))
	collector.Send(string(rawjson.Value(testharness.NewEvent(2, "")).With("resource_name", `"lend"`).With("is_error", "true").With("error", `{"message":"all lent out"}`)))
	queryURL := startJaeger(t, otlpAddress)

	var traces, spans []rawjson.Value
	testharness.WaitUntil(t, "both spans in one trace", func() bool {
		traces = searchTraces(queryURL, "service=library")
		if len(traces) == 1 {
			spans = slices.Collect(traces[0].Get("spans").Elements())
		}
		return len(spans) == 2
	})
	tags := map[string]map[string]string{}
	for _, span := range spans {
		assert.Equal(t, "8000", span.Get("duration").Text())
		spanTags := map[string]string{}
		for tag := range span.Get("tags").Elements() {
			spanTags[tag.Get("key").Str()] = tag.Get("value").Text()
		}
		tags[span.Get("operationName").Str()] = spanTags
	}
	assert.Subset(t, tags["tools/call search"], map[string]string{
		"span.kind": "server", event.AttrMethod: "tools/call", event.AttrToolName: "search", event.AttrEventID: testharness.FormatEventID(1),
	})
	assert.NotContains(t, tags["tools/call search"], "error")
	assert.Subset(t, tags["tools/call lend"], map[string]string{"error": "true", "otel.status_description": "all lent out"})
	assert.NotContains(t, traces[0], testharness.NewToken(1))
	assert.Len(t, searchTraces(queryURL, "service=library&tag=gen_ai.tool.name:lend"), 1)
	assert.Empty(t, searchTraces(queryURL, "service=library&tag=gen_ai.tool.name:other"))
}
