package redact

import (
	"fmt"
	"regexp"
	"regexp/syntax"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/prefilter/literals"
)

// pattern is one of the operator's regular expressions.
type pattern struct {
	rule     finding.RuleID
	compiled *regexp.Regexp
	// secretGroup is the index of the group named "secret", or 0 if the whole match is masked.
	secretGroup int
}

func (r *Redactor) addPattern(name, expression string) error {
	if name == "" || len(name) > finding.MaxRuleNameBytes || !lex.NameBytes.MatchesAll(name) {
		return fmt.Errorf("patterns: the name %q must have 1 to %d letters, digits, dots, hyphens or underscores", name, finding.MaxRuleNameBytes)
	}
	if finding.IsReservedName(name) {
		return fmt.Errorf("patterns::%s: a built-in rule has this name", name)
	}
	compiled, err := regexp.Compile(expression)
	if err != nil {
		return fmt.Errorf("patterns::%s: %w", name, err)
	}
	if compiled.MatchString("") {
		return fmt.Errorf("patterns::%s: matches the empty text", name)
	}
	parsed, _ := syntax.Parse(expression, syntax.Perl) // Compile has parsed it
	anchors := literals.FindRequired(parsed)
	index := len(r.patterns)
	id := r.config.Rules.Register(name)
	r.patterns = append(r.patterns, pattern{id, compiled, max(0, compiled.SubexpIndex("secret"))})
	if len(anchors) == 0 {
		r.unanchoredPatterns = append(r.unanchoredPatterns, index)
	}
	selectPattern := func(_ *scanner, l *layer, text string, _ int) int {
		l.matchedPatterns = append(l.matchedPatterns, index)
		return len(text)
	}
	r.addAnchoredRule(anchoredRule{id: id, find: selectPattern, isPattern: true}, anchors, true)
	return nil
}

// HasPatterns reports whether any rule applies to an Identity.
func (r *Redactor) HasPatterns() bool { return len(r.patterns) > 0 }

// maskPatternMatches runs the patterns with the given indexes on region.
func (s *scanner) maskPatternMatches(text string, region lex.Range, indexes []int) {
	for _, index := range indexes {
		p := &s.patterns[index]
		for _, match := range p.compiled.FindAllStringSubmatchIndex(region.Slice(text), -1) {
			start := region.Start + match[2*p.secretGroup]
			end := region.Start + match[2*p.secretGroup+1]
			if p.secretGroup > 0 {
				s.findings.MaskSecret(text, start, end, p.rule)
			} else {
				s.findings.MaskOccurrence(text, start, end, p.rule, "") // the pattern matches the other occurrences too
			}
		}
	}
}
