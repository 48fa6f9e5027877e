package guard

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// minOpaqueBlobBytes is the minimum length of a blob that is reported although it does not decode to text.
	minOpaqueBlobBytes = 40
	// minEncodedBytes is the minimum length of an input that is decoded.
	minEncodedBytes = 16
)

func isBlobByte(c byte) bool {
	return isASCIILetter(rune(c)) || '0' <= c && c <= '9' || c == '+' || c == '/' || c == '-' || c == '_'
}

// findBlobs yields the chunks of each run of base64, base32 or hex characters. A run continues across
// white space while its chunks look encoded, because encoders wrap lines and attackers split payloads.
func findBlobs(text string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		var chunks []string
		flush := func() bool {
			blob := chunks
			chunks = chunks[:0]
			return len(blob) == 0 || yield(blob)
		}
		for start := 0; start < len(text); {
			end := start
			for end < len(text) && isBlobByte(text[end]) {
				end++
			}
			chunk := text[start:end]
			switch {
			case chunk == "" && isASCIISpace(rune(text[start])):
			case looksEncoded(chunk):
				chunks = append(chunks, chunk)
			case !flush():
				return
			}
			start = max(end, start+1)
		}
		flush()
	}
}

// looksEncoded reports whether chunk contains a digit, or an upper-case letter after its first byte.
func looksEncoded(chunk string) bool {
	for i := 1; i < len(chunk); i++ {
		if c := chunk[i]; '0' <= c && c <= 'Z' {
			return true
		}
	}
	return len(chunk) > 1 && '0' <= chunk[0] && chunk[0] <= '9'
}

// decodeBlobs yields the decoded text of each blob. If a blob does not decode as a whole, its chunks
// are decoded separately, so that an unrelated chunk cannot mask an adjacent payload.
func decodeBlobs(text string) iter.Seq[decodedText] {
	return func(yield func(decodedText) bool) {
		for chunks := range findBlobs(text) {
			if decoded, ok := decodeBlob(strings.Join(chunks, "")); ok {
				if !yield(decoded) {
					return
				}
			} else if len(chunks) > 1 {
				for _, chunk := range chunks {
					if decoded, ok := decodeBlob(chunk); ok && !yield(decoded) {
						return
					}
				}
			}
		}
	}
}

var urlSafeToStandard = strings.NewReplacer("-", "+", "_", "/")

// decodeBlob returns the text that blob encodes, and false if it does not encode text. blob may be
// truncated, and may have an unrelated word or path as a prefix.
func decodeBlob(blob string) (decodedText, bool) {
	if len(blob) < minEncodedBytes {
		return decodedText{}, false
	}
	if plain, _ := hex.DecodeString(strings.TrimPrefix(blob, "0x")); len(plain) >= len(blob)/3 && isPrintableText(string(plain)) {
		return decodedText{"hex", string(plain)}, true
	}
	if plain, _ := base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString(blob); len(plain) >= len(blob)/2 && isPrintableText(string(plain)) {
		return decodedText{"base32", string(plain)}, true
	}
	standard := urlSafeToStandard.Replace(blob)
	for skipped := range 4 {
		if plain, _ := base64.RawStdEncoding.DecodeString(standard[skipped:]); isPrintableText(string(plain)) {
			return decodedText{"base64", string(plain)}, true
		}
	}
	return decodedText{}, false
}

// isPrintableText reports whether text is non-empty and its unprintable characters are at most 15% of its length.
func isPrintableText(text string) bool {
	unprintableBudget := len(text) * 15 / 100
	for _, r := range text {
		if r == utf8.RuneError || !unicode.IsPrint(r) && !unicode.IsSpace(r) {
			unprintableBudget--
			if unprintableBudget < 0 {
				return false
			}
		}
	}
	return text != ""
}

// isOpaqueBlob reports whether blob is long, contains a digit and has fewer separators than a path or an identifier.
func isOpaqueBlob(blob string) bool {
	if len(blob) < minOpaqueBlobBytes || !strings.ContainsAny(blob, "0123456789") {
		return false
	}
	separators := strings.Count(blob, "/") + strings.Count(blob, "-") + strings.Count(blob, "_")
	return separators*12 < len(blob)
}

func describeBlob(text string) string {
	for decoded := range decodeBlobs(text) {
		if strings.Count(decoded.text, " ") > 1 {
			return fmt.Sprintf("contains %s that decodes to %d bytes of text", decoded.encoding, len(decoded.text))
		}
	}
	for chunks := range findBlobs(text) {
		if i := slices.IndexFunc(chunks, isOpaqueBlob); i >= 0 {
			return fmt.Sprintf("contains an encoded run of %d characters", len(chunks[i]))
		}
	}
	return ""
}
