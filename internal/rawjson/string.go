package rawjson

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/otelcolmcp/otelcol-mcp/internal/swar"
)

const unicodeEscapeBytes = len(`\u0000`)

// Quote returns s as a JSON string.
func Quote(s string) Value { return Value(AppendQuoted(make([]byte, 0, len(s)+2), s)) }

// AppendQuoted appends s as a JSON string. Like JSON.stringify, it escapes only quotes, backslashes and control
// characters. Each run of invalid UTF-8 becomes one U+FFFD.
func AppendQuoted(dst []byte, s string) []byte {
	if !utf8.ValidString(s) {
		s = strings.ToValidUTF8(s, "\uFFFD")
	}
	dst = append(dst, '"')
	for {
		i := FindSpecialByte(s, 0)
		dst = append(dst, s[:i]...)
		if i == len(s) {
			return append(dst, '"')
		}
		if letter := escapeTable[s[i]]; letter != 0 {
			dst = append(dst, '\\', letter)
		} else {
			const hexDigits = "0123456789abcdef"
			dst = append(dst, '\\', 'u', '0', '0', hexDigits[s[i]>>4], hexDigits[s[i]&0xf])
		}
		s = s[i+1:]
	}
}

// unescapeTable maps the second byte of a two-byte escape to the decoded byte; escapeTable is its inverse.
var (
	unescapeTable = [256]byte{'n': '\n', 't': '\t', 'r': '\r', 'b': '\b', 'f': '\f', '"': '"', '\\': '\\', '/': '/'}
	escapeTable   = [256]byte{'\n': 'n', '\t': 't', '\r': 'r', '\b': 'b', '\f': 'f', '"': '"', '\\': '\\'}
)

// Unescape decodes content, the text between the quotes of a JSON string. It does not allocate if content has no
// escape. An unpaired surrogate becomes U+FFFD; invalid escapes and invalid UTF-8 are preserved.
func Unescape(content string) string {
	readOffset := strings.IndexByte(content, '\\')
	if readOffset < 0 {
		return content
	}
	// No escape is shorter than its decoded form, so writeOffset never exceeds readOffset.
	out := make([]byte, len(content))
	writeOffset := copy(out, content[:readOffset])
	for readOffset < len(content) {
		if readOffset+8 <= len(content) {
			// Copy a whole word, then advance only to its first backslash.
			word := swar.Load64(content[readOffset : readOffset+8])
			binary.LittleEndian.PutUint64(out[writeOffset:], word)
			backslashes := swar.MatchFirst(word, '\\')
			if backslashes == 0 {
				readOffset += 8
				writeOffset += 8
				continue
			}
			literalBytes := bits.TrailingZeros64(backslashes) / 8
			readOffset += literalBytes
			writeOffset += literalBytes
		} else if content[readOffset] != '\\' {
			out[writeOffset] = content[readOffset]
			readOffset++
			writeOffset++
			continue
		}
		if decoded := unescapeTable[getByte(content, readOffset+1)]; decoded != 0 {
			out[writeOffset] = decoded
			readOffset += 2
			writeOffset++
			continue
		}
		r, size := DecodeEscape(content[readOffset:])
		readOffset += size
		writeOffset += utf8.EncodeRune(out[writeOffset:], r)
	}
	return unsafe.String(unsafe.SliceData(out), writeOffset) //nolint:gosec // out is not modified after this point
}

// DecodeEscape decodes the escape, or surrogate pair of escapes, at the start of s, which must start with a backslash.
// size is the number of bytes consumed. For an invalid escape it returns the backslash and 1.
func DecodeEscape(s string) (r rune, size int) {
	if decoded := unescapeTable[getByte(s, 1)]; decoded != 0 {
		return rune(decoded), 2
	}
	r, ok := parseUnicodeEscape(s)
	if !ok {
		return '\\', 1
	}
	if !utf16.IsSurrogate(r) {
		return r, unicodeEscapeBytes
	}
	lowSurrogate, _ := parseUnicodeEscape(s[unicodeEscapeBytes:])
	r = utf16.DecodeRune(r, lowSurrogate)
	if r == utf8.RuneError {
		return r, unicodeEscapeBytes
	}
	return r, 2 * unicodeEscapeBytes
}

func parseUnicodeEscape(s string) (rune, bool) {
	if len(s) < unicodeEscapeBytes || s[:2] != `\u` {
		return 0, false
	}
	codeUnit, err := strconv.ParseUint(s[2:unicodeEscapeBytes], 16, 16)
	return rune(codeUnit), err == nil
}

// FindStringEnd returns the offset after the closing quote of the string that opens at text[start], or len(text) if
// the string is unterminated.
func FindStringEnd(text string, start int) int { return findStringEnd(text, start+1) }

// findStringEndPortable continues the search for the end of a string at text[i], which may be inside an escape.
func findStringEndPortable(text string, i int) int {
	for denseQuoteCount := 0; ; {
		quoteDistance := strings.IndexByte(text[i:], '"')
		if quoteDistance < 0 {
			return len(text)
		}
		i += quoteDistance + 1
		backslashes := 0
		for text[i-2-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i
		}
		denseQuoteCount++
		if quoteDistance > denseQuoteGapBytes {
			denseQuoteCount = 0
		} else if denseQuoteCount > 3 {
			i = skipEscapedQuotes(text, i)
		}
	}
}

// denseQuoteGapBytes is the distance between quotes below which scanning 64-bit words is faster than one IndexByte
// call for each quote.
const denseQuoteGapBytes = 20

// skipEscapedQuotes advances i, the offset after an escaped quote, while escaped quotes occur at most maxGapBytes
// apart, as in JSON inside a string. It stops before any quote that is not preceded by exactly one backslash.
func skipEscapedQuotes(s string, i int) int {
	const maxGapBytes = 3 * denseQuoteGapBytes
	var previousBackslashes uint64
	for gapEnd := i + maxGapBytes; i < gapEnd && i+8 <= len(s); i += 8 {
		word := swar.Load64(s[i : i+8])
		quotes := swar.MatchAll(word, '"')
		backslashes := swar.MatchAll(word, '\\')
		afterSingleBackslash := (backslashes<<8 | previousBackslashes>>56) &^ (backslashes<<16 | previousBackslashes>>48)
		if quotes&^afterSingleBackslash != 0 {
			break
		}
		previousBackslashes = backslashes
		if quotes != 0 {
			gapEnd = i + maxGapBytes
		}
	}
	return i
}

// FindSpecialByte returns the offset of the first quote, backslash or control character at or after s[i], or
// len(s) if there is none.
func FindSpecialByte(s string, i int) int { return findSpecialByte(s, i) }

func findSpecialBytePortable(s string, i int) int {
	for ; i+8 <= len(s); i += 8 {
		word := swar.Load64(s[i : i+8])
		// Subtraction sets the high bit of each matching byte. Only the lowest match is reliable.
		controls := word - swar.LowBits*' '
		quotes := (word ^ swar.LowBits*'"') - swar.LowBits
		backslashes := (word ^ swar.LowBits*'\\') - swar.LowBits
		matches := (controls | quotes | backslashes) &^ word & swar.HighBits
		if matches != 0 {
			return i + bits.TrailingZeros64(matches)/8
		}
	}
	for i < len(s) && !isSpecialByte(s[i]) {
		i++
	}
	return i
}

func isSpecialByte(c byte) bool { return c < ' ' || c == '"' || c == '\\' }
