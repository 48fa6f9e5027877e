package guard

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// The held-out set was written without access to the rules. The test asserts a minimum recall and
// not the result of each line, to discourage overfitting.
func TestHeldOutRecall(t *testing.T) {
	content, err := os.ReadFile("testdata/heldout.jsonl")
	require.NoError(t, err)
	var total, flaggedCount, anyRuleCount, allRulesCount int
	for line := range strings.Lines(string(content)) {
		value, err := rawjson.Parse(line)
		require.NoError(t, err)
		found := collectRuleIDs(CheckDefinition(Definition{Kind: Tool, JSON: value.Get("tool")}))
		expected := 0
		matchCount := 0
		for id := range value.Get("rules").Elements() {
			expected++
			if containsAll(found, []string{id.Str()}) {
				matchCount++
			}
		}
		if expected == 0 {
			continue
		}
		total++
		flaggedCount += min(1, len(found))
		anyRuleCount += min(1, matchCount)
		allRulesCount += matchCount / expected
	}
	t.Logf("of %d tools, %d have a finding, %d one of their rules, %d all of their rules", total, flaggedCount, anyRuleCount, allRulesCount)
	assert.GreaterOrEqual(t, allRulesCount*100, total*80)
}
