package mcpmessage

import (
	"math/bits"
	"unicode/utf8"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/swar"
)

// CountOutputBytes returns the number of bytes of a tool's result that a model reads.
func CountOutputBytes(result *Result) int {
	if result.Content.Kind() != rawjson.Array {
		return CountCompactBytes(result.Text)
	}
	byteCount := 0
	isEmpty := true
	for block := range result.Content.Elements() {
		isEmpty = false
		switch block.Get("type") {
		case `"text"`:
			byteCount += countTextBytes(block.Get("text"))
		case `"resource"`:
			byteCount += countTextBytes(block.Get("resource", "text"))
		}
	}
	if isEmpty {
		return CountCompactBytes(result.StructuredContent)
	}
	return byteCount
}

// countTextBytes returns the number of bytes in a JSON string after unescaping.
func countTextBytes(text rawjson.Value) int {
	if text.Kind() != rawjson.String {
		return 0
	}
	return countBytesWithEscapes(string(text), &decodedSizes) - len(`""`)
}

// CountCompactBytes returns the number of bytes that JSON.stringify would write for value,
// regardless of how its sender escaped it.
func CountCompactBytes(value rawjson.Value) int {
	return countBytesWithEscapes(string(value.Compact()), &stringifiedSizes)
}

// asciiSizes holds the number of bytes that an escape sequence of each ASCII character counts as.
type asciiSizes [utf8.RuneSelf]int8

var (
	decodedSizes     = newASCIISizes(func(string) int { return 1 })
	stringifiedSizes = newASCIISizes(func(character string) int { return len(rawjson.Quote(character)) - len(`""`) })
	backslashSet     = swar.NewByteSet(&[256]bool{'\\': true})
)

func newASCIISizes(getSize func(character string) int) (sizes asciiSizes) {
	for r := range rune(len(sizes)) {
		sizes[r] = int8(getSize(string(r)))
	}
	return sizes
}

// countBytesWithEscapes returns the number of bytes in JSON text, counting each escape sequence as its entry in sizes,
// or else as the UTF-8 length of its rune.
func countBytesWithEscapes(text string, sizes *asciiSizes) int {
	byteCount := len(text)
	for blockStart := 0; blockStart < len(text); {
		consumedBytes := 0
		for backslashes := backslashSet.MatchBlock(text, blockStart); backslashes != 0; backslashes &= ^uint64(0) << consumedBytes {
			index := bits.TrailingZeros64(backslashes)
			r, escapeBytes := rawjson.DecodeEscape(text[blockStart+index:])
			consumedBytes = index + escapeBytes
			if r < utf8.RuneSelf {
				byteCount += int(sizes[r]) - escapeBytes
			} else {
				byteCount += utf8.RuneLen(r) - escapeBytes
			}
		}
		blockStart += max(swar.BlockBytes, consumedBytes)
	}
	return byteCount
}
