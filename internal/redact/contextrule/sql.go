package contextrule

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/known"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/table"
)

// findIdentifiedBy masks the password in IDENTIFIED [WITH plugin] BY|AS [PASSWORD] '…'.
func (s *Scanner) findIdentifiedBy(text string, offset int) int {
	const maxWordCount = 5
	isUpperCase := lex.IsUpper(text[offset+1])
	followsBy := false
	start := offset + len("identified ")
	for range maxWordCount {
		start = lex.Spaces.SkipUpTo(text, start, lex.MaxLookBack)
		if followsBy && lex.Quotes[lex.GetByte(text, start)] {
			content, end := findLiteral(text, start)
			value := content.Slice(text)
			isSQL := isUpperCase || text[start] == '\'' && followsSQLVerb(text, offset)
			if (isSQL || shape.LooksSecret(value)) && !shape.IsSubstitute(value) {
				s.findings.MaskSecret(text, content.Start, content.End, finding.SQL)
			}
			return end
		}
		wordEnd := lex.NonSpaces.SkipUpTo(text, start, maxConstructBytes)
		word := text[start:lex.TrimClosers(text, start, wordEnd)]
		switch {
		case strings.EqualFold(word, "by") || strings.EqualFold(word, "as"):
			followsBy = true
		case followsBy && !identifiedByKeywords.Contains(word):
			isPassword := !shape.IsSubstitute(word) && !strings.HasPrefix(word, `\`) && (isUpperCase || shape.LooksSecret(word))
			if isPassword && followsSQLVerb(text, offset) {
				s.findings.MaskSecret(text, start, start+len(word), finding.SQL)
			}
			return wordEnd
		}
		start = wordEnd
	}
	return offset
}

var identifiedByKeywords = lex.NewWordSet("password values random")

func followsSQLVerb(text string, offset int) bool {
	before := lex.PeekBack(text, offset, keyword.MaxNameBytes)
	return lex.ContainsFold(before, "create ") || lex.ContainsFold(before, "alter ") || lex.ContainsFold(before, "grant ")
}

// findInsert masks the values that INSERT INTO t (…) VALUES (…), (…) assigns to secret columns.
func (s *Scanner) findInsert(text string, offset int) int {
	const maxColumnListBytes = 2 * table.MaxHeaderBytes
	open := strings.IndexByte(lex.Peek(text, offset, keyword.MaxNameBytes), '(')
	if open < 0 {
		return offset
	}
	listStart := offset + open + 1
	size := strings.IndexAny(lex.Peek(text, listStart, maxColumnListBytes), "()")
	if size < 0 {
		return listStart + maxColumnListBytes
	}
	var secretColumns uint64
	column := 0
	for name := range strings.SplitSeq(text[listStart:listStart+size], ",") {
		if key := s.names.ClassifyValue(strings.Trim(name, lex.SpaceChars+"\"`[]")); key.Strength >= keyword.Likely && !key.Has(keyword.Allowed) {
			secretColumns |= 1 << column
		}
		column++
	}
	values := lex.Spaces.Skip(text, listStart+size+1)
	if secretColumns == 0 || !lex.HasPrefixFold(text[values:], "value") {
		return values
	}
	return s.maskInsertedRows(text, lex.Letters.Skip(text, values), secretColumns)
}

// maskInsertedRows masks the literals in secretColumns of the rows from offset on, and returns their end.
func (s *Scanner) maskInsertedRows(text string, offset int, secretColumns uint64) int {
	var depth, column int
	for ; offset < len(text); offset++ {
		switch c := text[offset]; {
		case c == '(':
			depth++
		case depth == 0:
			if c != ',' && !lex.Spaces[c] {
				return offset
			}
			column = 0
		case c == ')':
			depth--
		case c == ',' && depth == 1:
			column++
		case c == '\\':
			return offset // the rest is read after decoding
		case c == '\'' || c == '"':
			content, end := findLiteral(text, offset)
			isFunctionOption := depth > 1 && content.Len() < known.MinSecretBytes
			if secretColumns>>column&1 != 0 && !isFunctionOption && !shape.IsSubstitute(content.Slice(text)) {
				s.findings.MaskSecret(text, content.Start, content.End, finding.SQL)
			}
			offset = end - 1
		}
	}
	return offset
}

var (
	pgpassPorts = []string{":5432:", ":5433:", ":6432:"}
	pgpassBytes = lex.NewSet(lex.SpaceChars + "\"'`\\").Complement()
)

// findPgpassLine masks the last field of host:port:database:user:password, a line of PostgreSQL's password file.
func (s *Scanner) findPgpassLine(text string, offset int) int {
	end := pgpassBytes.SkipUpTo(text, offset, maxConstructBytes)
	for end-offset < maxConstructBytes && lex.HasAnyPrefix(text[end:], `\:`, `\\`) {
		end = pgpassBytes.SkipUpTo(text, end+2, maxConstructBytes)
	}
	database, rest, _ := strings.Cut(text[offset+len(pgpassPorts[0]):end], ":")
	user, password, _ := strings.Cut(rest, ":")
	isIPv6Address := lex.HexDigits.MatchesAll(database) && lex.HexDigits.MatchesAll(user)
	if !isIPv6Address && !shape.IsSubstitute(password) {
		s.findings.MaskSecret(text, end-len(password), end, finding.SQL)
	}
	return end
}
