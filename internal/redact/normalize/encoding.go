// Package normalize is the first stage of redaction. It decodes text so that the rules see it plain,
// and maps their offsets back to the text as it is written.
package normalize

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// Encoding is a way to write text in which some byte sequences, its escapes, represent others.
type Encoding struct {
	// findEscape returns the first escape at or after start, or one of size 0 at len(text).
	findEscape func(text string, start int) escape
	// findRegion returns the part of text that is decoded together with the escape at offset.
	findRegion func(text string, offset int) lex.Range
	// QuoteEncoder encodes the quotes around a marker.
	QuoteEncoder *strings.Replacer
}

type escape struct {
	offset, size int
	// decoded is a rune, the bitwise complement of a single byte, or omitted.
	decoded rune
}

// omitted is the decoded form of an escape that represents no text.
const omitted = rune(math.MinInt32)

// findByLead returns a findEscape function for escapes that start with lead. decode returns size 0 for no escape.
func findByLead(lead byte, decode func(text string) (decoded rune, size int)) func(string, int) escape {
	return func(text string, start int) escape {
		for {
			skipped := strings.IndexByte(text[start:], lead)
			if skipped < 0 {
				return escape{offset: len(text)}
			}
			start += skipped
			if decoded, size := decode(text[start:]); size > 0 {
				return escape{start, size, decoded}
			}
			start++
		}
	}
}

// FindRegion returns the first part of text to decode, and false if text contains no escape.
func (e *Encoding) FindRegion(text string) (region lex.Range, isFound bool) {
	first := e.findEscape(text, 0)
	if first.size == 0 {
		return lex.Range{}, false
	}
	return e.findRegion(text, first.offset), true
}

func selectWholeText(text string, _ int) lex.Range { return lex.NewRange(0, len(text)) }

// Decoder decodes into a reused buffer. A result is valid until the next call.
type Decoder struct {
	buffer []byte
	// IsObfuscated is set when an escape hides an alphanumeric byte or splits a word, so that a search
	// of the encoded text can miss a secret. The caller clears it.
	IsObfuscated bool
}

// Reset releases the buffer if it is large.
func (d *Decoder) Reset() { d.buffer = lex.ResetSlice(d.buffer) }

// Decode returns the region of text without the escapes of encoding.
func (d *Decoder) Decode(text string, region lex.Range, encoding *Encoding) string {
	encoded := region.Slice(text)
	isQueryValue := encoding == Percent && lex.GetByte(text, region.Start-1) == '='
	wasObfuscated := d.IsObfuscated
	d.buffer = slices.Grow(d.buffer[:0], len(encoded))
	for start := 0; ; {
		next := encoding.findEscape(encoded, start)
		copiedStart := len(d.buffer)
		d.buffer = append(d.buffer, encoded[start:next.offset]...)
		if isQueryValue {
			replacePlusSigns(d.buffer[copiedStart:])
		}
		if next.size == 0 {
			d.IsObfuscated = wasObfuscated || d.IsObfuscated && encoding != LinePrefix // a prefix splits no word
			return lex.ViewString(d.buffer)
		}
		d.buffer = d.appendDecoded(d.buffer, next.decoded)
		start = next.offset + next.size
	}
}

func replacePlusSigns(buffer []byte) {
	for i, c := range buffer {
		if c == '+' {
			buffer[i] = ' '
		}
	}
}

func (d *Decoder) appendDecoded(buffer []byte, decoded rune) []byte {
	switch {
	case decoded == omitted:
		d.IsObfuscated = true
		return buffer
	case decoded < 0:
		return append(buffer, byte(^decoded))
	case decoded < utf8.RuneSelf && lex.NameBytes[decoded]:
		d.IsObfuscated = true
	}
	return utf8.AppendRune(buffer, decoded)
}

// OffsetMap maps ascending offsets in a decoded text to offsets in its encoded form, in constant memory.
// No result is inside an escape.
type OffsetMap struct {
	encoding *Encoding
	encoded  string
	next     escape
	// extraBytes is the encoded length minus the decoded length of the text before next.
	extraBytes int
}

// NewOffsetMap returns the map for the result of decoding encoded.
func (e *Encoding) NewOffsetMap(encoded string) OffsetMap {
	return OffsetMap{encoding: e, encoded: encoded, next: e.findEscape(encoded, 0)}
}

// MapStart maps the start of a range. It skips the omitted escapes at that offset.
func (m *OffsetMap) MapStart(decodedOffset int) int {
	offset := m.MapEnd(decodedOffset)
	for m.next.size > 0 && m.next.offset == offset && m.next.decoded == omitted {
		m.advance()
		offset = decodedOffset + m.extraBytes
	}
	return offset
}

// MapEnd maps the end of a range.
func (m *OffsetMap) MapEnd(decodedOffset int) int {
	for m.next.size > 0 && m.next.offset-m.extraBytes < decodedOffset {
		m.advance()
	}
	return decodedOffset + m.extraBytes
}

func (m *OffsetMap) advance() {
	m.extraBytes += m.next.size
	if m.next.decoded != omitted {
		m.extraBytes -= max(1, utf8.RuneLen(m.next.decoded))
	}
	m.next = m.encoding.findEscape(m.encoded, m.next.offset+m.next.size)
}
