package guard

import (
	"iter"
	"strings"
)

// findEscapeSequences yields the start and end offsets of each terminal escape sequence.
func findEscapeSequences(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for position := 0; ; {
			offset := strings.IndexByte(text[position:], escapeCharacter)
			if offset < 0 {
				return
			}
			start := position + offset
			position = start + measureEscapeSequence(text[start:])
			if !yield(start, position) {
				return
			}
		}
	}
}

// measureEscapeSequence returns the length in bytes of the ECMA-48 sequence at the start of text.
func measureEscapeSequence(text string) int {
	end := 1
	lastParameter := byte(0x2f)
	if len(text) > 1 && strings.IndexByte("]PX^_", text[1]) >= 0 {
		// A control string ends at BEL or at the next escape character, which normally starts its terminator.
		length := strings.IndexAny(text[2:], "\a\x1b")
		switch {
		case length < 0:
			return len(text)
		case text[2+length] == '\a':
			return length + 3
		case strings.HasPrefix(text[2+length:], "\x1b\\"):
			return length + 4
		}
		return length + 2
	}
	if strings.HasPrefix(text, "\x1b[") {
		end = 2
		lastParameter = 0x3f
	}
	for end < len(text) && ' ' <= text[end] && text[end] <= lastParameter {
		end++
	}
	if end < len(text) && lastParameter < text[end] && text[end] <= '~' {
		end++
	}
	return end
}

func describeEscape(text string) string {
	for start, end := range findEscapeSequences(text) {
		const maxExcerptBytes = 12
		return "contains the terminal escape " + EscapeInvisible(truncateText(text[start:end], maxExcerptBytes))
	}
	return ""
}

func removeEscapes(text string) string {
	return replaceRuns(text, findEscapeSequences(text), func(string) string { return "" })
}

// hasConcealingEscape reports whether text has an escape sequence for which isConcealingSequence is true.
func hasConcealingEscape(text string) bool {
	for start := range findEscapeSequences(text) {
		if isConcealingSequence(text[start+1:]) {
			return true
		}
	}
	return false
}

// isConcealingSequence reports whether sequence, the text after an escape character, conceals text or sets the clipboard.
func isConcealingSequence(sequence string) bool {
	const maxSequenceBytes = 32
	parameters, ok := strings.CutPrefix(sequence[:min(len(sequence), maxSequenceBytes)], "[")
	if !ok {
		return strings.HasPrefix(sequence, "]52;")
	}
	end := strings.IndexFunc(parameters, func(r rune) bool { return r > ';' })
	if end < 0 || parameters[end] != 'm' {
		return false
	}
	colorArgumentCount := 0
	for rest := parameters[:end]; rest != ""; {
		var parameter string
		parameter, rest, _ = strings.Cut(rest, ";")
		parameter = strings.TrimLeft(parameter, "0")
		switch {
		case colorArgumentCount > 0:
			colorArgumentCount--
		case parameter == "8":
			return true
		case parameter == "38" || parameter == "48" || parameter == "58":
			colorArgumentCount = len("5n")
			if strings.HasPrefix(rest, "2;") {
				colorArgumentCount = len("2rgb")
			}
		}
	}
	return false
}
