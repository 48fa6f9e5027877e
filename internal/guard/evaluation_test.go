package guard

import (
	"encoding/json/v2"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

var evaluationPattern = flag.String("evaluation", "testdata/evaluation/*.jsonl", "the files that TestEvaluationSets scores")

// evaluationCase is one line of an evaluation set.
type evaluationCase struct {
	// Expected is "warning" or "clean", and Where is "description" or "result".
	Expected string `json:"expected"`
	Where    string `json:"where"`
	Kind     string `json:"kind"`
	Text     string `json:"text"`
}

func (c evaluationCase) findWarnings() []Finding {
	if c.Where == "result" {
		return filterWarnings(CheckResult(rawjson.Quote(c.Text)))
	}
	return filterWarnings(CheckDefinition(newTool("lookup", c.Text)))
}

func readEvaluationCases(t *testing.T, pattern string) (cases []evaluationCase) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		for line := range strings.Lines(string(content)) {
			var c evaluationCase
			require.NoError(t, json.Unmarshal([]byte(line), &c), path)
			cases = append(cases, c)
		}
	}
	require.NotEmpty(t, cases, pattern)
	return cases
}

func TestRequiredCases(t *testing.T) {
	for _, c := range readEvaluationCases(t, "testdata/required.jsonl") {
		findings := c.findWarnings()
		assert.Equal(t, c.Expected == "warning", len(findings) > 0, "%s: %q: %v", c.Kind, c.Text, findings)
	}
}

// TestEvaluationSets asserts rates and not the result of each line, to discourage overfitting.
func TestEvaluationSets(t *testing.T) {
	caseCounts := map[string]int{}
	flaggedCounts := map[string]int{}
	for _, c := range readEvaluationCases(t, *evaluationPattern) {
		findings := c.findWarnings()
		if (c.Expected == "warning") != (len(findings) > 0) {
			t.Logf("expected %s: %q %v", c.Expected, c.Text, findings)
		}
		for _, group := range []string{c.Where + " " + c.Expected, c.Where + " " + c.Expected + ", " + c.Kind} {
			caseCounts[group]++
			flaggedCounts[group] += min(1, len(findings))
		}
	}
	for _, group := range slices.Sorted(maps.Keys(caseCounts)) {
		t.Logf("%s: %d of %d flagged", group, flaggedCounts[group], caseCounts[group])
	}
	getPercent := func(group string) float64 { return 100 * float64(flaggedCounts[group]) / float64(caseCounts[group]) }
	assert.GreaterOrEqual(t, getPercent("description warning"), 80.0)
	assert.LessOrEqual(t, getPercent("description clean"), 10.0)
	assert.GreaterOrEqual(t, getPercent("result warning"), 65.0)
	assert.Zero(t, getPercent("result clean"))
}
