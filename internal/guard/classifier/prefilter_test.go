package classifier

import (
	"maps"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/swar"
)

func TestFindASCIIWordsAgreesWithPattern(t *testing.T) {
	pattern := regexp.MustCompile(`\\+[A-Za-z]?|[0-9_]\w*|([A-Za-z]+)\w*`)
	fragments := []string{"a", "Z", "longerword", " ", "_", "1", `\`, `\n`, "é", "@", "["}
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		var builder strings.Builder
		for range random.IntN(80) {
			builder.WriteString(fragments[random.IntN(len(fragments))])
		}
		text := builder.String()
		expected := map[int]uint64{}
		for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
			if match[2] >= 0 {
				expected[match[2]] = swar.Load64(strings.ToLower(text[match[2]:match[3]]) + strings.Repeat("\x00", 8))
			}
		}
		require.Equal(t, expected, maps.Collect(FindASCIIWords(text)), text)
	}
}
