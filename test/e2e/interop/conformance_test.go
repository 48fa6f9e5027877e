//go:build interop

package interop

import (
	"encoding/json/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// rebindingCheck is the one check that the proxy passes for a server that fails it, since it checks
// Host and Origin itself.
const rebindingCheck = "localhost-host-rebinding-rejected"

// runConformanceSuite runs every server scenario and returns the statuses of each check.
func runConformanceSuite(t *testing.T, url string) map[string][]string {
	outputDirectory := t.TempDir()
	output, _ := newNodeCommand(t, nil, conformanceScript, "server", "--suite", "all", "--url", url+"/mcp", "--output-dir", outputDirectory).Output() // it exits non-zero if any check fails
	paths, err := filepath.Glob(filepath.Join(outputDirectory, "*", "checks.json"))
	require.NoError(t, err)
	require.NotEmpty(t, paths, "%s", output)
	statuses := map[string][]string{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		var checks []struct {
			ID     string `json:"id"`
			Status string `json:"status"`
		}
		require.NoError(t, json.Unmarshal(content, &checks))
		for _, check := range checks {
			statuses[check.ID] = append(statuses[check.ID], check.Status)
		}
	}
	return statuses
}

// startGoServer starts the Go SDK's server for the suite, which has the tools that the scenarios call.
func startGoServer(t *testing.T, binary string) string {
	address := testharness.ReserveAddress(t)
	cmd := exec.CommandContext(t.Context(), binary, "-http", address, "-stateless=false")
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	testharness.WaitUntil(t, "the server to listen", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return "http://" + address
}

func TestProxyConformance(t *testing.T) {
	fixture := filepath.Join(t.TempDir(), "server")
	output, err := exec.Command("go", "build", "-o", fixture, "github.com/modelcontextprotocol/go-sdk/conformance/everything-server").CombinedOutput()
	require.NoError(t, err, "%s", output)

	for name, server := range map[string]struct {
		start        func(*testing.T) string
		minPassCount int
	}{
		"Go SDK":            {func(t *testing.T) string { return startGoServer(t, fixture) }, 35},
		"server-everything": {func(t *testing.T) string { return startNodeServer(t, nil, everythingServerScript, "streamableHttp") }, 10},
	} {
		t.Run(name, func(t *testing.T) {
			collector := newCollector(t)
			direct := runConformanceSuite(t, server.start(t))
			proxied := runConformanceSuite(t, startProxy(t, collector, server.start(t), ""))
			statusCounts := map[string]int{}
			for _, statuses := range direct {
				for _, status := range statuses {
					statusCounts[status]++
				}
			}
			t.Logf("directly: %v, of which %s: %v", statusCounts, rebindingCheck, direct[rebindingCheck])
			require.GreaterOrEqual(t, statusCounts["SUCCESS"], server.minPassCount)
			direct[rebindingCheck] = []string{"SUCCESS"}
			assert.Equal(t, direct, proxied)
			collector.API.WaitForToolCalls(t, 10)
		})
	}
}
