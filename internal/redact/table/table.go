// Package table reads the columns of a table in text: CSV, TSV, Markdown, the boxes that database
// clients draw, and columns that are aligned with spaces.
package table

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

const (
	// MaxHeaderBytes is the length of the longest header line.
	MaxHeaderBytes = 1024
	// MaxColumns is the number of columns of the widest table.
	MaxColumns = 64
	// aligned is the delimiter of columns that are aligned with spaces.
	aligned = ' '
)

// Table is the layout of one table. Its slices are reused by the next ParseHeader.
type Table struct {
	// Header is the content of each header cell.
	Header []lex.Range
	// IsCertain is true if the layout does not also occur in source code or prose.
	IsCertain   bool
	headerStart int
	delimiter   byte
	row         []lex.Range
}

var (
	headerBytes = lex.NewSet(lex.AlnumChars+"_-. \"*()#%/`").AddRange(0x80, 0xff)
	ruleBytes   = lex.NewSet("-+=|: \t")
)

// IsRule reports whether line is a horizontal line of a table.
func IsRule(line string) bool {
	return len(line) >= 3 && ruleBytes.MatchesAll(line) && strings.ContainsAny(line, "-=")
}

// ParseHeader reports whether line can be the header of a table, and if so adopts its layout.
func (t *Table) ParseHeader(text string, line lex.Range) bool {
	header := line.Slice(text)
	if len(header) >= MaxHeaderBytes || line.End == len(text) || IsRule(header) {
		return false
	}
	nextStart := lex.FindNextLine(text, line.End)
	hasRule := IsRule(text[nextStart:lex.LineBytes.SkipUpTo(text, nextStart, MaxHeaderBytes)])
	t.headerStart = line.Start
	t.delimiter = selectDelimiter(header)
	t.Header = t.splitCells(t.Header[:0], text, line)
	if strings.HasPrefix(header, "||") { // Jira and Confluence double the delimiters of a header
		for i := range len(t.Header)/2 + 1 {
			t.Header[i] = t.Header[min(2*i, len(t.Header)-1)]
		}
		t.Header = t.Header[:len(t.Header)/2+1]
	}
	isUpperCase := lex.Lowers.CountIn(header) == 0 && !strings.Contains(header, "#")
	if t.delimiter == aligned && len(t.Header) == 1 && isUpperCase {
		t.Header = splitAtSpaces(t.Header[:0], text, line, 1)
	}
	if len(t.Header) > MaxColumns || len(t.Header) < 2 && !hasRule {
		return false
	}
	for _, cell := range t.Header {
		if !isHeaderCell(cell.Slice(text)) {
			return false
		}
	}
	switch t.delimiter {
	case aligned:
		t.IsCertain = len(t.Header) > 1 && (hasRule || isUpperCase)
		return true
	case '|':
		t.IsCertain = hasRule || !strings.Contains(header, " ")
		return true
	}
	// A list of parameters in source code has spaces after its commas, or continues on the next line.
	t.IsCertain = !strings.Contains(header, string(t.delimiter)+" ") && !strings.HasPrefix(header, "  ") && header[0] != '\t'
	return header[len(header)-1] != t.delimiter
}

func selectDelimiter(header string) byte {
	header = strings.TrimLeft(header, " \t")
	for _, delimiter := range []byte("|\t,;") {
		if strings.IndexByte(header, delimiter) >= 0 {
			return delimiter
		}
	}
	return aligned
}

func isHeaderCell(cell string) bool {
	if cell == "" {
		return true
	}
	isName := lex.Digits.CountIn(cell) <= 1 || shape.Classify(cell) <= shape.NumberedName
	return headerBytes.MatchesAll(cell) && strings.Count(cell, " ") <= 3 && !lex.Digits[cell[0]] && isName
}

// SplitRow returns one cell for each column, or nil if line is not a row of the table. A missing cell is empty.
func (t *Table) SplitRow(text string, line lex.Range) []lex.Range {
	if line.Len() == 0 {
		return nil
	}
	t.row = t.splitCells(t.row[:0], text, line)
	switch {
	case len(t.row) == len(t.Header):
		return t.row
	case t.delimiter == aligned:
		return t.splitUnevenRow(text, line)
	case line.End < len(text) || len(t.row) > len(t.Header) || len(t.row) == 1:
		return nil
	}
	// The text is truncated inside its last row.
	for len(t.row) < len(t.Header) {
		t.row = append(t.row, lex.Range{})
	}
	return t.row
}

// splitUnevenRow splits an aligned row that has empty cells, or cells that fill their column.
func (t *Table) splitUnevenRow(text string, line lex.Range) []lex.Range {
	t.row = splitAtSpaces(t.row[:0], text, line, 1)
	if len(t.row) == len(t.Header) {
		return t.row
	}
	t.row = t.row[:0]
	for _, header := range t.Header {
		start := line.Start + header.Start - t.headerStart
		switch {
		case start >= line.End:
			t.row = append(t.row, lex.Range{})
		case start > line.Start && text[start-1] != ' ' && text[start] != ' ':
			return nil // a word crosses the column boundary
		default:
			t.row = append(t.row, lex.NewRange(start, lex.NonSpaces.Skip(text, start)))
		}
	}
	return t.row
}

// splitCells appends the cells of line without their padding and quotes. It stops after MaxColumns+1 cells.
func (t *Table) splitCells(cells []lex.Range, text string, line lex.Range) []lex.Range {
	if t.delimiter == aligned {
		return splitAtSpaces(cells, text, line, 2)
	}
	start := line.Start
	isQuoted := false
	for i := line.Start; i <= line.End && len(cells) <= MaxColumns; i++ {
		switch {
		case i == line.End || text[i] == t.delimiter && !isQuoted:
			cells = append(cells, lex.TrimQuotes(text, lex.NewRange(start, i)))
			start = i + 1
		case text[i] == '"' && (isQuoted || i == start || text[i-1] == '"'):
			isQuoted = !isQuoted
		case text[i] == '\\' && i+1 < line.End && text[i+1] == t.delimiter:
			i++
		}
	}
	return cells
}

// splitAtSpaces appends the parts of line that at least minSpaces spaces separate.
func splitAtSpaces(cells []lex.Range, text string, line lex.Range, minSpaces int) []lex.Range {
	text = text[:line.End]
	for start := lex.Blanks.Skip(text, line.Start); start < line.End && len(cells) <= MaxColumns; {
		end := line.End
		if size := strings.Index(text[start:], "  "[:minSpaces]); size >= 0 {
			end = start + size
		}
		cells = append(cells, lex.TrimQuotes(text, lex.NewRange(start, end)))
		start = lex.Blanks.Skip(text, end)
	}
	return cells
}

// MayBeRow reports whether line is a rule or contains a column delimiter.
func MayBeRow(line string) bool {
	line = strings.TrimSpace(line)
	return strings.ContainsAny(line, "|\t,;") || strings.Contains(line, "  ") || IsRule(line)
}
