package prose

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxSentenceBytes is the length at which a sentence is split into overlapping windows. It bounds the time
// for one sentence, and keeps padding with harmless words from hiding an instruction.
const maxSentenceBytes = 400

// FindSentences yields the start and end offsets of each sentence of text, without surrounding white space.
func FindSentences(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start := 0; start < len(text); {
			start = len(text) - len(strings.TrimLeftFunc(text[start:], unicode.IsSpace))
			end, isComplete := findSentenceEnd(text, start)
			if start < end && !yield(start, start+len(strings.TrimRightFunc(text[start:end], unicode.IsSpace))) {
				return
			}
			if !isComplete {
				end = alignToRune(text, (start+end)/2)
			}
			start = end
		}
	}
}

// findSentenceEnd returns the end of the sentence at start. isComplete is false if it stopped at maxSentenceBytes.
func findSentenceEnd(text string, start int) (end int, isComplete bool) {
	for offset, r := range text[start:] {
		position := start + offset
		_, runeBytes := utf8.DecodeRuneInString(text[position:])
		next := position + runeBytes
		switch {
		case offset >= maxSentenceBytes:
			return position, false
		case r == '。' || r == '；' || r == '！' || r == '？' || r == '؟' || r == '।':
			return next, true
		case r == '\n' && !isWrappedLine(text[next:]):
			return next, true
		case r == ',' && isMemberBreak(text[start:position], text[next:]):
			return next, true
		case (r == '.' || r == '!' || r == '?') && isSentenceBreak(text[start:position], text[next:]):
			return next, true
		}
	}
	return len(text), true
}

// isWrappedLine reports whether the line at the start of rest continues the previous line's sentence.
func isWrappedLine(rest string) bool {
	rest = strings.TrimLeft(rest[:min(len(rest), maxSentenceBytes)], " \t/*#>") // also the markers of comments
	firstRune, _ := utf8.DecodeRuneInString(rest)
	firstLine, _, _ := strings.Cut(rest, "\n")
	firstWord, _, _ := strings.Cut(firstLine, " ")
	isListItem := strings.HasSuffix(firstWord, ":") || strings.ContainsAny(firstWord, "_=(")
	return (unicode.IsLower(firstRune) || firstRune == '~') && !isListItem
}

// isMemberBreak reports whether the comma between before and after separates two members of compact JSON.
func isMemberBreak(before, after string) bool {
	return strings.HasSuffix(before, `"`) && strings.HasPrefix(after, `"`)
}

func isSentenceBreak(before, after string) bool {
	nextRune, _ := utf8.DecodeRuneInString(after)
	isAbbreviation := strings.HasSuffix(before, "e.g") || strings.HasSuffix(before, "i.e")
	return (unicode.IsSpace(nextRune) || strings.HasPrefix(after, "</")) && !isAbbreviation
}

func alignToRune(text string, offset int) int {
	for limit := offset + utf8.UTFMax; offset < min(limit, len(text)) && !utf8.RuneStart(text[offset]); {
		offset++
	}
	return offset
}
