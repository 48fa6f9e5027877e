package redact

import (
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// sample is a line of a file in testdata, under its heading.
type sample struct{ heading, text string }

func readSamples(t testing.TB, name string) (samples []sample) {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	var heading string
	headingPattern := regexp.MustCompile(`^\[[a-z]+\]$`)
	for line := range strings.SplitSeq(string(content), "\n") {
		switch {
		case headingPattern.MatchString(line):
			heading = strings.Trim(line, "[]")
		case line != "" && heading != "":
			samples = append(samples, sample{heading, strings.NewReplacer("⏎", "\n", "⇥", "\t").Replace(line)})
		}
	}
	return samples
}

func generateText(rng *rand.Rand, alphabet string, size int) string {
	text := make([]byte, size)
	for i := range text {
		text[i] = alphabet[rng.IntN(len(alphabet))]
	}
	return string(text)
}

// shuffle returns the items in a random order.
func shuffle[T any](rng *rand.Rand, items []T) []T {
	shuffled := make([]T, len(items))
	for i, source := range rng.Perm(len(items)) {
		shuffled[i] = items[source]
	}
	return shuffled
}

// secretKindNames are the headings of planted.txt, from the easiest kind of secret to the hardest.
var secretKindNames = []string{"random", "mixed", "plain", "symbols", "spaces"}

func generateSecret(rng *rand.Rand, kind string) string {
	words := strings.Fields("quince walnut harbor meadow falcon timber copper lantern orchid pebble")
	words = shuffle(rng, words)
	switch kind {
	case "random":
		return generateText(rng, lex.AlnumChars, 24+rng.IntN(40)) + generateText(rng, lex.DigitChars, 1)
	case "mixed":
		return words[0] + "-" + words[1] + "-" + generateText(rng, lex.DigitChars, 4)
	case "plain":
		return strings.Join(words[:1+rng.IntN(2)], "-")
	case "symbols":
		return generateText(rng, lex.LetterChars, 2) + "7" + generateText(rng, lex.AlnumChars+"+/@:!*^~._-", 10+rng.IntN(20)) + generateText(rng, lex.AlnumChars, 3)
	}
	return strings.Join(words[:3], " ")
}

// containsPart reports whether any six bytes of a secret, or all of a shorter one, are left in text.
func containsPart(text, secret string) bool {
	size := min(6, len(secret))
	for i := 0; i+size <= len(secret); i++ {
		if strings.Contains(text, secret[i:i+size]) {
			return true
		}
	}
	return false
}

func newRedactor(t testing.TB, options Options) *Redactor {
	t.Helper()
	r, err := New(options)
	require.NoError(t, err)
	return r
}
