package rawjson

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/swar"
)

// generateFragments returns up to 120 random fragments, which span several blocks.
func generateFragments(random *rand.Rand, fragments ...string) string {
	var text strings.Builder
	for range random.IntN(120) {
		text.WriteString(fragments[random.IntN(len(fragments))])
	}
	return text.String()
}

var validContentFragments = []string{`\"`, `\\`, `\\\\\\`, `\n`, `\r`, `\u20ac`, "n", "a", "{", "]", "\xa2\xdc", "some plain text", strings.Repeat("long ", 30)}

func TestVectorScansAgreeWithPortableScans(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		quoted := `"` + generateFragments(random, validContentFragments...) + `"`
		defect := []string{"", "", `\`, `"`, "\x1f"}[random.IntN(5)]
		text := "[" + generateFragments(random, "[", "]", "{", "}", "[1,", `"]"`, `"\\"`, `"\""`, ", ", defect) + quoted + "]]}]"
		text = text[:1+random.IntN(len(text))]
		require.Equal(t, findContainerEndPortable(text, 0), findContainerEnd(text, 0), text)

		offset := random.IntN(len(text))
		require.Equal(t, findSpecialBytePortable(text, offset), findSpecialByte(text, offset), text)
		text = quoted + text
		require.Equal(t, len(quoted), findStringEnd(text, 1), text)
		require.Equal(t, len(quoted), findStringEndPortable(text, 1), text)

		var block swar.Block
		for i := range block {
			block[i] = byte(random.Uint32())
		}
		require.Equal(t, matchSpecialBytesPortable(&block), matchSpecialBytes(&block))
	}
}

func TestAppendUnescapedAgreesWithUnescape(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 3000 {
		content := generateFragments(random, `\"`, `\\`, `\n`, `\/`, "n", "\xa2\xdc", "some plain text")
		rest := []string{"", `"`, `\`, `\u20ac`, "\n" + content}[random.IntN(5)]
		decoded, end := AppendUnescaped([]byte("kept"), `"`+content+rest, 1)
		require.Equal(t, "kept"+Unescape(content), string(decoded))
		require.Equal(t, 1+len(content), end)
	}
}

func TestLongStringValidation(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	defects := []string{"", "\n", "\\\n", `\x`, `\u12z`, `"`}
	for range 3000 {
		prefix := `"` + generateFragments(random, validContentFragments...)
		defect := defects[random.IntN(len(defects))]
		text := prefix + defect + generateFragments(random, validContentFragments...) + `"`
		_, err := Parse(text)
		require.Equal(t, json.Valid([]byte(text)), err == nil, text)
		if syntaxErr, ok := err.(*SyntaxError); ok { //nolint:errorlint // Parse does not wrap
			require.InDelta(t, len(prefix), syntaxErr.Offset, 1, text)
		}
	}
}
