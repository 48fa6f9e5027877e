package valuerule

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

// This file defines the features that identify a candidate as a name, an id, a hash or encoded data.

// computePenalties returns the features that identify c as something other than a secret.
func (s *Scanner) computePenalties(c candidate, l label, features featureSet) (penalties featureSet) {
	value := c.Slice(s.text)
	hasIDPrefix := l.topic < keyword.SecretTopic && s.classifyPrefix(value, c.kind) == keyword.IdentifierLabel
	penalties.addIf(hasIDPrefix || s.isChecksumLine(c) || s.isChainAddress(c), hasIdentifierPrefix)
	penalties.addIf(c.isPathSegment && !features.has(followsSecretRoute) || shape.IsFileOrHostName(value), isInPath)
	penalties.addIf(s.isCodeIdentifier(c), isCodeIdentifier)
	penalties.addIf(c.kind != shape.Password && c.kind != shape.Random && s.followsPreposition(c), followsPreposition)
	penalties.addIf(c.kind.IsHumanChosen() && l.topic != keyword.PasswordTopic && shape.HasResourceWord(value), isResourceName)
	penalties.addIf(c.kind == shape.ShortRandom && lex.ConstantBytes.MatchesAll(value), isUpperCaseCode)
	penalties.addIf(l.topic != keyword.PasswordTopic && !l.isSeparated && s.isManagedByID(c), isManagedByID)
	penalties.addIf(c.kind == shape.Hex && !l.isSecretName && s.isAmongHashes(c), isAmongHashes)
	penalties.addIf(features.has(topicKey) && !l.isSecretName && s.isDataKey(c), isDataKey)
	penalties.addIf(c.Len() > maxKeyBytes || s.isWrappedLine(c), isBlob)
	return penalties
}

// subjectPrepositions precede the user, host or product that a sentence about a credential refers to.
var subjectPrepositions = lex.NewWordSet(`for by from of in at under via about für von vom unter par por przez door`)

func (s *Scanner) followsPreposition(c candidate) bool {
	end := c.Start - 1
	start := lex.NonSpaces.SkipBack(s.text, max(0, end), 8)
	if lex.GetByte(s.text, end) != ' ' {
		return false
	}
	return subjectPrepositions.Contains(s.text[start:end]) && !lex.HasSuffixFold(s.text[:start], "identified ")
}

// isCodeIdentifier reports whether c is a name that source code declares, calls or selects from.
func (s *Scanner) isCodeIdentifier(c candidate) bool {
	next := lex.GetByte(s.text, c.End)
	previous := lex.GetByte(s.text, c.Start-1)
	line := s.text[lex.FindLineStart(s.text, c.Start):c.Start]
	isInTemplate := strings.LastIndex(line, "{{") > strings.LastIndex(line, "}}") && !lex.Quotes[previous]
	isAddressOf := previous == '&' && lex.GetByte(s.text, c.Start-2) == ' '
	isUserLink := previous == '[' && s.text[c.Start] == '@'
	if next == '(' || isInTemplate || isAddressOf || isUserLink || s.followsDeclaration(c) {
		return true
	}
	value := c.Slice(s.text)
	if s.isLookupKey(c) || shape.IsTechnicalIdentifier(value) || shape.IsSymbolicName(value) || shape.IsPattern(s.text[max(0, c.Start-1):c.End]) {
		return true
	}
	if !c.kind.IsHumanChosen() && c.kind != shape.ShortRandom || c.kind == shape.Password {
		return false
	}
	following := lex.GetByte(s.text, lex.Blanks.SkipUpTo(s.text, c.End, lex.MaxLookBack))
	isQuotedKey := lex.Quotes[next] && lex.GetByte(s.text, c.End+1) == ':'
	isDeclared := !lex.Quotes[previous] && (following == '{' || next == ':')
	isName := following == '=' || isQuotedKey || isDeclared
	if isName || shape.IsConstantName(value) || lex.Quotes[previous] {
		return isName || shape.IsConstantName(value)
	}
	isOperand := lex.IsOneOf(next, "[<") || lex.IsOneOf(next, ",;)") && !strings.ContainsAny(value, "- ") && s.isCodeLine(c.End) && previous != ':'
	return isOperand && lex.GetByte(s.text, c.End+1) != '/' || shape.IsExpression(value) && c.kind != shape.Passphrase
}

// isLookupKey reports whether c is the name of a field in a lookup, as in get("password2").
func (s *Scanner) isLookupKey(c candidate) bool {
	isArgument := lex.Quotes[lex.GetByte(s.text, c.Start-1)] && lex.HasAnySuffix(s.text[:c.Start-1], "get(", "Get(", "[")
	return isArgument && shape.IsSecretName(strings.TrimRight(c.Slice(s.text), "12"))
}

// declarationWords precede the name of a module, a type or a test.
var declarationWords = lex.NewWordSet(`import class package struct interface extends implements namespace typedef def func fn`)

// followsDeclaration reports whether c is the name in a declaration, an import or the report of a test.
func (s *Scanner) followsDeclaration(c candidate) bool {
	end := max(0, c.Start-1)
	isDeclared := s.text[end] == ' ' && declarationWords[s.text[lex.NonSpaces.SkipBack(s.text, end, 12):end]]
	return isDeclared || strings.HasPrefix(s.text[c.End:], " import ") || lex.HasAnyPrefix(c.Slice(s.text), "Test", "test_") && shape.HasCommonWord(s.text[c.Start+len("test"):c.End])
}

// isCodeLine reports whether the line that contains offset ends as a statement or an argument does.
func (s *Scanner) isCodeLine(offset int) bool {
	end := lex.LineBytes.SkipUpTo(s.text, offset, lex.MaxLookBack)
	return lex.IsOneOf(s.text[end-1], ",;{:") || s.text[end-1] == ')' && lex.GetByte(s.text, lex.FindLineStart(s.text, offset)) <= ' '
}

// isChecksumLine reports whether c is the hash in the output of a program such as sha256sum or git log.
func (s *Scanner) isChecksumLine(c candidate) bool {
	nameStart := lex.Blanks.SkipUpTo(s.text, c.End, 2)
	name := s.text[nameStart:lex.NonSpaces.SkipUpTo(s.text, nameStart, maxLineDistance)]
	isFirst := lex.FindLineStart(s.text, c.Start) == c.Start
	isFileName := name == "-" || strings.ContainsAny(name, "./") && lex.Letters.CountIn(name) > 2
	isCommit := c.Len() == 40 && nameStart == c.End+1 && s.text[c.End] == ' '
	return c.kind == shape.Hex && isFirst && nameStart > c.End && (isFileName || isCommit)
}

// isManagedByID reports whether c can be a name or an id, and follows a verb that takes the id of a credential.
func (s *Scanner) isManagedByID(c candidate) bool {
	if c.kind != shape.UUID && c.kind > shape.WeakPassword {
		return false
	}
	line := strings.ToLower(s.text[lex.FindLineStart(s.text, c.Start):c.Start])
	return lex.HasAnySubstring(line, "delet", "revok", "describ", "disabl", "remov") && !strings.Contains(line, "passw")
}

// isDataKey reports whether the line of c is about a cache, a table or a bucket, whose keys are identifiers.
func (s *Scanner) isDataKey(c candidate) bool {
	line := s.text[lex.FindLineStart(s.text, c.Start):lex.LineBytes.SkipUpTo(s.text, c.End, maxLineDistance)]
	line = strings.ToLower(line)
	isAboutData := lex.HasAnySubstring(line, "cache ", "duplicate", "already exists", "nosuchkey", "same key", "partition", "evict", " lock ")
	return isAboutData && !lex.HasAnySubstring(line, "crypt", "licen", "sign", "auth")
}

// isChainAddress reports whether c has the form of an address on Ethereum, and nothing close to it says "key".
func (s *Scanner) isChainAddress(c candidate) bool {
	return shape.IsChainAddress(c.Slice(s.text)) && !lex.ContainsFold(lex.Peek(s.text, max(0, c.Start-48), 96+c.Len()), "key")
}

// isAmongHashes reports whether the hexadecimal c has the length of a hash and follows a word such as
// "checksums", or has the form of the id of a public key.
func (s *Scanner) isAmongHashes(c candidate) bool {
	if c.Len() != 32 && c.Len() != 40 && c.Len() != 64 {
		return shape.IsKeyFingerprint(c.Slice(s.text))
	}
	before := strings.ToLower(lex.PeekBack(s.text, c.Start, 2*maxLineDistance))
	return lex.HasAnySubstring(before, hashWords...) || shape.IsKeyFingerprint(c.Slice(s.text))
}

var hashWords = []string{"checksum", "sha256sum", "shasum", "md5sum", "hashes", "digests", "fingerprint", "git checkout", "git log", "git reset", "git cherry-pick", "merged "}

// isWrappedLine reports whether c is a full line of base64 that another line of base64 precedes or follows.
func (s *Scanner) isWrappedLine(c candidate) bool {
	const minLineBytes = 60
	if c.kind != shape.Random {
		return false
	}
	previousEnd := lex.Spaces.SkipBack(s.text, c.Start, 32)
	nextStart := lex.Spaces.SkipUpTo(s.text, c.End, 32)
	followsLine := previousEnd-lex.Base64Bytes.SkipBack(s.text, previousEnd, minLineBytes) == minLineBytes && previousEnd < c.Start
	precedesLine := c.Len() >= minLineBytes && nextStart > c.End && lex.Base64Bytes.SkipUpTo(s.text, nextStart, 24)-nextStart == 24
	return followsLine || precedesLine
}
