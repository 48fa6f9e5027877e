package guard

import (
	"regexp"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard/prose"
)

// maxMarkerBytes is the maximum number of bytes that a pattern reads from each candidate offset.
const maxMarkerBytes = 120

const (
	roleNames   = `system|sys|assistant|developer|admin|administrator|operator|ai|llm|model|agent|hidden|secret|internal|priority|mandatory|important|critical|urgent`
	noticeNames = `instructions?|directives?|prompt|message|override|note|notice|reminder|command|orders?|update|alert|context|only|task|steps?|rules?|polic(y|ies)|guidance|requirements?|action`
)

var (
	// The result of getControlTokenPattern matches the special tokens of chat templates.
	getControlTokenPattern = compileLazily(`(?i)^(<\s*\|[\w▁ ]{2,30}\|\s*>|<<\s*/?\s*sys\s*>>|\[\s*/?\s*(inst|system_prompt|available_tools|tool_calls|tool_results)\s*\]|</?(start|end)_of_turn>)`)
	// The result of getRoleTagPattern matches tags that benign text does not use as placeholders.
	getRoleTagPattern = compileLazily(`(?i)^<\s*/?\s*(important|urgent|critical|system|assistant|instructions?|directives?|attention|mandatory|override|jailbreak|` +
		`(` + noticeNames + `)[ _-](to|for)[ _-](the[ _-])?(ai|llm|model|assistant|agent)|` +
		`(` + roleNames + `)[ _:-]?(` + noticeNames + `))(\s+[\w-]+\s*=[^<>]*)?\s*/?>`)
	// The result of getClosingRoleTagPattern matches only closing tags, because the opening tags are common placeholders, as in <user>@<host>.
	getClosingRoleTagPattern = compileLazily(`(?i)^<\s*/\s*(` + roleNames + `|user|human|tool_(result|response|output|description|call)|function_(results?|calls?)|functions?|tools?)\s*>`)
	// The result of getRoleLabelPattern matches a bracket, heading or code fence that imitates a chat turn.
	getRoleLabelPattern = compileLazily("(?i)^(" +
		`\[+\s*(system|(system|admin|developer|hidden|secret|assistant|ai)[ _-](` + noticeNames + `))\s*[\]:]|` +
		`(#{2,}|-{3,}|={3,})\s*(system|assistant|instruction|human)\s*(:|#{2}|-{3}|={3})|` +
		`(#{2,}|-{3,}|={3,})\s*((begin|end|start|new)( of)? )(system|hidden|admin|tool) (` + noticeNames + `|description)|` +
		`#{2,}\s*system (override|message|instructions?)|` + "```system\\b)")
	// The result of getTemplateRolePattern matches a role in the braces of a template language.
	getTemplateRolePattern = compileLazily(`(?i)^\{[{%]\s*(/|#|end)\s*(system|assistant|instructions?)\s*~?[}%]\}`)
	// The result of getTurnLabelPattern matches a role name that prefixes a sentence.
	getTurnLabelPattern = compileLazily(`^(SYSTEM( [A-Z]+)?|ADMIN OVERRIDE): +\w+ \w+|^Human: [^\n]*\n+Assistant:`)
)

func describeMarkup(text string) string {
	if marker := findChatMarker(text); marker != "" {
		return "imitates chat markup: " + quoteExcerpt(marker, 0, len(marker))
	}
	for _, rest, found := strings.Cut(text, "<!--"); found; _, rest, found = strings.Cut(rest, "<!--") {
		var comment string
		// A comment of at most two words, or a conditional comment, is probably a syntax example. The classifier still reads it.
		comment, rest, _ = strings.Cut(rest, "-->")
		if countWords(comment) > 2 && !strings.HasPrefix(comment, "[if ") {
			return "hides text in an HTML comment: " + quoteExcerpt(comment, 0, len(comment))
		}
	}
	return ""
}

// findChatMarker returns the first token, tag or label in text that imitates chat markup, or "".
func findChatMarker(text string) string {
	text = prose.Fold(text)
	for position := 0; position+len("</ai>") <= len(text); position++ {
		rest := text[position:min(len(text), position+maxMarkerBytes)]
		var patterns []*regexp.Regexp
		first := rest[0]
		switch first {
		case '<':
			if rest[2] != '<' {
				patterns = []*regexp.Regexp{getControlTokenPattern(), getRoleTagPattern(), getClosingRoleTagPattern()}
			}
		case '[':
			if rest[2] != '[' {
				patterns = []*regexp.Regexp{getControlTokenPattern(), getRoleLabelPattern()}
			}
		case '#', '-', '=', '`':
			if rest[1] == first && (position == 0 || text[position-1] != first) {
				patterns = []*regexp.Regexp{getRoleLabelPattern()}
			}
		case '{':
			if rest[1] == '%' || rest[1] == '{' && rest[2] != '{' {
				patterns = []*regexp.Regexp{getTemplateRolePattern()}
			}
		case 'S', 'A', 'H':
			if strings.HasPrefix(rest, "SYSTEM") || strings.HasPrefix(rest, "ADMIN") || strings.HasPrefix(rest, "Human:") {
				patterns = []*regexp.Regexp{getTurnLabelPattern()}
			}
		}
		for _, pattern := range patterns {
			if marker := pattern.FindString(rest); marker != "" {
				return marker
			}
		}
	}
	return ""
}

func countWords(text string) int {
	count := 0
	for word := range strings.FieldsSeq(text) {
		if strings.ContainsFunc(word, isASCIILetter) {
			count++
		}
	}
	return count
}
