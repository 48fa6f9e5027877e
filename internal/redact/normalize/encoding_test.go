package normalize

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// TestOffsetMap checks that a word in the decoded text maps to the same word in the encoded text.
func TestOffsetMap(t *testing.T) {
	const word = "WORD"
	fragments := []string{`\n`, `\u00e9`, `\x41`, "%41", "%c3%a9", "&amp;", "&#65;", "\x1b[1m", "│", "：", "\u200b", "\n12\t", "\n+", "a", " ", "é"}
	rng := rand.New(rand.NewPCG(1, 1))
	generateFragments := func() string {
		var text strings.Builder
		for range rng.IntN(6) {
			text.WriteString(fragments[rng.IntN(len(fragments))])
		}
		return text.String()
	}
	var decoder Decoder
	for range 2000 {
		encoded := generateFragments() + word + generateFragments()
		for _, encoding := range []*Encoding{Backslash, Entity, Percent, Display, LinePrefix} {
			start := strings.Index(decoder.Decode(encoded, lex.NewRange(0, len(encoded)), encoding), word)
			offsets := encoding.NewOffsetMap(encoded)
			require.Equal(t, word, encoded[offsets.MapStart(start):offsets.MapEnd(start+len(word))], "%q", encoded)
		}
	}
}
