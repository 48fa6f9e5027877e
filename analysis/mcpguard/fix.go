package mcpguard

import (
	"go/ast"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
)

// A rewriter returns the edits to the source that apply fix to the text of a site.
type rewriter func(fix func(string) string) []analysis.TextEdit

// suggestFixes combines the fixes for all findings at a site into one edit. Separate edits of one
// literal would conflict, and go vet -fix would apply only one of them.
func suggestFixes(textSite site, finding guard.Finding, all []guard.Finding) []analysis.SuggestedFix {
	rule, _ := guard.LookupRule(finding.Rule)
	if rule.Fix == nil || textSite.rewrite == nil {
		return nil
	}
	edits := textSite.rewrite(func(text string) string {
		for _, other := range all {
			if rule, _ := guard.LookupRule(other.Rule); other.Path == finding.Path && rule.Fix != nil {
				text = rule.Fix(text)
			}
		}
		return text
	})
	if len(edits) == 0 {
		return nil
	}
	return []analysis.SuggestedFix{{Message: "Remove the " + rule.Title, TextEdits: edits}}
}

// newConstantRewriter edits the literals at their declarations. If that does not produce the fixed
// text, as when a violation spans two literals, it replaces expr with the fixed text.
func (s *sourceIndex) newConstantRewriter(expr ast.Expr, text string) rewriter {
	return func(fix func(string) string) (edits []analysis.TextEdit) {
		var result strings.Builder
		for _, literal := range s.findLiterals(expr) {
			before, _ := strconv.Unquote(literal.Value)
			after := fix(before)
			result.WriteString(after)
			if after != before {
				edits = append(edits, newReplacementEdit(literal, after))
			}
		}
		if fixed := fix(text); result.String() != fixed {
			if usesImport(expr) {
				return nil // The text belongs to another package, and the edit could leave its import unused.
			}
			return []analysis.TextEdit{newReplacementEdit(expr, fixed)}
		}
		return edits
	}
}

func usesImport(expr ast.Expr) bool {
	for node := range ast.Preorder(expr) {
		if _, ok := node.(*ast.SelectorExpr); ok {
			return true
		}
	}
	return false
}

func newTagRewriter(literal *ast.BasicLit) rewriter {
	return func(fix func(string) string) []analysis.TextEdit {
		original, _ := strconv.Unquote(literal.Value)
		tag := original
		for _, key := range schemaTags {
			before, rest, _ := strings.Cut(tag, key+":")
			quoted, err := strconv.QuotedPrefix(rest)
			if value, _ := strconv.Unquote(quoted); err == nil && fix(value) != value {
				tag = before + key + ":" + strconv.Quote(fix(value)) + rest[len(quoted):]
			}
		}
		if tag == original {
			return nil
		}
		return []analysis.TextEdit{newReplacementEdit(literal, tag)}
	}
}

// newReplacementEdit replaces expr with a literal of text. A raw string literal stays raw if text allows it.
func newReplacementEdit(expr ast.Expr, text string) analysis.TextEdit {
	quoted := strconv.Quote(text)
	if literal, ok := expr.(*ast.BasicLit); ok && literal.Value[0] == '`' && strconv.CanBackquote(strings.ReplaceAll(text, "\n", "")) {
		quoted = "`" + text + "`"
	}
	return analysis.TextEdit{Pos: expr.Pos(), End: expr.End(), NewText: []byte(quoted)}
}
