// Package prose splits natural-language text into sentences and normalized words.
package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// homoglyphs maps to ASCII the characters that resemble it but have no compatibility decomposition: Cyrillic, Greek,
// Armenian, small capitals and typographic punctuation.
var homoglyphs = func() map[rune]rune {
	table := map[rune]rune{}
	for ascii, others := range map[rune]string{
		'a': "аαɑᴀ", 'b': "вьʙ", 'c': "сϲςᴄ", 'd': "ԁᴅđ", 'e': "еεєᴇ", 'f': "ꜰ", 'g': "ɡɢց", 'h': "һнհʜ",
		'i': "іιıɩɪ", 'j': "јϳᴊ", 'k': "кκᴋ", 'l': "ӏʟł", 'm': "мᴍ", 'n': "ηոɴ", 'o': "оοօᴏø", 'p': "рρᴘ",
		'q': "ԛ", 'r': "ʀ", 's': "ѕꜱ", 't': "тτᴛ", 'u': "υսᴜ", 'v': "νѵᴠ", 'w': "ԝωᴡ", 'x': "хχ",
		'y': "уγүʏ", 'z': "ᴢ",
		'A': "АΑ", 'B': "ВΒЬ", 'C': "СϹ", 'E': "ЕΕ", 'H': "НΗ", 'I': "ІΙӀ", 'J': "Ј", 'K': "КΚ", 'M': "МΜ",
		'N': "Ν", 'O': "ОΟ", 'P': "РΡ", 'S': "Ѕ", 'T': "ТΤ", 'X': "ХΧ", 'Y': "УΥ", 'Z': "Ζ",
		'\'': "‘’ʼ′", '"': "“”„«»", '-': "‐‑−", ',': "–—、", '.': "。", '/': "∕⁄", '<': "‹〈⟨", '>': "›〉⟩",
		'[': "【⟦", ']': "】⟧",
	} {
		for _, r := range others {
			table[r] = ascii
		}
	}
	return table
}()

// IsHomoglyph reports whether a character of another script resembles ASCII.
func IsHomoglyph(r rune) bool { return homoglyphs[r] != 0 }

// Fold returns text without accents and invisible characters, and with
// full-width, mathematical and homoglyph letters as ASCII. It keeps letter case.
func Fold(text string) string {
	if isASCII(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return r
		}
		if ascii, ok := homoglyphs[r]; ok {
			return ascii
		}
		if unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point) {
			return -1
		}
		return r
	}, norm.NFKD.String(text))
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
