package contextrule

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

// This file finds the end of a value without quotes.

func (a *assignment) readUnquotedValue(start int) int {
	if end, isHeader := a.readHeaderValue(start); isHeader {
		return end
	}
	end := a.findWordEnd(start, start+maxSampleBytes)
	if end == start {
		return 0
	}
	value := unquotedValue{a, a.text[start:end], end}
	next := lex.Blanks.SkipUpTo(a.text, end, 4)
	switch {
	case value.isTypeAnnotation(next):
		start = lex.Blanks.SkipUpTo(a.text, next+1, 4)
		return max(a.readLiteral(start), a.readWrappedLiteral(start))
	case value.isYAMLProperty():
		if lex.HasAnyPrefix(value.word, "!!", "&") {
			return a.readValue(end + 1)
		}
		return 0 // a custom tag, such as !Ref, refers to a value elsewhere
	case !value.isSecret():
		return a.readWrappedLiteral(start)
	case value.isMessage():
		return 0
	}
	end = a.findPhraseEnd(start, a.extendPastSample(start, end))
	if phrase := a.text[start:end]; !a.isInDataPosition() && (shape.IsProse(phrase) || shape.IsStatusMessage(phrase)) {
		return 0
	}
	return a.maskValue(start, end)
}

// extendPastSample returns the real end of a word that findWordEnd may have truncated at maxSampleBytes.
func (a *assignment) extendPastSample(start, end int) int {
	if end < start+maxSampleBytes-lex.MaxClosers {
		return end
	}
	return a.findWordEnd(start, len(a.text))
}

var calleeBytes = lex.NewSet(lex.AlnumChars + "_.:[]& ")

// readWrappedLiteral reads a value such as Secret::new("…").
func (a *assignment) readWrappedLiteral(start int) int {
	open := calleeBytes.SkipUpTo(a.text, start, 48)
	isLookup := lex.HasAnySuffix(a.text[start:open], "get", "Get", "getItem", "getParameter", "FormValue", "getElementById", "_name", "Name")
	if a.getByte(open) != '(' || a.key.Strength < keyword.Likely || isLookup {
		return 0
	}
	isConversion := lex.HasAnySuffix(a.text[start:open], "[]byte", "SecretStr", "String::from")
	a.needsEvidence = !isConversion
	return a.readLiteral(lex.SkipPrefix(a.text, open+1, "default="))
}

// findEnclosureEnd returns the end of the line, or of the string that contains the name, before limit.
func (a *assignment) findEnclosureEnd(start, limit int) int {
	text := a.text[:min(len(a.text), limit)]
	quote := a.getEnclosingQuote()
	end := start
	for end < len(text) && lex.LineBytes[text[end]] && text[end] != quote && !a.isEscapedTerminator(end, quote) {
		end++
	}
	return lex.Blanks.SkipBack(text, end, end-start)
}

// isEscapedTerminator reports whether an escaped quote or line break at offset ends the value.
func (a *assignment) isEscapedTerminator(offset int, enclosingQuote byte) bool {
	if a.text[offset] != '\\' {
		return false
	}
	isInString := enclosingQuote != '\n'
	escaped := a.getByte(offset + 1)
	if lex.IsOneOf(escaped, "nrt") {
		nameEnd := lex.WordBytes.SkipUpTo(a.text, offset+2, keyword.MaxNameBytes)
		isBeforeAssignment := nameEnd > offset+4 && lex.IsOneOf(a.getByte(nameEnd), "=:")
		isAfterEscape := a.getByte(a.name.Start-2) == '\\'
		return isInString || isAfterEscape || isBeforeAssignment
	}
	return lex.Quotes[escaped] && (isInString || !lex.Alnums[a.getByte(offset+2)])
}

// wordContext is the position of an unquoted word, which determines the bytes that end it.
type wordContext struct {
	enclosingQuote                  byte
	isInQuery, isInConnectionString bool
	// isWholeLine is true if the assignment starts its line and is not inside a string.
	isWholeLine bool
	// mayPrecedePair is true if another name=value pair can follow without a blank.
	mayPrecedePair bool
}

// findWordEnd returns the end of the word at start, before limit.
func (a *assignment) findWordEnd(start, limit int) int {
	text := a.text[:min(len(a.text), limit)]
	end := lex.TokenBytes.Skip(text, start)
	if end == len(text) || lex.Spaces[text[end]] && (text[end] != ' ' || !a.isTight) {
		return end
	}
	context := wordContext{
		enclosingQuote:       a.getEnclosingQuote(),
		isInQuery:            a.isTight && a.isInQuery(),
		isInConnectionString: a.hasTightEquals() && a.isInConnectionString(),
	}
	context.isWholeLine = context.enclosingQuote == '\n' && a.isFirstOnLine()
	isEnvFileLine := a.isEnvironmentVariable() && context.isWholeLine
	context.mayPrecedePair = a.isTight && !a.isFlag() && (!isEnvFileLine || strings.Contains(lex.Peek(text, end, maxSampleBytes), ";"))
	for end < len(text) && !a.isWordTerminator(text, end, context) {
		if isEscapedDelimiter(text[end:], context) {
			end++
		}
		end++
	}
	hasStatementEnd := !isEnvFileLine && lex.IsOneOf(a.getByte(end-1), ",;")
	isWholeValue := context.isWholeLine && lex.IsAtLineEnd(text, end) && !hasStatementEnd
	if isWholeValue || context.isInConnectionString && lex.GetByte(text, end) == ';' {
		return end
	}
	return lex.TrimClosers(text, start, end)
}

func isEscapedDelimiter(rest string, context wordContext) bool {
	return lex.HasAnyPrefix(rest, `\ `, `\;`, `\,`, `\&`) || context.isInConnectionString && strings.HasPrefix(rest, ";;")
}

func (a *assignment) isWordTerminator(text string, offset int, context wordContext) bool {
	rest := text[offset:]
	switch c := rest[0]; {
	case c == ' ' && context.isInConnectionString:
		return !strings.Contains(text[offset:lex.LineBytes.SkipUpTo(text, offset, keyword.MaxNameBytes/2)], ";")
	case lex.Spaces[c] || c == context.enclosingQuote || a.isEscapedTerminator(offset, context.enclosingQuote):
		return true
	case context.isInQuery && (lex.IsOneOf(c, `&"<`) || c == '#' && isFragmentStart(text, offset+1)):
		return true
	case context.isInConnectionString && c == ';':
		return !strings.HasPrefix(rest, ";;") && isSettingBoundary(text, offset+1)
	case lex.IsOneOf(c, "&;,") || c == '?' && a.getPreviousByte() == ';':
		return context.mayPrecedePair && isPairStart(text, offset+1)
	}
	return lex.HasAnyPrefix(rest, ")](", "<br") || !context.isWholeLine && strings.HasPrefix(rest, "</")
}

// isPairStart reports whether another name and its separator start at offset.
func isPairStart(text string, offset int) bool {
	name := text[offset:lex.NameBytes.SkipUpTo(text, offset, 40)]
	separator := lex.GetByte(text, offset+len(name))
	switch {
	case name == "amp":
		return separator == ';'
	case name == "" || !lex.IsOneOf(separator, "=:"):
		return false
	case len(name) == 1:
		return text[offset-1] == '&' && lex.IsLower(name[0])
	}
	return shape.IsNaturalLanguage(name) && !lex.Digits[name[0]]
}

// isSettingBoundary reports whether the next setting of a connection string, or nothing, starts at offset.
func isSettingBoundary(text string, offset int) bool {
	next := lex.GetByte(text, offset)
	return !lex.Alnums[next] && !shape.PasswordSymbols[next] || lex.GetByte(text, settingNameBytes.SkipUpTo(text, offset, 40)) == '='
}

func isFragmentStart(text string, offset int) bool {
	word := text[offset:lex.TokenBytes.SkipUpTo(text, offset, 40)]
	isSectionName := len(word) >= 3 && lex.IsLower(word[0]) && lex.Digits.CountIn(word) == 0 && shape.IsNaturalLanguage(word)
	return isSectionName || isPairStart(text, offset)
}

// findPhraseEnd extends the value text[start:end] over the words after it, if it can be a passphrase.
func (a *assignment) findPhraseEnd(start, end int) int {
	firstWord := a.text[start:end]
	if a.getByte(end) != ' ' || !a.acceptsPhrase(firstWord) {
		return end
	}
	phrase := a.text[start:a.findEnclosureEnd(start, end+maxConstructBytes)]
	for _, comment := range [...]string{" #", " //", " ;", " (", "  "} {
		phrase, _, _ = strings.Cut(phrase, comment)
	}
	rest := phrase[min(len(phrase), len(firstWord)):]
	isSyntax := strings.ContainsAny(rest, "=|\\/:") || lex.HasAnySubstring(rest, " -", "&&", lex.MarkerPrefix)
	isRemark := shape.LooksSecret(firstWord) && shape.IsProse(rest+" .")
	if isSyntax || isRemark || shape.LooksRandom(firstWord) {
		return end
	}
	return max(end, start+len(phrase))
}

// acceptsPhrase reports whether the name and the position allow a value with spaces.
func (a *assignment) acceptsPhrase(firstWord string) bool {
	isPhraseName := a.key.Has(keyword.Password) || a.key.Strength == keyword.Certain && lex.Letters.MatchesAll(firstWord)
	ownsRestOfLine := a.isFirstOnLine() || a.isFirstInString() && a.isEnvironmentVariable()
	return isPhraseName && ownsRestOfLine && a.separator != ' ' && !a.isFlag()
}
