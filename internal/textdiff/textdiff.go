// Package textdiff compares two texts line by line.
package textdiff

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Operation says in which of the two texts a Line is.
type Operation string

// The values of Operation.
const (
	Equal  Operation = "equal"
	Delete Operation = "delete"
	Insert Operation = "insert"
)

var operationByKind = map[udiff.OpKind]Operation{udiff.Equal: Equal, udiff.Delete: Delete, udiff.Insert: Insert}

// Line is one line of a Hunk. Text has no trailing line feed, and is not escaped for display.
type Line struct {
	Operation Operation `json:"operation"`
	Text      string    `json:"text"`
}

// Hunk is a run of changed lines, with the unchanged lines around them.
type Hunk struct {
	// OldLineNumber and NewLineNumber are the 1-based numbers of the first line in the old and the new text.
	OldLineNumber int    `json:"old_line_number"`
	NewLineNumber int    `json:"new_line_number"`
	Lines         []Line `json:"lines"`
}

// FormatUnified returns the unified diff from oldText to newText, or "" if they are equal. It escapes nothing.
func FormatUnified(oldLabel, newLabel, oldText, newText string) string {
	return udiff.Unified(oldLabel, newLabel, oldText, newText)
}

// ComputeHunks returns the differences from oldText to newText, with three lines of context, or nil if they are equal.
func ComputeHunks(oldText, newText string) []Hunk {
	// The only error is for edits that do not apply to oldText.
	diff, _ := udiff.ToUnifiedDiff("", "", oldText, udiff.Lines(oldText, newText), udiff.DefaultContextLines)
	var hunks []Hunk
	for _, source := range diff.Hunks {
		hunk := Hunk{OldLineNumber: source.FromLine, NewLineNumber: source.ToLine}
		for _, line := range source.Lines {
			hunk.Lines = append(hunk.Lines, Line{operationByKind[line.Kind], strings.TrimSuffix(line.Content, "\n")})
		}
		hunks = append(hunks, hunk)
	}
	return hunks
}
