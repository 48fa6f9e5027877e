package normalize

import (
	"slices"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// DecodeJSONString decodes from start to the first quote or control character, whose offset it returns.
func (d *Decoder) DecodeJSONString(text string, start int) (decoded string, end int) {
	output := d.buffer[:0]
	if cap(output) < len(text)-start+rawjson.UnescapeSlackBytes {
		// Decoding never lengthens a string, so the buffer grows once.
		output = slices.Grow(output, rawjson.FindStringEnd(text, start-1)-start+rawjson.UnescapeSlackBytes)
	}
	output, end = rawjson.AppendUnescaped(output, text, start)
	for lex.GetByte(text, end) == '\\' {
		r, size := decodeBackslash(text[end:])
		if size == 0 {
			r = '\\'
		}
		output, end = rawjson.AppendUnescaped(d.appendDecoded(output, r), text, end+max(size, 1))
	}
	d.buffer = output
	return lex.ViewString(output), end
}
