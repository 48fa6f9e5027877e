package normalize

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// The encodings whose escapes start with a fixed byte.
var (
	// Backslash is the escapes of JSON, plus \' and \xHH.
	Backslash = &Encoding{findByLead('\\', decodeBackslash), selectLiteralOrLine, strings.NewReplacer(`\`, `\\`, `"`, `\"`)}
	// Entity is the entities of XML, and its references to ASCII characters.
	Entity = &Encoding{findByLead('&', decodeEntity), selectLine, strings.NewReplacer(`&`, `&amp;`, `"`, `&quot;`)}
	// Percent is the percent-encoding of URLs and forms.
	Percent = &Encoding{findByLead('%', decodePercent), selectQueryValueOrWord, strings.NewReplacer(`%`, `%25`, `\`, `%5C`, `"`, `%22`)}

	// Escapes lists them in order of precedence. Each byte is decoded by the first whose region contains
	// it, and the others then apply to the result.
	Escapes = []*Encoding{Backslash, Entity, Percent}
)

// MayHaveEscape reports whether text contains the first byte of an escape of one of Escapes.
func MayHaveEscape(text string) bool {
	return strings.IndexByte(text, '\\') >= 0 || strings.IndexByte(text, '%') >= 0 || strings.IndexByte(text, '&') >= 0
}

// MeasureEscape returns the length of the escape of one of Escapes that text starts with, or 0.
func MeasureEscape(text string) (size int) {
	switch lex.GetByte(text, 0) {
	case '\\':
		_, size = decodeBackslash(text)
	case '&':
		_, size = decodeEntity(text)
	case '%':
		_, size = decodePercent(text)
	}
	return size
}

// shortEscapes maps the second byte of each two-byte escape to its decoded form.
var shortEscapes = [256]byte{'n': '\n', 't': '\t', 'r': '\r', 'b': '\b', 'f': '\f', '"': '"', '\\': '\\', '/': '/', '\'': '\''}

func decodeBackslash(text string) (decoded rune, size int) {
	switch c := lex.GetByte(text, 1); {
	case shortEscapes[c] != 0:
		return rune(shortEscapes[c]), 2
	case c == 'x':
		return decodeHexByte(text, 2)
	case c == 'u':
		if decoded, size := rawjson.DecodeEscape(text); size > 1 {
			return decoded, size
		}
	}
	return 0, 0
}

func decodePercent(text string) (decoded rune, size int) { return decodeHexByte(text, 1) }

// decodeHexByte decodes an escape that ends with two hexadecimal digits at digitsOffset.
func decodeHexByte(text string, digitsOffset int) (decoded rune, size int) {
	size = digitsOffset + 2
	if lex.HexDigits.SkipUpTo(text, digitsOffset, 2) != size {
		return 0, 0
	}
	value, _ := strconv.ParseUint(text[digitsOffset:size], 16, 8) // the digits are checked
	if value >= utf8.RuneSelf {
		return ^rune(value), size
	}
	return rune(value), size
}

var namedEntities = map[string]rune{"quot": '"', "apos": '\'', "amp": '&', "lt": '<', "gt": '>', "nbsp": ' '}

func decodeEntity(text string) (decoded rune, size int) {
	end := lex.Alnums.SkipUpTo(text, 2, len("quot"))
	if lex.GetByte(text, end) != ';' {
		return 0, 0
	}
	number, isNumeric := strings.CutPrefix(text[1:end], "#")
	if !isNumeric {
		if decoded, isNamed := namedEntities[number]; isNamed {
			return decoded, end + 1
		}
		return 0, 0
	}
	base := 10
	if strings.HasPrefix(number, "x") {
		number = number[1:]
		base = 16
	}
	value, err := strconv.ParseUint(number, base, 7)
	if err != nil {
		return 0, 0
	}
	return rune(value), end + 1
}

func selectLine(text string, offset int) lex.Range {
	return lex.NewRange(lex.LineBytes.SkipBack(text, offset, offset), lex.FindLineEnd(text, offset))
}

var (
	parameterBytes  = lex.NewSet(lex.SpaceChars + "&=").Complement()
	queryValueBytes = lex.NewSet(lex.SpaceChars + "&").Complement()
)

func selectQueryValueOrWord(text string, offset int) lex.Range {
	valueStart := parameterBytes.SkipBack(text, offset, offset)
	nameStart := lex.NameBytes.SkipBack(text, valueStart-1, lex.MaxLookBack)
	if lex.GetByte(text, valueStart-1) == '=' && lex.IsOneOf(lex.GetByte(text, nameStart-1), "?&") {
		return lex.NewRange(valueStart, queryValueBytes.Skip(text, offset))
	}
	return lex.NewRange(lex.NonSpaces.SkipBack(text, offset, offset), lex.NonSpaces.Skip(text, offset))
}

// selectLiteralOrLine returns the content of the string literal that contains offset, or else its line.
func selectLiteralOrLine(text string, offset int) lex.Range {
	open := lex.FindOpenQuote(text, offset)
	if open < 0 || offset-lex.FindLineStart(text, offset) == lex.MaxLookBack {
		return selectLine(text, offset)
	}
	end := offset
	for end < len(text) && lex.LineBytes[text[end]] && text[end] != text[open] {
		if text[end] == '\\' {
			end++
		}
		end++
	}
	if lex.GetByte(text, end) != text[open] {
		return selectLine(text, offset)
	}
	return lex.NewRange(open+1, end)
}
