package swar

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFindCandidateAgreesWithByteLoop(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	generateText := func(sizeBytes int) string {
		const alphabet = "abcdefAB\x00\x01 \xc1"
		text := make([]byte, sizeBytes)
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(text)
	}
	for range 10_000 {
		text := generateText(random.IntN(150))
		substring := generateText(1 + random.IntN(12))
		start := random.IntN(len(text) + 1)
		distance := len(substring) - 1
		first := substring[0] | caseBit
		last := substring[distance] | caseBit
		expected := -1
		for i := len(text) - len(substring); i >= start; i-- {
			if text[i]|caseBit == first && text[i+distance]|caseBit == last {
				expected = i
			}
		}
		require.Equal(t, expected, FindCandidate(text, start, substring))
		require.Equal(t, expected, findBytePairPortable(text, start, first, last, distance))
	}
}
