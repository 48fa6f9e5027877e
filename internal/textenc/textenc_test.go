package textenc

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDecodeAndEncodeLike(t *testing.T) {
	for encoded, expected := range map[string]string{
		"":                      "",
		"é":                     "é",
		"\uFEFFé":               "é",
		"\xff\xfe\xe9\x00a\x00": "éa",
		"\xfe\xff\x00\xe9\x00a": "éa",
		"a\xffb":                "a\xffb",
	} {
		assert.Equal(t, expected, Decode(encoded), "%q", encoded)
		reencoded, err := EncodeLike(encoded, expected)
		assert.NoError(t, err)
		assert.Equal(t, encoded, reencoded)
	}
}

func TestEscapeNonPrintable(t *testing.T) {
	assert.Equal(t, `é \u001b[0m\u200b\udb40\udc41`, EscapeNonPrintable("é \x1b[0m\u200b\U000E0041"))
}
