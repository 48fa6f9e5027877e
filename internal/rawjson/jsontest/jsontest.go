// Package jsontest generates JSON with edge cases (escapes, large numbers, white space) for seeded property tests.
package jsontest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	stringFragments = []string{"a", "word ", "é", "日本", "😀", `\"`, `\\`, `\n`, `\/`, `\u0000`, `\u00e9`, `\ud83d\ude00`, "{", "]", ",", ":", "<&>"}
	scalars         = []string{"null", "true", "false", "0", "-7", "1.50", "2E+3", "9100000000000000123", "123456789012345678901234567890"}
	whiteSpace      = []string{"", "", "", " ", "\r\n\t"}
)

// PickRandom returns one of the choices.
func PickRandom[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// GenerateString returns a JSON string of 1 to maxFragments fragments.
func GenerateString(random *rand.Rand, maxFragments int) string {
	var text strings.Builder
	for range 1 + random.IntN(maxFragments) {
		text.WriteString(PickRandom(random, stringFragments...))
	}
	return `"` + text.String() + `"`
}

// GenerateObject returns a JSON object with distinct keys and at most depth levels, whose string values have at most
// maxFragments fragments.
func GenerateObject(random *rand.Rand, depth, maxFragments int) string {
	members := make([]string, random.IntN(5))
	for i := range members {
		members[i] = fmt.Sprintf(`%s"%d%s%s:%s`, PickRandom(random, whiteSpace...), i, GenerateString(random, 3)[1:], PickRandom(random, whiteSpace...), GenerateValue(random, depth-1, maxFragments))
	}
	return "{" + strings.Join(members, ",") + PickRandom(random, whiteSpace...) + "}"
}

// GenerateValue returns a JSON value of a random kind, with the bounds of GenerateObject.
func GenerateValue(random *rand.Rand, depth, maxFragments int) string {
	switch kind := random.IntN(4); {
	case kind == 0:
		return PickRandom(random, scalars...)
	case kind == 1 || depth <= 0:
		return GenerateString(random, maxFragments)
	case kind == 2:
		return GenerateObject(random, depth, maxFragments)
	}
	elements := make([]string, random.IntN(5))
	for i := range elements {
		elements[i] = PickRandom(random, whiteSpace...) + GenerateValue(random, depth-1, maxFragments) + PickRandom(random, whiteSpace...)
	}
	return "[" + strings.Join(elements, ",") + "]"
}

// Decode decodes text with the standard library, for comparisons. Numbers are json.Number, so no digit is lost.
func Decode[Text ~string](t testing.TB, text Text) (value any) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&value), "%.500s", text)
	return value
}
