package contextrule

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

// assignment is the name of a secret in text, and the syntax of its value. One grammar covers env
// files, YAML, TOML, INI, headers, queries, connection strings and source code.
//
// The methods that start with "read" mask what they find, and return the offset up to which they have
// masked, or 0.
type assignment struct {
	*Scanner
	text string
	name lex.Range
	// labelStart is the start of the name including its qualifier, as in "API key".
	labelStart int
	key        keyword.Info
	// separator is '=', ':' or, for a flag or a directive, ' '.
	separator byte
	// isTight is true if there is no blank on either side of the separator.
	isTight      bool
	isQuotedName bool
	// needsEvidence requires the value to look like a secret, because the syntax alone is ambiguous.
	needsEvidence bool
}

// FindAssignment masks the value that belongs to name, and returns the offset before which it need not run again.
func (s *Scanner) FindAssignment(text string, name keyword.Name) int {
	if name.Info.Strength == keyword.NotSecret && !name.Info.Has(keyword.QueryOnly) || name.Info.Has(keyword.Allowed) {
		return name.End
	}
	if lex.IsOneOf(lex.GetByte(text, name.End), "/{") {
		return name.End
	}
	a := &s.current
	*a = assignment{Scanner: s, text: text, name: name.Range, labelStart: name.LabelStart, key: name.Info}
	if a.key.Has(keyword.QueryOnly) {
		if !a.isInQuery() {
			return name.End
		}
		a.key = keyword.Info{Strength: keyword.Weak, Traits: keyword.AcceptsHex}
	}
	if end, isPair := a.readPairedValue(); isPair {
		return end
	}
	return max(name.End, a.readAfterName())
}

// newPasswordAssignment returns an assignment without a name, for a position that only a password has.
func (s *Scanner) newPasswordAssignment(text string, offset int) assignment {
	return assignment{Scanner: s, text: text, name: lex.NewRange(offset, offset), labelStart: offset, key: keyword.PasswordInfo}
}

var (
	nameClosers    = lex.NewSet("]*")
	namespaceBytes = lex.NewSet(lex.AlnumChars + "_-.:")
)

// skipNameSuffix returns the offset after the quote, array size or emphasis that closes the name.
func (a *assignment) skipNameSuffix() int {
	offset := a.name.End
	sizeEnd := lex.Digits.SkipUpTo(a.text, offset+1, 4)
	switch {
	case lex.Quotes[a.getByte(offset)] && !lex.Letters[a.getByte(offset+1)]:
		a.isQuotedName = true
		offset++
	case strings.HasPrefix(a.text[offset:], `""`) && a.getPreviousByte() == '"':
		offset += 2
	case a.getByte(offset) == '[' && a.getByte(sizeEnd) == ']':
		offset = sizeEnd + 1
	}
	return nameClosers.SkipUpTo(a.text, offset, 3)
}

// readAfterName reads the operator after the name, and then the value.
func (a *assignment) readAfterName() int {
	if end, isEmbedded := a.readJSONInCSV(); isEmbedded {
		return end
	}
	if end := a.readNextListItem(); end > 0 {
		return end
	}
	nameEnd := a.skipNameSuffix()
	operator := lex.Blanks.SkipUpTo(a.text, nameEnd, lex.MaxLookBack)
	c := a.getByte(operator)
	switch {
	case a.isComparison(operator):
		a.needsEvidence = true
		return a.readLiteral(lex.Blanks.SkipUpTo(a.text, lex.SkipPrefix(a.text, operator+2, "="), 4))
	case c == ')':
		return a.readFallback(operator + 1)
	case a.isTwoByteOperator(nameEnd, operator):
		return a.readAfterSeparator('=', nameEnd, operator+2)
	case c == ':' && strings.HasSuffix(a.text[:a.name.Start], "${"):
		return a.readShellDefault(operator + 1)
	case c == ':' && (a.isQualifiedName(operator) || a.isVerdict()):
		return 0
	case c == '=' || c == ':':
		return a.readAfterSeparator(c, nameEnd, operator+1)
	case strings.HasPrefix(a.text[operator:], "</") && a.getPreviousByte() == '>':
		return a.readAfterLabelElement(operator)
	case a.isElementName():
		return a.readElement()
	case c == '(' && (operator == nameEnd || lex.Quotes[a.getByte(operator+1)]):
		a.needsEvidence = !a.key.Has(keyword.Password) || !isSetter(a.getName())
		return a.readLiteral(operator + 1)
	}
	a.readTable()
	if c == ',' && a.isQuotedName {
		return a.readNextArgument(operator + 1)
	}
	if operator > nameEnd {
		return a.readAfterBlank(operator)
	}
	return 0
}

// isComparison reports whether the operator at offset compares the name with a value, or gives it a fallback.
func (a *assignment) isComparison(offset int) bool {
	switch lex.Peek(a.text, offset, 2) {
	case "==":
		return !a.isDataSeparator(offset)
	case "!=", "??":
		return true
	case "||":
		return a.getPreviousByte() != '|' // the header of a Jira table
	}
	return false
}

// isTwoByteOperator reports whether an assignment operator such as := or => is at offset.
func (a *assignment) isTwoByteOperator(nameEnd, offset int) bool {
	switch lex.Peek(a.text, offset, 2) {
	case "=>":
		return !a.isDataSeparator(offset)
	case "?=", "<-":
		return true
	case "->":
		return offset > nameEnd
	case ":=":
		next := a.getByte(offset + 2)
		return offset > nameEnd || lex.Spaces[next] || lex.Quotes[next]
	}
	return false
}

// isDataSeparator reports whether the equals sign at offset is one byte long whatever follows it.
func (a *assignment) isDataSeparator(offset int) bool {
	return offset == a.name.End && (a.isEnvironmentVariable() || a.isFlag() || lex.IsOneOf(a.getPreviousByte(), ";?"))
}

// isQualifiedName reports whether the colon at offset is a part of a scoped identifier, a URL or an ARN.
func (a *assignment) isQualifiedName(offset int) bool {
	isInARN := a.getPreviousByte() == ':' && strings.Contains(lex.PeekBack(a.text, offset, keyword.MaxNameBytes), "arn:")
	isInNamespace := lex.IsOneOf(a.getPreviousByte(), ":=") && shape.IsSymbolicName(a.text[a.name.Start:namespaceBytes.SkipUpTo(a.text, offset, keyword.MaxNameBytes)])
	return isInARN || isInNamespace || lex.HasAnyPrefix(a.text[offset:], "::", "://")
}

// isVerdict reports whether the name is the result of a test. The value rules still find a password after it.
func (a *assignment) isVerdict() bool { return a.getName() == "PASS" && !a.isQuotedName }

func isSetter(name string) bool {
	method := name[strings.LastIndexByte(name, '.')+1:]
	return lex.HasPrefixFold(method, "set") || lex.HasPrefixFold(method, "with") || lex.HasPrefixFold(method, "password")
}

// readFallback reads the literal in getenv("TOKEN") or "…".
func (a *assignment) readFallback(offset int) int {
	if !a.isQuotedName || !lex.HasAnyPrefix(a.text[offset:], " or ", " || ", " ?? ", " ?: ") {
		return 0
	}
	a.needsEvidence = true
	return a.readLiteral(offset + len(" or "))
}

// readAfterSeparator reads the value after the separator that ends at separatorEnd.
func (a *assignment) readAfterSeparator(separator byte, nameEnd, separatorEnd int) int {
	if strings.HasPrefix(a.text[separatorEnd:], "** ") {
		separatorEnd += len("**")
	}
	separatorEnd = skipLayoutTags(a.text, separatorEnd)
	start := lex.Blanks.SkipUpTo(a.text, separatorEnd, lex.MaxLookBack)
	a.separator = separator
	a.isTight = start == nameEnd+1
	isEmptyVariable := a.isEnvironmentVariable() && separatorEnd == nameEnd+1 && start > separatorEnd
	if isEmptyVariable && !lex.IsAtLineEnd(a.text, lex.NonSpaces.SkipUpTo(a.text, start, maxConstructBytes)) {
		return 0 // a command follows
	}
	return max(a.readValue(start), a.readChangedValue(start))
}

// readChangedValue reads the second literal of "old" -> "new", whose first literal is at start.
func (a *assignment) readChangedValue(start int) int {
	if !lex.Quotes[a.getByte(start)] {
		return 0
	}
	oldEnd := start + lex.FindClosingQuote(lex.Peek(a.text, start, maxConstructBytes), 0) + 1
	for _, arrow := range [...]string{" -> ", " => ", " > ", " to "} {
		if newStart := lex.SkipPrefix(a.text, oldEnd, arrow); newStart > oldEnd {
			return a.readLiteral(newStart)
		}
	}
	return 0
}

// readValue reads a value of any syntax at start.
func (a *assignment) readValue(start int) int {
	rest := a.text[start:]
	switch {
	case rest == "":
		return 0
	case !lex.LineBytes[rest[0]]:
		return a.readNestedValues(start)
	case a.isBlockScalarHeader(start):
		return a.readBlockScalar(lex.FindLineEnd(a.text, start))
	case strings.HasPrefix(rest, "<<") && lex.IsAtLineEnd(a.text, lex.NonSpaces.SkipUpTo(a.text, start, 24)):
		return a.readHeredoc(start)
	case lex.HasAnyPrefix(rest, `\"`, `\'`, "\\`", `\\\`, `\\"`, "&quot;", "&#"):
		return 0 // the value is read after decoding
	case findOpeningQuote(a.text, start) >= 0:
		return a.readLiteral(start)
	case rest[0] == '{' && a.isTight && a.isInConnectionString():
		return a.readBracedValue(start)
	case lex.IsOneOf(rest[0], "{[("):
		return a.readBracketedValue(start)
	}
	return a.readUnquotedValue(start)
}

// readBracedValue reads an ODBC value in braces, in which }} is an escaped brace.
func (a *assignment) readBracedValue(open int) int {
	window := a.text[:min(len(a.text), open+maxConstructBytes)]
	for end := open + 1; end < len(window); end++ {
		if window[end] != '}' {
			continue
		}
		if lex.GetByte(window, end+1) == '}' {
			end++
			continue
		}
		if value := window[open+1 : end]; len(value) <= 1 || shape.IsBlank(value) || a.isOwnName(value) {
			return 0
		}
		return a.maskValue(open+1, end)
	}
	return a.readUnquotedValue(open)
}

// readBracketedValue distinguishes a collection from a reference, and from a password that starts with a bracket.
func (a *assignment) readBracketedValue(open int) int {
	word := a.text[open:lex.NonSpaces.SkipUpTo(a.text, open, maxSampleBytes)]
	switch {
	case shape.IsReference(word) || strings.Contains(word, "](") || lex.HasAnyPrefix(word, "{{", lex.MarkerPrefix):
		return 0
	case shape.IsGeneratedPassword(word) || strings.HasPrefix(word, "[]byte("):
		return a.readUnquotedValue(open)
	case len(word) < 6 || lex.IsOneOf(word[1], "\"'])"):
		return a.readCollection(open)
	case a.isInDataPosition() || shape.LooksSecret(word) && !strings.HasSuffix(word, ","):
		return a.readUnquotedValue(open)
	}
	return a.readCollection(open)
}

// readShellDefault reads the rest of ${NAME:-value}, and of Spring's ${name:value}.
func (a *assignment) readShellDefault(start int) int {
	if lex.IsOneOf(a.getByte(start), "?+") {
		return 0
	}
	if lex.IsOneOf(a.getByte(start), "-=") {
		start++
	}
	size := strings.IndexAny(lex.Peek(a.text, start, maxConstructBytes), "}\n")
	if size <= 0 || a.text[start] == '$' || !a.isSecretLiteral(a.text[start:start+size]) {
		return 0
	}
	return a.maskValue(start, start+size)
}

// maskValue masks text[start:end], or the credentials or cookies in it, and returns end.
func (a *assignment) maskValue(start, end int) int {
	if a.key.Has(keyword.Cookie) && a.MaskCookies(a.text, start, end, finding.Assignment) {
		return end
	}
	if !a.key.Has(keyword.Password) {
		start = SkipScheme(a.text[:end], start)
	}
	a.MaskCredentials(a.text, start, end, finding.Assignment)
	return end
}
