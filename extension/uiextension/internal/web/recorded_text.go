package web

import (
	"fmt"
	"html/template"
	"strings"
	"unicode/utf8"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
)

const (
	// maxRenderedBytes bounds one text on a page.
	maxRenderedBytes = 512 << 10
	// maxListedCodePoints bounds the labels for a run of hidden characters.
	maxListedCodePoints = 8
	// tagOffset is the distance from an ASCII character to the invisible Unicode tag character that mirrors it.
	tagOffset = 0xE0000
)

// renderText returns untrusted text as HTML, with redaction markers highlighted and hidden characters made visible.
// It is the only function that produces template.HTML.
func renderText(text string) template.HTML {
	if len(text) > maxRenderedBytes {
		text = strings.ToValidUTF8(text[:maxRenderedBytes], "") + "…"
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	var out strings.Builder
	offset := 0
	for _, marker := range redact.MarkerPattern.FindAllStringIndex(text, -1) {
		writeVisibleText(&out, text[offset:marker[0]])
		out.WriteString(`<mark class="masked">` + template.HTMLEscapeString(text[marker[0]:marker[1]]) + `</mark>`)
		offset = marker[1]
	}
	writeVisibleText(&out, text[offset:])
	return template.HTML(out.String()) //nolint:gosec // every part of text is escaped above
}

func isHidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r == 0x7f || (r < ' ' && r != '\n' && r != '\t')
	}
	return guard.EscapeInvisible(string(r)) != string(r)
}

func writeVisibleText(out *strings.Builder, text string) {
	for text != "" {
		visibleEnd := findRune(text, isHidden)
		out.WriteString(template.HTMLEscapeString(strings.ToValidUTF8(text[:visibleEnd], "\uFFFD")))
		text = text[visibleEnd:]
		hiddenEnd := findRune(text, func(r rune) bool { return !isHidden(r) })
		if hiddenEnd > 0 {
			out.WriteString(`<span class="hidden-text" title="Hidden characters">` + template.HTMLEscapeString(describeHidden(text[:hiddenEnd])) + `</span>`)
		}
		text = text[hiddenEnd:]
	}
}

// findRune returns the offset of the first rune that matches, or len(text).
func findRune(text string, matches func(rune) bool) int {
	if i := strings.IndexFunc(text, matches); i >= 0 {
		return i
	}
	return len(text)
}

// describeHidden returns the code points of a run of hidden characters, and the text that its tag characters spell.
func describeHidden(run string) string {
	var labels []string
	var spelled strings.Builder
	runeCount := 0
	for _, r := range run {
		runeCount++
		if runeCount <= maxListedCodePoints {
			labels = append(labels, fmt.Sprintf("%U", r))
		}
		if tagOffset+' ' <= r && r <= tagOffset+'~' {
			spelled.WriteRune(r - tagOffset)
		}
	}
	if runeCount > maxListedCodePoints {
		labels = append(labels[:1], fmt.Sprintf("and %d more", runeCount-1))
	}
	if spelled.Len() > 0 {
		return strings.Join(labels, " ") + ": “" + spelled.String() + "”"
	}
	return strings.Join(labels, " ")
}
