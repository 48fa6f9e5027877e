package prose

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/swar"
)

// LocatedRune is a character and the offsets of its encoding.
type LocatedRune struct {
	Rune       rune
	Start, End int
}

// FindNonASCIIRunes yields each character of raw JSON that is outside ASCII or is written as a \u escape.
func FindNonASCIIRunes(json string) iter.Seq[LocatedRune] {
	return func(yield func(LocatedRune) bool) {
		for start := skipPlainASCII(json, 0); start < len(json); {
			r, size := utf8.DecodeRuneInString(json[start:])
			if r == '\\' {
				r, size = rawjson.DecodeEscape(json[start:])
			}
			if !yield(LocatedRune{r, start, start + size}) {
				return
			}
			start = skipPlainASCII(json, start+size)
		}
	}
}

// skipPlainASCII returns the offset of the first byte at or after position that is not ASCII or that starts a
// \u escape. It tests eight bytes at a time.
func skipPlainASCII(text string, position int) int {
	for ; position+9 <= len(text); position += 8 {
		b := text[position : position+9]
		word := swar.Load64(b)
		// A byte of mismatch is zero where a backslash precedes a "u".
		mismatch := (word ^ swar.LowBits*'\\') | (swar.Load64(b[1:]) ^ swar.LowBits*'u')
		if (word|(mismatch-swar.LowBits)&^mismatch)&swar.HighBits != 0 {
			break
		}
	}
	for position < len(text) && text[position] < utf8.RuneSelf && !strings.HasPrefix(text[position:], `\u`) {
		position++
	}
	return position
}
