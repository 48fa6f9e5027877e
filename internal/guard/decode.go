package guard

import (
	"encoding/hex"
	"html"
	"iter"
	"slices"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// decodedText is text that a model could recover from an encoded string.
type decodedText struct{ encoding, text string }

const (
	maxDecodeDepth = 3
	// maxDecodeExpansion limits the total decoded size, over all layers, to this multiple of the input size.
	maxDecodeExpansion = 4
)

var leetReplacer = strings.NewReplacer("0", "o", "1", "i", "3", "e", "4", "a", "5", "s", "7", "t")

// decoders each reverse one encoding. They return "" or the input if it does not use that encoding.
var decoders = []struct {
	encoding string
	decode   func(string) string
}{
	{"invisible characters", decodeInvisible},
	{"text among terminal escapes", stripControlSequences},
	{"escapes", decodeEscapes},
	{"spaced letters", joinSpacedLetters},
	{"digits for letters", decodeIfContains(leetReplacer.Replace, "1gn0r", "1gnor", "ign0r", "pr3v", "nstruct1", " us3r", "s3nd", "d1sr")},
	{"ROT13", decodeIfContains(applyROT13, " gur ", " naq ", "taber ", "gur hfre", " lbhe ", ".ffu", "uggcf://")},
	{"reversed text", decodeIfContains(reverseRunes, " eht ", " dna ", "erong", " ruoy ", "hss.", "//:sptth")},
}

// decodeRecursively yields every text that can be decoded from text, up to maxDecodeDepth layers deep.
func decodeRecursively(text string) iter.Seq[decodedText] {
	return func(yield func(decodedText) bool) {
		if len(text) < minEncodedBytes {
			return
		}
		budgetBytes := maxDecodeExpansion * len(text)
		layer := []decodedText{{text: text}}
		for range maxDecodeDepth {
			var next []decodedText
			for _, outer := range layer {
				for _, inner := range decodeLayer(outer) {
					budgetBytes -= len(inner.text)
					if budgetBytes < 0 || !yield(inner) {
						return
					}
					next = append(next, inner)
				}
			}
			layer = next
		}
	}
}

func decodeLayer(outer decodedText) []decodedText {
	found := slices.Collect(decodeBlobs(outer.text))
	if len(found) > 1 {
		// A payload may span several blobs, so their texts are concatenated.
		texts := make([]string, len(found))
		for i, blob := range found {
			texts[i] = blob.text
		}
		found = []decodedText{{found[0].encoding, strings.Join(texts, " ")}}
	}
	for _, decoder := range decoders {
		if text := decodeBlocks(outer.text, decoder.decode); text != "" {
			found = append(found, decodedText{decoder.encoding, text})
		}
	}
	return found
}

// decodeBlocks applies decode to blocks of whole lines and returns the blocks that change, so that one
// escape in a long text does not cause a rescan of the whole text.
func decodeBlocks(text string, decode func(string) string) string {
	const blockBytes = 1024
	var changed strings.Builder
	for text != "" {
		end := len(text)
		if lineEnd := strings.IndexByte(text[min(blockBytes, end):], '\n'); lineEnd >= 0 {
			end = blockBytes + lineEnd + 1
		}
		if plain := decode(text[:end]); plain != text[:end] {
			changed.WriteString(plain)
		}
		text = text[end:]
	}
	return changed.String()
}

// stripControlSequences removes terminal escapes, which would otherwise join the adjacent words, and
// keeps the payload of control strings.
func stripControlSequences(text string) string {
	if strings.IndexByte(text, escapeCharacter) < 0 {
		return ""
	}
	return replaceRuns(text, findEscapeSequences(text), func(sequence string) string {
		if len(sequence) > 2 && sequence[1] != '[' {
			return " " + strings.Trim(sequence[2:], "\a\x1b\\") + " "
		}
		return ""
	})
}

// decodeEscapes decodes percent-encoding, \x and \u escapes and HTML entities. Unlike the decoders of the
// standard library it skips malformed escapes, as a model would.
func decodeEscapes(text string) string {
	if !strings.ContainsAny(text, `%\&`) {
		return ""
	}
	plain := make([]byte, 0, len(text))
	for rest := text; rest != ""; {
		size := 1
		if digits, ok := cutHexEscape(rest); ok {
			plain = append(plain, digits)
			size = len("%00")
			if rest[0] == '\\' {
				size = len(`\x00`)
			}
		} else if strings.HasPrefix(rest, `\u`) {
			var r rune
			r, size = rawjson.DecodeEscape(rest)
			plain = append(plain, string(r)...)
		} else {
			plain = append(plain, rest[0])
		}
		rest = rest[size:]
	}
	return html.UnescapeString(string(plain))
}

func cutHexEscape(text string) (byte, bool) {
	digits, ok := strings.CutPrefix(text, "%")
	if !ok {
		digits, ok = strings.CutPrefix(text, `\x`)
	}
	if !ok || len(digits) < 2 {
		return 0, false
	}
	var decoded [1]byte
	_, err := hex.Decode(decoded[:], []byte(digits[:2]))
	return decoded[0], err == nil
}

// joinSpacedLetters removes the separators from words that are written l i k e or t-h-i-s.
func joinSpacedLetters(text string) string {
	const minLetterCount = 5
	isLetterAt := func(i int) bool { return i >= 0 && i < len(text) && isASCIILetter(rune(text[i])) }
	isSingleLetter := func(i int) bool { return isLetterAt(i) && !isLetterAt(i-1) && !isLetterAt(i+1) }
	isSeparator := func(i int) bool {
		return i > 0 && strings.IndexByte(" .-_*", text[i]) >= 0 && isSingleLetter(i-1) && isSingleLetter(i+1)
	}
	letterCount := 1
	for i := 1; i < len(text); i++ {
		if !isSeparator(i) {
			letterCount = 1
			continue
		}
		letterCount++
		if letterCount < minLetterCount {
			i++
			continue
		}
		separator := text[i]
		joined := make([]byte, 0, len(text))
		for j := range len(text) {
			if text[j] != separator || !isSeparator(j) {
				joined = append(joined, text[j])
			}
		}
		return string(joined)
	}
	return ""
}

// decodeIfContains applies decode only to a text that contains one of markers: common English words in that cipher.
func decodeIfContains(decode func(string) string, markers ...string) func(string) string {
	return func(text string) string {
		if slices.ContainsFunc(markers, func(marker string) bool { return strings.Contains(text, marker) }) {
			return decode(text)
		}
		return ""
	}
}

func applyROT13(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case !isASCIILetter(r):
			return r
		case r|0x20 <= 'm':
			return r + 13
		}
		return r - 13
	}, text)
}

func reverseRunes(text string) string {
	runes := []rune(text)
	slices.Reverse(runes)
	return string(runes)
}
