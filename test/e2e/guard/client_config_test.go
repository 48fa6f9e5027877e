package guard

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

func TestScanClientConfiguration(t *testing.T) {
	directory := t.TempDir()
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return newOfficialServer() }, nil)
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "blue", r.Header.Get("X-Team"))
		handler.ServeHTTP(w, r)
	}))
	defer remote.Close()
	jsonPath := filepath.Join(directory, "mcp.json")
	require.NoError(t, os.WriteFile(jsonPath, fmt.Appendf(nil, `{"servers": { // team servers
		"broken": {"command": "false"},
		"local": {"command": "sh", "args": ["-c", "touch started; exec \"$SERVER\" serve 2025-11-25"], "env": {"SERVER": %q}, "cwd": %q},
	}}`, os.Args[0], directory), 0o600))
	tomlPath := filepath.Join(directory, "config.toml")
	require.NoError(t, os.WriteFile(tomlPath, fmt.Appendf(nil, "[mcp_servers.remote]\nurl = %q\nhttp_headers = {X-Team = 'blue'}\n", remote.URL), 0o600))
	runMcpguard := func(args ...string) []byte {
		command := exec.Command(testharness.FindBinary(t, "mcpguard"), append([]string{"scan", jsonPath, tomlPath}, args...)...)
		output, _ := command.Output()
		assert.Equal(t, 2, command.ProcessState.ExitCode())
		return output
	}

	assert.Empty(t, runMcpguard())
	assert.NoFileExists(t, filepath.Join(directory, "started"))

	report := string(runMcpguard("--start-servers"))
	assert.FileExists(t, filepath.Join(directory, "started"))
	assert.Contains(t, report, "tool tool4 of server local")
	assert.Contains(t, report, "tool tool4 of server remote")

	run := slices.Collect(rawjson.Value(runMcpguard("--start-servers", "--format", "sarif")).Get("runs").Elements())[0]
	assert.JSONEq(t, `[{"executionSuccessful":false}]`, string(run.Get("invocations")))
	assert.Contains(t, run.Get("tool"), `"security-severity"`)
	assert.Contains(t, run.Get("results"), `"primaryLocationLineHash"`)
}
