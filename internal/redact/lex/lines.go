package lex

import "strings"

// MaxLookBack bounds backward searches, which keeps the scan of one long line linear.
const MaxLookBack = 200

// FindLineStart returns the start of the line that contains offset, at most MaxLookBack bytes before it.
func FindLineStart(text string, offset int) int { return LineBytes.SkipBack(text, offset, MaxLookBack) }

// FindLineEnd returns the offset of the first line break at or after offset, or len(text).
func FindLineEnd(text string, offset int) int { return LineBytes.Skip(text, offset) }

// FindNextLine returns the start of the line after the line break at lineEnd.
func FindNextLine(text string, lineEnd int) int {
	if GetByte(text, lineEnd) == '\r' && GetByte(text, lineEnd+1) == '\n' {
		return lineEnd + 2
	}
	return min(lineEnd+1, len(text))
}

// FindPreviousLine returns the last maxBytes of the line before the one at lineStart, which must be positive.
func FindPreviousLine(text string, lineStart, maxBytes int) Range {
	end := lineStart - 1
	if text[end] == '\n' && GetByte(text, end-1) == '\r' {
		end--
	}
	return Range{LineBytes.SkipBack(text, end, maxBytes), end}
}

// IsAtLineEnd reports whether only blanks or a # comment follow offset on its line.
func IsAtLineEnd(text string, offset int) bool {
	next := Blanks.SkipUpTo(text, offset, MaxLookBack)
	startsComment := next > offset && GetByte(text, next) == '#'
	return next == len(text) || !LineBytes[text[next]] || startsComment
}

// FindOpenQuote returns the offset of the quote that is open at offset on its line, or -1.
func FindOpenQuote(text string, offset int) int {
	open := -1
	for i := FindLineStart(text, offset); i < offset; i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case !Quotes[c]:
		case open >= 0:
			if c == text[open] {
				open = -1
			}
		case !isApostrophe(text, i):
			open = i
		}
	}
	return open
}

func isApostrophe(text string, offset int) bool {
	return text[offset] == '\'' && Alnums[GetByte(text, offset-1)] && Alnums[GetByte(text, offset-2)]
}

// ShellQuoteEscapes are the two ways to write a single quote inside a single-quoted shell word.
var ShellQuoteEscapes = [...]string{`'\''`, `'"'"'`}

// FindClosingQuote returns the offset of the quote that closes the one at open, or -1. A quote is
// escaped by a backslash, by doubling as in SQL and YAML, or by one of ShellQuoteEscapes.
func FindClosingQuote(text string, open int) int {
	quote := text[open]
	for i := open + 1; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] != quote:
		case GetByte(text, i+1) == quote && i > open+1:
			i++
		case strings.HasPrefix(text[i:], ShellQuoteEscapes[0]):
			i += len(ShellQuoteEscapes[0]) - 1
		case strings.HasPrefix(text[i:], ShellQuoteEscapes[1]):
			i += len(ShellQuoteEscapes[1]) - 1
		default:
			return i
		}
	}
	return -1
}

// TrimQuotes returns r without the blanks and the pair of quotes around it.
func TrimQuotes(text string, r Range) Range {
	r.Start = Blanks.Skip(text[:r.End], min(r.Start, r.End))
	r.End = Blanks.SkipBack(text, r.End, r.Len())
	if r.Len() >= 2 && Quotes[text[r.Start]] && text[r.End-1] == text[r.Start] {
		return Range{r.Start + 1, r.End - 1}
	}
	return r
}

// MaxClosers is the number of punctuation bytes after a word that TrimClosers removes at most.
const MaxClosers = 8

// TrimClosers returns end without the trailing punctuation that belongs to the text around text[start:end].
func TrimClosers(text string, start, end int) int {
	const maxWordBytes = 256
	for floor := max(start, end-MaxClosers); end > floor; end-- {
		word := text[max(start, end-maxWordBytes):end]
		last := word[len(word)-1:]
		bracket := strings.Index(")]}>", last)
		if bracket >= 0 && strings.Count(word, "([{<"[bracket:bracket+1]) >= strings.Count(word, last) {
			break
		}
		if bracket < 0 && (!IsOneOf(last[0], ",;.:\"'`") || strings.HasSuffix(word, "...")) {
			break
		}
	}
	return end
}
