package normalize

import (
	"encoding/base64"
	"encoding/json/jsontext"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson/jsontest"
)

func normalizeEvent(t *testing.T, format string, args ...any) rawjson.Value {
	t.Helper()
	body := Event(event.Decode(rawjson.Value(fmt.Sprintf(format, args...))))
	require.True(t, jsontext.Value(body).IsValid(jsontext.AllowDuplicateNames(true)) && utf8.ValidString(string(body)), "%.300s", body)
	require.LessOrEqual(t, len(body), MaxBytes)
	return body
}

func TestClampFields(t *testing.T) {
	long := strings.Repeat("é", 300)
	body := normalizeEvent(t, `{"id":%[1]q,"session_id":%[1]q,"resource_name":%[1]q,"client_version":%[1]q,"server_name":"","server_version":2.0,
		"ip_address":"unknown","duration":1.6,"input_tokens":99999999999,"output_tokens":"12","is_error":"true","tags":3,"response":"\ud83d\\ud83d"}`, long)
	assert.Equal(t, event.DeriveID(long), body.Get("id").Str())
	assert.Equal(t, event.DeriveSessionID(long, ""), body.Get("session_id").Str())
	for key, expected := range map[string]string{
		"resource_name": `"` + long[:2*255] + `"`, "client_version": `"` + long[:2*50] + `"`, "server_version": `"2.0"`,
		"server_name": "", "ip_address": "", "tags": "", "duration": "2", "input_tokens": "2147483647", "output_tokens": "12",
		"is_error": "true", "response": `"\ufffd\\ud83d"`,
	} {
		assert.Equal(t, expected, string(body.Get(key)), key)
	}
}

func TestReplaceBinaryContent(t *testing.T) {
	data := base64.StdEncoding.EncodeToString([]byte(strings.Repeat("\x89PNG\xff", 3000)))
	body := normalizeEvent(t, `{"parameters":{"file":%[1]q,"uri":"data:image/png;base64,%[1]s","ids":%[2]q},"response":{"content":[
		{"type":"image","data":%[1]q},{"type":"resource","resource":{"blob":"AA"}},{"type":"hologram"},{},
		{"type":"resource","resource":{"text":"kept"}},{"type":"text","text":%[1]q}],"structuredContent":{"raw":%[1]q}}}`,
		data, strings.Repeat("A17\n", 4000))
	var texts []string
	for block := range body.Get("response", "content").Elements() {
		texts = append(texts, block.Get("text").Str())
	}
	assert.Equal(t, []string{
		"[image content redacted - not supported by AgentCat]", event.FormatOmittedContent("binary resource content"),
		event.FormatOmittedContent(`unsupported content type "hologram"`), event.FormatOmittedContent(`unsupported content type "undefined"`), "", data,
	}, texts)
	assert.Equal(t, event.FormatOmittedContent("binary data"), body.Get("response", "structuredContent", "raw").Str())
	assert.Equal(t, event.FormatOmittedContent("binary data"), body.Get("parameters", "file").Str())
	assert.Equal(t, event.FormatOmittedContent("binary data"), body.Get("parameters", "uri").Str())
	assert.Len(t, body.Get("parameters", "ids").Str(), 16000)
}

func TestTruncationPreservesParameters(t *testing.T) {
	parameters := fmt.Sprintf(`{"request":{"params":{"arguments":{"essay":%q}}}}`, strings.Repeat("a word ", 9000))
	block := fmt.Sprintf(`{"type":"text","text":%q},`, strings.Repeat("😀\n", 40_000))
	for name, content := range map[string]string{
		"long texts": strings.Repeat(block, 4), "many texts": strings.Repeat(`{"type":"text","text":"a row"},`, 50_000),
	} {
		body := normalizeEvent(t, `{"user_intent":"why","parameters":%s,"response":{"content":[%s{"type":"text","text":"end"}],"isError":true}}`, parameters, content)
		assert.EqualValues(t, parameters, body.Get("parameters"), name)
		assert.Equal(t, "why", body.Get("user_intent").Str())
		assert.EqualValues(t, "true", body.Get("response", "isError"))
		assert.Greater(t, len(body), MaxBytes*9/10, "at least 90% of MaxBytes is used")
		assert.NotContains(t, body, `\ufffd`)
	}
}

func TestTruncationOrder(t *testing.T) {
	short := strings.Repeat("s ", 10_000)
	body := normalizeEvent(t, `{"response":{"long":%q,"short":%q}}`, strings.Repeat("l ", 200_000), short)
	assert.Equal(t, short, body.Get("response", "short").Str())
	assert.True(t, strings.HasSuffix(body.Get("response", "long").Str(), "..."))
}

func TestMaxBytesProperty(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	deep := strings.Repeat(`{"a":[`, 400) + jsontest.GenerateString(r, 99_999) + strings.Repeat("]}", 400)
	wide := "[" + strings.Repeat("1,", 99_999) + "1]"
	longKey := `{` + jsontest.GenerateString(r, 99_999) + `:` + strings.Repeat("7", 200_000) + `}`
	for range 150 {
		generateField := func() string {
			return jsontest.PickRandom(r, jsontest.GenerateValue(r, 3, 9), jsontest.GenerateValue(r, 6, 300), jsontest.GenerateValue(r, 2, 30_000), deep, wide, longKey)
		}
		body := normalizeEvent(t, `{"id":"kept","parameters":%s,"response":%s,"user_intent":%s,"tags":%s,"other":%s}`, generateField(), generateField(), generateField(), generateField(), generateField())
		require.Equal(t, "kept", body.Get("id").Str())
	}
}

func TestServerInfoFields(t *testing.T) {
	const input = `{"project_id":"p","server_name":"s","server_title":"","instructions":"","features":{"tools":[{"name":"t","inputSchema":{},"outputSchema":{}}],"prompts":[]}}`
	body := ServerInfo(event.Decode(rawjson.Value(input).With("id", `"evt_1"`).With("event_type", rawjson.Quote(event.TypeServerInfo))))
	assert.EqualValues(t, input, body)
	assert.EqualValues(t, `{"tools":[{"name":"t"}],"prompts":[]}`, WithoutSchemas(body).Get("features"))
}

func TestTruncatedErrorFrames(t *testing.T) {
	frame := fmt.Sprintf(`{"context_line":%q,"abs_path":%[1]q,"module":%[1]q,"filename":"a.js","function":"run"}`, strings.Repeat("code ", 200))
	frames := "[" + strings.Repeat(frame+",", 999) + frame + "]"
	cause := `{"message":"cause","frames":` + frames + `}`
	for _, parameterBytes := range []int{0, 90_000, 99_000, 200_000} {
		body := normalizeEvent(t, `{"parameters":%q,"error":{"message":"failed","frames":%s,"chained_errors":[%s]}}`,
			strings.Repeat("p ", parameterBytes/2), frames, strings.Repeat(cause+",", 9)+cause)
		assert.Equal(t, "failed", body.Get("error", "message").Str())
		assert.NotEmpty(t, body.Get("error", "frames"), "parameterBytes %d", parameterBytes)
		for _, errorValue := range append(slices.Collect(body.Get("error", "chained_errors").Elements()), body.Get("error")) {
			require.NotEmpty(t, errorValue.Get("message").Str())
			require.NotEqual(t, rawjson.String, errorValue.Get("frames").Kind())
			for actual := range errorValue.Get("frames").Elements() {
				require.Equal(t, "run", actual.Get("function").Str(), actual)
			}
		}
	}
}

func TestUpstreamFrameMarker(t *testing.T) {
	body := normalizeEvent(t, `{"error":{"message":"m","frames":[{"filename":"a","function":"f"},"[MaxProperties ~]"]}}`)
	assert.EqualValues(t, `{"message":"m","frames":[{"filename":"a","function":"f"}]}`, body.Get("error"))
}

func TestSDKTagsAboveLimit(t *testing.T) {
	var userTags strings.Builder
	for index := range maxTagCount {
		fmt.Fprintf(&userTags, `"tag%d":"value",`, index)
	}
	for _, responseBytes := range []int{10, 2 * MaxBytes} {
		body := normalizeEvent(t, `{"tags":{%s"agentcat_session_id_source":"minted"},"response":%q}`, &userTags, strings.Repeat("r ", responseBytes/2))
		var keys []string
		for key := range body.Get("tags").Members() {
			keys = append(keys, key)
		}
		assert.Equal(t, []string{"agentcat_session_id_source", "tag0"}, keys[:2])
		assert.Equal(t, "tag48", keys[maxTagCount-1])
	}
}
