package rawjson

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson/jsontest"
)

func TestParseErrors(t *testing.T) {
	for text, expected := range map[string]string{
		``:                         "expected a value but the text ends at byte 0",
		`{"a":1,}`:                 `expected a quoted key but found '}' at byte 7`,
		`{"a":NaN}`:                `expected a value but found 'N' at byte 5`,
		`[1 2]`:                    `expected ',' or ']' but found '2' at byte 3`,
		`"a\x"`:                    `expected an escape but found 'x' at byte 3`,
		"\"a\x1b\"":                `expected the rest of a string but found '\x1b' at byte 2`,
		`{} x`:                     `expected the end of the text but found 'x' at byte 3`,
		`1.e`:                      `expected a digit but found 'e' at byte 2`,
		strings.Repeat("[", 1<<20): "nested deeper than 1000 levels at byte 1000",
	} {
		_, err := Parse(text)
		assert.EqualError(t, err, expected)
	}
}

func TestEditsPreserveEncoding(t *testing.T) {
	object := Value(`{"n":9100000000000000123,"s":"\u00e9","x":[ 1.0 ]}`)
	assert.Equal(t, Value(`{"n":9100000000000000123,"s":2,"x":[ 1.0 ]}`), object.With("s", "2"))
	assert.Equal(t, Value(`{"s":"\u00e9","x":[ 1.0 ]}`), object.Without("n"))
	assert.Equal(t, Value(`{}`), Value(`{"a":1,"a":2}`).Without("a"))
	assert.Equal(t, Value(`{"a":1}`), Value("").With("a", "1"))
	assert.Equal(t, Value(`[0,1,2]`), Value(`[1]`).Prepend("0").Append("2"))
	assert.Equal(t, Value(`[ 1]`), Value(`[ ]`).Append("1"))
	assert.Empty(t, object.Get("S"), "keys are case-sensitive")
}

func TestStandardLibraryEquivalence(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		text := jsontest.GenerateValue(random, 4, 12)
		checkAgainstStandardLibrary(t, text)
		checkAgainstStandardLibrary(t, text[:random.IntN(len(text))])
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a":[1,-2.5e3,"\ud83d\ude00\ud83d",null],"b\\":{}}`, `"\\\""`, ` [true,fals`, "\"\xff\"", `{"a"`, `01`} {
		f.Add(seed)
	}
	f.Fuzz(checkAgainstStandardLibrary)
}

func checkAgainstStandardLibrary(t *testing.T, text string) {
	rebuildValue(Value(text)) // must not panic, even on invalid JSON
	for token := range Value(text).Tokens() {
		require.Equal(t, text[token.Start:token.Start+len(token.Text)], string(token.Text))
	}
	require.Equal(t, strings.ToValidUTF8(text, "\uFFFD"), jsontest.Decode(t, Quote(text)))

	value, err := Parse(text)
	if strings.Count(text, "[")+strings.Count(text, "{") <= MaxDepth {
		require.Equal(t, json.Valid([]byte(text)), err == nil, "%q: %v", text, err)
	}
	if err == nil && utf8.ValidString(text) {
		require.Equal(t, jsontest.Decode(t, text), jsontest.Decode(t, rebuildValue(value)))
		var compact bytes.Buffer
		require.NoError(t, json.Compact(&compact, []byte(text)))
		require.Equal(t, compact.String(), string(value.Compact()))
	}
}

// rebuildValue decodes v recursively and encodes it again.
func rebuildValue(v Value) Value {
	switch v.Kind() {
	case String:
		return Quote(v.Str())
	case Array:
		var elements []Value
		for element := range v.Elements() {
			elements = append(elements, rebuildValue(element))
		}
		return NewArray(elements...)
	case Object:
		var object Builder
		for key, member := range v.Members() {
			object.AddRaw(key, rebuildValue(member))
		}
		return object.Build()
	}
	return v
}
