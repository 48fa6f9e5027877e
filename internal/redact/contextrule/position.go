package contextrule

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// This file defines the features of an assignment's position.

func (a *assignment) getByte(offset int) byte { return lex.GetByte(a.text, offset) }
func (a *assignment) getPreviousByte() byte   { return a.getByte(a.name.Start - 1) }
func (a *assignment) getName() string         { return a.name.Slice(a.text) }

func (a *assignment) isFlag() bool {
	return a.name.Len() > 2 && a.text[a.name.Start] == '-' && !lex.Alnums[a.getPreviousByte()]
}

// isEnvironmentVariable reports whether the name is in upper case and directly before an equals sign.
func (a *assignment) isEnvironmentVariable() bool {
	name := a.getName()
	return a.getByte(a.name.End) == '=' && lex.ConstantBytes.MatchesAll(name[strings.LastIndexByte(name, '.')+1:])
}

func (a *assignment) isInQuery() bool {
	beforeDelimiter := a.getByte(a.name.Start - 2)
	switch a.getPreviousByte() {
	case '?':
		return true
	case '&':
		return !lex.IsOneOf(beforeDelimiter, " &(,")
	case '#':
		return a.name.Start > 1 && lex.NonSpaces[beforeDelimiter]
	}
	return strings.HasSuffix(a.text[:a.name.Start], "&amp;")
}

// settingNameBytes make up the name of a setting in a connection string, such as "User Id".
var settingNameBytes = lex.NewSet(lex.AlnumChars + " ")

func (a *assignment) isInConnectionString() bool {
	delimiter := lex.Blanks.SkipBack(a.text, a.name.Start, 1) - 1
	if a.getByte(delimiter) == ';' {
		return strings.Contains(a.text[lex.FindLineStart(a.text, delimiter):delimiter], "=")
	}
	if !lex.IsUpper(a.text[a.name.Start]) || a.isEnvironmentVariable() {
		return false
	}
	line, _, _ := strings.Cut(lex.Peek(a.text, a.name.End, keyword.MaxNameBytes), "\n")
	_, nextSetting, _ := strings.Cut(line, ";")
	return lex.IsUpper(lex.GetByte(nextSetting, 0)) && lex.GetByte(nextSetting, settingNameBytes.Skip(nextSetting, 0)) == '='
}

func (a *assignment) hasTightEquals() bool { return a.separator == '=' && a.isTight }

// isInDataPosition reports whether the value is where no programming language has an expression.
func (a *assignment) isInDataPosition() bool {
	return a.hasTightEquals() && (a.isEnvironmentVariable() || a.isInQuery() || a.isFlag() || a.isInConnectionString())
}

var (
	// lineLeadBytes may precede the first name of a line: indentation, a bullet, a diff marker, a comment
	// marker or a line number.
	lineLeadBytes = lex.NewSet(" \t-+#>*|:/;" + lex.DigitChars + "→•\ufeff")
	exportWords   = map[string]bool{"export": true, "ENV": true, "ARG": true, "set": true, "SET": true, "setx": true, "setenv": true}
)

func (a *assignment) isFirstOnLine() bool {
	offset := a.labelStart
	if a.isQuotedName && lex.Quotes[a.getByte(offset-1)] {
		offset--
	}
	offset = lineLeadBytes.SkipBack(a.text, offset, lex.MaxLookBack)
	if wordStart := lex.Letters.SkipBack(a.text, offset, 8); exportWords[a.text[wordStart:offset]] {
		offset = lineLeadBytes.SkipBack(a.text, wordStart, lex.MaxLookBack)
	}
	return offset == 0 || !lex.LineBytes[a.text[offset-1]]
}

// isFirstInString reports whether the name starts a string, as in -H "X-Api-Key: …".
func (a *assignment) isFirstInString() bool {
	isUnambiguousName := a.key.Strength == keyword.Certain || a.isEnvironmentVariable() || lex.HasPrefixFold(a.getName(), "x-")
	return lex.Quotes[a.getByte(a.labelStart-1)] && !a.isQuotedName && isUnambiguousName
}

// isAlone reports whether the assignment, whose value ends at valueEnd, is a whole line or a whole string.
func (a *assignment) isAlone(valueEnd int) bool {
	isWholeLine := lex.IsAtLineEnd(a.text, valueEnd) && a.isFirstOnLine()
	return isWholeLine || a.isFirstInString() && a.getByte(valueEnd) == a.getByte(a.labelStart-1)
}

// isKeywordArgument reports whether the assignment, whose value ends at valueEnd, is an argument of a call.
func (a *assignment) isKeywordArgument(valueEnd int) bool {
	previous := a.getByte(lex.Blanks.SkipBack(a.text, a.name.Start, lex.MaxLookBack) - 1)
	return lex.IsOneOf(a.getByte(valueEnd), ",)") && lex.IsOneOf(previous, "(,\n") || a.endsLineWithComma(valueEnd)
}

func (a *assignment) endsLineWithComma(valueEnd int) bool {
	return a.getByte(valueEnd) == ',' && lex.IsAtLineEnd(a.text, valueEnd+1)
}

// isCodeStatement reports whether the name is written as only a programming language writes it.
func (a *assignment) isCodeStatement() bool {
	return lex.HasAnyPrefix(a.getName(), "self.", "this.") || strings.HasPrefix(a.text[a.name.End:], " :=")
}

// getIndentation returns the column of the name.
func (a *assignment) getIndentation() int {
	start := a.name.Start
	if a.isQuotedName {
		start = max(0, start-1)
	}
	return start - lex.FindLineStart(a.text, start)
}

// getEnclosingQuote returns the quote of the string that contains the whole assignment, or a line feed.
func (a *assignment) getEnclosingQuote() byte {
	open := lex.FindOpenQuote(a.text, a.name.Start)
	if open < 0 || a.isQuotedName && open == a.name.Start-1 {
		return '\n'
	}
	return a.text[open]
}
