// Package textenc decodes the text of files and messages, and escapes it for terminals.
package textenc

import (
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode removes a byte order mark and converts the UTF-16 that it announces to UTF-8. Text without
// a byte order mark is returned unchanged, invalid UTF-8 included.
func Decode(encoded string) string {
	// BOMOverride replaces what it cannot decode, so it returns no error.
	decoded, _, _ := transform.String(unicode.BOMOverride(transform.Nop), encoded)
	return decoded
}

var encodingsWithBOM = []encoding.Encoding{
	unicode.UTF8BOM,
	unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// EncodeLike is the inverse of Decode: it returns text with the byte order mark and the encoding of original.
func EncodeLike(original, text string) (string, error) {
	for _, candidate := range encodingsWithBOM {
		if bom, _ := candidate.NewEncoder().String(""); strings.HasPrefix(original, bom) {
			return candidate.NewEncoder().String(text)
		}
	}
	return text, nil
}
