package endpoint

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseRejectsInvalidURL(t *testing.T) {
	for _, text := range []string{"", "localhost:4320", "ftp://localhost", "http://", "http://:80", "http://a b"} {
		_, err := Parse(text)
		assert.ErrorIs(t, err, ErrInvalid, text)
	}
}

func TestParseBase(t *testing.T) {
	for text, expected := range map[string]string{
		"HTTP://localhost:4320/":           "http://localhost:4320",
		"https://localhost/api//":          "https://localhost/api",
		"https://localhost/api/v1/events/": "https://localhost/api",
		"https://localhost/v1/events":      "https://localhost",
	} {
		base, err := ParseBase(text, "/v1/events/")
		require.NoError(t, err, text)
		assert.Equal(t, expected, base.String())
	}
}

func TestParseTrimsWhiteSpace(t *testing.T) {
	parsed, err := Parse(" http://localhost\r\n")
	require.NoError(t, err)
	assert.Equal(t, "http://localhost", parsed.String())
}
