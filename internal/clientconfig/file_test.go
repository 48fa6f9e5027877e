package clientconfig

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseServerKinds(t *testing.T) {
	servers := parseFile(t, "mcp.json", `{"mcpServers": {
		"local": {"command": "a", "args": ["1"], "env": {"A": "b"}, "cwd": "/srv", "disabled": true},
		"remote": {"httpUrl": "https://example.com/mcp", "headers": {"X-Team": "c"}},
		"extension": {"settings": {}},
		"numbers": {"command": "a", "args": [8080]}
	}}`).Servers
	require.Len(t, servers, 4)
	assert.Equal(t, []string{"a", "1"}, servers[0].Command)
	assert.Equal(t, map[string]string{"A": "b"}, servers[0].Environment)
	assert.Equal(t, "/srv", servers[0].WorkingDirectory)
	assert.True(t, servers[0].IsDisabled)
	assert.Equal(t, "https://example.com/mcp", servers[1].URL)
	assert.Equal(t, map[string]string{"X-Team": "c"}, servers[1].Headers)
	require.ErrorContains(t, servers[2].Err, "neither")
	require.ErrorContains(t, servers[3].Err, "array of strings")
}

func TestParseFileWithoutServers(t *testing.T) {
	for _, content := range []string{"", " \r\n", "\uFEFF", "// none", "{}", "[]", `{"mcpServers": null}`, `{"servers": ["a"]}`} {
		assert.Empty(t, parseFile(t, "mcp.json", content).Servers, content)
	}
	assert.Empty(t, parseFile(t, "config.toml", "# none").Servers)
}

func TestParseErrors(t *testing.T) {
	for _, testCase := range []struct{ path, content, expected string }{
		{"mcp.json", "{\n\"a\": 1\n\"b\": 2}", "invalid JSON at line 3"},
		{"mcp.json", strings.Repeat("[", 1<<20), "nesting exceeds 1000"},
		{"config.toml", "a = 1\nb = ", "invalid TOML at line 2"},
		{"config.toml", "[mcp_servers.a]\n[mcp_servers.a]", "invalid TOML"},
	} {
		_, err := Parse(testCase.path, testCase.content)
		assert.ErrorContains(t, err, testCase.expected)
	}
}

func TestReplaceDetectsConcurrentChange(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mcp.json")
	require.NoError(t, os.WriteFile(path, []byte(jsonSamples["minified"]), 0o600))
	file, err := Load(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, []byte("{}"), 0o600))
	assert.ErrorContains(t, file.Replace(wrapAll(t, file)), "changed the file")
}

func TestFindFiles(t *testing.T) {
	home, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	for _, variable := range []string{"HOME", "USERPROFILE", "APPDATA"} {
		t.Setenv(variable, home)
	}
	for _, variable := range []string{"XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "COPILOT_HOME"} {
		t.Setenv(variable, "")
	}
	t.Setenv("CODEX_HOME", filepath.Join(home, "codex"))
	t.Chdir(home) // so .cursor/mcp.json is both the project's and the user's
	var expected []string
	for _, relativePath := range []string{".cursor/mcp.json", ".claude.json", ".config/zed/settings.json", ".copilot/mcp-config.json", "codex/config.toml"} {
		path := filepath.Join(home, relativePath)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, nil, 0o600))
		expected = append(expected, path)
	}
	assert.ElementsMatch(t, expected, FindFiles())
}
