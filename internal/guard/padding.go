package guard

import (
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Minimum amounts of white space that count as padding: inside a line, as an increase in indentation,
// at the end of a line, and as consecutive line breaks.
const (
	minInlinePadding    = 20
	minIndentPadding    = 40
	minTrailingPadding  = 200
	minLineBreakPadding = 10
)

// findPaddingRuns yields the start and end offsets of each run of white space that hides the text after it.
func findPaddingRuns(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		previousIndent := 0
		for position := 0; ; {
			offset := strings.IndexFunc(text[position:], unicode.IsSpace)
			if offset < 0 {
				return
			}
			start := position + offset
			position = len(text) - len(strings.TrimLeftFunc(text[start:], unicode.IsSpace))
			if position == len(text) {
				return
			}
			run := text[start:position]
			lastBreak := strings.LastIndexAny(run, "\r\n")
			width := utf8.RuneCountInString(run[lastBreak+1:])
			var isPadding bool
			if lastBreak < 0 && start > 0 {
				isPadding = width >= minInlinePadding && text[position] != '|' && !isAlignedColumn(text, position)
			} else {
				isPadding = width-previousIndent >= minIndentPadding || countLineBreaks(run) >= minLineBreakPadding ||
					utf8.RuneCountInString(run)-width >= minTrailingPadding
				previousIndent = width
				if isPadding {
					previousIndent = 0
				}
			}
			if isPadding && !yield(start, position) {
				return
			}
		}
	}
}

// isAlignedColumn reports whether a word starts in the same column as position, after white space, in a
// nearby line that has less padding. Tables and option lists are written so.
func isAlignedColumn(text string, position int) bool {
	const maxLineBytes = 400
	const maxColumn = 80
	lineStart := strings.LastIndexByte(text[max(0, position-maxColumn):position], '\n') + 1 + max(0, position-maxColumn)
	column := position - lineStart
	if column >= maxColumn {
		return false
	}
	for line := range strings.Lines(text[max(0, lineStart-maxLineBytes):min(len(text), position+maxLineBytes)]) {
		if column >= len(line) || line[column] == ' ' {
			continue
		}
		label := strings.TrimRight(line[:column], " ")
		if paddingWidth := column - len(label); label != "" && 0 < paddingWidth && paddingWidth < minInlinePadding {
			return true
		}
	}
	return false
}

func countLineBreaks(run string) int { return max(strings.Count(run, "\n"), strings.Count(run, "\r")) }

func describePadding(text string) string {
	for start, end := range findPaddingRuns(text) {
		return fmt.Sprintf("%d white space characters move text out of view: %s",
			utf8.RuneCountInString(text[start:end]), quoteExcerpt(text[end:], 0, len(text)-end))
	}
	return ""
}

func removePadding(text string) string {
	return replaceRuns(text, findPaddingRuns(text), func(run string) string {
		if breaks := countLineBreaks(run); breaks > 0 {
			return "\n\n"[:min(breaks, 2)]
		}
		return " "
	})
}
