// Package pii finds personal data: email addresses, card numbers, IBANs, IP addresses and phone numbers.
package pii

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/swar"
)

// class is one class of personal data.
type class struct {
	name string
	// firstBytes are the bytes at which find runs.
	firstBytes *lex.Set
	// find returns the match around offset, or an empty range.
	find func(text string, offset int) lex.Range
	rule finding.RuleID
}

var classes = []class{
	{name: "email", firstBytes: lex.NewSet("@"), find: findEmail},
	{name: "iban", firstBytes: lex.Uppers, find: findIBAN},
	{name: "card", firstBytes: lex.NewSet("23456"), find: findCard},
	{name: "ip", firstBytes: lex.NewSet(lex.DigitChars + ":"), find: findIP},
	{name: "phone", firstBytes: lex.NewSet("+(" + lex.DigitChars), find: findPhone},
}

// Finder is the enabled classes.
type Finder []class

// NewFinder registers all classes in rules, and returns a Finder for those in names.
func NewFinder(names []string, rules *finding.RuleSet) (Finder, error) {
	var finder Finder
	for _, candidate := range classes {
		candidate.rule = rules.Register(candidate.name)
		if slices.Contains(names, candidate.name) {
			finder = append(finder, candidate)
		}
	}
	for i, name := range names {
		if !slices.ContainsFunc(classes, func(candidate class) bool { return candidate.name == name }) {
			return nil, fmt.Errorf("pii[%d] must be email, card, phone, ip or iban, got %q", i, name)
		}
	}
	return finder, nil
}

// MayMatch reports whether an enabled class can match in text.
func (f Finder) MayMatch(text string) bool { return len(f) > 0 && findCandidate(text, 0) < len(text) }

// MaskMatches masks the personal data in the region of text.
func (f Finder) MaskMatches(findings *finding.List, text string, region lex.Range) {
	text = text[:region.End]
	for offset := findCandidate(text, region.Start); offset < len(text); offset = findCandidate(text, offset+1) {
		for i := range f {
			if !f[i].firstBytes[text[offset]] {
				continue
			}
			if match := f[i].find(text, offset); match.End > offset {
				findings.MaskOccurrence(text, max(match.Start, region.Start), match.End, f[i].rule, "")
				offset = match.End - 1
				break
			}
		}
	}
}

var (
	numberSecondBytes = lex.NewSet(lex.DigitChars + ".-")
	numberThirdBytes  = lex.NewSet(lex.DigitChars + ".- (")
	ipv6GroupBytes    = lex.NewSet(lex.HexChars + ":")
)

// findCandidate returns the first offset at or after start where a class may match, or len(text). Every
// match has a digit, a colon or an @ in its first three bytes, and those are searched for eight at a time.
func findCandidate(text string, start int) int {
	for i := start; i < len(text); i++ {
		word := lex.LoadUpTo8(text, i)
		ascii := word &^ swar.HighBits
		digitsAndColons := (ascii + swar.LowBits*(0x80-'0')) &^ (ascii + swar.LowBits*(0x7f-':')) &^ word & swar.HighBits
		matches := digitsAndColons | swar.MatchFirst(word, '@')
		if matches == 0 {
			i += 7
			continue
		}
		i += bits.TrailingZeros64(matches) / 8
		previous := lex.GetByte(text, i-1)
		second := lex.GetByte(text, i+1)
		third := lex.GetByte(text, i+2)
		switch c := text[i]; {
		case c == '@', c == ':' && ipv6GroupBytes[second] && ipv6GroupBytes[third]:
			return i
		case c == ':':
		case (previous == '+' || previous == '(') && i > start:
			return i - 1
		case !lex.WordBytes[previous] && numberSecondBytes[second] && numberThirdBytes[third]:
			return i
		case i-2 >= start && followsCountryCode(text, i):
			return i - 2
		default:
			i = lex.Digits.Skip(text, i) - 1
		}
	}
	return len(text)
}

func followsCountryCode(text string, offset int) bool {
	return lex.IsUpper(text[offset-1]) && lex.IsUpper(text[offset-2]) && !lex.WordBytes[lex.GetByte(text, offset-3)]
}
