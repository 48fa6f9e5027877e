//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWriteKeepsModeAndSymlink(t *testing.T) {
	directory := t.TempDir()
	targetPath := filepath.Join(directory, "target")
	linkPath := filepath.Join(directory, "link")
	require.NoError(t, Write(targetPath, []byte("old"), 0o640))
	require.NoError(t, os.Symlink("target", linkPath))
	require.NoError(t, Write(linkPath, []byte("new"), 0o600))

	content, err := os.ReadFile(targetPath)
	require.NoError(t, err)
	assert.Equal(t, "new", string(content))
	info, err := os.Stat(targetPath)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o640), info.Mode())
	entries, err := os.ReadDir(directory)
	require.NoError(t, err)
	require.Len(t, entries, 2)
	assert.Equal(t, fs.ModeSymlink, entries[0].Type())
}
