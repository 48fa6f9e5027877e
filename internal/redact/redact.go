// Package redact finds and masks secrets in text and JSON. It does not depend on the Collector.
//
// A text passes through four stages, each in its own package:
//
//	normalize            decodes escapes, base64, line prefixes and Unicode punctuation, and maps offsets back
//	contextrule, format  find secrets by the syntax around them, or by a vendor's format
//	valuerule            finds values that look secret, and scores each by the keywords and labels near it
//	known                finds the other occurrences of those secrets, whole or in part
//
// This package walks JSON wherever it occurs, runs the stages on each string, and replaces only the
// bytes of the secrets. One pass of package prefilter finds the offsets at which a rule can apply.
package redact

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/pii"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/prefilter"
)

// Options extends or restricts the built-in rules. Errors name the fields as the processor's configuration does.
type Options struct {
	// Keys are further names whose values are secret.
	Keys []string
	// Patterns are further rules, as regular expressions by rule name.
	Patterns map[string]string
	// PII names the classes of personal data to mask.
	PII []string
	// AllowKeys are names, or dotted paths, whose values are not masked.
	AllowKeys []string
	// AllowValues are regular expressions. Text inside a match is not masked.
	AllowValues []string
	// Disabled names the rules to turn off.
	Disabled []string
	// HashKey, if set, adds a keyed hash of each secret to its marker.
	HashKey string
}

// minHashKeyBytes prevents a brute-force search for the hash key together with a short secret.
const minHashKeyBytes = 16

// Redactor is a set of rules. It is safe for concurrent use.
type Redactor struct {
	config     finding.Config
	vocabulary keyword.Vocabulary
	filter     prefilter.Filter
	// anchoredRules are indexed by the RuleIndex of an anchor in filter.
	anchoredRules []anchoredRule
	patterns      []pattern
	// unanchoredPatterns are the indexes of the patterns without a literal, which run on every text.
	unanchoredPatterns []int
	pii                pii.Finder
	records            *recordPool
}

// GetBuiltin returns the default rules, which are built on first use.
func GetBuiltin() *Redactor { return getBuiltin() }

var getBuiltin = sync.OnceValue(func() *Redactor {
	r, _ := New(Options{}) // only options can be invalid
	return r
})

// New returns the built-in rules as modified by options.
func New(options Options) (*Redactor, error) {
	r := &Redactor{config: finding.Config{Rules: finding.NewRuleSet(), HashKey: []byte(options.HashKey)}, records: newRecordPool()}
	keyAnchors, keysErr := r.vocabulary.AddSecretNames(options.Keys)
	r.addBuiltinRules(keyAnchors)
	var piiErr error
	r.pii, piiErr = pii.NewFinder(options.PII, r.config.Rules)
	errs := []error{keysErr, piiErr, r.vocabulary.AddAllowedPaths(options.AllowKeys), r.addAllowedValues(options.AllowValues)}
	for _, name := range slices.Sorted(maps.Keys(options.Patterns)) {
		errs = append(errs, r.addPattern(name, options.Patterns[name]))
	}
	for _, name := range options.Disabled {
		errs = append(errs, r.config.Rules.Disable(name))
	}
	if options.HashKey != "" && len(options.HashKey) < minHashKeyBytes {
		errs = append(errs, fmt.Errorf("hash_key: must have at least %d bytes, got %d", minHashKeyBytes, len(options.HashKey)))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Redactor) addAllowedValues(expressions []string) error {
	for _, expression := range expressions {
		compiled, err := regexp.Compile(expression)
		if err != nil {
			return fmt.Errorf("allow::values: %w", err)
		}
		r.config.AllowedValues = append(r.config.AllowedValues, compiled)
	}
	return nil
}

// ListRules returns the sorted names of the rules.
func (r *Redactor) ListRules() []string { return r.config.Rules.ListNames() }

// MaskJSON masks one JSON document as one record. Valid JSON stays valid. The built-in rules skip the
// top-level members named in exemptKeys.
func (r *Redactor) MaskJSON(document string, exemptKeys ...string) string {
	return r.maskField(Field{Text: document, Kind: JSON}, exemptKeys)
}

// MaskText masks one text as one record.
func (r *Redactor) MaskText(text string) string { return r.maskField(Field{Text: text}, nil) }

func (r *Redactor) maskField(field Field, exemptKeys []string) string {
	record := r.NewRecord()
	defer record.Release()
	record.exemptKeys = exemptKeys
	record.Add(field)
	record.Resolve()
	return record.GetMasked(0)
}
