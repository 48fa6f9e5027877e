package testharness

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Block is a fenced block of a Markdown page.
type Block struct {
	// Line is the 1-based line number of the opening fence.
	Line int
	Text string
}

// ReadYAMLBlocks returns a page's YAML blocks, without the indentation of their fences.
func ReadYAMLBlocks(t testing.TB, page string) (blocks []Block) {
	t.Helper()
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	var indent string
	var isInYAMLBlock bool
	for i, line := range strings.Split(string(text), "\n") {
		prefix, language, isFence := strings.Cut(line, "```")
		switch {
		case isFence && strings.TrimSpace(prefix) == "":
			language = strings.TrimSpace(language)
			indent = prefix
			isInYAMLBlock = language == "yaml" || language == "yml"
			if isInYAMLBlock {
				blocks = append(blocks, Block{Line: i + 1})
			}
		case isInYAMLBlock:
			blocks[len(blocks)-1].Text += strings.TrimPrefix(line, indent) + "\n"
		}
	}
	return blocks
}
