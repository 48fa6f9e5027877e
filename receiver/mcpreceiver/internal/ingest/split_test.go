package ingest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

func FuzzSplitObjects(f *testing.F) {
	f.Add([]byte("\xff\xfe{\x00}\x00"))
	f.Add([]byte("{\"a\":\"\xff\"}\n[{}] {"))
	f.Fuzz(func(t *testing.T, body []byte) {
		objects, _ := splitObjects(decodeText(string(body)))
		for _, object := range objects {
			_, err := rawjson.Parse(string(object))
			require.NoError(t, err)
			require.Equal(t, strings.ToValidUTF8(string(object), ""), string(object))
		}
	})
}
