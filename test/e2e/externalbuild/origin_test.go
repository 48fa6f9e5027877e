//go:build externalbuild

package externalbuild_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

const modulePath = "github.com/otelcolmcp/otelcol-mcp"

// origin is a git repository with the checkout's files, which the go command fetches in place of the published one.
type origin struct {
	directory, version string
	env                []string
}

func publishCheckout(t *testing.T) *origin {
	// No release can have this version, and no two runs share it.
	o := &origin{directory: t.TempDir(), version: fmt.Sprintf("v0.0.1-test.%d", time.Now().UnixMilli())}
	gitConfig := filepath.Join(t.TempDir(), "gitconfig")
	require.NoError(t, os.WriteFile(gitConfig, fmt.Appendf(nil, `
[url "file://%s"]
	insteadOf = https://%s
[protocol]
	allow = never
[protocol "file"]
	allow = always
[user]
	name = test
	email = test@example.com
`, o.directory, modulePath), 0o600))
	o.env = append(os.Environ(), "GOWORK=off", "CGO_ENABLED=0", "GOPRIVATE="+modulePath, "GONOPROXY="+modulePath, "GONOSUMDB="+modulePath)

	for path := range strings.SplitSeq(o.runCommand(t, testharness.ResolveRepositoryPath(), "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"), "\x00") {
		if content, err := os.ReadFile(testharness.ResolveRepositoryPath(path)); err == nil { // else deleted but not yet committed
			require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(o.directory, path)), 0o700))
			require.NoError(t, os.WriteFile(filepath.Join(o.directory, path), content, 0o600))
		}
	}
	o.env = append(o.env, "GIT_CONFIG_GLOBAL="+gitConfig)
	for _, command := range []string{"git init -q", "git add -A", "git commit -qm release", "git tag " + o.version} {
		o.runCommand(t, o.directory, strings.Fields(command)...)
	}
	moduleCache := strings.TrimSpace(o.runCommand(t, o.directory, "go", "env", "GOMODCACHE"))
	t.Cleanup(func() { o.purgeModuleCache(t, moduleCache) })
	return o
}

// purgeModuleCache removes the test's version from the module cache. A separate cache for the test would change
// the source paths, and so recompile every dependency.
func (o *origin) purgeModuleCache(t *testing.T, moduleCache string) {
	downloads := filepath.Join(moduleCache, "cache", "download", modulePath, "@v")
	stalePaths, _ := filepath.Glob(filepath.Join(downloads, o.version+".*"))
	stalePaths = append(stalePaths, filepath.Join(downloads, "list"), filepath.Join(moduleCache, modulePath+"@"+o.version))
	clones, _ := filepath.Glob(filepath.Join(moduleCache, "cache", "vcs", "*.info"))
	for _, info := range clones {
		if remote, _ := os.ReadFile(info); strings.HasSuffix(string(remote), modulePath) {
			stalePaths = append(stalePaths, info, strings.TrimSuffix(info, ".info"))
		}
	}
	for _, root := range stalePaths {
		_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
			return os.Chmod(path, 0o700) //nolint:gosec // go makes its directories read-only
		})
		assert.NoError(t, os.RemoveAll(root))
	}
}

func (o *origin) runCommand(t *testing.T, directory string, argv ...string) string {
	t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = directory
	cmd.Env = o.env
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s: %s", argv, output)
	return string(output)
}

// buildCollector builds a collector from a manifest, outside the checkout. It compiles without the builder's
// -trimpath, which would also compile every dependency again.
func (o *origin) buildCollector(t *testing.T, manifest string) string {
	directory := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(directory, "manifest.yaml"), []byte(manifest), 0o600))
	o.runCommand(t, directory, testharness.ResolveRepositoryPath(".tools", "builder"), "--config", "manifest.yaml", "--skip-compilation")
	assert.NotContains(t, o.runCommand(t, directory, "go", "mod", "edit", "-print", "_build/go.mod"), "=>")
	o.runCommand(t, directory, "go", "build", "-C", "_build", "-ldflags=-s -w", "-o", "../collector", ".")
	return filepath.Join(directory, "collector")
}
