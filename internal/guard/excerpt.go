package guard

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// EscapeInvisible returns text as one line that is safe to print. Control characters, line breaks included,
// invisible characters and invalid UTF-8 are escaped, as in \n, \x1b and \u200b.
func EscapeInvisible(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case unicode.IsPrint(r) && !isInvisible(r):
			out.WriteRune(r)
		default:
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
		text = text[size:]
	}
	return out.String()
}

const maxExcerptLength = 140

// quoteExcerpt quotes text[start:end] for a message. It includes or omits each white-space-delimited
// token as a whole, because downstream redaction would not recognise a partial credential.
func quoteExcerpt(text string, start, end int) string {
	// A token that crosses an edge of this window exceeds maxExcerptLength, and is omitted.
	const windowBytes = utf8.UTFMax * maxExcerptLength
	from := max(0, start-windowBytes)
	start = from + strings.LastIndexFunc(text[from:start], isASCIISpace) + 1
	if rest := strings.IndexFunc(text[end:min(len(text), end+windowBytes)], isASCIISpace); rest >= 0 {
		end += rest
	} else {
		end = min(len(text), end+windowBytes)
	}

	var quoted string
	for chunk := range strings.FieldsFuncSeq(text[start:end], isASCIISpace) {
		chunk = EscapeInvisible(truncateText(chunk, windowBytes))
		if utf8.RuneCountInString(quoted+chunk) >= maxExcerptLength {
			return `"` + quoted + `…"`
		}
		quoted += chunk + " "
	}
	return `"` + strings.TrimSpace(quoted) + `"`
}

func isASCIISpace(r rune) bool { return r == ' ' || '\t' <= r && r <= '\r' }

func truncateText(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
