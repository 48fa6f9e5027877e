package contextrule

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

// This file reads the values that follow their name in a list or in a call.

var itemSeparatorBytes = lex.NewSet(lex.SpaceChars + `"'\`)

// readNextListItem reads the value of a flag from the next item of a list, or from a continuation line.
func (a *assignment) readNextListItem() int {
	if !a.isFlag() {
		return 0
	}
	start := itemSeparatorBytes.SkipUpTo(a.text, a.name.End, lex.MaxLookBack)
	between := a.text[a.name.End:start]
	isInFlowList := lex.IsOneOf(a.getByte(lex.Blanks.SkipBack(a.text, a.name.Start, 1)-1), "[,")
	switch {
	case strings.HasPrefix(a.text[start:], listItemPrefix) && strings.Contains(between, "\n"):
		start += len(listItemPrefix)
	case strings.HasPrefix(a.text[a.name.End:], ", ") && isInFlowList:
		start += len(", ")
	case lex.HasAnyPrefix(between, "\\\n", "\\\r"):
		start = lex.Spaces.Skip(a.text, a.name.End+1)
	default:
		return 0
	}
	if lex.HasAnyPrefix(a.text[start:], "-", `"-`, "'-") {
		return 0
	}
	item := *a
	item.separator = ' '
	return item.readValue(start)
}

// readNextArgument reads the literal after a quoted name and a comma, as in setenv("TOKEN", "…").
func (a *assignment) readNextArgument(offset int) int {
	if !lex.Quotes[a.getPreviousByte()] {
		return 0
	}
	start := lex.Spaces.SkipUpTo(a.text, offset, lex.MaxLookBack)
	start = lex.SkipPrefix(a.text, lex.SkipPrefix(a.text, start, "default="), "value=")
	open := findOpeningQuote(a.text, start)
	if open < 0 || a.isFlag() && a.getByte(open+1) == '-' {
		return 0
	}
	size := lex.FindClosingQuote(lex.Peek(a.text, open, maxConstructBytes), 0)
	value := a.text[open+1 : open+max(1, size)]
	isFirstArgument := a.getByte(lex.Spaces.SkipBack(a.text, a.name.Start-1, lex.MaxLookBack)-1) == '('
	isLastArgument := size > 0 && a.getByte(open+size+1) == ')'
	isPair := a.key.Strength == keyword.Certain && (isFirstArgument && isLastArgument || SkipScheme(value, 0) > 0)
	isNameList := lex.Digits.CountIn(value) <= 2 && (shape.IsNaturalLanguage(value) || strings.Contains(value, "_"))
	if isNameList && !isPair && !a.isFlag() {
		return 0
	}
	isFlagValue := a.isFlag() && !isFirstArgument
	a.needsEvidence = !isPair && !isFlagValue || a.isOwnName(value) || isPair && shape.IsCommonPhrase(value) && SkipScheme(value, 0) == 0
	return a.readLiteral(start)
}

// loginAnchors end the names of calls that take a user and a password.
var loginAnchors = []string{"auth(", "auth=(", "auth = (", "login(", "credential(", "credentials(", "userpassword(", "authentication(", "getconnection(", "wifi.begin(", "wlan.connect("}

// findLoginCall masks the password among the literals of a call, as in auth=("user", "…").
func (s *Scanner) findLoginCall(text string, offset int) int {
	first := lex.Spaces.SkipUpTo(text, offset+strings.IndexByte(text[offset:], '(')+1, maxIndentBytes)
	size := strings.IndexAny(lex.Peek(text, first, keyword.MaxNameBytes), ",()\n")
	if size <= 0 || text[first+size] != ',' {
		return first
	}
	second := lex.Spaces.SkipUpTo(text, first+size+1, maxIndentBytes)
	open := findOpeningQuote(text, second)
	if open < 0 {
		return first
	}
	content, end := findLiteral(text, open)
	hasThirdArgument := lex.GetByte(text, end) == ','
	a := s.newPasswordAssignment(text, offset)
	a.needsEvidence = !lex.Quotes[text[first]] || hasThirdArgument || shape.SamplePasswords.Contains(content.Slice(text))
	a.readLiteral(second)
	if hasThirdArgument {
		a.readLiteral(lex.Spaces.SkipUpTo(text, end+1, maxIndentBytes))
	}
	return end
}
