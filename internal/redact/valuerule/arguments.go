package valuerule

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

// This file reads the call of which a candidate is an argument.

var (
	// literalLeadBytes are between a comma and the quote of the next argument.
	literalLeadBytes = lex.NewSet(lex.SpaceChars + "b")
	calleeBytes      = lex.NewSet(lex.AlnumChars + "_.:>-")
)

// findCallee returns the name of the function that has the literal c as an argument, and whether c is the first.
func (s *Scanner) findCallee(c candidate) (callee string, isFirstArgument bool) {
	if !lex.Quotes[lex.GetByte(s.text, c.Start-1)] || !lex.Quotes[lex.GetByte(s.text, c.End)] {
		return "", false
	}
	previous := lex.GetByte(s.text, literalLeadBytes.SkipBack(s.text, c.Start-1, 16)-1)
	if previous != '(' && previous != ',' {
		return "", false
	}
	before := lex.PeekBack(s.text, c.Start, maxLineDistance)
	depth := 0
	for i := len(before) - 1; i >= 0; i-- {
		depth += strings.Count(")", before[i:i+1]) - strings.Count("(", before[i:i+1])
		if depth < 0 {
			return before[calleeBytes.SkipBack(before, i, keyword.MaxNameBytes):i], previous == '('
		}
	}
	return "", false
}

// isCredentialArgument reports whether c is a literal in a call that takes a credential. The first
// argument is mostly a host, a user or a message, so a weak shape does not count there.
func (s *Scanner) isCredentialArgument(c candidate) bool {
	callee, isFirstArgument := s.findCallee(c)
	value := c.Slice(s.text)
	if callee == "" || c.kind == shape.Number || c.kind == shape.UUID || shape.IsChainAddress(value) || lex.HasSuffixFold(callee, "id") {
		return false
	}
	isDistinctive := c.kind >= shape.Password || c.kind == shape.Passphrase || shape.HasPasswordLayout(value)
	return (isDistinctive || !isFirstArgument && c.kind >= shape.PlainPhrase) && keyword.TakesCredential(callee)
}
