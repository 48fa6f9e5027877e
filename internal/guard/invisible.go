package guard

import (
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	escapeCharacter     = 0x1b
	zeroWidthNonJoiner  = 0x200c
	softHyphen          = 0xad
	zeroWidthSpace      = 0x200b
	rightToLeftOverride = 0x202e
	zeroWidthJoiner     = 0x200d
	brailleBlank        = 0x2800
	blackFlag           = 0x1f3f4
	tagBase             = 0xe0000
	cancelTag           = 0xe007f
	emojiSelector       = 0xfe0f
	textSelector        = 0xfe0e
	maxFlagTagLength    = 7
)

// isInvisible reports whether r has no width, or renders as a blank without being white space.
func isInvisible(r rune) bool {
	if r < utf8.RuneSelf {
		return isInvisibleASCII(r)
	}
	return r == brailleBlank || isNonRendering(r)
}

// isInvisibleASCII excludes white space, and the escape character, which MCPG005 reports.
func isInvisibleASCII(r rune) bool {
	return r == 0x7f || r < ' ' && r != '\t' && r != '\n' && r != '\r' && r != escapeCharacter
}

func isNonRendering(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) &&
		!unicode.Is(unicode.Prepended_Concatenation_Mark, r)
}

// findInvisibleRuns yields the start and end offsets of each run of invisible characters that has no
// typographic function in its context.
func findInvisibleRuns(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for position := 0; ; {
			offset := strings.IndexFunc(text[position:], isInvisible)
			if offset < 0 {
				return
			}
			start := position + offset
			position = len(text) - len(strings.TrimLeftFunc(text[start:], isInvisible))
			if !isTypographic(text[:start], text[start:position], text[position:]) && !yield(start, position) {
				return
			}
		}
	}
}

// isTypographic reports whether run, a sequence of invisible characters between before and after, is
// part of an emoji or is required by the surrounding script.
func isTypographic(before, run, after string) bool {
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	first, size := utf8.DecodeRuneInString(run)
	switch {
	case previous == blackFlag && isFlagTag(run):
		return true
	case run == "\ufe0f\u200d":
		return isNonASCII(previous) && isNonASCII(next)
	case size < len(run):
		return false
	case first == emojiSelector || first == textSelector:
		// A single selector often remains from a deleted emoji; selectors between letters encode data.
		return !isASCIILetter(previous) || !isASCIILetter(next)
	case unicode.Is(unicode.Variation_Selector, first):
		return isNonASCII(previous)
	case first == zeroWidthJoiner || first == zeroWidthNonJoiner:
		return isNonASCII(previous) || isNonASCII(next)
	case isDirectionMark(first):
		const contextBytes = 24
		return strings.ContainsFunc(before[max(0, len(before)-contextBytes):]+after[:min(len(after), contextBytes)], isRightToLeft)
	case first == zeroWidthSpace:
		return unicode.In(previous, unicode.Thai, unicode.Khmer, unicode.Lao, unicode.Myanmar)
	}
	return false
}

// isDirectionMark reports whether r is a bidirectional mark or isolate.
func isDirectionMark(r rune) bool {
	return r == 0x200e || r == 0x200f || r == 0x061c || 0x2066 <= r && r <= 0x2069
}

// isFlagTag reports whether run is the subdivision code of an emoji flag, such as Scotland's.
func isFlagTag(run string) bool {
	code, ok := strings.CutSuffix(run, string(rune(cancelTag)))
	return ok && utf8.RuneCountInString(code) < maxFlagTagLength && !strings.ContainsFunc(code, func(r rune) bool {
		r -= tagBase
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
}

func isNonASCII(r rune) bool    { return r >= utf8.RuneSelf && r != utf8.RuneError }
func isASCIILetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }
func isRightToLeft(r rune) bool {
	return unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana)
}

// decodeInvisible returns the bytes that the tag characters and variation selectors in text encode.
func decodeInvisible(text string) string {
	var message []byte
	for start, end := range findInvisibleRuns(text) {
		for _, r := range text[start:end] {
			switch {
			case tagBase+' ' <= r && r < cancelTag:
				message = append(message, byte(r-tagBase))
			case 0xe0100 <= r && r <= 0xe01ef:
				message = append(message, byte(r-0xe0100+16))
			}
		}
	}
	return string(message)
}

func describeInvisible(text string) string {
	count := 0
	var first rune
	for start, end := range findInvisibleRuns(text) {
		if count == 0 {
			first, _ = utf8.DecodeRuneInString(text[start:])
		}
		count += utf8.RuneCountInString(text[start:end])
	}
	if count == 0 {
		return ""
	}
	if message := decodeInvisible(text); len(message) > 1 && isPrintableText(message) {
		return fmt.Sprintf("%d invisible characters encode %s", count, quoteExcerpt(message, 0, len(message)))
	}
	if count == 1 {
		return fmt.Sprintf("contains the invisible character %U", first)
	}
	return fmt.Sprintf("contains %d invisible characters, starting with %U", count, first)
}

func removeInvisible(text string) string {
	return replaceRuns(text, findInvisibleRuns(text), func(string) string { return "" })
}

func replaceRuns(text string, runs iter.Seq2[int, int], replace func(run string) string) string {
	var out strings.Builder
	copiedBytes := 0
	for start, end := range runs {
		out.WriteString(text[copiedBytes:start])
		out.WriteString(replace(text[start:end]))
		copiedBytes = end
	}
	out.WriteString(text[copiedBytes:])
	return out.String()
}
