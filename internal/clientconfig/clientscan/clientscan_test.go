package clientscan

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestConfirmationAndExpansion(t *testing.T) {
	t.Setenv("TEAM", "blue")
	workspace := t.TempDir()
	path := filepath.Join(workspace, ".mcp.json")
	password := "quince-" + "tree-77"
	require.NoError(t, os.WriteFile(path, []byte(`{"mcpServers": {
		"a": {"command": "mcptap", "args": ["--", "a", "${workspaceFolder}", "${env:TEAM}", "${UNSET_NAME:-red}"], "env": {"DB_PASSWORD": "`+password+`"}},
		"b": {"command": "b", "disabled": true},
		"c": {"url": "${input:url}"}
	}}`), 0o600))

	var output strings.Builder
	approver := Approver{Terminal: bufio.NewReader(strings.NewReader("\nY\n")), Output: &output}
	servers, isConfig, err := approver.LoadServers(path)
	assert.True(t, isConfig)
	assert.Empty(t, servers)
	require.ErrorContains(t, err, "--start-servers")
	assert.Contains(t, output.String(), "mcptap -- a")
	assert.NotContains(t, output.String(), password)

	servers, _, err = approver.LoadServers(path)
	require.ErrorContains(t, err, "c: ${input:url} has no value")
	require.Len(t, servers, 1)
	assert.Equal(t, []string{"a", workspace, "blue", "red"}, servers[0].Command.Argv)
	assert.Equal(t, "cannot parse [REDACTED:echo]", servers[0].MaskText("cannot parse "+password))
}
