package contextrule

import (
	"cmp"
	"encoding/base64"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/known"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

// This file reads authorization schemes and cookies.

var schemes = lex.NewWordSet(`bearer basic token digest negotiate ntlm oauth apikey api-key key bot dpop jwt hawk mac ssws
	splunk sharedkey sharedaccesssignature signature aws aws4-hmac-sha256 hmac hmac-sha256 sso-key zoho-oauthtoken
	genie-key geniekey klaviyo-api-key deepl-auth-key`)

// SkipScheme returns the offset after the authorization scheme at start and its blanks, or start if there is none.
func SkipScheme(text string, start int) int {
	end := lex.TokenBytes.SkipUpTo(text, start, 24)
	if lex.GetByte(text, end) != ' ' || !schemes.Contains(text[start:end]) {
		return start
	}
	return lex.Blanks.SkipUpTo(text, end, 8)
}

// MaskCredentials masks text[start:end], which follows a scheme. The password inside Basic
// credentials is masked elsewhere in the record too.
func (s *Scanner) MaskCredentials(text string, start, end int, rule finding.RuleID) {
	s.findings.MaskSecret(text, start, end, rule)
	if !lex.HasSuffixFold(text[:start], "basic ") {
		return
	}
	if user, password, ok := decodeBasicCredentials(text[start:end]); ok {
		s.findings.AddSecret(cmp.Or(password, user))
	}
}

func decodeBasicCredentials(credentials string) (user, password string, ok bool) {
	var buffer [384]byte
	credentials = strings.TrimRight(credentials, "=")
	if len(credentials) < 4 || len(credentials) > base64.RawStdEncoding.EncodedLen(len(buffer)) {
		return "", "", false
	}
	size, err := base64.RawStdEncoding.Decode(buffer[:], lex.ViewBytes(credentials))
	if err != nil || !utf8.Valid(buffer[:size]) {
		return "", "", false
	}
	decoded := string(buffer[:size])
	if strings.ContainsFunc(decoded, unicode.IsControl) {
		return "", "", false
	}
	return strings.Cut(decoded, ":")
}

var bearerTokenBytes = lex.NewSet(lex.AlnumChars + "-._~+/=|:!%@$#*")

// findAuthorization masks the credentials after "Bearer" or "Basic", with or without a header name.
func (s *Scanner) findAuthorization(text string, offset int) int {
	start := lex.Blanks.SkipUpTo(text, lex.Letters.Skip(text, offset)+1, 8)
	if lex.Quotes[lex.GetByte(text, start)] && lex.Alnums[lex.GetByte(text, start+1)] {
		start++
	}
	token := text[start:bearerTokenBytes.Skip(text, start)]
	if !strings.HasSuffix(token, "...") {
		token = strings.TrimRight(token, ".:")
	}
	end := start + len(token)
	// A form value is read after decoding.
	isFormValue := text[start-1] == '+' && (strings.Contains(token, "%") || strings.Contains(token, "+") && shape.IsNaturalLanguage(token))
	if len(token) < 6 || isFormValue || shape.IsBlank(token) {
		return end
	}
	if lex.HasPrefixFold(text[offset:], "bearer") && isBearerToken(token) || isBasicCredentials(token) {
		s.MaskCredentials(text, start, end, finding.Authorization)
	}
	return end
}

func isBearerToken(token string) bool {
	return shape.LooksSecret(token) || len(token) >= 12 && !shape.IsNaturalLanguage(token) && !shape.IsPath(token)
}

func isBasicCredentials(token string) bool {
	_, _, isLogin := decodeBasicCredentials(token)
	return isLogin || len(token) >= 20 && lex.Base64Bytes.MatchesAll(token) && shape.LooksRandom(token)
}

// readHeaderValue reads an unquoted value that starts with a scheme or is a list of cookies.
func (a *assignment) readHeaderValue(start int) (end int, isHeader bool) {
	tokenStart := SkipScheme(a.text, start)
	if a.key.Has(keyword.Cookie) && a.separator == ':' && a.getByte(cookieNameBytes.SkipUpTo(a.text, start, keyword.MaxNameBytes)) == '=' {
		return a.maskValue(start, a.findEnclosureEnd(tokenStart, len(a.text))), true
	}
	if tokenStart == start || a.key.Strength < keyword.Likely || a.key.Has(keyword.Password) {
		return 0, false
	}
	end = a.findWordEnd(tokenStart, tokenStart+maxConstructBytes)
	switch token := a.text[tokenStart:end]; {
	case isAuthParameter(token, a.getByte(end)):
		end = a.findEnclosureEnd(tokenStart, len(a.text))
		if lex.HasMarker(a.text[start:end]) {
			return end, true
		}
	case a.isHeaderToken(token, tokenStart):
		end = a.findWordEnd(tokenStart, len(a.text))
	default:
		return 0, true
	}
	return a.maskValue(start, end), true
}

// isAuthParameter reports whether token starts a list of parameters, as in Digest, and is not base64 with padding.
func isAuthParameter(token string, next byte) bool {
	name, value, hasEquals := strings.Cut(token, "=")
	hasValue := strings.Trim(value, "=") != "" || lex.Quotes[next]
	return hasEquals && hasValue && shape.IsNaturalLanguage(name)
}

// isHeaderToken reports whether token, at start after a scheme, is a credential and not prose or a placeholder.
func (a *assignment) isHeaderToken(token string, start int) bool {
	if len(token) < 3 || token[0] == '(' || shape.IsSubstitute(token) || shape.IsReference(a.getBracketedText(start)) {
		return false
	}
	if shape.LooksSecret(token) {
		return true
	}
	isProseWord := syntaxWords.Contains(token) || shape.StopWords.Contains(token)
	isVariable := shape.IsSecretName(token) &&
		(lex.ConstantBytes.MatchesAll(token) || strings.Contains(token, "_") || a.isOwnName(token) || len(token) <= len("apikey"))
	return lex.ContainsFold(a.getName(), "authorization") && !isProseWord && !isVariable
}

var (
	cookieNameBytes  = lex.NewSet(lex.AlnumChars + "_-.$%[]:|!#*+~")
	cookieAttributes = lex.NewWordSet(`path domain expires max-age samesite priority version comment`)
	// preferenceCookies store a choice of the user.
	preferenceCookies = lex.NewWordSet(`theme lang language locale tz timezone currency country region consent cookie_consent color_mode`)
)

// MaskCookies masks the value of each cookie, other than a preference, in text[start:end], and reports whether that is a list of
// cookies. Only values that look secret are masked elsewhere too, because many are words such as "dark".
func (s *Scanner) MaskCookies(text string, start, end int, rule finding.RuleID) bool {
	nameEnd := cookieNameBytes.Skip(text[:end], start)
	if nameEnd == start || lex.GetByte(text[:end], nameEnd) != '=' || strings.Trim(text[nameEnd:end], "=") == "" {
		return false
	}
	for start < end {
		cookie, _, _ := strings.Cut(text[start:end], ";")
		if name, _, hasValue := strings.Cut(cookie, "="); hasValue {
			s.maskCookie(text, strings.TrimSpace(name), lex.TrimQuotes(text, lex.NewRange(start+len(name)+1, start+len(cookie))), rule)
		}
		start += len(cookie) + 1
	}
	return true
}

func (s *Scanner) maskCookie(text, name string, content lex.Range, rule finding.RuleID) {
	value := content.Slice(text)
	isOpaque := len(value) >= known.MinPartBytes && !shape.IsNaturalLanguage(value)
	switch {
	case shape.IsBlank(value) || cookieAttributes.Contains(name) && !strings.Contains(value, "="):
	case preferenceCookies.Contains(name) && len(value) <= len("America/Los_Angeles") && shape.Classify(value) <= shape.NumberedName:
	case isOpaque || shape.LooksSecret(value) || s.names.Classify(name).Strength > keyword.Weak:
		s.findings.MaskSecret(text, content.Start, content.End, rule)
	default:
		s.findings.MaskOccurrence(text, content.Start, content.End, rule, "")
	}
}
