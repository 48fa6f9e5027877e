package pii

import (
	"net/netip"
	"strings"
	"unicode/utf8"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

var (
	// The range 0x80 to 0xdf covers the two-byte letters of UTF-8, whose scripts separate words with spaces.
	mailboxBytes = lex.NewSet(lex.AlnumChars+"._+-'").AddRange(0x80, 0xdf)
	domainBytes  = lex.NewSet(lex.AlnumChars+".-").AddRange(0x80, 0xdf)
	// fileExtensions look like a top-level domain in "logo@2x.png".
	fileExtensions = lex.NewWordSet(`png jpg jpeg gif svg webp js ts css json service`)
)

func findEmail(text string, atSign int) lex.Range {
	const maxMailboxBytes, maxDomainBytes = 64, 253
	start := mailboxBytes.SkipBack(text, atSign, maxMailboxBytes)
	for start < atSign && (lex.IsOneOf(text[start], ".'") || !utf8.RuneStart(text[start])) {
		start++
	}
	if lex.GetByte(text, start-1) == '\\' && start < atSign {
		start++
	}
	domain := strings.TrimRight(text[atSign+1:domainBytes.SkipUpTo(text, atSign+1, maxDomainBytes)], ".-")
	if start == atSign || text[start:atSign] == "git" || !isMailDomain(domain) {
		return lex.Range{}
	}
	return lex.NewRange(start, atSign+1+len(domain))
}

func isMailDomain(domain string) bool {
	name, topLevel, _ := strings.CutLast(domain, ".")
	return name != "" && len(topLevel) >= 2 && lex.Letters.MatchesAll(topLevel) && !fileExtensions.Contains(topLevel)
}

var (
	ipv4Bytes = lex.NewSet(lex.DigitChars + ".")
	ipv6Bytes = lex.NewSet(lex.HexChars + ":.")
)

func findIP(text string, offset int) lex.Range {
	match := lex.NewRange(offset, ipv4Bytes.SkipUpTo(text, offset, 16))
	if text[offset] == ':' {
		match = lex.NewRange(lex.HexDigits.SkipBack(text, offset, 4), ipv6Bytes.SkipUpTo(text, offset, 45))
	}
	address := strings.TrimRight(match.Slice(text), ".")
	if !strings.HasSuffix(address, "::") {
		address = strings.TrimSuffix(address, ":")
	}
	match.End = match.Start + len(address)
	isIPv4 := strings.Count(address, ".") == 3 && lex.GetByte(text, offset-1) != '.'
	isIPv6 := (strings.Count(address, ":") == 7 || strings.Contains(address, "::")) && lex.Digits.CountIn(address) > 0
	isInsideWord := lex.WordBytes[lex.GetByte(text, match.Start-1)] || lex.WordBytes[lex.GetByte(text, match.End)]
	if !isIPv4 && !isIPv6 || isInsideWord {
		return lex.Range{}
	}
	if _, err := netip.ParseAddr(address); err != nil {
		return lex.Range{}
	}
	return match
}
