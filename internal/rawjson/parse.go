package rawjson

import (
	"fmt"
	"strconv"
	"unicode/utf8"
)

// MaxDepth is the maximum nesting depth of arrays and objects that Parse and ParseAt accept.
const MaxDepth = 1000

// SyntaxError describes invalid JSON. It quotes at most one character of the input, so it is safe to log.
type SyntaxError struct {
	// Cause describes the error without its position.
	Cause string
	// Offset is the byte offset of the error in the input.
	Offset int
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%s at byte %d", e.Cause, e.Offset) }

// Parse validates that text is exactly one JSON value and returns it without surrounding white space. It accepts
// duplicate keys and invalid UTF-8.
func Parse(text string) (Value, error) {
	value, end, err := ParseAt(text, 0)
	if err != nil {
		return "", err
	}
	if end < len(text) {
		return "", newSyntaxError(text, end, "the end of the text")
	}
	return value, nil
}

// ParseAt validates the value that starts at offset. next is the offset after the value and its trailing white space,
// so that a loop can read a stream of values such as JSON Lines.
func ParseAt(text string, offset int) (value Value, next int, err error) {
	start := skipSpace(text, offset)
	end, syntaxErr := validateValue(text, start, 0)
	if syntaxErr != nil {
		return "", 0, syntaxErr
	}
	return Value(text[start:end]), skipSpace(text, end), nil
}

// validateValue returns the offset after the value at text[i]. depth is the number of enclosing containers.
func validateValue(text string, i, depth int) (int, *SyntaxError) {
	switch c := getByte(text, i); {
	case c == '"':
		return validateString(text, i)
	case c == '{' || c == '[':
		return validateContainer(text, i, depth+1)
	case c == '-' || isDigit(c):
		return validateNumber(text, i)
	}
	for _, literal := range [...]string{"true", "false", "null"} {
		if end := i + len(literal); end <= len(text) && text[i:end] == literal {
			return end, nil
		}
	}
	return 0, newSyntaxError(text, i, "a value")
}

func validateContainer(text string, i, depth int) (int, *SyntaxError) {
	if depth > MaxDepth {
		return 0, &SyntaxError{Cause: fmt.Sprintf("nested deeper than %d levels", MaxDepth), Offset: i}
	}
	isObject := text[i] == '{'
	closingBracket := text[i] + 2 // in ASCII, '}' is '{'+2 and ']' is '['+2
	i = skipSpace(text, i+1)
	if getByte(text, i) == closingBracket {
		return i + 1, nil
	}
	for {
		var err *SyntaxError
		if isObject {
			if getByte(text, i) != '"' {
				return 0, newSyntaxError(text, i, "a quoted key")
			}
			if i, err = validateString(text, i); err != nil {
				return 0, err
			}
			i = skipSpace(text, i)
			if getByte(text, i) != ':' {
				return 0, newSyntaxError(text, i, "':'")
			}
			i = skipSpace(text, i+1)
		}
		if i, err = validateValue(text, i, depth); err != nil {
			return 0, err
		}
		i = skipSpace(text, i)
		switch getByte(text, i) {
		case closingBracket:
			return i + 1, nil
		case ',':
			i = skipSpace(text, i+1)
		default:
			return 0, newSyntaxError(text, i, "',' or '"+string(closingBracket)+"'")
		}
	}
}

func validateString(text string, i int) (int, *SyntaxError) {
	for i++; ; {
		i = skipValidContent(text, i)
		switch getByte(text, i) {
		case '"':
			return i + 1, nil
		case '\\':
			if unescapeTable[getByte(text, i+1)] != 0 {
				i += 2
				continue
			}
			if _, ok := parseUnicodeEscape(text[i:]); !ok {
				return 0, newSyntaxError(text, i+1, "an escape")
			}
			i += unicodeEscapeBytes
		default:
			return 0, newSyntaxError(text, i, "the rest of a string")
		}
	}
}

func validateNumber(text string, i int) (int, *SyntaxError) {
	consumeDigits := func() bool {
		start := i
		for isDigit(getByte(text, i)) {
			i++
		}
		return i > start
	}
	if text[i] == '-' {
		i++
	}
	ok := true
	if getByte(text, i) == '0' {
		i++
	} else {
		ok = consumeDigits()
	}
	if ok && getByte(text, i) == '.' {
		i++
		ok = consumeDigits()
	}
	if ok && getByte(text, i)|0x20 == 'e' {
		i++
		if getByte(text, i) == '+' || getByte(text, i) == '-' {
			i++
		}
		ok = consumeDigits()
	}
	if !ok {
		return 0, newSyntaxError(text, i, "a digit")
	}
	return i, nil
}

func newSyntaxError(text string, i int, expected string) *SyntaxError {
	if i >= len(text) {
		return &SyntaxError{Cause: "expected " + expected + " but the text ends", Offset: len(text)}
	}
	actual, _ := utf8.DecodeRuneInString(text[i:])
	return &SyntaxError{Cause: "expected " + expected + " but found " + strconv.QuoteRuneToASCII(actual), Offset: i}
}

// getByte returns text[i], or 0 if i is out of range.
func getByte(text string, i int) byte {
	if i < len(text) {
		return text[i]
	}
	return 0
}

func isDigit(c byte) bool { return c-'0' < 10 }

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r') }

func skipSpace(text string, i int) int {
	for i < len(text) && isSpace(text[i]) {
		i++
	}
	return i
}
