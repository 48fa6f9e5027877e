package redact

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/contextrule"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/normalize"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

// This file masks whole values, such as JSON strings and attributes, because of their key.

// scanName scans a key or another name, unless it is known to be clean, and classifies it.
func (s *scanner) scanName(name string, parent scope) keyword.Info {
	entry := s.names.GetEntry(name)
	if entry.IsClean && !s.isMatchingSecrets || parent.skipAllRules {
		return entry.Info
	}
	firstSpan := s.findings.Len()
	if !s.canSkipScan(name) {
		siblingTopic := s.siblingTopic
		s.scanText(name, scope{skipBuiltinRules: parent.skipBuiltinRules, isName: true})
		s.siblingTopic = siblingTopic
	}
	// A name that may be a secret itself is not marked, because a later record can know that secret.
	if s.findings.Len() == firstSpan && !parent.skipBuiltinRules && !normalize.MayHaveEscape(name) && !mayBeSecret(name) {
		info := entry.Info
		entry.IsClean = true
		entry.IsNeutral = info.Strength == keyword.NotSecret && info.Topic == keyword.NoTopic && !info.Has(keyword.Properties|keyword.Catalog)
	}
	return entry.Info
}

// mayBeSecret reports whether name has the shape of a key, a password or a passphrase.
func mayBeSecret(name string) bool {
	const minPassphraseBytes = 12
	return shape.LooksSecret(name) || len(name) >= minPassphraseBytes && shape.Classify(name) == shape.Passphrase
}

// scanString scans a whole value.
func (s *scanner) scanString(text string, parent scope) {
	if parent.skipAllRules {
		return
	}
	isMasked := parent.key.Strength > keyword.NotSecret && !parent.skipBuiltinRules && s.maskByKey(text, parent)
	if isMasked && parent.rule == finding.Kubernetes {
		s.getLayer().contextRules.AddDecodedSecret(text)
	}
	// A masked value, such as a URL, can contain another secret that occurs elsewhere too.
	if !isMasked || !lex.NameBytes.MatchesAll(text[contextrule.SkipScheme(text, 0):]) {
		s.scanText(text, parent)
	}
}

// maskByKey reports whether it masked text. Unlike a word in source code, a value is data however plain it is.
func (s *scanner) maskByKey(text string, parent scope) bool {
	rule := parent.getRule()
	contextRules := s.getLayer().contextRules
	if parent.key.Has(keyword.Cookie) && contextRules.MaskCookies(text, 0, len(text), rule) {
		return false
	}
	if start := contextrule.SkipScheme(text, 0); start > 0 && acceptsScheme(parent.key, text, start) {
		if shape.IsBlank(text[start:]) || parent.needsEvidence && !shape.LooksSecret(text[start:]) {
			return false
		}
		contextRules.MaskCredentials(text, start, len(text), rule)
		return !s.config.Rules.IsDisabled(rule)
	}
	if !s.isSecretValue(text, parent) {
		return false
	}
	if parent.isDescriptive && !shape.LooksRandom(text) {
		return s.findings.MaskOccurrence(text, 0, len(text), rule, "")
	}
	return s.findings.MaskSecret(text, 0, len(text), rule)
}

// acceptsScheme reports whether text, under key, is an authorization scheme and the credentials at start.
func acceptsScheme(key keyword.Info, text string, start int) bool {
	return key.Strength > keyword.Weak && !key.Has(keyword.Password) && (lex.NonSpaces.MatchesAll(text[start:]) || !shape.IsProse(text))
}

func (s *scanner) isSecretValue(value string, parent scope) bool {
	key := parent.key
	switch {
	case shape.IsBlank(value) || contextrule.IsPublicValue(value, key):
		return false
	case key.Has(keyword.Configured) || parent.rule == finding.Kubernetes && !parent.needsEvidence:
		return true
	case key.Strength == keyword.Weak:
		return key.AcceptsRandom(value)
	case parent.needsEvidence && parent.isDescriptive:
		return shape.Classify(value) >= shape.Password && contextrule.HasSecretShape(value)
	case parent.needsEvidence:
		return contextrule.HasSecretShape(value)
	case !key.Has(keyword.Password) && isEnumerator(value):
		return false
	case isPointerToSecret(value) || s.names.IsDescription(value, key):
		return false
	case isSymbolicValue(value, key) || key.Has(keyword.Resource) && shape.IsStoredSecretName(value):
		return false
	case key.Strength == keyword.Certain:
		return true
	case lex.HasMarker(value) || shape.IsProse(value):
		return false
	case key.Strength == keyword.Ambiguous && shape.IsCaptionWord(value):
		return false
	case key.Has(keyword.Password), key.Has(keyword.Token) && !parent.isInherited && lex.Lowers.MatchesAll(value):
		return true
	}
	isIdentifier := shape.IsTechnicalIdentifier(value) && !strings.Contains(value, "-") && !lex.ContainsFold(value, "secret")
	return !shape.IsOrdinaryTerm(value) && !isIdentifier && (key.Strength > keyword.Ambiguous || !shape.IsDeclaration(value))
}

// isSymbolicValue reports whether value names something instead of being the secret of key. People choose passwords
// such as "db_pass_prod", so under a password key only a selector or a namespaced name counts.
func isSymbolicValue(value string, key keyword.Info) bool {
	return shape.IsSymbolicName(value) && (!key.Has(keyword.Password) || strings.ContainsAny(value, ".:/#="))
}

// isEnumerator reports whether value is a short constant that selects a mechanism, such as "AWS_IAM".
func isEnumerator(value string) bool {
	return len(value) <= 12 && shape.IsConstantName(value) && lex.Digits.CountIn(value) == 0 && !shape.HasCredentialStem(value)
}

// isPointerToSecret reports whether value is the address of a secret in a secret manager or a file system.
func isPointerToSecret(value string) bool {
	isFile := lex.HasAnyPrefix(value, "/", "./", "~/") && strings.Count(value, "/") > 1 && shape.IsPath(value) && shape.HasCommonSegment(value)
	return isFile || shape.IsIndirection(value) || shape.IsLocator(value) && !strings.HasPrefix(value, "http")
}

// scanNumber reports whether a JSON number is to be masked.
func (s *scanner) scanNumber(number string, parent scope) bool {
	firstSpan := s.findings.Len()
	isSecret := parent.key.Strength > keyword.Weak && !parent.skipBuiltinRules && !parent.needsEvidence && parent.key.AcceptsNumber(number)
	if isSecret && parent.isDescriptive {
		s.findings.MaskOccurrence(number, 0, len(number), parent.getRule(), "")
	} else if isSecret {
		s.findings.MaskSecret(number, 0, len(number), parent.getRule())
	}
	if s.findings.Len() == firstSpan && (s.isMatchingSecrets || len(s.patterns)+len(s.pii) > 0) {
		s.scanText(number, scope{skipBuiltinRules: parent.skipBuiltinRules, isName: true})
	}
	return s.findings.Len() > firstSpan
}
