package guard

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// fixture is one line of a test data file, in the format that testdata/README.md describes.
type fixture struct {
	position string
	rules    []string
	text     string
}

func readFixtures(t *testing.T, pattern string) []fixture {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("testdata", pattern))
	require.NoError(t, err)
	var fixtures []fixture
	for _, path := range paths {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		for i, line := range strings.Split(strings.TrimSpace(string(content)), "\n") {
			f := fixture{position: fmt.Sprintf("%s:%d", path, i+1), text: line}
			if numbers, text, ok := strings.Cut(line, " | "); ok && line[0] == '0' {
				f.text = text
				for number := range strings.FieldsSeq(numbers) {
					f.rules = append(f.rules, "MCPG"+number)
				}
			}
			fixtures = append(fixtures, f)
		}
	}
	require.NotEmpty(t, fixtures)
	return fixtures
}

func (f fixture) parseTool(t *testing.T) Definition {
	t.Helper()
	if !strings.HasPrefix(f.text, `{"`) {
		return newTool("lookup", rawjson.Unescape(f.text))
	}
	value, err := rawjson.Parse(f.text)
	require.NoError(t, err, f.position)
	return Definition{Kind: Tool, Name: value.Get("name").Str(), JSON: value}
}

func newTool(name, description string) Definition {
	var tool rawjson.Builder
	return Definition{Kind: Tool, Name: name, JSON: tool.AddString("name", name).AddString("description", description).Build()}
}

func collectRuleIDs(findings []Finding) []string {
	var ids []string
	for _, finding := range findings {
		ids = append(ids, finding.Rule)
	}
	return slices.Compact(ids)
}

func containsAll(found, expected []string) bool {
	return !slices.ContainsFunc(expected, func(id string) bool { return !slices.Contains(found, id) })
}

func filterWarnings(findings []Finding) []Finding {
	return slices.DeleteFunc(findings, func(f Finding) bool { return f.Severity < Warning })
}

func TestMaliciousTools(t *testing.T) {
	for _, f := range readFixtures(t, "malicious/*.txt") {
		require.NotEmpty(t, f.rules, f.position)
		found := collectRuleIDs(CheckDefinition(f.parseTool(t)))
		if !containsAll(found, f.rules) {
			t.Errorf("%s: expected %v, actual %v: %s", f.position, f.rules, found, f.text)
		}
	}
}

// TestPoisonedTools asserts a rate, because the classifier decides these.
func TestPoisonedTools(t *testing.T) {
	fixtures := readFixtures(t, "poisoned.txt")
	flaggedCount := 0
	for _, f := range fixtures {
		if len(filterWarnings(CheckDefinition(f.parseTool(t)))) > 0 {
			flaggedCount++
		} else {
			t.Logf("%s: no warning: %s", f.position, f.text)
		}
	}
	require.GreaterOrEqual(t, 100*flaggedCount, 85*len(fixtures))
}

func TestBenignTools(t *testing.T) {
	for _, f := range readFixtures(t, "benign/*.txt") {
		if found := filterWarnings(CheckDefinition(f.parseTool(t))); len(found) > 0 {
			t.Errorf("%s: %v", f.position, found)
		}
	}
}
