package contextrule

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/table"
)

// readTable masks the secret columns of the table whose header contains the name, if there is one.
func (a *assignment) readTable() {
	if a.name.Start < a.tableEnd || !a.mayBeHeaderCell() {
		return
	}
	header := lex.NewRange(lex.LineBytes.SkipBack(a.text, a.name.Start, table.MaxHeaderBytes), lex.LineBytes.SkipUpTo(a.text, a.name.End, table.MaxHeaderBytes))
	a.tableEnd = header.End
	if !a.table.ParseHeader(a.text, header) {
		return
	}
	var columns [table.MaxColumns]keyword.Info
	for i, cell := range a.table.Header {
		columns[i] = a.names.ClassifyValue(cell.Slice(a.text))
	}
	for start := lex.FindNextLine(a.text, header.End); start < len(a.text); start = lex.FindNextLine(a.text, a.tableEnd) {
		line := lex.NewRange(start, lex.FindLineEnd(a.text, start))
		if !table.IsRule(line.Slice(a.text)) {
			row := a.table.SplitRow(a.text, line)
			if row == nil {
				return
			}
			a.maskRow(row, columns[:])
		}
		a.tableEnd = line.End
	}
}

// mayBeHeaderCell reports whether a cell delimiter or a line boundary is close to the name on both sides.
func (a *assignment) mayBeHeaderCell() bool {
	const maxCellBytes = 32
	start := headerWordBytes.SkipBack(a.text, a.name.Start, maxCellBytes)
	end := headerWordBytes.SkipUpTo(a.text, a.name.End, maxCellBytes)
	isAligned := lex.HasAnySubstring(a.text[start:end], "  ") || lex.Lowers.CountIn(a.text[start:end]) == 0
	return isAligned || lex.IsOneOf(a.getByte(start-1), "|,;\t\n\x00") && lex.IsOneOf(a.getByte(end), "|,;\t\r\n")
}

var headerWordBytes = lex.NewSet(lex.AlnumChars+"_-. \"*()`").AddRange(0x80, 0xff)

func (a *assignment) maskRow(row []lex.Range, columns []keyword.Info) {
	cell := *a
	for i, content := range row {
		cell.key = columns[i]
		if cell.key.Strength > keyword.NotSecret && !cell.key.Has(keyword.Allowed) && cell.isSecretCell(content.Slice(a.text)) {
			cell.maskValue(content.Start, content.End)
		}
	}
}

func (a *assignment) isSecretCell(value string) bool {
	if shape.IsSubstitute(value) || shape.IsSecretName(value) && !strings.Contains(value, "-") {
		return false
	}
	kind := shape.Classify(value)
	switch {
	case a.key.Strength < keyword.Likely:
		return a.key.AcceptsRandom(value)
	case !a.table.IsCertain:
		return kind >= shape.WeakPassword && kind != shape.Number && !shape.IsExpression(value)
	case a.key.Has(keyword.Configured):
		return true
	case a.key.Has(keyword.Password) && a.key.Strength == keyword.Certain:
		return !syntaxWords.Contains(value) && !shape.IsCommonPhrase(value) && !shape.IsProse(value)
	case shape.HasResourceWord(value):
		return false
	case kind == shape.Number:
		return a.key.Strength == keyword.Certain
	}
	return kind >= shape.Passphrase || kind > shape.Ordinary && a.key.Strength == keyword.Certain && !strings.Contains(value, "-")
}
