package redact

import (
	"slices"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/known"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

// SecretFinder locates secrets that earlier records contained.
type SecretFinder interface {
	// FindSecrets calls report with the byte range of each known secret in plainText. plainText is
	// decoded text in a reused buffer, and must not be retained.
	FindSecrets(plainText string, report func(start, end int))
}

// MinKnownSecretBytes is the length of the shortest secret that is memorable, and of the shortest
// text that is passed to a SecretFinder.
const MinKnownSecretBytes = known.MinPartBytes

// Secret is one masked occurrence of a secret in a Record.
type Secret struct {
	// Value is the decoded secret.
	Value string
	// Rule is the rule name in the occurrence's marker.
	Rule string
	// FieldIndex is the index that Add returned for the field.
	FieldIndex int
	// Start and End are the byte range of the occurrence in the unmasked text of the field.
	Start, End int
	// IsMemorable is true if Value looks like a secret without its context, so that masking it in
	// later records does not spread a false positive.
	IsMemorable bool
}

// SetSecretFinder masks what finder reports, as rule known-secret. Call it before Add.
func (r *Record) SetSecretFinder(finder SecretFinder) {
	if !r.config.Rules.IsDisabled(finding.KnownSecret) {
		r.secretFinder = finder
	}
}

// AddSecret masks secret wherever it occurs in the record.
func (r *Record) AddSecret(secret string) { r.findings.Secrets.Add(secret) }

// AddSecretsOf masks the secrets that other has found so far in r too. Call it after the last call of Add on r.
func (r *Record) AddSecretsOf(other *Record) {
	secrets := &other.findings.Secrets
	if secrets.IsEmpty() {
		return
	}
	added := secrets.List()
	mayContainSecret := func(field scannedField) bool {
		return field.obfuscation.isPresent || r.mayContainSecret(&field, secrets)
	}
	if !slices.ContainsFunc(r.fields, mayContainSecret) {
		if !secrets.IsFull() {
			return
		}
		added = added[:1] // a full set is not empty
	}
	for _, secret := range added {
		r.AddSecret(secret)
	}
	if secrets.IsFull() {
		r.findings.Secrets.MarkFull()
	}
}

// GetSecrets returns the secrets that have been found so far. The slice is valid until the next call on r.
func (r *Record) GetSecrets() []string { return r.findings.Secrets.List() }

// ListSecrets returns the masked occurrences of secrets, ordered by field and offset. Of a field with thousands, it
// returns the first. Personal data and withheld values are not secrets. Call it after Resolve. The result outlives the Record.
func (r *Record) ListSecrets() []Secret {
	secrets := slices.Grow([]Secret(nil), min(r.findings.Len(), finding.ManySecrets))
	for fieldIndex := range r.fields {
		for _, span := range r.getSpans(&r.fields[fieldIndex]) {
			for value := range r.findings.ListSecrets(span) {
				secrets = append(secrets, Secret{
					Value:       value,
					Rule:        r.config.Rules.GetName(span.Rule),
					FieldIndex:  fieldIndex,
					Start:       int(span.Start),
					End:         int(span.End),
					IsMemorable: len(value) >= MinKnownSecretBytes && shape.IsMemorable(value),
				})
			}
		}
	}
	return secrets
}

// hasKnownSecret reports whether the record's SecretFinder reports anything in text.
func (s *scanner) hasKnownSecret(text string) bool {
	firstSpan := s.findings.Len()
	s.maskKnownSecrets(text, lex.NewRange(0, len(text)))
	hasSecret := s.findings.Len() > firstSpan
	s.findings.Truncate(firstSpan)
	return hasSecret
}

// maskKnownSecrets masks what the record's SecretFinder reports in region.
func (s *scanner) maskKnownSecrets(text string, region lex.Range) {
	if region.Len() < MinKnownSecretBytes {
		return
	}
	// One function value per scanner avoids an allocation for each text.
	if s.collectKnownRange == nil {
		s.collectKnownRange = func(start, end int) { s.knownRanges = append(s.knownRanges, lex.NewRange(start, end)) }
	}
	s.secretFinder.FindSecrets(region.Slice(text), s.collectKnownRange)
	for _, match := range s.knownRanges {
		s.findings.MaskSecret(text, region.Start+match.Start, region.Start+match.End, finding.KnownSecret)
	}
	s.knownRanges = lex.ResetSlice(s.knownRanges)
}
