package scanner

import (
	"fmt"
	"io"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
)

// WriteRules writes the documentation of each rule in ruleIDs, or a list of all rules if ruleIDs is empty.
func WriteRules(w io.Writer, ruleIDs []string) error {
	if len(ruleIDs) == 0 {
		for _, rule := range guard.ListRules() {
			fmt.Fprintf(w, "%s  %-7s  %s\n", rule.ID, rule.Severity, rule.Title)
		}
	}
	for _, id := range ruleIDs {
		rule, ok := guard.LookupRule(id)
		if !ok {
			return fmt.Errorf("unknown rule %q: mcpguard rules lists them", id)
		}
		fmt.Fprintf(w, "%s %s (%s)\n\n%s\n\n", rule.ID, rule.Title, rule.Severity, rule.Description)
		for _, example := range rule.Flagged {
			fmt.Fprintln(w, "  flagged:", guard.EscapeInvisible(example))
		}
		for _, example := range rule.Allowed {
			fmt.Fprintln(w, "  allowed:", guard.EscapeInvisible(example))
		}
	}
	return nil
}
