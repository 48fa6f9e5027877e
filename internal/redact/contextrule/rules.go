// Package contextrule finds secrets by the syntax around them: an assignment, a URL, a command line, an
// SQL statement or a table column. These rules also find weak passwords that only their position reveals.
package contextrule

import (
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/table"
)

// Rule is one syntax that does not depend on a keyword. For those that do, see Scanner.FindAssignment.
type Rule struct {
	ID finding.RuleID
	// Anchors are the lower-case literals, of at least three bytes, at which Find runs.
	Anchors []string
	// Find masks the secrets around the anchor at offset, and returns the offset before which it need
	// not run again. To keep a scan linear, it either reads a bounded range or returns how far it read.
	Find func(s *Scanner, text string, offset int) int
	// IsMultiline is true if the rule must also run on the text without its line prefixes.
	IsMultiline bool
}

// ListRules returns all rules.
func ListRules() []Rule {
	return []Rule{
		{ID: finding.Authorization, Anchors: []string{"bearer ", "bearer+", "bearer\t", "basic "}, Find: (*Scanner).findAuthorization},
		{ID: finding.URLPassword, Anchors: []string{"://"}, Find: (*Scanner).findURLPassword},
		{ID: finding.URLPassword, Anchors: []string{"@tcp(", "@unix(", ":thin:", ":oci:"}, Find: (*Scanner).findDSNPassword},
		{ID: finding.Command, Anchors: listProgramAnchors(), Find: (*Scanner).findCommand, IsMultiline: true},
		{ID: finding.Command, Anchors: stdinAnchors, Find: (*Scanner).findStandardInput},
		{ID: finding.SQL, Anchors: []string{"identified "}, Find: (*Scanner).findIdentifiedBy, IsMultiline: true},
		{ID: finding.SQL, Anchors: []string{"insert into", "replace into"}, Find: (*Scanner).findInsert, IsMultiline: true},
		{ID: finding.SQL, Anchors: pgpassPorts, Find: (*Scanner).findPgpassLine},
		{ID: finding.Kubernetes, Anchors: []string{"kind: secret"}, Find: (*Scanner).findKubernetesSecret, IsMultiline: true},
		{ID: finding.Assignment, Anchors: loginAnchors, Find: (*Scanner).findLoginCall},
	}
}

const (
	// maxConstructBytes bounds the search for the end of a short construct.
	maxConstructBytes = 256
	// maxIndentBytes bounds the white space before an argument that starts a line.
	maxIndentBytes = 48
	// maxSampleBytes is the length of the prefix by which an unquoted value is classified.
	maxSampleBytes = 80
	// maxLiteralBytes is the length of the longest literal that may span lines.
	maxLiteralBytes = 16 << 10
	// maxCollectionBytes is the distance into a list or a map at which its name stops applying.
	maxCollectionBytes = 2048
)

// Scanner is the state of the rules for one text.
type Scanner struct {
	findings *finding.List
	names    *keyword.Classifier
	table    table.Table
	// current is reused for each name, which avoids an allocation.
	current assignment
	// tableEnd and collectionEnd are the offsets up to which table rows and collection items have been read.
	tableEnd, collectionEnd int
}

// NewScanner returns a Scanner that adds to findings.
func NewScanner(findings *finding.List, names *keyword.Classifier) *Scanner {
	return &Scanner{findings: findings, names: names}
}

// Reset prepares the Scanner for the next text.
func (s *Scanner) Reset() {
	s.current.text = ""
	s.tableEnd = 0
	s.collectionEnd = 0
}
