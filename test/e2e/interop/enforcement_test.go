//go:build interop

package interop

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

func TestEnforcementWithTypeScriptClient(t *testing.T) {
	pinsFile := filepath.Join(t.TempDir(), "pins.json")
	const pins = `{"version":1,"pins":[{"server":"stdio","kind":"tool","name":"echo","hash":"0"},{"server":"http","kind":"tool","name":"echo","hash":"0"}]}`
	require.NoError(t, os.WriteFile(pinsFile, []byte(pins), 0o600))
	upstream := startNodeServer(t, nil, everythingServerScript, "streamableHttp")
	address := testharness.ReserveAddress(t)
	collector := newCollector(t)
	collector.Configs = append(collector.Configs, fmt.Sprintf(proxyConfigTemplate, address, upstream, "context"),
		fmt.Sprintf("receivers:\n  mcp:\n    proxy: {enforce: true, server_name: http, pins_file: %q}\n", pinsFile))
	collector.Start(t)
	for _, server := range []target{
		{Transport: "http", URL: "http://" + address + "/mcp"},
		{Transport: "stdio", Command: []string{
			testharness.FindBinary(t, "mcptap"), "--endpoint", collector.GetURL(), "--name", "stdio", "--enforce", "--pins-file", pinsFile, "--", "node", everythingServerScript,
		}},
	} {
		report, stopClient := runClient(t, nil, "enforcement-client.mjs", server, testharness.FindBinary(t, "mcpguard"), pinsFile)
		stopClient()
		require.EqualValues(t, "true", report.Get("blockedResult", "isError"))
		require.Contains(t, report.Get("blockedResult").Text(), "has changed")
		require.EqualValues(t, "[]", report.Get("namesBefore"))
		require.EqualValues(t, `["echo"]`, report.Get("namesAfter"))
		require.Contains(t, report.Get("approvedResult").Text(), "Echo: hello")
	}
}
