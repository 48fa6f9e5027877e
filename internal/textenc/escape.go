package textenc

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// EscapeNonPrintable replaces control and invisible characters with \u escapes, so that text is safe
// for a terminal. Compact JSON keeps its value.
func EscapeNonPrintable(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			escaped.WriteRune(r)
			continue
		}
		for _, codeUnit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, `\u%04x`, codeUnit)
		}
	}
	return escaped.String()
}
