// Package docs_test checks every shipped configuration, and every YAML block of the docs, with the
// componentIndex binaries. It only validates, so nothing listens or sends.
package docs_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// findFiles returns the files of the checkout that match pattern, relative to its root.
func findFiles(t *testing.T, pattern string) (paths []string) {
	matcher := regexp.MustCompile(pattern)
	require.NoError(t, fs.WalkDir(os.DirFS(testharness.ResolveRepositoryPath()), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != "." && isIgnoredDirectory(entry.Name()):
			return fs.SkipDir
		case matcher.MatchString(path):
			paths = append(paths, path)
		}
		return nil
	}))
	require.NotEmpty(t, paths)
	return paths
}

func isIgnoredDirectory(name string) bool {
	return name[0] == '.' || slices.Contains([]string{"_build", "dist", "node_modules", "testdata"}, name)
}

func readFile(t *testing.T, path string) string {
	text, err := os.ReadFile(testharness.ResolveRepositoryPath(path))
	require.NoError(t, err)
	return string(text)
}

func TestShippedConfigurations(t *testing.T) {
	var overlays []string
	for _, path := range findFiles(t, `^(config|deploy/docker)/.*\.yaml$`) {
		configs := []string{readFile(t, path)}
		if path != "config/default.yaml" && !strings.HasPrefix(path, "config/fleet/") {
			overlays = append(overlays, configs...)
			configs = []string{readFile(t, "config/default.yaml"), configs[0]}
		}
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			assert.NoError(t, validateConfigs(t, configs...))
		})
	}
	assert.NoError(t, validateConfigs(t, append([]string{readFile(t, "config/default.yaml")}, overlays...)...), "all overlays merged")
}

func TestDeploymentConfigurations(t *testing.T) {
	installedPathPattern := regexp.MustCompile(`/etc/otelcol-mcp/([\w/]+\.yaml)`)
	for _, path := range findFiles(t, `Dockerfile$|\.service$|^deploy/kubernetes/`) {
		var configs []string
		for _, match := range installedPathPattern.FindAllStringSubmatch(readFile(t, path), -1) {
			configs = append(configs, readFile(t, findFiles(t, `^(config|deploy/docker)/`+match[1])[0]))
		}
		require.NotEmpty(t, configs, path)
		assert.NoError(t, validateConfigs(t, configs...), path)
	}
	assert.NoError(t, checkBlock(t, readFile(t, "deploy/kubernetes/sidecar.yaml")))
}

func TestYAMLBlocks(t *testing.T) {
	for _, page := range findFiles(t, `README\.md$|^(docs/)?[^/]+\.md$`) {
		for _, block := range testharness.ReadYAMLBlocks(t, testharness.ResolveRepositoryPath(page)) {
			t.Run(fmt.Sprintf("%s:%d", page, block.Line), func(t *testing.T) {
				t.Parallel()
				assert.NoError(t, checkBlock(t, block.Text))
			})
		}
	}
}

func TestInvalidBlocks(t *testing.T) {
	for _, block := range []string{
		"processors: {redact: {kyes: [a]}}",
		"fit: {max_bytes: 1}",
		"exporters: {otlp_http/new: {}}",
		"severity: {MCPG001: loud}",
		"dist: {name: x}\nreceivers: [{gomod: go.opentelemetry.io/collector/receiver/otlpreceiver v0.1.0}]",
		"unheard_of: 1",
	} {
		assert.Error(t, checkBlock(t, block), block)
	}
}

// checkBlock infers the file type of a block from its keys, and validates it as that type.
func checkBlock(t *testing.T, text string) error {
	var block section
	if err := yaml.Unmarshal([]byte(text), &block); err != nil {
		return err
	}
	switch {
	case block["dist"] != nil || strings.Contains(text, "gomod:"):
		return checkManifest(t, text)
	case block["apiVersion"] != nil, block["scrape_configs"] != nil, block["jobs"] != nil, block["steps"] != nil:
		return nil // for Kubernetes, Prometheus or a CI service: only the YAML syntax is checked
	case block["severity"] != nil, block["waivers"] != nil:
		policy := filepath.Join(t.TempDir(), "policy.yaml")
		require.NoError(t, os.WriteFile(policy, []byte(text), 0o600))
		scan := exec.Command(testharness.FindBinary(t, "mcpguard"), "scan", "--config", policy, "-")
		scan.Stdin = strings.NewReader(`{"tools":[{"name":"add","description":"Adds two numbers and returns their sum."}]}`)
		return runCommand(scan)
	}
	return checkConfig(t, text, block)
}

// checkManifest requires every module and version of a builder manifest to be in builder-config.yaml.
func checkManifest(t *testing.T, text string) error {
	productManifest := readFile(t, "builder-config.yaml")
	for _, line := range regexp.MustCompile(`(gomod|import): [\w./-]+( v[\w.]+)?`).FindAllString(text, -1) {
		if !strings.HasPrefix(line, "gomod: github.com/otelcolmcp/otelcol-mcp v") && !strings.Contains(productManifest, line+"\n") {
			return fmt.Errorf("builder-config.yaml has no %q", line)
		}
	}
	return nil
}

func runCommand(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}
