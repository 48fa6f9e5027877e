package redact

import (
	"hash/maphash"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/normalize"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/valuerule"
)

// plainTextSlots is the size of a plainTextCache.
const plainTextSlots = 512

// A plainTextCache is a direct-mapped set of the short texts in which no rule can apply. Most are repeated: an
// attribute in the body of its event, an enumerator in each row of a result, a header in each event. It stores
// 64-bit hashes with a random seed, because a text can be a secret by its key.
type plainTextCache [plainTextSlots]uint64

var plainTextSeed = maphash.MakeSeed()

// canSkipScan is the fast path for the many short values that contain no anchor, escape, candidate or known secret.
func (s *scanner) canSkipScan(text string) bool {
	return !s.isExhaustive && s.isPlainText(text)
}

// canSkipMatching is canSkipScan for the second scan of a field, which also searches for the secrets of the record.
func (s *scanner) canSkipMatching(text string, parent *scope) bool {
	secrets := &s.findings.Secrets
	hasEvidence := parent.hasEvidence() || s.callTopic > keyword.NoTopic || secrets.IsFull()
	if hasEvidence || len(s.unanchoredPatterns) > 0 || !s.isPlainText(text) {
		return false
	}
	return !secrets.MayOccurIn(text) && !isDocumentStart(text, lex.Spaces.Skip(text, 0))
}

func (s *scanner) isPlainText(text string) bool {
	if len(text) > maxShortTextBytes {
		return false
	}
	hash := maphash.String(plainTextSeed, text)
	slot := &s.plainTexts[hash%plainTextSlots]
	if *slot != hash {
		if s.mayMatchRule(text) {
			return false
		}
		*slot = hash
	}
	return len(text) < MinKnownSecretBytes || s.secretFinder == nil || !s.hasKnownSecret(text)
}

// mayMatchRule reports whether a short text contains an anchor, an escape or a candidate. It depends on no record.
func (r *Redactor) mayMatchRule(text string) bool {
	if specialBytes.OccursIn(text) || r.filter.HasAnchor(text) || r.pii.MayMatch(text) {
		return true
	}
	if len(text) < MinKnownSecretBytes {
		return false
	}
	mayBeEncoded := len(text) >= normalize.MinBase64Bytes && upperCaseBytes.OccursIn(text) && normalize.FindBase64(text, 0).Len() > 0
	return mayBeEncoded || valuerule.HasLongValue(text)
}

var (
	// specialBytes start an escape or a non-ASCII character, or are symbols of a password.
	specialBytes   = lex.NewSet("\\%&\x1b!@#$*").AddRange(0x80, 0xff).Vectorize()
	upperCaseBytes = lex.Uppers.Vectorize()
)
