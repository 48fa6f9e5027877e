package finding

import (
	"crypto/sha256"
	"hash"
	"iter"
	"math"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/known"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

const (
	// MaxSeparateSpans is the number of spans in a record after which spans in the same plain text are
	// joined if at most maxJoinDistance bytes apart. This bounds the memory for a dump of credentials.
	MaxSeparateSpans = 1 << 16
	maxJoinDistance  = 256
	// ManySecrets is more than the number of secrets of one record that are remembered.
	ManySecrets = 1 << 12
)

// Config is the part of the redactor's options that a List applies.
type Config struct {
	Rules *RuleSet
	// AllowedValues match the text in which nothing is masked.
	AllowedValues []*regexp.Regexp
	// HashKey is the key of the hash in markers. If it is empty, markers have no hash.
	HashKey []byte
}

// Span is a byte range to replace with a marker. While a nested or decoded text is scanned, its spans
// have offsets in that text; the scanner then maps them to the enclosing text.
type Span struct {
	Start, End int32
	Rule       RuleID
	// quoteIndex selects the quote around the marker of a JSON value that is not a string.
	quoteIndex  uint16
	detailIndex uint32
}

// detail is the part of a finding that does not depend on its position.
type detail struct {
	// secret is the decoded secret. It is empty for personal data.
	secret string
	hash   uint64
	// next is the index of a further secret in the same span, or 0.
	next uint32
}

// List is the findings of one record. It is not safe for concurrent use.
type List struct {
	Config
	// Secrets are the secrets whose other occurrences are masked too.
	Secrets known.Set
	spans   []Span
	// details[0] and quotes[0] are empty.
	details []detail
	quotes  []string
	// plainTextStart is the index of the first span that may be joined with a new one.
	plainTextStart int
	// listedCount is the number of spans with a secret since BeginField.
	listedCount int
	mac         hash.Hash
	macSum      [sha256.Size]byte
}

// jsonQuoteIndex is the index of the unescaped double quote in List.quotes.
const jsonQuoteIndex = 1

// NewList returns an empty List.
func NewList(config Config) *List {
	return &List{Config: config, details: []detail{{}}, quotes: []string{"", `"`}, plainTextStart: math.MaxInt}
}

// Reset empties the list for the next record.
func (l *List) Reset() {
	l.Secrets.Reset()
	l.spans = lex.ResetSlice(l.spans)
	clear(l.details)
	l.details = append(lex.ResetSlice(l.details), detail{})
	l.quotes = l.quotes[:jsonQuoteIndex+1]
	l.EndPlainText()
}

// Len returns the number of spans.
func (l *List) Len() int { return len(l.spans) }

// GetSpans returns the spans with indexes in [from, to). The slice is valid until the list changes.
func (l *List) GetSpans(from, to int) []Span { return l.spans[from:to] }

// Truncate removes the spans from index from on.
func (l *List) Truncate(from int) { l.spans = l.spans[:from] }

// BeginField declares that the following spans are those of a new scan of one field.
func (l *List) BeginField() { l.listedCount = 0 }

// BeginPlainText declares that, until EndPlainText, all spans are in one text and no JSON syntax is between them.
func (l *List) BeginPlainText() { l.plainTextStart = len(l.spans) }

// EndPlainText ends what BeginPlainText declared.
func (l *List) EndPlainText() { l.plainTextStart = math.MaxInt }

// MaskSecret masks text[start:end] and its other occurrences in the record. It returns false if the
// range is empty, allowed or already a marker, or if the rule is disabled.
func (l *List) MaskSecret(text string, start, end int, rule RuleID) bool {
	if !l.isMaskable(text, start, end, rule) {
		return false
	}
	if l.Secrets.IsFull() && !l.canListSecret() {
		l.addSpan(text, start, end, rule, "")
		return true
	}
	secret := strings.Clone(text[start:end])
	l.addSpan(text, start, end, rule, secret)
	l.Secrets.Add(secret)
	return true
}

// MaskOccurrence masks text[start:end] as an occurrence of secret, and does not search for others.
// secret must not refer to a reused buffer. It is empty if the text is not a secret, as personal data is not.
func (l *List) MaskOccurrence(text string, start, end int, rule RuleID, secret string) bool {
	if !l.isMaskable(text, start, end, rule) {
		return false
	}
	l.addSpan(text, start, end, rule, secret)
	return true
}

// AddSecret masks the occurrences of secret in the record.
func (l *List) AddSecret(secret string) {
	if len(secret) >= known.MinSecretBytes && !l.Secrets.IsFull() {
		l.Secrets.Add(strings.Clone(secret))
	}
}

// Withhold masks a range that could not be scanned.
func (l *List) Withhold(start, end int, reason RuleID) {
	l.spans = append(l.spans, Span{Start: int32(start), End: int32(end), Rule: reason})
}

// QuoteLastSpan puts quotes around the last marker, so that it can replace a JSON value of any type.
func (l *List) QuoteLastSpan() { l.spans[len(l.spans)-1].quoteIndex = jsonQuoteIndex }

func (l *List) isMaskable(text string, start, end int, rule RuleID) bool {
	return start < end && !l.Rules.isDisabled[rule] && l.FindMarkerEnd(text, start) < end && !l.isAllowed(text, start, end)
}

// isAllowed reports whether text[start:end] is inside a match of an allowed value.
func (l *List) isAllowed(text string, start, end int) bool {
	for _, allowed := range l.AllowedValues {
		match := allowed.FindStringIndex(text[start:end])
		if match != nil && match[1]-match[0] == end-start {
			return true
		}
		windowStart := max(0, start-lex.MaxLookBack)
		for _, match := range allowed.FindAllStringIndex(text[windowStart:min(len(text), end+lex.MaxLookBack)], -1) {
			if windowStart+match[0] <= start && end <= windowStart+match[1] {
				return true
			}
		}
	}
	return false
}

func (l *List) addSpan(text string, start, end int, rule RuleID, secret string) {
	start, end = extendToRuneBoundaries(text, start, end)
	if l.joinLastSpan(start, end) {
		return
	}
	span := Span{Start: int32(start), End: int32(end), Rule: rule}
	if !l.canListSecret() {
		secret = ""
	} else if secret != "" {
		l.listedCount++
	}
	added := detail{secret: secret, hash: l.computeHash(text[start:end])}
	if added != (detail{}) {
		if added != l.details[len(l.details)-1] {
			l.details = lex.AppendDoubling(l.details, added)
		}
		span.detailIndex = uint32(len(l.details) - 1)
	}
	l.spans = lex.AppendDoubling(l.spans, span)
}

// canListSecret reports whether the secret of a further span is kept for ListSecrets. This bounds the memory for a dump.
func (l *List) canListSecret() bool {
	return l.listedCount < ManySecrets || l.listedCount < MaxSeparateSpans && len(l.Secrets.List()) < ManySecrets
}

// joinLastSpan extends the last span to end if the record has MaxSeparateSpans and start is close to that span.
func (l *List) joinLastSpan(start, end int) bool {
	if len(l.spans) < MaxSeparateSpans || len(l.spans) <= l.plainTextStart {
		return false
	}
	last := &l.spans[len(l.spans)-1]
	if start < int(last.Start) || start > int(last.End)+maxJoinDistance {
		return false
	}
	last.End = max(last.End, int32(end))
	return true
}

func extendToRuneBoundaries(text string, start, end int) (int, int) {
	for floor := max(0, start-utf8.UTFMax+1); start > floor && !utf8.RuneStart(text[start]); {
		start--
	}
	for ceiling := min(len(text), end+utf8.UTFMax-1); end < ceiling && !utf8.RuneStart(text[end]); {
		end++
	}
	return start, end
}

// ListSecrets yields the decoded secrets that span masks.
func (l *List) ListSecrets(span Span) iter.Seq[string] {
	return func(yield func(string) bool) {
		for index := span.detailIndex; index != 0; index = l.details[index].next {
			if secret := l.details[index].secret; secret != "" && !yield(secret) {
				return
			}
		}
	}
}
