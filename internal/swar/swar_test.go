package swar

import (
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMatchAgreesWithByteLoop(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	alphabet := []byte{0, 1, '"', '#', 0x7f, 0x80, 0xa2, 0xff}
	for range 10_000 {
		c := alphabet[random.IntN(len(alphabet))]
		text := make([]byte, 8)
		var expected uint64
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
			if text[i] == c {
				expected |= 0x80 << (8 * i)
			}
		}
		word := Load64(string(text))
		require.Equal(t, expected, MatchAll(word, c))
		require.Equal(t, bits.TrailingZeros64(expected), bits.TrailingZeros64(MatchFirst(word, c)))
	}
}
