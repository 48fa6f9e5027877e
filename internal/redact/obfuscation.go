package redact

import (
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/known"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/normalize"
)

// obfuscation describes the parts of a field whose encoding can hide a secret from a search of the field's text.
type obfuscation struct {
	isPresent bool
	// absentSecretCount is the number of the record's first secrets that occur in no such part.
	absentSecretCount int
}

// mayHideSecret reports whether one of secrets, the record's own, can occur in an obfuscated part.
func (o obfuscation) mayHideSecret(secrets *known.Set) bool {
	return o.isPresent && len(secrets.List()) > o.absentSecretCount
}

// checkObfuscation must follow each call of the current layer's decoder. It searches an obfuscated result for the
// secrets that are known so far, which avoids a second scan of the field unless more are found later.
func (s *scanner) checkObfuscation(decoded string) {
	decoder := &s.getLayer().decoder
	if !decoder.IsObfuscated {
		return
	}
	decoder.IsObfuscated = false
	secrets := &s.findings.Secrets
	if !s.obfuscation.isPresent {
		s.obfuscation = obfuscation{isPresent: true, absentSecretCount: len(secrets.List())}
	}
	if s.obfuscation.mayHideSecret(secrets) {
		return
	}
	if secrets.MayOccurIn(decoded) || secrets.HasEscapableBytes() && normalize.MayHaveEscape(decoded) {
		s.obfuscation.absentSecretCount = 0
	}
}
