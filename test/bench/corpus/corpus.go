// Package corpus supplies benchmark input that no rule was tuned on: source code, prose and JSON from the Go
// installation, a third each.
package corpus

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"
)

// maxBytesPerKind bounds the text that is loaded for each kind.
const maxBytesPerKind = 8 << 20

// A kind is one third of the corpus.
type kind struct {
	// patterns match the base names of the kind's files.
	patterns []string
	// maxBytesPerFile keeps a large file from dominating the kind.
	maxBytesPerFile int
	// samplePrefix is the text with which a sample starts.
	samplePrefix string
}

var kinds = []kind{
	{patterns: []string{"*.go"}, maxBytesPerFile: 32 << 10},
	{patterns: []string{"*.md", "README", "doc.go", "alldocs.go", "*Opticks.txt"}, maxBytesPerFile: 512 << 10},
	// The compressed files are API responses: tweets, an event catalog and health records.
	{patterns: []string{"*.json", "twitter*.json.zst", "citm*.json.zst", "synthea*.json.zst"}, maxBytesPerFile: 512 << 10, samplePrefix: "{"},
}

// loadCorpus returns the concatenated files of each of kinds.
var loadCorpus = sync.OnceValues(func() ([]string, error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	var paths []string
	err = filepath.WalkDir(strings.TrimSpace(string(root))+"/", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			paths = append(paths, path)
		}
		return err
	})
	texts := make([]string, len(kinds))
	for i := 0; i < len(kinds) && err == nil; i++ {
		texts[i], err = kinds[i].concatenateFiles(paths)
	}
	return texts, err
})

func (k kind) concatenateFiles(paths []string) (string, error) {
	var text []byte
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(paths)) {
		if len(text) >= maxBytesPerKind || !k.matchesPath(paths[i]) {
			continue
		}
		content, err := readFile(paths[i])
		if err != nil {
			return "", err
		}
		text = append(text, content[:min(len(content), k.maxBytesPerFile)]...)
	}
	return string(text), nil
}

func (k kind) matchesPath(path string) bool {
	for _, pattern := range k.patterns {
		if isMatch, _ := filepath.Match(pattern, filepath.Base(path)); isMatch { // the patterns are valid
			return true
		}
	}
	return false
}

func readFile(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if err != nil || filepath.Ext(path) != ".zst" {
		return content, err
	}
	return zstd.DecodeTo(nil, content)
}

// SampleTexts returns count texts of about sizeBytes each: source code, prose and JSON in turn. The sample is deterministic.
func SampleTexts(t testing.TB, sizeBytes, count int) []string {
	texts, err := loadCorpus()
	require.NoError(t, err)
	rng := rand.New(rand.NewPCG(2, uint64(sizeBytes)))
	samples := make([]string, count)
	for i := range samples {
		text := texts[i%len(kinds)]
		require.Greater(t, len(text), sizeBytes, "sizeBytes exceeds the corpus")
		start := rng.IntN(len(text) - sizeBytes)
		start = max(0, strings.LastIndex(text[:start+1], kinds[i%len(kinds)].samplePrefix))
		samples[i] = strings.ToValidUTF8(text[start:start+sizeBytes], "")
	}
	return samples
}
