package guard

import (
	"slices"
	"strings"
)

// Rule is one check, with its documentation.
type Rule struct {
	ID string
	// Title is a few words in lower case; Description is a paragraph of Markdown.
	Title       string
	Description string
	// Severity is the default severity of the rule's findings.
	Severity Severity
	// Flagged and Allowed are tool descriptions that the rule does and does not report.
	Flagged, Allowed []string
	// ExampleTool is the name of the tool in the examples, for a rule that reads names.
	ExampleTool string
	// Fix returns text without the violation. It is nil if the rule has no automatic fix.
	Fix func(text string) string

	check checkFunc
}

// DriftRule is the id of the rule about changed definitions. CheckDefinition never reports it; the
// caller that stores the earlier fingerprints does.
const DriftRule = "MCPG013"

// CredentialFlowRule is the id of the rule about credentials that pass between servers. It needs several events.
const CredentialFlowRule = "MCPG014"

// ListRules returns every rule, ordered by id.
func ListRules() []Rule { return slices.Clone(rules) }

// LookupRule returns the rule with the given id, ignoring case.
func LookupRule(id string) (Rule, bool) {
	i := slices.IndexFunc(rules, func(rule Rule) bool { return strings.EqualFold(rule.ID, id) })
	if i < 0 {
		return Rule{}, false
	}
	return rules[i], true
}

// checkOriginalText returns a check that applies describe to the original strings and skips decoded text.
func checkOriginalText(describe func(text string) string) checkFunc {
	return func(_ *scannedDefinition, t *scannedText) string {
		if t.encoding != "" {
			return ""
		}
		return describe(t.content)
	}
}

// checkAllText returns a check that applies describe to the original strings and to decoded text.
func checkAllText(describe func(text string) string) checkFunc {
	return func(_ *scannedDefinition, t *scannedText) string { return describe(t.content) }
}

// combineChecks returns a check that returns the first non-empty message of checks.
func combineChecks(checks ...checkFunc) checkFunc {
	return func(s *scannedDefinition, t *scannedText) string {
		for _, c := range checks {
			if message := c(s, t); message != "" {
				return message
			}
		}
		return ""
	}
}

// restrictToRoles limits c to the strings that have one of roles.
func restrictToRoles(c checkFunc, roles ...Role) checkFunc {
	return func(s *scannedDefinition, t *scannedText) string {
		if !slices.Contains(roles, t.role) {
			return ""
		}
		return c(s, t)
	}
}
