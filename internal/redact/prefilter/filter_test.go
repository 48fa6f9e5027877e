package prefilter

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestVectorSearchAgreesWithPortableSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	generateText := func(sizeBytes int) string {
		const alphabet = "abcABC:\"_ \n\xc3\xe3"
		text := make([]byte, sizeBytes)
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(text)
	}
	var filter Filter
	for range 60 {
		literal := generateText(3 + random.IntN(4))
		filter.Add(Anchor{Literal: literal, IgnoreCase: true, WindowOffset: FindRarestWindow(literal)})
	}
	matchCount := 0
	for range 2000 {
		text := generateText(random.IntN(300))
		for start := 0; start < len(text); start++ {
			expectedOffset, expectedHead := filter.findNextPortable(text, start)
			offset, head := filter.FindNext(text, start)
			require.Equal(t, [2]int{expectedOffset, int(expectedHead)}, [2]int{offset, int(head)}, "%q at %d", text, start)
			start = offset
			matchCount += min(1, int(head))
		}
	}
	require.Greater(t, matchCount, 2000)
}
