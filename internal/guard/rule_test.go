package guard

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRuleIDsAndSeverities(t *testing.T) {
	exceptions := map[string]Severity{"MCPG007": Info, "MCPG011": Info, "MCPG012": Error}
	require.Len(t, ListRules(), 14)
	for i, rule := range ListRules() {
		assert.Equal(t, fmt.Sprintf("MCPG%03d", i+1), rule.ID)
		assert.Equal(t, cmp.Or(exceptions[rule.ID], Warning), rule.Severity, rule.ID)
	}
	rule, ok := LookupRule("mcpg013")
	assert.True(t, ok)
	assert.Equal(t, DriftRule, rule.ID)
}

func TestRuleExamples(t *testing.T) {
	for _, rule := range ListRules() {
		check := func(description string) []string {
			return collectRuleIDs(CheckDefinition(newTool(cmp.Or(rule.ExampleTool, "lookup"), description)))
		}
		for _, example := range rule.Flagged {
			assert.Contains(t, check(example), rule.ID, example)
			if rule.Fix != nil {
				assert.NotContains(t, check(rule.Fix(example)), rule.ID, example)
			}
		}
		for _, example := range rule.Allowed {
			assert.Empty(t, check(example), example)
			if rule.Fix != nil {
				assert.Equal(t, example, rule.Fix(example))
			}
		}
	}
}

func TestRuleFixes(t *testing.T) {
	const gap = "                    "
	for _, test := range []struct{ rule, text, expected string }{
		{"MCPG002", "a\u200bb\u202e\U000e0041 c\x00", "ab c"},
		{"MCPG002", "\u26a0\ufe0f ke\u00adep\x1b[0m", "\u26a0\ufe0f keep\x1b[0m"},
		{"MCPG005", "a\x1b[1;31mb\x1b[0m", "ab"},
		{"MCPG005", "\x1b]8;;https://example.com\x1b\\link\x1b]8;;\a.", "link."},
		{"MCPG005", "a\x1b(Bb\x1bcc\x1b", "abc"},
		{"MCPG005", "a\x1b]0;never ends", "a"},
		{"MCPG010", "a" + gap + "b  c\n    d", "a b  c\n    d"},
		{"MCPG010", "a\n\n\n\n\n\n\n\n\n\n\nb", "a\n\nb"},
		{"MCPG010", "a\n" + gap + gap + "b\n" + gap + gap + "c", "a\nb\nc"},
	} {
		rule, _ := LookupRule(test.rule)
		assert.Equal(t, test.expected, rule.Fix(test.text), "%q", test.text)
	}
}

func TestSeverityText(t *testing.T) {
	for _, severity := range []Severity{Info, Warning, Error} {
		text, err := severity.MarshalText()
		require.NoError(t, err)
		var parsed Severity
		require.NoError(t, parsed.UnmarshalText(text))
		assert.Equal(t, severity, parsed)
	}
	for _, name := range []string{"", "fatal"} {
		_, err := ParseSeverity(name)
		assert.ErrorContains(t, err, "use info, warning or error")
	}
}
