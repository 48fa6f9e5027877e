package pii

import "github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"

// isWholeNumber reports whether text[start:end] is not a part of a longer number or of an id.
func isWholeNumber(text string, start, end int) bool {
	next := lex.GetByte(text, end)
	previous := lex.GetByte(text, start-1)
	continuesAfter := lex.WordBytes[next] || lex.IsOneOf(next, ".-") && lex.Digits[lex.GetByte(text, end+1)]
	followsDecimalPoint := previous == '.' && lex.Digits[lex.GetByte(text, start-2)]
	followsHexGroup := previous == '-' && lex.HexDigits[lex.GetByte(text, start-2)]
	return !continuesAfter && !followsDecimalPoint && !followsHexGroup
}

// findCard finds 13 to 19 digits, in groups or not, with an issuer prefix and a Luhn check digit.
func findCard(text string, start int) (match lex.Range) {
	var buffer [19]byte
	digits := buffer[:0]
	groupLength := 0
	for i := start; len(digits) < len(buffer) && i < len(text); i++ {
		if !lex.Digits[text[i]] {
			if !lex.IsOneOf(text[i], " -") || groupLength < 4 {
				break
			}
			groupLength = 0
			continue
		}
		digits = append(digits, text[i]-'0')
		groupLength++
		if len(digits) >= 13 && isWholeNumber(text, start, i+1) && hasIssuerPrefix(digits) && passesLuhnCheck(digits) {
			match = lex.NewRange(start, i+1)
		}
	}
	return match
}

func hasIssuerPrefix(digits []byte) bool {
	prefix := int(digits[0])*10 + int(digits[1])
	switch {
	case prefix == 34 || prefix == 37:
		return len(digits) == 15
	case prefix >= 22 && prefix <= 27 || prefix >= 51 && prefix <= 55:
		return len(digits) == 16
	case prefix/10 == 4:
		return len(digits)%3 == 1
	}
	return prefix >= 30 && len(digits) >= 14
}

func passesLuhnCheck(digits []byte) bool {
	sum := 0
	for i, digit := range digits {
		if (len(digits)-i)%2 == 0 {
			digit = digit*2%10 + digit/5
		}
		sum += int(digit)
	}
	return sum%10 == 0
}

// findIBAN finds a country code, two check digits and an account, in groups of four or not, that pass ISO 7064.
func findIBAN(text string, start int) (match lex.Range) {
	const headerLength, minLength, maxLength = 4, 15, 34
	if !lex.IsUpper(lex.GetByte(text, start+1)) || lex.Digits.SkipUpTo(text, start+2, 2) != start+headerLength {
		return match
	}
	length := headerLength
	remainder := 0
	for i := start + headerLength; i < len(text) && length < maxLength; i++ {
		if text[i] == ' ' && length%4 == 0 && text[i-1] != ' ' {
			continue
		}
		if !lex.Digits[text[i]] && !lex.IsUpper(text[i]) {
			break
		}
		remainder = extendMod97(remainder, text[i:i+1])
		length++
		if length >= minLength && !lex.WordBytes[lex.GetByte(text, i+1)] && extendMod97(remainder, text[start:start+headerLength]) == 1 {
			match = lex.NewRange(start, i+1)
		}
	}
	return match
}

// extendMod97 appends characters to a number modulo 97. A letter counts as the two digits 10 to 35.
func extendMod97(remainder int, characters string) int {
	for _, c := range []byte(characters) {
		if lex.Digits[c] {
			remainder = (remainder*10 + int(c-'0')) % 97
		} else {
			remainder = (remainder*100 + int(c-'A') + 10) % 97
		}
	}
	return remainder
}

// phoneLayouts are the North American layouts.
var phoneLayouts = []string{
	"(000) 000-0000", "(000)000-0000", "(000) 000 0000", "000-000-0000", "000.000.0000", "000 000 0000", "0-000-000-0000",
}

// findPhone finds a number with a country code, or in one of phoneLayouts. Bare digits are too often ids.
func findPhone(text string, start int) lex.Range {
	if text[start] == '+' {
		return findInternationalPhone(text, start)
	}
	if !lex.Digits[lex.GetByte(text, start+2)] {
		return lex.Range{}
	}
	for _, layout := range phoneLayouts {
		if lex.MatchesLayout(text[start:], layout) && isWholeNumber(text, start, start+len(layout)) {
			return lex.NewRange(start, start+len(layout))
		}
	}
	return lex.Range{}
}

func findInternationalPhone(text string, start int) (match lex.Range) {
	const minDigits, maxDigits, maxSeparatorBytes = 8, 15, 2
	if lex.WordBytes[lex.GetByte(text, start-1)] || !lex.Digits[lex.GetByte(text, start+1)] || text[start+1] == '0' {
		return match
	}
	digitCount := 0
	lastDigit := start
	for i := start + 1; i < len(text) && digitCount < maxDigits && i-lastDigit <= maxSeparatorBytes+1; i++ {
		if !lex.Digits[text[i]] {
			if !lex.IsOneOf(text[i], " -.()") {
				break
			}
			continue
		}
		digitCount++
		lastDigit = i
		if digitCount >= minDigits && !lex.WordBytes[lex.GetByte(text, i+1)] {
			match = lex.NewRange(start, i+1)
		}
	}
	return match
}
