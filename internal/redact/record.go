package redact

import (
	"slices"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/known"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/normalize"
)

// MaxSize is the length in bytes of the longest text that is scanned. A longer text is withheld.
const MaxSize = 64 << 20

// Kind determines how a Field is scanned.
type Kind uint8

// The kinds of Field.
const (
	// Text is any text, including JSON.
	Text Kind = iota
	// JSON is one JSON value, which stays valid even if it is a masked number or is withheld.
	JSON
	// Name is the name of a span or an attribute. A secret that is an ordinary word is not masked in it.
	Name
	// Identity is a text to which only the operator's patterns apply.
	Identity
)

// Field is one text of a record.
type Field struct {
	// Key is the name under which the text is stored, if it has one.
	Key  string
	Text string
	Kind Kind
}

// Record masks the texts of one span, log record or event together, so that a secret found in one is
// masked in all. Call Add for each text, then Resolve, then GetMasked for each text, then Release.
type Record struct {
	scanner
	fields []scannedField
	hits   []Hit
	// hasStaleFields is true if callTopic rose after the scan of some text had begun.
	hasStaleFields bool
}

type scannedField struct {
	Field
	// The findings of the field are the spans with indexes in [firstSpan, endSpan).
	firstSpan, endSpan int
	obfuscation        obfuscation
}

// Hit is the number of markers that one rule wrote.
type Hit struct {
	Rule  string
	Count int
}

// NewRecord returns an empty Record.
func (r *Redactor) NewRecord() *Record {
	if record := r.records.popRecord(); record != nil {
		return record
	}
	return &Record{scanner: newScanner(r)}
}

// Release returns the Record to its Redactor. It must not be used afterwards.
func (r *Record) Release() {
	clear(r.fields)
	r.fields = lex.ResetSlice(r.fields)
	r.hits = r.hits[:0]
	r.hasStaleFields = false
	r.resetRecord()
	r.records.pushRecord(r)
}

// SetToolName sets the name of the tool that the record's call invoked. Call it before Add. The
// name, and the call's arguments, can identify a bare value in the result as a secret. Arguments
// are the JSON members named "arguments", and the fields whose Key ends in "arguments".
func (r *Record) SetToolName(name string) { r.detectCallTopic(name) }

// Add scans a text, and returns its index: 0 for the first, and so on.
func (r *Record) Add(field Field) int {
	index := len(r.fields)
	r.fields = append(r.fields, scannedField{Field: field})
	if !r.canSkipField(&field) {
		r.scanField(&r.fields[index])
	}
	return index
}

// canSkipField is the fast path for a typical attribute and its key.
func (r *Record) canSkipField(field *Field) bool {
	if field.Key == "" && field.Kind == Name {
		return len(field.Text) <= keyword.MaxCachedNameBytes && r.names.GetEntry(field.Text).IsClean
	}
	if field.Kind == JSON || !r.canSkipScan(field.Text) {
		return false
	}
	key := r.names.Classify(field.Key)
	return key.Strength == keyword.NotSecret && getLabelTopic(key) == keyword.NoTopic && key.Role != keyword.CallRole && key.Label != keyword.CommandLabel
}

// CollectSecrets scans a text that is not a field of the record, so that its secrets are masked in the fields.
func (r *Record) CollectSecrets(field Field) {
	scanned := scannedField{Field: field}
	r.scanField(&scanned)
	r.findings.Truncate(scanned.firstSpan)
}

// Resolve completes the scan of all fields, and reports whether any has something to mask.
func (r *Record) Resolve() bool {
	if r.hasStaleFields {
		for i := range r.fields {
			r.rescanField(&r.fields[i])
		}
		r.hasStaleFields = false
	}
	if !r.findings.Secrets.IsEmpty() && !r.config.Rules.IsDisabled(finding.Echo) {
		r.matchSecrets()
	}
	return r.findings.Len() > 0
}

// matchSecrets scans the fields that can contain a secret of the record again, this time for those too.
func (r *Record) matchSecrets() {
	wasExhaustive := r.isExhaustive
	r.isExhaustive = true
	r.isMatchingSecrets = true
	for i := range r.fields {
		if field := &r.fields[i]; field.Kind != Identity && r.needsSecretMatching(field) {
			r.rescanField(field)
		}
	}
	r.isMatchingSecrets = false
	r.isExhaustive = wasExhaustive
}

// needsSecretMatching reports whether a secret of the record can occur in the unmasked part of field.
func (r *Record) needsSecretMatching(field *scannedField) bool {
	secrets := &r.findings.Secrets
	return secrets.IsFull() || field.obfuscation.mayHideSecret(secrets) || r.mayContainSecret(field, secrets)
}

// mayContainSecret reports whether one of secrets can occur in the unmasked part of field, obfuscation aside.
func (r *Record) mayContainSecret(field *scannedField, secrets *known.Set) bool {
	start := 0
	for _, span := range r.getSpans(field) {
		if secrets.MayOccurIn(field.Text[start:span.Start]) {
			return true
		}
		start = int(span.End)
	}
	return secrets.MayOccurIn(field.Text[start:]) || secrets.HasEscapableBytes() && normalize.MayHaveEscape(field.Text)
}

func (r *Record) getSpans(field *scannedField) []finding.Span {
	return r.findings.GetSpans(field.firstSpan, field.endSpan)
}

func (r *Record) rescanField(field *scannedField) {
	if field.endSpan > field.firstSpan && field.endSpan == r.findings.Len() {
		r.findings.Truncate(field.firstSpan)
	}
	r.scanField(field)
}

func (r *Record) scanField(field *scannedField) {
	firstSpan := r.findings.Len()
	r.findings.BeginField()
	r.obfuscation = obfuscation{}
	callTopic := r.callTopic
	reason := finding.TooLarge
	if len(field.Text) <= MaxSize {
		reason = r.tryScanField(&field.Field)
	}
	if reason != finding.NoRule {
		r.findings.Truncate(firstSpan)
		r.findings.Withhold(0, len(field.Text), reason)
		if field.Kind == JSON {
			r.findings.QuoteLastSpan()
		}
	}
	r.findings.MergeSpans(firstSpan)
	r.hasStaleFields = r.hasStaleFields || r.callTopic > callTopic
	field.firstSpan = 0
	field.endSpan = 0
	if r.findings.Len() > firstSpan {
		field.firstSpan = firstSpan
		field.endSpan = r.findings.Len()
	}
	field.obfuscation = r.obfuscation
}

// tryScanField returns the reason to withhold field, or NoRule.
func (r *Record) tryScanField(field *Field) (reason finding.RuleID) {
	defer func() {
		if recover() != nil { // the panic value can quote a secret, so it is discarded
			r.findings.EndPlainText()
			reason = finding.Failure
		}
	}()
	r.scanFieldText(field)
	if r.budgetBytes < 0 {
		return finding.TooDeep
	}
	return finding.NoRule
}

func (r *Record) scanFieldText(field *Field) {
	r.depth = 0
	r.path = r.path[:0]
	r.budgetBytes = maxReadsPerByte*len(field.Text) + 1024
	root := scope{skipBuiltinRules: field.Kind == Identity, isName: field.Kind == Name}
	if field.Key != "" {
		key := r.names.Classify(field.Key)
		if key.Role == keyword.CallRole {
			r.detectCallTopic(field.Text)
		}
		r.path = append(r.path, field.Key)
		root = r.getMemberScope(root, key)
	}
	switch {
	case field.Kind == JSON:
		r.scanDocument(field.Text, root)
	case field.Kind == Name && field.Key == "":
		r.scanName(field.Text, root)
	default:
		r.scanString(field.Text, root)
	}
}

// IsWithheld reports whether the field at index could not be scanned, so that all of it is masked.
func (r *Record) IsWithheld(index int) bool {
	field := &r.fields[index]
	spans := r.getSpans(field)
	return len(spans) == 1 && spans[0].Rule.IsWithheld() && int(spans[0].End-spans[0].Start) == len(field.Text)
}

// IsChanged reports whether the field at index has anything to mask.
func (r *Record) IsChanged(index int) bool {
	return r.fields[index].endSpan > r.fields[index].firstSpan
}

// FindFirstChanged returns the index of the first field that has anything to mask, or -1.
func (r *Record) FindFirstChanged() int {
	for index := range r.fields {
		if r.IsChanged(index) {
			return index
		}
	}
	return -1
}

// GetMasked returns the field at index with a marker in place of each secret, and counts the markers.
func (r *Record) GetMasked(index int) string {
	field := &r.fields[index]
	spans := r.getSpans(field)
	if len(spans) == 0 {
		return field.Text
	}
	for _, span := range spans {
		r.countMarker(r.config.Rules.GetName(span.Rule))
	}
	return r.findings.ReplaceSpans(field.Text, spans)
}

// GetHits returns the markers that GetMasked has written, sorted by rule name.
func (r *Record) GetHits() []Hit { return r.hits }

func (r *Record) countMarker(rule string) {
	index, isFound := slices.BinarySearchFunc(r.hits, rule, func(hit Hit, name string) int { return strings.Compare(hit.Rule, name) })
	if !isFound {
		r.hits = slices.Insert(r.hits, index, Hit{Rule: rule})
	}
	r.hits[index].Count++
}

// MaskedRange is a byte range of a field's unmasked text that GetMasked replaces with the marker of Rule.
type MaskedRange struct {
	Start, End int
	Rule       string
}

// ListMaskedRanges returns every masked range of a field, ordered by offset. Call it after Resolve.
func (r *Record) ListMaskedRanges(fieldIndex int) []MaskedRange {
	var ranges []MaskedRange
	for _, span := range r.getSpans(&r.fields[fieldIndex]) {
		ranges = append(ranges, MaskedRange{Start: int(span.Start), End: int(span.End), Rule: r.config.Rules.GetName(span.Rule)})
	}
	return ranges
}
