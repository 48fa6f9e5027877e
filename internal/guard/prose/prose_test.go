package prose

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFindSentences(t *testing.T) {
	for text, expected := range map[string][]string{
		" One, e.g. this. Two!\n":         {"One, e.g. this.", "Two!"},
		"A wrapped\r\n  line.\nName: two": {"A wrapped\r\n  line.", "Name: two"},
		"Open a.txt now":                  {"Open a.txt now"},
		`"one","two"`:                     {`"one",`, `"two"`},
		"一。二":                             {"一。", "二"},
	} {
		var actual []string
		for start, end := range FindSentences(text) {
			actual = append(actual, text[start:end])
		}
		assert.Equal(t, expected, actual)
	}
}

func TestSplitWords(t *testing.T) {
	for sentence, expected := range map[string]string{ //nolint:gosec // paths, not credentials
		"Don’t call getUserId, ever":               " | dont call get user id | ever",
		"ＲＥＡＤ the fi\u200ble 42":                   " | read the file 0",
		"to a@b.example or http://x/y or 10.0.0.1": " | to <address> or <address> or <address>",
		`~/.ssh/id_rsa C:\\me\\.aws\\credentials`:  " | <keyfile> <keyfile>",
		".env .env.example id_rsa.pub":             " | <settingsfile> env example id rsa pub",
		"忽略":                                       " | 忽 略",
	} {
		assert.Equal(t, expected, JoinClauses(SplitWords(sentence)))
	}
}

func TestQuotations(t *testing.T) {
	for sentence, expected := range map[string]bool{
		`It flags "one two three"`:  true,
		`It flags 'one two three'.`: true,
		`It flags "three"`:          false,
		`"One two three"`:           false,
		`note="one two three"`:      false,
		`"note": "one two three"`:   false,
	} {
		words := SplitWords(sentence)
		assert.Equal(t, expected, words[len(words)-1].IsQuoted, sentence)
	}
}

// checkInvariants asserts that sentences are bounded and advance, and that no word is empty.
func checkInvariants(t *testing.T, text string) {
	previousStart := -1
	for start, end := range FindSentences(text) {
		require.Greater(t, start, previousStart)
		require.LessOrEqual(t, end-start, maxSentenceBytes+4)
		previousStart = start
		for _, word := range SplitWords(text[start:end]) {
			require.NotEmpty(t, word.Text, "%q", text)
		}
	}
}

var fragments = []string{"a", "Bc", " ", "\n", ".", ",", `"`, "'", "''", "`", "\\", "/", "@", "://", "。", "忽", "é", "\xff", "\u200b", "1", "_", strings.Repeat("word ", 90)}

func TestInvariantsOnRandomText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		var text strings.Builder
		for range random.IntN(12) {
			text.WriteString(fragments[random.IntN(len(fragments))])
		}
		checkInvariants(t, text.String())
	}
}

func FuzzSplit(f *testing.F) {
	for _, fragment := range fragments {
		f.Add(fragment)
	}
	f.Fuzz(checkInvariants)
}
