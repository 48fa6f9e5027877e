package redactprocessor

import (
	"slices"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/otelmap"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// foundSecrets are the occurrences of secrets in one record.
type foundSecrets struct {
	secrets []redact.Secret
	fieldLayout
	isServerOutput bool
	// resultRanges are those of the response and the error in body, up to its last secret.
	resultRanges []byteRange
}

// A fieldLayout locates a call's result among the fields of a redact.Record.
type fieldLayout struct {
	// resultIndexes are the ascending indexes of the fields that belong to the result or the error.
	resultIndexes []int
	// body is the unmasked body of an event's log record, or empty, and bodyIndex is its field index.
	body      string
	bodyIndex int
}

type byteRange struct{ start, end int }

// locateResult prepares isInResult for the secrets of it.
func (f *foundSecrets) locateResult(it logOrSpan) {
	if len(f.secrets) == 0 {
		return
	}
	f.isServerOutput = otelmap.GetText(it.getAttributes(), event.AttrEventType) == event.TypeOutput
	scanEnd := 0
	for _, secret := range f.secrets {
		if secret.FieldIndex == f.bodyIndex {
			scanEnd = max(scanEnd, secret.Start+1)
		}
	}
	head := f.body[:min(scanEnd, len(f.body))]
	// Most secrets are in the request, which precedes the result. An escape can hide a key from this search.
	if !lex.HasAnySubstring(head, `"response`, `"error`, `\u`) {
		return
	}
	start := 0
	for key, end := range rawjson.Value(head).MemberEnds() {
		if key == "response" || key == "error" {
			f.resultRanges = append(f.resultRanges, byteRange{start, end})
		}
		if len(f.resultRanges) == 2 {
			break
		}
		start = end
	}
}

// isInResult reports whether secret is in the result, as opposed to the request.
func (f *foundSecrets) isInResult(secret redact.Secret) bool {
	_, isResultField := slices.BinarySearch(f.resultIndexes, secret.FieldIndex)
	containsSecret := func(r byteRange) bool { return r.start <= secret.Start && secret.Start < r.end }
	return f.isServerOutput || isResultField || secret.FieldIndex == f.bodyIndex && slices.ContainsFunc(f.resultRanges, containsSecret)
}
