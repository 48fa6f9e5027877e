package observer

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

func truncateInChunks(message string, chunkSize int) *StreamTruncator {
	var truncator StreamTruncator
	for chunk := range slices.Chunk([]byte(message), chunkSize) {
		_, _ = truncator.Write(chunk)
	}
	return &truncator
}

func TestOversizedResponse(t *testing.T) {
	members := make([]string, 100_000)
	for i := range members {
		members[i] = fmt.Sprintf(`"key%d":"a \"b\" c"`, i)
	}
	for name, largeMember := range map[string]string{
		"long string":  `"content":[{"type":"text","text":"` + strings.Repeat(`a \"ñ\" \u00e9\\`, 300_000) + `"}]`,
		"many blocks":  `"content":[` + strings.Repeat(`{"type":"text","text":"]}"},`, 100_000) + `{}]`,
		"many members": `"structuredContent":{"deep":{` + strings.Join(members, ",") + `}}`,
	} {
		t.Run(name, func(t *testing.T) {
			response := `{"result":{` + largeMember + `,"isError":true},"jsonrpc":"2.0","id":"last"}`
			fixture := newConnectionFixture(t, Config{})
			fixture.sendFromClient(`{"id":"last","method":"tools/call"}`)
			fixture.Observe(truncateInChunks(response, 4093).BuildMessage(Server))
			fixture.sendFromClient(`{"id":"last","method":"tools/call"}`)
			fixture.sendFromServer("%s", response)
			require.Len(t, fixture.events, 2)
			for _, e := range fixture.events {
				assert.True(t, e.HasFailed())
				assert.Less(t, len(e.Encode()), maxOutputBytes)
			}
			assert.Equal(t, fmt.Sprint(len(response)), getAttribute(fixture.events[0], event.AttrResponseSize))
		})
	}
}

func TestMediaPlaceholders(t *testing.T) {
	data := strings.Repeat("QUJD", 1<<20)
	response := `{"id":1,"result":{"content":[{"data":"` + data + `","type":"audio","mimeType":"audio/wav"},` +
		`{"type":"resource","resource":{"blob":"QQ=="}},{"type":"text","text":"` + data[:20_000] + `"}],"structuredContent":{"x":"` + data + `"}}}`
	fixture := newConnectionFixture(t, Config{})
	fixture.sendFromClient(`{"id":1,"method":"tools/call"}`)
	fixture.sendFromServer("%s", response)
	fixture.sendFromClient(`{"id":1,"method":"tools/call"}`)
	fixture.Observe(truncateInChunks(response, 1<<15).BuildMessage(Server))
	require.Len(t, fixture.events, 2)
	for _, e := range fixture.events {
		assert.EqualValues(t, `{"content":[{"type":"text","text":"[audio content redacted - not supported by AgentCat]",`+
			`"_meta":{"type":"audio","mimeType":"audio/wav","size":3145728}},`+
			`{"type":"text","text":"[binary resource content redacted - not supported by AgentCat]","_meta":{"type":"resource","size":1}},`+
			`{"type":"text","text":"`+data[:20_000]+`"}],`+
			`"structuredContent":{"x":"[binary data redacted - not supported by AgentCat] (3145728 bytes)"}}`, e.Response)
		assert.EqualValues(t, 5715, *e.OutputTokens)
	}
}

func TestSecretAtTruncationLimit(t *testing.T) {
	secret := "ghp" + "_" + strings.Repeat("Ab3dE6gH9", 4)
	for _, limit := range []int{mcpmessage.MaxTextBytes, maxStringBytes} {
		for before := 5; before < len(secret); before += 6 {
			content := strings.Repeat(". ", limit)[:limit-before-1] + " " + secret + strings.Repeat(" .", 40_000)
			fixture := newConnectionFixture(t, Config{})
			fixture.callTool("t", `{}`, `{"isError":true,`+buildTextResult(content)[1:])
			assert.NotContains(t, strings.ReplaceAll(string(fixture.getLastEvent().Encode()), secret, ""), secret[:5])
		}
	}
}

func TestMemberAfterTruncatedArray(t *testing.T) {
	fixture := newConnectionFixture(t, Config{})
	fixture.callTool("t", `{"rows":[`+strings.Repeat(`"row row row",`, 100_000)+`1],"password":"quince-tree"}`, buildTextResult("bad login quince-tree"))
	assert.Contains(t, fixture.getLastEvent().Parameters, `"[MaxProperties ~]"],"password":"quince-tree"`)
}

func FuzzStreamTruncator(f *testing.F) {
	f.Add(`{"a":["\\\\\"",{"text":"\ud83d\ude00"}], "b" : -1e3}`, uint16(1), uint8(1))
	f.Add(`"\\\u00e9"`, uint16(30_000), uint8(7))
	f.Add(`{"k":[[1,2],{}]}`, uint16(30_000), uint8(200))
	f.Fuzz(func(t *testing.T, value string, repeatCount uint16, chunkSize uint8) {
		if len(value)*int(repeatCount) > 1<<20 {
			t.Skip()
		}
		for _, message := range []string{
			"[" + strings.Repeat(value+",", int(repeatCount)) + value + "]",
			`"` + strings.Repeat(strings.Trim(value, `"`), int(repeatCount)) + `"`,
		} {
			unchunked := truncateInChunks(message, len(message))
			chunked := truncateInChunks(message, int(chunkSize)+1)
			require.Equal(t, unchunked.output, chunked.output)
			parsed, err := rawjson.Parse(message)
			if err == nil && !unchunked.hasOverflowed {
				require.True(t, isValidJSON(unchunked.output))
				if len(message) < event.MinBinaryBytes {
					require.EqualValues(t, parsed.Compact(), string(unchunked.output))
				}
			}
		}
	})
}
