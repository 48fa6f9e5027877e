package mcpmessage

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

func FuzzCountBytes(f *testing.F) {
	for paddingBytes := range uint8(70) {
		f.Add(paddingBytes, `\ud83c\udf3f\\\\\"\/\n\u0001\u000a\u00e9\ud800é`)
	}
	f.Fuzz(func(t *testing.T, paddingBytes uint8, content string) {
		text, err := rawjson.Parse(`"` + strings.Repeat("a", int(paddingBytes)) + content + `"`)
		if err != nil || !utf8.ValidString(content) {
			t.Skip()
		}
		assert.Equal(t, len(text.Str()), countTextBytes(text))
		assert.Equal(t, len(rawjson.Quote(text.Str())), CountCompactBytes(text))
	})
}
