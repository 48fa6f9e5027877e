package textdiff

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFormatUnified(t *testing.T) {
	assert.Empty(t, FormatUnified("old", "new", "a\n", "a\n"))
	assert.Equal(t, "--- old\n+++ new\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n", FormatUnified("old", "new", "a\nb\n", "a\nc\n"))
}

func TestComputeHunks(t *testing.T) {
	assert.Nil(t, ComputeHunks("a\n", "a\n"))
	expected := []Hunk{{
		OldLineNumber: 2,
		NewLineNumber: 2,
		Lines:         []Line{{Equal, "2"}, {Equal, "3"}, {Equal, "4"}, {Delete, "5"}, {Insert, "five"}, {Equal, "6"}},
	}}
	assert.Equal(t, expected, ComputeHunks("1\n2\n3\n4\n5\n6\n", "1\n2\n3\n4\nfive\n6\n"))
}
