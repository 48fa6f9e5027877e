package mcpguard

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
)

const ignoreDirective = "mcpguard:ignore"

// suppression disables one rule in the source range [start, end).
type suppression struct {
	rule       string
	start, end token.Pos
}

type suppressionList []suppression

func (all suppressionList) isSuppressed(rule string, positions []token.Pos) bool {
	return slices.ContainsFunc(all, func(i suppression) bool {
		return i.rule == rule && slices.ContainsFunc(positions, func(pos token.Pos) bool { return i.start <= pos && pos < i.end })
	})
}

// parseSuppressions returns the suppressions in file. It reports a directive without a rule id, which would have no effect.
func parseSuppressions(pass *analysis.Pass, file *ast.File) (found suppressionList) {
	if !slices.ContainsFunc(file.Comments, hasDirective) {
		return nil
	}
	lines := pass.Fset.File(file.Pos())
	for node, groups := range ast.NewCommentMap(pass.Fset, file, file.Comments) {
		for _, group := range groups {
			for _, comment := range group.List {
				rules, ok := parseDirective(comment)
				if ok && len(rules) == 0 {
					pass.ReportRangef(comment, "%s requires a rule id, as in //%s MCPG003 and a reason", ignoreDirective, ignoreDirective)
				}
				lineStart := lines.LineStart(lines.PositionFor(comment.Pos(), false).Line)
				for _, rule := range rules {
					found = append(found, suppression{rule, node.Pos(), node.End()}, suppression{rule, lineStart, comment.Pos()})
				}
			}
		}
	}
	return found
}

func hasDirective(group *ast.CommentGroup) bool {
	return slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return strings.Contains(c.Text, ignoreDirective) })
}

// parseDirective returns the rule ids that precede the reason, and whether comment is a directive.
func parseDirective(comment *ast.Comment) (rules []string, ok bool) {
	rest, ok := strings.CutPrefix(strings.TrimPrefix(comment.Text[len("//"):], " "), ignoreDirective)
	if !ok {
		return nil, false
	}
	for word := range strings.FieldsSeq(strings.NewReplacer(",", " ", ":", " ").Replace(rest)) {
		rule, known := guard.LookupRule(word)
		if !known {
			break
		}
		rules = append(rules, rule.ID)
	}
	return rules, true
}
