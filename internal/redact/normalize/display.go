package normalize

import (
	"strings"
	"unicode/utf8"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// Display is the formatting that terminals and editors add: color codes, invisible characters, and
// Unicode punctuation and box drawing, which it decodes to ASCII.
var Display = &Encoding{findDisplayEscape, selectWholeText, strings.NewReplacer()}

// TerminalEscape starts a terminal control sequence.
const TerminalEscape = 0x1b

// nonDisplayLeads excludes the first bytes of the escapes of Display.
var nonDisplayLeads = lex.NewSet("\x1b\xc2\xd8\xe2\xe3\xef").Complement()

func findDisplayEscape(text string, start int) escape {
	for offset := nonDisplayLeads.Skip(text, start); offset < len(text); offset = nonDisplayLeads.Skip(text, offset+1) {
		if text[offset] == TerminalEscape {
			if size := measureControlSequence(text[offset:]); size > 0 {
				return escape{offset, size, omitted}
			}
			continue
		}
		r, size := utf8.DecodeRuneInString(text[offset:])
		if ascii := foldPunctuation(r); ascii != r {
			return escape{offset, size, ascii}
		}
	}
	return escape{offset: len(text)}
}

var controlParameterBytes = lex.NewSet(lex.DigitChars + ";:?")

// measureControlSequence returns the length of the color or cursor sequence that text starts with, or 0.
func measureControlSequence(text string) int {
	end := controlParameterBytes.SkipUpTo(text, 2, 32)
	if lex.GetByte(text, 1) == '[' && lex.Letters[lex.GetByte(text, end)] {
		return end + 1
	}
	return 0
}

// foldPunctuation returns the ASCII equivalent of r, omitted if r is invisible, or r if it is neither.
func foldPunctuation(r rune) rune {
	switch r {
	case '“', '”', '„', '«', '»', '「', '」', '『', '』':
		return '"'
	case '‘', '’', '‚', '‹', '›':
		return '\''
	case '\u00a0', '\u2002', '\u2003', '\u2007', '\u2009', '\u202f', '\u3000':
		return ' '
	case '\u00ad', '\u200b', '\u200c', '\u200d', '\u200e', '\u200f', '\u2060', '\ufeff':
		return omitted
	case '│', '┃', '║', '┆', '┊', '╎':
		return '|'
	case '→', '⇒', '➜', '⟶', '▸', '►':
		return '>'
	case '。':
		return '.'
	case '、', '،':
		return ','
	case '【':
		return '['
	case '】':
		return ']'
	case '∶', '꞉':
		return ':'
	}
	const fullwidthOffset = '！' - '!'
	switch {
	case '─' <= r && r <= '╿':
		return '-'
	case '！' <= r && r <= '～':
		return r - fullwidthOffset
	}
	return r
}
