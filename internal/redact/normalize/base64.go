package normalize

import (
	"encoding/base64"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/swar"
	"github.com/otelcolmcp/otelcol-mcp/internal/textenc"
)

const (
	// MinBase64Bytes is the length of the shortest base64 that is decoded. In a text longer than
	// maxShortTextBytes, a run must be sampledRunBytes long to be found reliably.
	MinBase64Bytes    = 16
	maxShortTextBytes = 48
	sampledRunBytes   = 23
	// minWrappedLineBytes is the shortest line of base64 that may continue on the next line.
	minWrappedLineBytes = 40
)

// base64Bytes are the standard and the URL-safe alphabet, without padding.
var (
	base64Bytes  = lex.NewSet(lex.AlnumChars + "+/-_")
	base64Vector = base64Bytes.Vectorize()
)

// FindBase64 returns the first run of base64 at or after start whose first bytes decode to text, or
// an empty range. The run may be wrapped over several lines.
func FindBase64(text string, start int) lex.Range {
	for {
		run := findBase64Run(text, start)
		if run.Len() == 0 {
			return run
		}
		run.End = extendWrappedRun(text, run)
		if startsWithText(run.Slice(text)) {
			run.End = lex.SkipPrefix(text, lex.SkipPrefix(text, run.End, "="), "=")
			return run
		}
		start = run.End
	}
}

// findBase64Run tests aligned words of eight bytes. A run of sampledRunBytes contains two in a row.
func findBase64Run(text string, start int) lex.Range {
	if len(text) <= maxShortTextBytes {
		if runs := swar.FindRunsOf16(base64Vector.MatchBlock(text, start)); runs != 0 {
			start += bits.TrailingZeros64(runs)
			return lex.NewRange(start, base64Bytes.Skip(text, start+MinBase64Bytes))
		}
		return lex.Range{}
	}
	for block := start; block+16 <= len(text); block += swar.BlockBytes - 8 {
		if runs := swar.FindRunsOf16(base64Vector.MatchBlock(text, block)) & swar.LowBits; runs != 0 {
			offset := block + bits.TrailingZeros64(runs)
			return lex.NewRange(base64Bytes.SkipBack(text, offset, offset-start), base64Bytes.Skip(text, offset+16))
		}
	}
	return lex.Range{}
}

// extendWrappedRun returns the end of the last line that continues run.
func extendWrappedRun(text string, run lex.Range) int {
	lineBytes := run.Len()
	for line := run; line.Len() == lineBytes && lineBytes >= minWrappedLineBytes && lineBytes%4 == 0; {
		if !lex.IsOneOf(lex.GetByte(text, line.End), "\r\n") {
			break
		}
		line.Start = lex.Blanks.Skip(text, lex.FindNextLine(text, line.End))
		line.End = base64Bytes.Skip(text, line.Start)
		if line.Len() == 0 || line.Len() > lineBytes || !lex.IsOneOf(lex.GetByte(text, line.End), "=\r\n\"'<\x00") {
			break
		}
		run.End = line.End
	}
	return run.End
}

// decodeBase64InPlace decodes buffer, which may mix both alphabets and has no padding or line breaks.
func decodeBase64InPlace(buffer []byte) []byte {
	for i, c := range buffer {
		switch c {
		case '-':
			buffer[i] = '+'
		case '_':
			buffer[i] = '/'
		}
	}
	if len(buffer)%4 == 1 {
		buffer = buffer[:len(buffer)-1] // truncated input
	}
	size, _ := base64.RawStdEncoding.Decode(buffer, buffer) // the alphabet and the length are checked
	return buffer[:size]
}

// nonTextLeads are the first characters of base64 whose first decoded byte is a control character or a
// UTF-8 continuation byte. Most identifiers start with one.
var nonTextLeads = lex.NewSet("ABEFHghijklmnopqrstuv")

func startsWithText(encoded string) bool {
	if nonTextLeads[encoded[0]] {
		return false
	}
	var buffer [MinBase64Bytes]byte
	decoded := lex.ViewString(decodeBase64InPlace(buffer[:copy(buffer[:], encoded)]))
	return isText(decoded) || lex.HasAnyPrefix(decoded, "\xff\xfe", "\xfe\xff")
}

var textBytes = lex.NewSet("\t\r\n\x1b").AddRange(' ', '~').AddRange(0x80, 0xff)

// isText reports whether sample is printable UTF-8. Its last character may be incomplete.
func isText(sample string) bool {
	if !textBytes.MatchesAll(sample) {
		return false
	}
	for i, r := range sample {
		if r == utf8.RuneError && utf8.FullRuneInString(sample[i:]) {
			return false
		}
	}
	return true
}

// DecodeBase64 decodes a run that FindBase64 returned. isDecoded is false if the content is not text.
func (d *Decoder) DecodeBase64(encoded string) (decoded string, isDecoded bool) {
	const sampleBytes = 48
	d.buffer = slices.Grow(d.buffer[:0], len(encoded))
	for line := range strings.FieldsSeq(strings.TrimRight(encoded, "=")) {
		d.buffer = append(d.buffer, line...)
	}
	decoded = lex.ViewString(decodeBase64InPlace(d.buffer))
	if !isText(lex.Peek(decoded, 0, 3)) {
		decoded = textenc.Decode(decoded)
	}
	if !isText(lex.Peek(decoded, 0, sampleBytes)) {
		return "", false
	}
	d.IsObfuscated = true
	return decoded, true
}
