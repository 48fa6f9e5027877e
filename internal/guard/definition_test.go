package guard

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

func TestExtractDefinitions(t *testing.T) {
	server := Definition{Instructions, "instructions", `{"name":"s","instructions":"Hi"}`}
	tool := Definition{Tool, "a", `{"name":"a"}`}
	for document, expected := range map[rawjson.Value][]Definition{
		`{"tools":[{"name":"a"},null,"b"],"nextCursor":"x"}`:           {tool},
		`{"jsonrpc":"2.0","id":1,"result":{"prompts":[{"name":"p"}]}}`: {{Prompt, "p", `{"name":"p"}`}},
		`{"resources":[{"uri":"u"}],"resourceTemplates":[{"uriTemplate":"t"}]}`: {
			{Resource, "u", `{"uri":"u"}`}, {Template, "t", `{"uriTemplate":"t"}`},
		},
		`{"capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"},"instructions":"Hi"}`:     {server},
		`{"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"s"}},"instructions":"Hi"}`:             {server},
		`{"server_name":"s","server_title":"","instructions":"Hi","features":{"tools":[{"name":"a"}]}}`: {tool, server},
		`{"content":[]}`: nil,
		`[1]`:            nil,
	} {
		assert.Equal(t, expected, ExtractDefinitions(document), document)
	}
}

func fingerprintJSON(json rawjson.Value) string { return Definition{JSON: json}.ComputeFingerprint() }

func TestFingerprintCanonicalization(t *testing.T) {
	const stored = "12a084ee6b583f53b48398c768a417d0"
	assert.Equal(t, stored, fingerprintJSON(`{"name":"é/","s":{"max":100,"min":[0,-0.5,true]}}`), "users' pins depend on this value")
	assert.Equal(t, stored, fingerprintJSON(`{ "s": {"min": [-0.0, -5E-1, true], "m\u0061x": 1.0e+2},`+"\n"+` "name": "\u00e9\/" }`))
}

func TestFingerprintUniqueness(t *testing.T) {
	seen := map[string]rawjson.Value{}
	for _, json := range []rawjson.Value{
		`{}`, `[]`, `{"a":"b"}`, `{"a":"b\u200b"}`, `{"ab":""}`, `{"a":["b"]}`, `{"a":{"b":null}}`, `{"a":{},"b":null}`, `{"a":1}`, `{"a":"1e0"}`,
		`{"a":10}`, `{"a":-1}`, `{"a":[1,2]}`, `{"a":[2,1]}`, `{"a":9007199254740992}`, `{"a":9007199254740993}`, `{"a":1,"a":2}`, `{"a":2,"a":1}`,
	} {
		assert.Empty(t, seen[fingerprintJSON(json)], json)
		seen[fingerprintJSON(json)] = json
	}
}
