package finding

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// hashDigits is the number of hexadecimal digits of the keyed hash in a marker.
const hashDigits = 16

// FormatMarker returns the text that replaces what rule removed.
func FormatMarker(rule string) string { return lex.MarkerPrefix + rule + "]" }

// FindMarkerEnd returns the offset after the marker at start, or start if there is none. A marker
// requires a registered rule name, so that brackets alone hide nothing from the scan.
func (l *List) FindMarkerEnd(text string, start int) int {
	if !strings.HasPrefix(text[start:], lex.MarkerPrefix) {
		return start
	}
	nameStart := start + len(lex.MarkerPrefix)
	end := lex.NameBytes.SkipUpTo(text, nameStart, MaxRuleNameBytes)
	if _, isRegistered := l.Rules.idsByName[text[nameStart:end]]; !isRegistered {
		return start
	}
	if lex.GetByte(text, end) == ':' && lex.HexDigits.SkipUpTo(text, end+1, hashDigits) == end+1+hashDigits {
		end += 1 + hashDigits
	}
	if lex.GetByte(text, end) != ']' {
		return start
	}
	return end + 1
}

// computeHash returns the first eight bytes of the HMAC-SHA256 of value, or 0 if markers have no hash.
func (l *List) computeHash(value string) uint64 {
	if len(l.HashKey) == 0 {
		return 0
	}
	if l.mac == nil {
		l.mac = hmac.New(sha256.New, l.HashKey)
	}
	l.mac.Reset()
	l.mac.Write(lex.ViewBytes(value))
	return binary.BigEndian.Uint64(l.mac.Sum(l.macSum[:0]))
}

// ReplaceSpans returns text with a marker in place of each of the sorted, disjoint spans.
func (l *List) ReplaceSpans(text string, spans []Span) string {
	size := len(text)
	for _, span := range spans {
		size += l.getMarkerSize(span) - int(span.End-span.Start)
	}
	var output strings.Builder
	output.Grow(size)
	copied := int32(0)
	for _, span := range spans {
		output.WriteString(text[copied:span.Start])
		l.writeMarker(&output, span)
		copied = span.End
	}
	output.WriteString(text[copied:])
	return output.String()
}

func (l *List) getMarkerSize(span Span) int {
	size := len(lex.MarkerPrefix) + len(l.Rules.names[span.Rule]) + len("]") + 2*len(l.quotes[span.quoteIndex])
	if l.details[span.detailIndex].hash != 0 {
		size += len(":") + hashDigits
	}
	return size
}

func (l *List) writeMarker(output *strings.Builder, span Span) {
	output.WriteString(l.quotes[span.quoteIndex])
	output.WriteString(lex.MarkerPrefix)
	output.WriteString(l.Rules.names[span.Rule])
	if hash := l.details[span.detailIndex].hash; hash != 0 {
		var sum, digits [hashDigits]byte
		output.WriteByte(':')
		output.Write(hex.AppendEncode(digits[:0], binary.BigEndian.AppendUint64(sum[:0], hash)))
	}
	output.WriteByte(']')
	output.WriteString(l.quotes[span.quoteIndex])
}
