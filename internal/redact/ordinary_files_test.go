package redact

import (
	"flag"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

var (
	corpus    = flag.String("corpus", "", "a file or a directory of ordinary text; the default is Go's own sources")
	endings   = flag.String("endings", ".go,.md", "the endings of the files to read from the corpus")
	maxSlices = flag.Int("slices", 1500, "how many slices of the corpus to read")
)

// TestOrdinaryFiles measures false positives on slices of 2 KB. With -v it lists them.
func TestOrdinaryFiles(t *testing.T) {
	const size = 2048
	root := *corpus
	if root == "" {
		_, source, _, _ := runtime.Caller(1) // in the testing package
		root = filepath.Dir(filepath.Dir(source))
		if !filepath.IsAbs(root) {
			t.Skip("Go's sources are not available")
		}
	}
	type position struct {
		path   string
		offset int64
	}
	var positions []position
	require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !slices.Contains(strings.Split(*endings, ","), filepath.Ext(path)) {
			return err
		}
		info, err := entry.Info()
		// Large files are mostly generated, and would dominate the sample.
		for offset := int64(0); err == nil && offset+size <= info.Size() && (offset < 32*size || path == root); offset += size {
			positions = append(positions, position{path, offset})
		}
		return err
	}))
	positions = shuffle(rand.New(rand.NewPCG(5, 6)), positions)
	positions = positions[:min(len(positions), *maxSlices)]
	require.NotEmpty(t, positions)

	altered := 0
	for _, position := range positions {
		file, err := os.Open(position.path)
		require.NoError(t, err)
		slice := make([]byte, size)
		_, err = file.ReadAt(slice, position.offset)
		require.NoError(t, err)
		require.NoError(t, file.Close())
		text := strings.ToValidUTF8(string(slice), string(utf8.RuneError))
		masked := GetBuiltin().MaskText(text)
		require.NotContains(t, masked, lex.MarkerPrefix+finding.WithheldPrefix, "%s at %d", position.path, position.offset)
		if masked != text {
			altered++
			ranges := GetBuiltin().findMaskedRanges(text)
			first := ranges[max(0, slices.IndexFunc(ranges, func(r MaskedRange) bool { return r.Rule != "echo" }))]
			t.Logf("%s %q ▸ %q", first.Rule, lex.PeekBack(text, first.Start, 45), lex.Peek(text, first.Start, 45))
		}
	}
	rate := 100 * float64(altered) / float64(len(positions))
	t.Logf("%d of %d slices altered: %.2f%%", altered, len(positions), rate)
	assert.Less(t, rate, 2.0)
}
