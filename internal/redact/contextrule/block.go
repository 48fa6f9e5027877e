package contextrule

import (
	"iter"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/format"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

// This file reads the values that are on the lines below their name.

const listItemPrefix = "- "

// listNestedLines yields the content of each line after lineEnd that is indented more than
// indentation, or is a list item at that indentation. It stops at the first other line.
func listNestedLines(text string, lineEnd, indentation int) iter.Seq[lex.Range] {
	return func(yield func(lex.Range) bool) {
		for start := lex.FindNextLine(text, lineEnd); start < len(text); {
			first := lex.Blanks.Skip(text, start)
			end := lex.FindLineEnd(text, first)
			if end > first {
				isNested := first-start > indentation || first-start == indentation && strings.HasPrefix(text[first:], listItemPrefix)
				if !isNested || !yield(lex.NewRange(first, lex.Blanks.SkipBack(text, end, end-first))) {
					return
				}
			}
			start = lex.FindNextLine(text, end)
		}
	}
}

var blockIndicatorBytes = lex.NewSet("+-" + lex.DigitChars)

func (a *assignment) isBlockScalarHeader(offset int) bool {
	return lex.IsOneOf(a.text[offset], "|>") && a.separator == ':' && lex.IsAtLineEnd(a.text, blockIndicatorBytes.SkipUpTo(a.text, offset+1, 2))
}

// readBlockScalar reads the lines of YAML's | and >.
func (a *assignment) readBlockScalar(lineEnd int) int {
	var block lex.Range
	for line := range listNestedLines(a.text, lineEnd, a.getIndentation()) {
		if block.End == 0 {
			block.Start = line.Start
			if first := line.Slice(a.text); !a.isSecretLiteral(first) && !strings.HasPrefix(first, format.PEMHeaderPrefix) {
				return 0
			}
		}
		block.End = line.End
	}
	a.findings.MaskSecret(a.text, block.Start, block.End, finding.Assignment)
	return block.End
}

// readHeredoc reads the lines between <<WORD and WORD.
func (a *assignment) readHeredoc(operator int) int {
	lineEnd := lex.FindLineEnd(a.text, operator)
	delimiter := strings.Trim(a.text[operator:lineEnd], "<-~'\" ")
	start := lex.FindNextLine(a.text, lineEnd)
	size := strings.Index(lex.Peek(a.text, start, maxLiteralBytes), delimiter)
	if delimiter == "" || size <= 0 {
		return 0
	}
	end := lex.Spaces.SkipBack(a.text, start+size, size)
	start = lex.Spaces.Skip(a.text[:end], start)
	if !a.isSecretLiteral(a.text[start:end]) {
		return 0
	}
	return a.maskValue(start, end)
}

// readNestedValues reads what is below a name whose line ends with the separator: a literal, the items
// of a list, or the values of a map.
func (a *assignment) readNestedValues(lineEnd int) int {
	text := a.text[:min(len(a.text), lineEnd+maxCollectionBytes)]
	if a.key.Strength < keyword.Likely || a.hasTightEquals() {
		return 0
	}
	first := lex.Spaces.SkipUpTo(text, lineEnd, lex.MaxLookBack)
	if a.separator == '=' || a.isQuotedName && findOpeningQuote(text, first) >= 0 {
		return a.readLiteral(first)
	}
	if !a.isFirstOnLine() {
		return 0
	}
	for line := range listNestedLines(text, lineEnd, a.getIndentation()) {
		if line.End == len(text) {
			line.End = lex.FindLineEnd(a.text, line.End)
		}
		a.readNestedLine(line)
	}
	return 0
}

func (a *assignment) readNestedLine(line lex.Range) {
	content := lex.NewRange(lex.SkipPrefix(a.text[:line.End], line.Start, listItemPrefix), line.End)
	isDirectValue := content.Start > line.Start
	var member keyword.Info
	if name, _, isMember := strings.Cut(content.Slice(a.text), ": "); isMember {
		member = a.names.ClassifyValue(name)
		content.Start += len(name) + len(": ")
		isDirectValue = member.Role == keyword.ValueRole
	}
	content = lex.TrimQuotes(a.text, content)
	value := content.Slice(a.text)
	isPublicMember := member.Schema == keyword.ConstraintKeyword || member.Has(keyword.Descriptive) || member.Label == keyword.IdentifierLabel || member.Label == keyword.SubjectLabel
	if isPublicMember || shape.IsSubstitute(value) || strings.HasSuffix(value, ":") || shape.IsExpression(value) {
		return
	}
	isPlainSecret := isDirectValue && a.key.Strength == keyword.Certain && lex.TokenBytes.MatchesAll(value) &&
		!shape.IsSecretName(value) && !shape.IsCommonPhrase(value)
	if isPlainSecret || HasSecretShape(value) {
		a.findings.MaskSecret(a.text, content.Start, content.End, finding.Assignment)
	}
}
