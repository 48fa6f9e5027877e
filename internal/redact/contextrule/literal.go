package contextrule

import (
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/known"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

var (
	literalPrefixes = lex.NewWordSet(`b r u f n e l br rb u8 @ $ r#`)
	// concatenationBytes are between two literals that form one string.
	concatenationBytes = lex.NewSet(lex.SpaceChars + `+\`)
	separatorBytes     = lex.NewSet(" :=")
)

// findOpeningQuote returns the offset of the quote of a literal at start, after any prefix, or -1.
func findOpeningQuote(text string, start int) int {
	for size := range 3 {
		if lex.Quotes[lex.GetByte(text, start+size)] && (size == 0 || literalPrefixes.Contains(text[start:start+size])) {
			return start + size
		}
	}
	return -1
}

// findLiteral returns the content of the literal whose quote is at open, and the offset after the
// literal. A literal that is not closed ends with its line.
func findLiteral(text string, open int) (content lex.Range, end int) {
	if fence := lex.Peek(text, open, 3); strings.Count(fence, fence[:1]) == 3 {
		if size := strings.Index(lex.Peek(text, open+3, maxLiteralBytes), fence); size >= 0 {
			return lex.NewRange(open+3, open+3+size), open + size + 6
		}
	}
	content = lex.NewRange(open+1, lex.FindClosingQuote(text, open))
	if isPowerShellEscape(text, content.End) {
		content.End = max(content.End, lex.FindClosingQuote(text[:lex.LineBytes.SkipUpTo(text, content.End, maxConstructBytes)], content.End))
	}
	if content.End >= 0 {
		endsStatement := lex.IsOneOf(lex.GetByte(text, content.End+1), ",;)\r\n\x00")
		if endsStatement && content.Len() < maxLiteralBytes || !strings.Contains(content.Slice(text), "\n") {
			return content, content.End + 1
		}
	}
	content.End = lex.FindLineEnd(text, content.Start)
	// A raw string can end with a backslash.
	if size := strings.LastIndexByte(content.Slice(text), text[open]); size >= 0 {
		content.End = content.Start + size
		return content, content.End + 1
	}
	return content, content.End
}

// isPowerShellEscape reports whether a backtick escapes the double quote at offset.
func isPowerShellEscape(text string, offset int) bool {
	return offset > 0 && text[offset-1:offset+1] == "`\"" && !lex.IsOneOf(lex.GetByte(text, offset+1), " ,;)}\r\n\x00")
}

// readLiteral reads the value at start if it is a literal.
func (a *assignment) readLiteral(start int) int {
	open := findOpeningQuote(a.text, start)
	if open < 0 {
		return 0
	}
	content, end := findLiteral(a.text, open)
	if a.isEndOfEnclosingString(open, content) {
		return 0
	}
	isOnlyScheme := content.Len() > 0 && SkipScheme(a.text[:content.End], content.Start) == content.End
	if next := a.findConcatenatedLiteral(end); isOnlyScheme && next >= 0 {
		content, end = findLiteral(a.text, next) // "Bearer " + "…"
	}
	if !a.isSecretLiteral(content.Slice(a.text)) {
		// A truncated literal appears to continue to some later quote.
		end = lex.LineBytes.SkipUpTo(a.text, content.Start, maxConstructBytes)
		firstLine := a.text[content.Start:end]
		if end >= content.End || !shape.LooksSecret(firstLine) || !a.isSecretLiteral(firstLine) {
			return 0
		}
		content.End = end
	}
	a.maskValue(content.Start, content.End)
	return a.readContinuations(end, a.text[open])
}

// isEndOfEnclosingString reports whether the quote at open closes the string that contains the name, as
// in "password=" + password. content is the literal that the quote would open.
func (a *assignment) isEndOfEnclosingString(open int, content lex.Range) bool {
	first := a.getByte(content.Start)
	if lex.Alnums[first] || a.isQuotedName {
		return false
	}
	if lex.HasAnyPrefix(a.text[content.Start:], " + ", ", ", ")\n") {
		return true
	}
	outer := lex.FindOpenQuote(a.text, a.name.Start)
	if outer < 0 || a.text[outer] != a.text[open] {
		return false
	}
	isConcatenation := first == '+' && a.getByte(content.End-1) == '+'
	return isConcatenation || lex.IsOneOf(first, " ,);}]\r\n\x00") || !shape.LooksSecret(content.Slice(a.text))
}

// findConcatenatedLiteral returns the offset of the quote of a literal that is concatenated at offset, or -1.
func (a *assignment) findConcatenatedLiteral(offset int) int {
	next := concatenationBytes.SkipUpTo(a.text, offset, lex.MaxLookBack)
	if next == offset || !lex.Quotes[a.getByte(next)] {
		return -1
	}
	return next
}

// readContinuations masks the further literals in which a long secret continues after end.
func (a *assignment) readContinuations(end int, quote byte) int {
	for {
		open := a.findConcatenatedLiteral(end)
		if open < 0 || a.text[open] != quote {
			return end
		}
		content, nextEnd := findLiteral(a.text, open)
		isName := lex.IsOneOf(a.getByte(lex.Blanks.Skip(a.text, nextEnd)), ":=")
		if isName || !isKeyFragment(content.Slice(a.text)) {
			return end
		}
		a.findings.MaskSecret(a.text, content.Start, content.End, finding.Assignment)
		end = nextEnd
	}
}

func isKeyFragment(value string) bool {
	return len(value) >= known.MinSecretBytes && shape.RandomBytes.MatchesAll(value) && (!shape.IsNaturalLanguage(value) || shape.LooksSecret(value))
}

// readJSONInCSV reads a member of JSON inside a CSV field, whose quotes are doubled.
func (a *assignment) readJSONInCSV() (end int, isEmbedded bool) {
	const quote = `""`
	separator := lex.SkipPrefix(a.text, a.name.End, quote)
	open := separatorBytes.SkipUpTo(a.text, separator, 4)
	start := lex.SkipPrefix(a.text, open, quote)
	if separator == a.name.End || open == separator || start == open {
		return 0, false
	}
	size := strings.Index(lex.Peek(a.text, start, 2*maxConstructBytes), quote)
	if size < 0 || !a.isSecretLiteral(a.text[start:start+size]) {
		return 0, true
	}
	return a.maskValue(start, start+size), true
}

// isSecretLiteral classifies the content of a literal. Source code also assigns labels, variable names
// and templates to the name of a secret.
func (a *assignment) isSecretLiteral(value string) bool {
	isPassword := a.key.Has(keyword.Password)
	if start := SkipScheme(value, 0); start > 0 && !isPassword && !shape.IsProse(value) {
		value = value[start:]
	}
	if shape.IsSubstitute(value) || shape.IsPattern(value) || IsPublicValue(value, a.key) {
		return false
	}
	isData := a.isQuotedName && a.separator == ':' || a.isInDataPosition()
	switch {
	case a.key.Has(keyword.Configured):
		return !a.needsEvidence || shape.LooksSecret(value) || lex.Digits.CountIn(value) >= known.MinSecretBytes
	case a.key.Strength == keyword.Weak:
		return a.isSecretOfWeakName(value)
	case a.needsEvidence || a.key.Strength == keyword.Ambiguous && !isData:
		return HasSecretShape(value) || a.isPIN(value)
	case a.key.Has(keyword.Cookie) && strings.Contains(value, "="):
		return true
	case a.isOwnName(value) || isRuleList(value) || shape.IsLocator(value) || shape.IsPath(value) && (!isPassword || shape.HasCommonSegment(value)):
		return false
	case a.key.Strength < keyword.Certain:
		return isPlausibleToken(value, isPassword)
	case isPassword:
		return !a.names.IsDescription(value, a.key) && (!shape.IsProse(value) || !lex.IsUpper(value[0]))
	}
	return len(value) >= 3 && !shape.IsProse(value) && !a.names.IsDescription(value, a.key)
}

// HasSecretShape reports whether value is a secret under a name or in a position that is ambiguous by itself.
func HasSecretShape(value string) bool {
	if !strings.ContainsAny(value, "._") && shape.Classify(value) == shape.Passphrase {
		return true
	}
	return shape.LooksSecret(value) && !shape.IsSecretName(value) && !shape.IsSnakeCaseIdentifier(value) && !shape.IsNumberedResource(value) &&
		!shape.IsTimestamp(value) && !shape.IsTechnicalIdentifier(value) && !shape.IsSymbolicName(value) && !strings.Contains(value, `\u`)
}

// IsPublicValue reports whether value is a version, a time, a file name, the working directory, the
// address of a contract or the id of a request, which some secret names also have.
func IsPublicValue(value string, key keyword.Info) bool {
	if key.Has(keyword.WorkingDirectory) && shape.IsPath(value) || key.Has(keyword.Token) && shape.IsChainAddress(value) {
		return true
	}
	if shape.IsTimestamp(value) && !key.Has(keyword.Configured) && (!key.Has(keyword.Password) || len(value) > len(time.DateOnly)) {
		return true
	}
	if !key.Has(keyword.Password) && !key.Has(keyword.Configured) && shape.IsKeyFileName(value) {
		return true
	}
	if key.Has(keyword.Idempotency) && shape.Classify(value) == shape.UUID {
		return true
	}
	return shape.IsVersion(value) && (!key.Has(keyword.Password) || !lex.Digits[value[0]] || len(value) < 6)
}

// isPlausibleToken classifies a literal under a name, such as "token", that has other meanings too.
func isPlausibleToken(value string, isPassword bool) bool {
	isPhrase := !lex.NonSpaces.MatchesAll(value) && shape.IsNaturalLanguage(value)
	isConstantName := shape.IsSecretName(value) && (strings.ContainsAny(value, "._/") || lex.IsUpper(value[0]))
	switch {
	case len(value) < known.MinSecretBytes || lex.Alnums.CountIn(value) < 3 || isConstantName:
		return false
	case isPassword:
		return !shape.IsProse(value) && !syntaxWords.Contains(value)
	}
	return !isPhrase && !shape.IsOrdinaryTerm(value)
}

// isSecretOfWeakName accepts more values if a name such as "key" is a flag, a variable or a URL parameter.
func (a *assignment) isSecretOfWeakName(value string) bool {
	key := a.key
	if lex.HasSuffixFold(a.getName(), "key") && (a.isInQuery() || a.isFlag()) {
		key.Traits |= keyword.AcceptsHex
	}
	return key.AcceptsRandom(value) || key.Has(keyword.AcceptsHex) && a.isInDataPosition() && shape.IsNumberedKey(value)
}

func (a *assignment) isPIN(value string) bool {
	isNumber := len(value) >= 4 && lex.Digits.MatchesAll(value) && value[0] != '0'
	return isNumber && !a.key.Has(keyword.Count) && !a.needsEvidence && lex.ContainsFold(a.getName(), "pin")
}

// isRuleList reports whether value is words that bars join, as validation rules and union types are.
func isRuleList(value string) bool {
	first, _, isList := strings.Cut(value, "|")
	return isList && lex.Lowers.MatchesAll(first) && shape.IsCommonWord(first) && shape.IsNaturalLanguage(value)
}

// isOwnName reports whether value is a symbolic name or another spelling of the name, as in envPassword = "DB_PASSWORD".
func (a *assignment) isOwnName(value string) bool {
	if shape.IsSymbolicName(value) && !a.isEnvironmentVariable() || a.key.Has(keyword.Resource) && shape.IsStoredSecretName(value) {
		return true
	}
	if !shape.IsSecretName(value) || a.isEnvironmentVariable() && !lex.HasPrefixFold(value, "x-") {
		return false
	}
	isVariableName := lex.ConstantBytes.MatchesAll(value) && strings.Contains(value, "_")
	isSettingPath := strings.Contains(value, ".") && lex.Digits.CountIn(value) == 0
	if isVariableName || isSettingPath || lex.HasPrefixFold(value, "x-") {
		return true
	}
	var nameBuffer, valueBuffer [2 * keyword.MaxNameBytes]byte
	nameWords := lex.ViewString(keyword.AppendCanonical(nameBuffer[:0], a.getName()))
	valueWords := lex.ViewString(keyword.AppendCanonical(valueBuffer[:0], value))
	// client_secret = "secret" is a weak secret, and not a constant.
	isWeakSecret := a.key.Strength == keyword.Certain && valueWords == "secret" && nameWords != valueWords && lex.IsLower(a.getByte(a.name.Start))
	return !isWeakSecret && strings.Contains(nameWords, valueWords)
}
