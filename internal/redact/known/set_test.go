package known

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestFindMatches compares the matched bytes with those of a naive search for every part of every secret.
func TestFindMatches(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	generateText := func(length int) string {
		text := make([]byte, length)
		for i := range text {
			text[i] = "q7Z"[rng.IntN(3)]
		}
		return string(text)
	}
	var set Set
	for range 300 {
		set.Reset()
		secrets := []string{generateText(8 + rng.IntN(40)), generateText(8 + rng.IntN(40))}
		set.Add(secrets[0])
		set.Add(secrets[1])
		text := generateText(100) + secrets[0][rng.IntN(4):] + generateText(100)
		expected := make([]bool, len(text))
		for start := 0; start+MinPartBytes <= len(text); start++ {
			part := text[start : start+MinPartBytes]
			for i := start; i < start+MinPartBytes && strings.Contains(strings.Join(secrets, " "), part); i++ {
				expected[i] = true
			}
		}
		actual := make([]bool, len(text))
		for match := range set.FindMatches(text, false) {
			for i := match.Start; i < match.End; i++ {
				actual[i] = true
			}
		}
		require.Equal(t, expected, actual, "%q in %q", secrets, text)
	}
}

func TestManyShortSecrets(t *testing.T) {
	const secretCount = 500
	var set Set
	for n := range secretCount {
		set.Add(fmt.Sprintf("q%dZ7", n))
		set.Add(fmt.Sprintf("q%dZ7", n/2))
	}
	require.Len(t, set.List(), secretCount)
	for n := range 2 * secretCount {
		require.Equal(t, n < secretCount, set.MayOccurIn(fmt.Sprintf("got q%dZ7 back", n)), n)
	}
}
