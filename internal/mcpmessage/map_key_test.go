package mcpmessage

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

func TestFormatIDKey(t *testing.T) {
	assert.Equal(t, FormatIDKey(`7`), FormatIDKey(`7.0`))
	assert.Equal(t, FormatIDKey(`"<"`), FormatIDKey(`"\u003c"`))
	assert.NotEqual(t, FormatIDKey(`7`), FormatIDKey(`"7"`))

	longID := strings.Repeat("a", 10*MaxNameBytes)
	assert.LessOrEqual(t, len(FormatIDKey(rawjson.Quote(longID))), MaxNameBytes)
	assert.NotEqual(t, FormatIDKey(rawjson.Quote(longID+"1")), FormatIDKey(rawjson.Quote(longID+"2")))
}

func TestFormatCursorKey(t *testing.T) {
	assert.Empty(t, FormatCursorKey(``))
	assert.Empty(t, FormatCursorKey(`null`))
	assert.NotEmpty(t, FormatCursorKey(`""`))
}
