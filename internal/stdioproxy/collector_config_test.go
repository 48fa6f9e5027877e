package stdioproxy

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func TestEndpointNormalization(t *testing.T) {
	for _, text := range []string{
		"", "http://localhost:4320", " http://localhost:4320/ ", "localhost:4320", "HTTP://LocalHost:4320//",
		"http://localhost:4320/v1/public/events/", "http://localhost:4320/v1/public/events", "http://me:" + "plum@localhost:4320",
	} {
		baseURL, err := ParseEndpoint(text)
		require.NoError(t, err, text)
		assert.Equal(t, DefaultEndpoint, CollectorConfig{Endpoint: baseURL}.FormatDestination(), text)
	}
}

func TestTokenFileEncodings(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("plum\r\n")
	require.NoError(t, err)
	config := CollectorConfig{Token: "overridden", TokenFile: filepath.Join(t.TempDir(), "token")}
	for _, content := range []string{"plum", "plum\n\n", "\uFEFFplum\r\n", " Bearer plum", utf16} {
		require.NoError(t, os.WriteFile(config.TokenFile, []byte(content), 0o600))
		token, err := config.loadToken()
		require.NoError(t, err)
		assert.Equal(t, "plum", token)
	}
}
