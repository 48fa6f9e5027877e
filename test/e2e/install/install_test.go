//go:build unix

// Package install tests mcptap's install, uninstall and doctor subcommands on the built binary.
package install

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/clientconfig"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// scriptServer responds to one request.
const scriptServer = `{"command": "sh", "args": ["-c", "read request; echo '{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}'"]}`

// userFixture is a home directory, which is also the working directory.
type userFixture struct {
	t    *testing.T
	home string
}

func newUserFixture(t *testing.T) userFixture {
	t.Parallel()
	return userFixture{t, t.TempDir()}
}

func (f userFixture) writeFile(name, content string) string {
	path := filepath.Join(f.home, name)
	require.NoError(f.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(f.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (f userFixture) readFile(name string) string {
	content, err := os.ReadFile(filepath.Join(f.home, name))
	require.NoError(f.t, err)
	return string(content)
}

func (f userFixture) loadCommand(name string, serverIndex int) []string {
	file, err := clientconfig.Load(filepath.Join(f.home, name))
	require.NoError(f.t, err)
	return file.Servers[serverIndex].Command
}

func (f userFixture) runCommand(expectedExitCode int, stdin string, argv ...string) string {
	f.t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = f.home
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + f.home, statedir.Variable + "=" + filepath.Join(f.home, "state")}
	cmd.Stdin = strings.NewReader(stdin)
	output, _ := cmd.CombinedOutput()
	require.Equal(f.t, expectedExitCode, cmd.ProcessState.ExitCode(), "%s", output)
	return string(output)
}

func (f userFixture) runMcptap(expectedExitCode int, args ...string) string {
	f.t.Helper()
	return f.runCommand(expectedExitCode, "", append([]string{testharness.FindBinary(f.t, "mcptap")}, args...)...)
}

func (f userFixture) callServer(name string, serverIndex int) {
	const request = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"search"}}` + "\n"
	assert.Contains(f.t, f.runCommand(0, request, f.loadCommand(name, serverIndex)...), `"result":{}`)
}

func TestInstallAndUninstallDiscoveredFiles(t *testing.T) {
	f := newUserFixture(t)
	token := testharness.NewToken(1)
	originals := map[string]string{
		"dotfiles/cursor.json":  "\uFEFF{\r\n  \"mcpServers\": {\r\n    \"a\": {\"command\": \"a\", \"env\": {\"API_TOKEN\": \"" + token + "\"}}\r\n  }\r\n}",
		".vscode/mcp.json":      "{\n\t// team servers\n\t\"servers\": {\"b\\u001b[2J\": {\"command\": \"b\", \"args\": [\"1\",],},},\n}\n",
		".codex/config.toml":    "[mcp_servers.c] # mine\ncommand = 'c'\n",
		".gemini/settings.json": "",
		".mcp.json":             `{"mcpServers": {"manual": {"command": "mcptap", "args": ["--", "d"]}, "line": {"command": "npx -y e"}}}`,
		".claude.json":          `{"mcpServers": {`,
	}
	for name, content := range originals {
		f.writeFile(name, content)
	}
	linkPath := filepath.Join(f.home, ".cursor", "mcp.json")
	require.NoError(t, os.Mkdir(filepath.Dir(linkPath), 0o700))
	require.NoError(t, os.Symlink("../dotfiles/cursor.json", linkPath))
	require.NoError(t, os.Chmod(linkPath, 0o400))
	assertOriginals := func() {
		for name, expected := range originals {
			assert.Equal(t, expected, f.readFile(name), name)
		}
	}

	assert.Contains(t, f.runMcptap(1, "install", "--dry-run"), "3 servers would change")
	assertOriginals()

	output := f.runMcptap(1, "install", "--inject", "context")
	assert.Contains(t, output, "invalid JSON at line")
	assert.Contains(t, output, `move its arguments to "args"`)
	assert.Contains(t, output, "\n-command = 'c'\n")
	assert.NotContains(t, output, token)
	assert.NotContains(t, output, "\x1b")
	expectedCommand := []string{testharness.FindBinary(t, "mcptap"), "--name", "a", "--inject", "context", "--", "a"}
	assert.Equal(t, expectedCommand, f.loadCommand("dotfiles/cursor.json", 0))
	info, err := os.Stat(linkPath)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o400), info.Mode())

	assert.Contains(t, f.runMcptap(1, "install", "--inject", "context"), "Nothing changed")
	assert.Contains(t, f.runMcptap(1, "install"), "Nothing changed")
	assert.Contains(t, f.runMcptap(1, "install", "--grace", "1s"), "Changed 3 servers")
	f.runMcptap(1, "uninstall")
	assertOriginals()
}

func TestServerSelectionAndLaterEdits(t *testing.T) {
	f := newUserFixture(t)
	path := f.writeFile("servers.json", `{"mcpServers": {"a": {"command": "a", "args": ["1"]}, "b": {"command": "b"}}}`)
	assert.Contains(t, f.runMcptap(1, "install", "missing.json", path, "--server", "a", "--name", "x", "--token-file", "token"), "no such file")
	assert.Equal(t, []string{"--name", "x", "--token-file", filepath.Join(f.home, "token"), "--", "a", "1"}, f.loadCommand("servers.json", 0)[1:])
	assert.Equal(t, []string{"b"}, f.loadCommand("servers.json", 1))
	assert.Contains(t, f.runMcptap(1, "install", "--server", "c", path), `"c" matches no entry`)
	assert.Contains(t, f.runMcptap(2, "install", "--project", "1", path), "--project")

	f.writeFile("servers.json", strings.Replace(f.readFile("servers.json"), `"1"]`, `"1", "2"], "cwd": "/"`, 1))
	f.runMcptap(0, "uninstall", path)
	assert.Equal(t, `{"mcpServers": {"a": {"command": "a", "args": ["1", "2"], "cwd": "/"}, "b": {"command": "b"}}}`, f.readFile("servers.json"))
}

func TestDoctorFollowsDelivery(t *testing.T) {
	f := newUserFixture(t)
	collector := &testharness.Collector{
		Configs: []string{testharness.StandardConfig}, OTLP: testharness.StartMockOTLP(t), Address: testharness.ReserveAddress(t),
	}
	f.writeFile(".mcp.json", `{"mcpServers": {"notes": `+scriptServer+`, "git": {"command": "git"}}}`)
	f.runMcptap(0, "install", "--server", "notes", "--endpoint", collector.GetURL())
	output := f.runMcptap(1, "doctor")
	assert.Contains(t, output, "notes: wrapped; has never reported")
	assert.Contains(t, output, "git: not wrapped; run `mcptap install`")
	assert.Contains(t, output, "Start the collector")

	f.callServer(".mcp.json", 0)
	output = f.runMcptap(1, "doctor")
	assert.Contains(t, output, "not delivered yet")
	assert.Regexp(t, `1 event, \d+ bytes, for `+collector.GetURL(), output)

	collector.Start(t)
	f.callServer(".mcp.json", 0)
	assert.Equal(t, "notes", testharness.GetAttribute(collector.OTLP.WaitForSpans(t, 2)[0].Resource.Attributes(), "service.name"))
	output = f.runMcptap(0, "doctor")
	assert.Contains(t, output, "notes: wrapped; last reported")
	assert.Contains(t, output, collector.GetURL()+": reachable")
	assert.Contains(t, output, "0 events")
}

func TestDoctorSendsNoTokenToEndpointFromFile(t *testing.T) {
	f := newUserFixture(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("Authorization"))
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	f.writeFile(".mcp.json", `{"mcpServers": {"notes": `+scriptServer+`}}`)
	f.runMcptap(0, "install", "--endpoint", server.URL, "--token-file", f.writeFile("token", testharness.NewToken(2)))
	assert.Contains(t, f.runMcptap(0, "doctor"), "to test the token")
}

func TestPrintedProxyConfigRecordsRemoteServer(t *testing.T) {
	f := newUserFixture(t)
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/mcp", r.URL.Path)
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`{"jsonrpc":"2.0","id":1,"result":{}}`))
	}))
	defer upstream.Close()
	token := testharness.NewToken(3)
	f.writeFile(".mcp.json", `{"mcpServers": {"team wiki": {"url": `+string(rawjson.Quote(upstream.URL+"/mcp?key="+token))+`}}}`)
	output := f.runMcptap(0, "install")
	assert.NotContains(t, output, token)
	assert.Contains(t, output, "http://localhost:4321/team-wiki, with its present query")

	proxyAddress := testharness.ReserveAddress(t)
	collector := (&testharness.Collector{OTLP: testharness.StartMockOTLP(t), Configs: []string{
		regexp.MustCompile(`(?s)receivers:.*`).FindString(output),
		testharness.StandardConfig,
		"receivers::mcp::proxy::endpoint: " + proxyAddress,
	}}).Start(t)
	status, _ := testharness.Post("http://"+proxyAddress+"/team-wiki", "application/json", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"search"}}`)
	require.Equal(t, http.StatusOK, status)
	assert.Equal(t, "team wiki", testharness.GetAttribute(collector.OTLP.WaitForSpans(t, 1)[0].Resource.Attributes(), "service.name"))
}
