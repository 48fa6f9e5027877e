package jsonlines

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRepairLastLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file.jsonl")
	require.NoError(t, RepairLastLine(path))
	assert.NoFileExists(t, path)
	longTornLine := `{"text":"` + strings.Repeat("a", 3*searchBufferBytes)
	for content, expected := range map[string]string{
		"":                    "",
		"{}\r\n":              "{}\r\n",
		"{}\n[1]":             "{}\n[1]\n",
		"{}\n[1":              "{}\n",
		"{}\n\x00\x00":        "{}\n",
		"{}\n" + longTornLine: "{}\n",
		longTornLine:          "",
	} {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		require.NoError(t, RepairLastLine(path))
		actual, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, expected, string(actual))
	}
}
