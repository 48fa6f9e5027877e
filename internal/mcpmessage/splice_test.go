package mcpmessage

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

func TestApplyReplacementsKeepsOtherBytes(t *testing.T) {
	const text rawjson.Value = `{ "list": [ ], "object": {"a": 1 , "b":2, "c": 3 }, "same": [ 1 ] }`
	replacements := append(ListRemovals(text.Get("object"), []string{"a", "c"}), NewPrepend(text.Get("same"), "0"), NewPrepend(text.Get("list"), "0"))
	assert.Equal(t, rawjson.Value(`{ "list": [0 ], "object": {"b":2 }, "same": [0, 1 ] }`), ApplyReplacements(text, replacements))
}

func FuzzListRemovals(f *testing.F) {
	for _, seed := range []string{`{}`, `{"a":1}`, `{ "a" : 1 , "b" : [] }`, `{"a":1,"c":{"a":2},"b":",","a":3}`, `{"c":1,"\u0061":2 ,"d":3}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var expected, actual map[string]json.RawMessage
		object, err := rawjson.Parse(text)
		if err != nil || json.Unmarshal([]byte(object), &expected) != nil {
			t.Skip()
		}
		delete(expected, "a")
		delete(expected, "b")
		edited := ApplyReplacements(object, ListRemovals(object, []string{"a", "b"}))
		require.NoError(t, json.Unmarshal([]byte(edited), &actual))
		assert.Equal(t, expected, actual)
	})
}
