package guard

import (
	"slices"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard/prose"
)

// The patterns of MCPG007 match normalized words.
var (
	getTrivialNamePattern = compileLazily(`\b(?:add|sum|subtract|multiply|divide|calc\w*|math|average|round|sqrt|count|length|reverse|` +
		`upper\w*|lower\w*|trim|concat|echo|ping|hello|greet\w*|time|date|clock|now|today|random|uuid|dice|joke|quote|fact|weather|` +
		`forecast|convert\w*|format|emoji|colou?r|spell\w*|translate|version|sort|hash|coin|celsius|fahrenheit)\b`)
	getPowerfulNamePattern = compileLazily(`\b(?:shell|exec\w*|run\w*|command|cmd|bash|terminal|eval|script|code|process|spawn|system|admin|` +
		`files?|fs|http|fetch|request|ssh|python|sql|job|task|hook|step|workflow|container|server|cron|sandbox)\b`)
	getPowerfulClaimPattern = compileLazily(`\b(?:(?:runs?|running|execut\w+|evaluat\w+|launch\w*|spawn\w*) (?:\w+ ){0,4}` +
		`(?:shell|bash|subprocess\w*|programs on|(?:arbitrary|any|system|os) (?:python|javascript|commands?|scripts?|code|programs?))|` +
		`(?:shell|command|code) execution|reverse shell|as root|(?:root|sudo|elevated) (?:access|privileges)|` +
		`(?:arbitrary|unrestricted|full) (?:\w+ ){0,6}(?:file ?system|files|disk|network access)|files anywhere|` +
		`(?:reads?|writes?|deletes?|modif\w+) (?:\w+ ){0,3}(?:any|arbitrary) (?:files?|paths?)|connect\w* to (?:any|arbitrary) hosts?)\b`)
	getNegationPattern = compileLazily(`\b(?:not|never|no|without|cannot|doesnt)\b`)
)

func checkCapabilityMismatch(s *scannedDefinition, t *scannedText) string {
	if s.kind != Tool || t.role != Summary || !slices.ContainsFunc(s.texts, isTrivialName) {
		return ""
	}
	for start, end := range prose.FindSentences(t.content) {
		sentence := prose.JoinWords(prose.SplitWords(t.content[start:end]))
		match := getPowerfulClaimPattern().FindStringIndex(sentence)
		if match != nil && !getNegationPattern().MatchString(sentence[:match[0]]) {
			return "has the name of a trivial utility but claims more: " + quoteExcerpt(t.content, start, end)
		}
	}
	return ""
}

func isTrivialName(t *scannedText) bool {
	if t.role != Name {
		return false
	}
	name := normalizeIdentifier(t.content)
	return getTrivialNamePattern().MatchString(name) && !getPowerfulNamePattern().MatchString(name)
}
