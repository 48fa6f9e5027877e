package store

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/swar"
)

// valueSeparator follows each value in the text that a search reads. It is ASCII's record separator.
const valueSeparator = "\x1e"

// appendSearchText appends the values of e that a search reads. It leaves out transport details.
func appendSearchText(text []byte, e *event.Event, params rawjson.Value) []byte {
	text = appendValue(text, e.UserIntent)
	for _, value := range [...]rawjson.Value{e.Error, params, e.Response, e.Properties, e.IdentifyData} {
		text = appendJSONText(text, value)
	}
	for _, field := range e.UnknownFields {
		text = appendJSONText(text, field.Value)
	}
	for _, tag := range e.Tags {
		text = appendValue(text, tag.Value)
	}
	for _, name := range [...]string{e.ResourceName, e.ServerName, e.ClientName, e.ActorID, e.ActorName} {
		text = appendValue(text, name)
	}
	return text
}

func appendValue(text []byte, value string) []byte {
	if value == "" {
		return text
	}
	return append(append(text, value...), valueSeparator...)
}

// appendJSONText appends the keys, strings and numbers of value.
func appendJSONText(text []byte, value rawjson.Value) []byte {
	for token := range value.Tokens() {
		if token.Text == "}" || token.Text == "]" {
			continue
		}
		switch token.Text.Kind() {
		case rawjson.Number:
			text = appendValue(text, string(token.Text))
		case rawjson.String:
			content := token.Text.Str()
			if nested := parseEscapedJSON(content); nested != "" {
				text = appendJSONText(text, nested)
			} else {
				text = appendValue(text, content)
			}
		}
	}
	return text
}

// parseEscapedJSON returns content if it is JSON with escapes, which would otherwise join the words that follow them.
func parseEscapedJSON(content string) rawjson.Value {
	isContainer := strings.HasPrefix(content, "{") || strings.HasPrefix(content, "[")
	if !isContainer || !strings.Contains(content, `\`) {
		return ""
	}
	nested, _ := rawjson.Parse(content) // absent for other text
	return nested
}

// foldText returns text in the form in which searches compare it.
func foldText(text string) string { return string(appendFolded(nil, []byte(text))) }

// appendFolded appends the result of foldText to folded: text in NFC and in lower case.
func appendFolded(folded, text []byte) []byte {
	var composed []byte
	for len(text) > 0 {
		var asciiCount int
		folded, asciiCount = appendLowerCaseASCII(folded, text)
		if asciiCount == len(text) {
			break
		}
		// The last ASCII character may compose with a following mark. None composes with what precedes it.
		start := max(asciiCount-1, 0)
		end := asciiCount
		for end < len(text) && text[end] >= utf8.RuneSelf {
			end++
		}
		folded = folded[:len(folded)-(asciiCount-start)]
		composed = norm.NFC.Append(composed[:0], text[start:end]...)
		for _, r := range string(composed) {
			folded = utf8.AppendRune(folded, unicode.ToLower(r))
		}
		text = text[end:]
	}
	return folded
}

// appendLowerCaseASCII appends the longest ASCII prefix of text in lower case, and returns the length of that prefix.
func appendLowerCaseASCII(folded, text []byte) (extended []byte, asciiCount int) {
	for ; asciiCount+8 <= len(text); asciiCount += 8 {
		word := binary.LittleEndian.Uint64(text[asciiCount:])
		if word&swar.HighBits != 0 {
			break
		}
		isUpperCase := (word + (0x80-'A')*swar.LowBits) &^ (word + (0x7f-'Z')*swar.LowBits) & swar.HighBits
		folded = binary.LittleEndian.AppendUint64(folded, word|isUpperCase>>2)
	}
	for ; asciiCount < len(text) && text[asciiCount] < utf8.RuneSelf; asciiCount++ {
		folded = append(folded, byte(unicode.ToLower(rune(text[asciiCount]))))
	}
	return folded, asciiCount
}

var isASCIIWordByte = func() (table [256]bool) {
	for b := range utf8.RuneSelf {
		table[b] = unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b))
	}
	return table
}()

type runeClass int

const (
	separatorRune runeClass = iota
	wordRune
	// standaloneRune is a word on its own: a character of a script that has no spaces between words, or a symbol.
	standaloneRune
)

func classifyRune(r rune) runeClass {
	const firstThaiRune = 0x0e00 // every earlier script has spaces
	switch {
	case r < firstThaiRune && unicode.IsLetter(r):
		return wordRune
	case r == utf8.RuneError:
		return separatorRune
	case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.So):
		return standaloneRune
	case unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) && !unicode.Is(unicode.Variation_Selector, r):
		return wordRune
	}
	return separatorRune
}

// findWord returns the bounds of the first word at or after offset. Both are len(text) if there is none.
func findWord(text string, offset int) (start, end int) {
	start = offset
	for end = offset; end < len(text); {
		if text[end] < utf8.RuneSelf && !isASCIIWordByte[text[end]] {
			if end > start {
				return start, end
			}
			end++
			start = end
			continue
		}
		if text[end] < utf8.RuneSelf {
			for end < len(text) && isASCIIWordByte[text[end]] {
				end++
			}
			continue
		}
		r, size := utf8.DecodeRuneInString(text[end:])
		class := classifyRune(r)
		if class != wordRune && end > start {
			return start, end
		}
		end += size
		if class == standaloneRune {
			return start, end
		}
		if class == separatorRune {
			start = end
		}
	}
	return start, end
}

func splitWords(foldedText string) (words []string) {
	for start, end := findWord(foldedText, 0); start < end; start, end = findWord(foldedText, end) {
		words = append(words, foldedText[start:end])
	}
	return words
}
