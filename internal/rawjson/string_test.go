package rawjson

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFindStringEndDenseEscapes(t *testing.T) {
	fragments := []string{`\"`, `\"`, `\"`, `\\`, `\n`, "a", "ab", "\xa2\xdc", "#]", strings.Repeat("x", 70)}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		text := `"`
		for range random.IntN(40) {
			text += fragments[random.IntN(len(fragments))]
		}
		require.Equal(t, len(text), FindStringEnd(text, 0), text)
		require.Equal(t, len(text)+1, FindStringEnd(text+`","\"next\"","last"`, 0), text)
	}
}

func TestUnescapeAtEveryAlignment(t *testing.T) {
	fragments := []struct{ encoded, decoded string }{
		{`\"`, `"`}, {`\\`, `\`}, {`\n`, "\n"}, {`\/`, "/"}, {`\u0000`, "\x00"}, {`\u20ac`, "€"}, {`\ud83d\ude00`, "😀"},
		{`\ud83dx`, "\uFFFDx"}, {`\x`, `\x`}, {`\u12z`, `\u12z`}, {"\xff\xdc", "\xff\xdc"}, {"]", "]"}, {"plain text", "plain text"},
		{"\"\n", "\"\n"},
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		var encoded, expected string
		for range random.IntN(60) {
			fragment := fragments[random.IntN(len(fragments))]
			encoded += fragment.encoded
			expected += fragment.decoded
		}
		require.Equal(t, expected, Unescape(encoded), encoded)
		require.Equal(t, expected+`\`, Unescape(encoded+`\`), encoded)
	}
}
