package guard

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

func runVet(t *testing.T, args ...string) (string, error) {
	output, err := exec.Command("go", append([]string{"vet", "-vettool=" + testharness.FindBinary(t, "mcpguard")}, args...)...).CombinedOutput()
	return string(output), err
}

func readFile(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

// A testdata line that ends in "// want" and rule IDs must have exactly those diagnostics. Other lines must have none.
func TestVetFindings(t *testing.T) {
	for _, sdk := range []string{"official", "mark3labs"} {
		t.Run(sdk, func(t *testing.T) {
			var expected, actual []string
			for i, line := range strings.Split(readFile(t, "testdata/"+sdk+"/server.go"), "\n") {
				_, rules, _ := strings.Cut(line, "// want ")
				for rule := range strings.FieldsSeq(rules) {
					expected = append(expected, fmt.Sprint(i+1, " ", rule))
				}
			}
			output, err := runVet(t, "./testdata/"+sdk)
			require.Error(t, err)
			for _, match := range regexp.MustCompile(`(?m)^\S*server\.go:(\d+):\d+: (\w+)`).FindAllStringSubmatch(output, -1) {
				actual = append(actual, match[1]+" "+match[2])
			}
			assert.ElementsMatch(t, expected, actual, output)
		})
	}
}

func TestVetUnrelatedStrings(t *testing.T) {
	output, err := runVet(t, "./testdata/clean", "./testdata/shared")
	require.NoError(t, err, output)
	output, _ = runVet(t, "-mcpguard.severity=info", "./testdata/clean")
	assert.Contains(t, output, "MCPG007: tool add: ")
}

func TestVetFixes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "server.go")
	require.NoError(t, os.WriteFile(path, []byte(readFile(t, "testdata/fix/server.go")), 0o600))
	output, err := runVet(t, "-fix", path)
	require.NoError(t, err, output)
	assert.Equal(t, readFile(t, "testdata/fix/server.go.golden"), readFile(t, path))
}
