package proxy

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// startGatedUpstream returns the URL of a server that holds the responses at /slow until release is closed.
func startGatedUpstream(t *testing.T, release <-chan struct{}) string {
	return startUpstream(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/slow" {
			respondWith("application/json", emptyResult)(w, r)
			return
		}
		respondWith("text/event-stream", ": open\n\n")(w, r)
		w.(http.Flusher).Flush()
		select {
		case <-release:
			_, _ = io.WriteString(w, "data: "+emptyResult+"\n\n")
		case <-r.Context().Done():
		}
	})
}

func openSlowCall(t *testing.T, proxyURL string) io.Reader {
	response, err := http.Post(proxyURL+"/slow", "application/json", strings.NewReader(buildCall("slow", "")))
	require.NoError(t, err)
	t.Cleanup(func() { response.Body.Close() })
	return response.Body
}

func TestReloadKeepsCallsAndStreams(t *testing.T) {
	release := make(chan struct{})
	collector, proxyURL := startDefaultProxy(t, startGatedUpstream(t, release))
	stream := openSlowCall(t, proxyURL)
	load := startCallLoad(proxyURL, 2)
	for range 3 {
		load.waitForMoreCalls(t, 10, time.Hour)
		collector.Reload()
	}
	load.waitForMoreCalls(t, 10, time.Hour)
	load.stop()
	close(release)
	content, err := io.ReadAll(stream)
	require.NoError(t, err)
	assert.Contains(t, string(content), emptyResult)
	assert.Empty(t, load.errs)
	waitForCalls(t, collector.API, append(load.listCalls(time.Hour), "slow"))
	collector.WaitForMetricAtLeast(1, "otelcol_mcp_events", `outcome="accepted"`)
	collector.Stop()
}

func TestReloadKeepsSessions(t *testing.T) {
	runForEachTransport(t, func(t *testing.T, tc transportCase) {
		collector, proxyURL := startProxy(t, tc.startServer(t), "")
		session := tc.connectClient(t, proxyURL)
		collector.Reload()
		_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "create_item", Arguments: itemArguments{Name: "fern"}})
		require.NoError(t, err)
		assert.Equal(t, "test-client", waitForEvent(t, collector.API, "create_item").Get("client_name").Str())
	})
}

func TestReloadReleasesChangedProxy(t *testing.T) {
	upstream := startGatedUpstream(t, nil)
	firstAddress := testharness.ReserveAddress(t)
	secondAddress := testharness.ReserveAddress(t)
	configPath := filepath.Join(t.TempDir(), "reloaded.yaml")
	writeConfig := func(receiverID, section string) {
		config := fmt.Sprintf("receivers::%s: %s\nservice::pipelines::logs::receivers: [%[1]s]\nservice::pipelines::traces::receivers: [%[1]s]", receiverID, section)
		require.NoError(t, os.WriteFile(configPath, []byte(config), 0o600))
	}
	writeProxyConfig := func(address, serverName string) {
		writeConfig("mcp/proxy", fmt.Sprintf(`{proxy: {endpoint: %q, upstream: %q, server_name: %s}}`, address, upstream, serverName))
	}
	collector, _ := newCollector(t, "")
	collector.Configs[1] = configPath
	writeProxyConfig(firstAddress, "first")
	collector.Start(t)
	stream := openSlowCall(t, "http://"+firstAddress)

	writeProxyConfig(firstAddress, "second")
	collector.Reload()
	_, err := postCall("http://"+firstAddress, buildCall("renamed", ""))
	require.NoError(t, err)
	assert.Equal(t, "second", waitForEvent(t, collector.API, "renamed").Get("server_name").Str())
	_, err = io.ReadAll(stream)
	require.Error(t, err)
	assert.Equal(t, "shutdown", waitForEvent(t, collector.API, "slow").Get("error", "type").Str())

	writeProxyConfig(secondAddress, "second")
	collector.Reload()
	_, err = net.Dial("tcp", firstAddress)
	require.ErrorIs(t, err, syscall.ECONNREFUSED)

	writeConfig("otlp", `{protocols: {http: {endpoint: "`+secondAddress+`"}}}`)
	collector.Reload()
	status, _ := testharness.Post("http://"+secondAddress+"/v1/logs", "application/json", "{}")
	assert.Equal(t, http.StatusOK, status, "another receiver must be able to bind the port")
}

func TestShutdownWithHangingBackends(t *testing.T) {
	upstream := startGatedUpstream(t, nil)
	collector, _ := newCollector(t, "")
	collector.API.SetFault(testharness.HangRequest)
	collector.Configs = []string{testharness.StandardConfig, `exporters::otlp_http::endpoint: ` + collector.API.URL}
	var receiverIDs, proxyURLs []string
	for i := range 6 {
		address := testharness.ReserveAddress(t)
		receiverIDs = append(receiverIDs, fmt.Sprint("mcp/", i))
		proxyURLs = append(proxyURLs, "http://"+address)
		collector.Configs = append(collector.Configs, fmt.Sprintf(`receivers::mcp/%d::proxy: {endpoint: %q, upstream: %q}`, i, address, upstream))
	}
	collector.Configs = append(collector.Configs, "service::pipelines::logs::receivers: ["+strings.Join(receiverIDs, ",")+"]")
	collector.Start(t)
	for _, proxyURL := range proxyURLs {
		openSlowCall(t, proxyURL)
		_, err := postCall(proxyURL, buildCall("blocked", ""))
		require.NoError(t, err)
	}
	assert.Less(t, collector.Stop(), 10*time.Second)
}
