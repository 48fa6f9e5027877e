package redact

import (
	"slices"
	"unicode/utf8"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

const (
	// lookAheadBytes is the length of the text after the limit that Truncate scans, because what
	// identifies a secret can follow it: the rest of a token, the host of a URL, the name of a pair.
	lookAheadBytes = 8 << 10
	// maxRemovedWordBytes is the length of the longest partial word that Truncate removes.
	maxRemovedWordBytes = 96
)

var secretWordBytes = lex.NewSet(lex.AlnumChars + "_-.+/=@:!#$%&*~^?")

// Truncate shortens text to at most maxBytes, at a character boundary, so that a later scan still finds
// every secret that remains in it. It masks nothing, and its time depends only on maxBytes.
func (r *Redactor) Truncate(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	secrets := r.findMaskedRanges(lex.Peek(text, 0, max(0, maxBytes)+lookAheadBytes))
	end := len(TruncateMasked(text, maxBytes))
	for _, secret := range slices.Backward(secrets) {
		if secret.Start < end && end < secret.End {
			end = secret.Start
		}
	}
	if len(secrets) == 0 || secrets[0].Start >= end {
		return text[:end]
	}
	return text[:r.findFirstMissedSecret(text[:end], secrets)]
}

// TruncateMasked is Truncate for a text in which a scan has left no secret, so it does not scan.
func TruncateMasked(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	end := max(0, maxBytes)
	// A partial word can be the start of a secret that occurs elsewhere in the record, and too short to match it.
	wordStart := secretWordBytes.SkipBack(text, end, maxRemovedWordBytes)
	if wordStart > 0 && end-wordStart < maxRemovedWordBytes && secretWordBytes[text[end]] {
		end = wordStart
	}
	for end > 0 && !utf8.RuneStart(text[end]) && maxBytes-end < utf8.UTFMax {
		end--
	}
	return text[:end]
}

func (r *Redactor) findMaskedRanges(text string) []MaskedRange {
	record := r.NewRecord()
	defer record.Release()
	index := record.Add(Field{Text: text})
	record.Resolve()
	return record.ListMaskedRanges(index)
}

// findFirstMissedSecret returns the start of the first of secrets that a scan of text does not find, or len(text).
func (r *Redactor) findFirstMissedSecret(text string, secrets []MaskedRange) int {
	found := r.findMaskedRanges(text)
	for _, secret := range secrets {
		for len(found) > 0 && found[0].End < secret.End {
			found = found[1:]
		}
		if secret.Start < len(text) && (len(found) == 0 || found[0].Start > secret.Start) {
			return secret.Start
		}
	}
	return len(text)
}
