package contextrule

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

var (
	urlBytes  = lex.NewSet(lex.SpaceChars + "\"`").Complement()
	userBytes = lex.NewSet(lex.SpaceChars + "\"`<>/:?#").Complement()
	hostBytes = lex.NewSet(lex.AlnumChars + ".-_:[],")
)

// maxUserInfoBytes is the length of the longest user name or password in a URL.
const maxUserInfoBytes = 2048

// findURLPassword masks the password of a URL, or a token in the position of the user name.
func (s *Scanner) findURLPassword(text string, offset int) int {
	userStart := offset + len("://")
	colon := userBytes.SkipUpTo(text, userStart, maxUserInfoBytes)
	user, _, isUserOnly := strings.Cut(text[userStart:colon], "@")
	if isUserOnly && (shape.LooksRandom(user) || shape.IsNumberedKey(user)) {
		s.findings.MaskSecret(text, userStart, userStart+len(user), finding.URLPassword)
	}
	isIPv6Host := lex.GetByte(text, userStart) == '[' && s.findings.FindMarkerEnd(text, userStart) == userStart
	if lex.GetByte(text, colon) != ':' || isIPv6Host {
		return colon
	}
	start := colon + 1
	if isPort(text, offset, colon) {
		return start
	}
	url := text[:urlBytes.SkipUpTo(text, start, maxUserInfoBytes)]
	if size := strings.Index(url[start:], "://"); size >= 0 {
		url = url[:start+size]
	}
	end := findPasswordEnd(url, start)
	if end < 0 {
		return len(url)
	}
	password := text[start:end]
	switch {
	case lex.HasMarker(text[userStart:end]) || shape.SamplePasswords.Contains(password):
	case !shape.IsBlank(password) && !tokenCompanions[password]:
		s.findings.MaskSecret(text, start, end, finding.URLPassword)
	case shape.LooksRandom(text[userStart:colon]):
		s.findings.MaskSecret(text, userStart, colon, finding.URLPassword)
	}
	return end
}

// tokenCompanions are written as the password if the user name is a token.
var tokenCompanions = lex.NewWordSet("x x-oauth-basic")

// isPort reports whether the colon at offset precedes a port. A password can also start with digits and
// a slash, but then an @ follows, and the text before the colon is not a host name.
func isPort(text string, schemeEnd, colon int) bool {
	end := lex.Digits.SkipUpTo(text, colon+1, 5)
	if end == colon+1 || end < len(text) && !lex.IsOneOf(text[end], "/?#,;)'\"` \t\r\n") {
		return false
	}
	host := text[schemeEnd+len("://") : colon]
	isWebAddress := lex.HasPrefixFold(text[lex.Letters.SkipBack(text, schemeEnd, 8):schemeEnd], "http")
	return isWebAddress || strings.ContainsAny(host, ".@") || host == "localhost" || !strings.Contains(lex.Peek(text, end, 48), "@")
}

// findPasswordEnd returns the offset of the @ before the host, or -1. Users leave @ and / unescaped in
// passwords, so that is the first @ that a complete host name follows, or else the last @.
func findPasswordEnd(url string, start int) int {
	end := -1
	for i := start; i < len(url); i++ {
		if url[i] == '@' {
			end = i
			if isCompleteHost(url, i+1) {
				break
			}
		}
	}
	return end
}

func isCompleteHost(url string, start int) bool {
	end := hostBytes.Skip(url, start)
	host := url[start:end]
	isQualified := strings.ContainsAny(host, ".:") || host == "localhost"
	isTerminated := end == len(url) || len(host) >= 7 && lex.IsOneOf(url[end], "/?;'")
	return isQualified && isTerminated && lex.Uppers.CountIn(host) == 0
}

// findDSNPassword masks the password in "user:password@tcp(host)" and "jdbc:oracle:thin:user/password@host".
func (s *Scanner) findDSNPassword(text string, offset int) int {
	var login lex.Range
	separator := ":"
	if text[offset] == '@' {
		login = lex.NewRange(urlBytes.SkipBack(text, offset, lex.MaxLookBack), offset)
		if scheme := strings.Index(login.Slice(text), "://"); scheme >= 0 {
			login.Start += scheme + len("://")
		}
	} else {
		separator = "/"
		login.Start = lex.Letters.Skip(text, offset+1) + 1
		login.End = max(login.Start, findPasswordEnd(text[:urlBytes.SkipUpTo(text, login.Start, lex.MaxLookBack)], login.Start))
	}
	_, password, _ := strings.Cut(login.Slice(text), separator)
	if !shape.IsBlank(password) && !shape.SamplePasswords.Contains(password) && !lex.HasMarker(login.Slice(text)) {
		s.findings.MaskSecret(text, login.End-len(password), login.End, finding.URLPassword)
	}
	return login.End
}
