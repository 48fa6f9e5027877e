package event

import (
	"encoding/json/jsontext"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

func TestIDsMatchSDKs(t *testing.T) {
	const projectID = "proj_000000000000000000000000001"
	assert.Equal(t, "ses_2bM10bv41M539AAHRt0AK32ac6R", DeriveSessionID("conv-42", projectID))
	assert.Equal(t, "ses_2ayrJJVNl3LCKzIo6NH7W7wRpe7", DeriveSessionID("conv-42", ""))
	assert.Equal(t, "ses_2aZLuhOyqwsUKiu78GjyYzchvyA", DeriveSessionID("café", projectID))
	assert.Regexp(t, `^evt_37dGa[0-9A-Za-z]{22}$`, NewID(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)))
}

func TestDecodeTimestampFormats(t *testing.T) {
	baseTime := time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC)
	for timestamp, fraction := range map[rawjson.Value]time.Duration{
		`"2026-03-04T05:06:07Z"`:                     0,
		`"2026-03-04T05:06:07.123Z"`:                 123 * time.Millisecond,
		`"2026-03-04T07:06:07.123456789+02:00"`:      123456789,
		`"2026-03-04T05:06:07.1234567+00:00"`:        123456700,
		`"2026-03-04t05:06:07z"`:                     0,
		`"2026-03-04 05:06:07.5"`:                    500 * time.Millisecond,
		`"2026-03-04T00:06:07-0500"`:                 0,
		`"2026-03-04 06:06:07 +0100"`:                0,
		`"2026-03-04 05:06:07 UTC"`:                  0,
		`"2026-03-04T06:06:07+01:00[Europe/Berlin]"`: 0,
		`1772600767`:                                 0,
		`1772600767.25`:                              250 * time.Millisecond,
		`1772600767123`:                              123 * time.Millisecond,
	} {
		assert.Equal(t, baseTime.Add(fraction), Decode(`{"timestamp":`+timestamp+`}`).Time, timestamp)
	}
}

func TestDecodeFieldAliases(t *testing.T) {
	e := Decode(`{"userIntent":"alias","user_intent":"canonical","identifyData":{"a":1},"identify_data":{},"isError":true,"is_error":false,
		"actor_id":"legacy","mcpcat_version":"0.1","session_id":null,"newField":1,"new_field":1,"unpairedField":2}`)
	assert.JSONEq(t, `{"user_intent":"canonical","identify_data":{},"is_error":false,"identify_actor_given_id":"legacy","agentcat_version":"0.1",
		"new_field":1,"unpairedField":2}`,
		string(e.Encode()))
}

func TestDecodePreservesMistypedFields(t *testing.T) {
	e := Decode(`{"id":17,"user_intent":{"why":1},"duration":"slow","tags":[1],"timestamp":"yesterday"}`)
	e.FillDefaults(time.Unix(1772600767, 0))
	assert.JSONEq(t, `{"id":"17","event_type":"agentcat:custom","timestamp":"2026-03-04T05:06:07.000Z",
		"user_intent":{"why":1},"duration":"slow","tags":[1],"original_timestamp":"yesterday"}`, string(e.Encode()))
}

func TestParseCallSDKLayouts(t *testing.T) {
	const params = `"name":"find","arguments":{"q":1}`
	for sdk, parameters := range map[string]rawjson.Value{
		"TypeScript": `{"request":{"params":{` + params + `,"_meta":{"m":1}}},"extra":{"requestInfo":{"headers":{"x-trace":["a","b"]}}}}`,
		"Java":       `{"request":{"params":{` + params + `}},"extra":{"http":{"req":{"headers":{"x-trace":"a"}}},"mcpReq":{"_meta":{"m":1}}}}`,
		"Python":     `{` + params + `,"extra":{"meta":{"m":1},"requestInfo":{"headers":{"x-trace":"a"}}}}`,
		"Go":         `{` + params + `,"_meta":{"m":1},"extra":{"header":{"X-Trace":["a"]}}}`,
	} {
		call := (&Event{Parameters: parameters}).ParseCall()
		assert.EqualValues(t, `{"q":1}`, call.Params.Get("arguments"), sdk)
		assert.EqualValues(t, `{"m":1}`, call.Meta, sdk)
		assert.Equal(t, "a", call.GetHeader("x-trace"), sdk)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(`{"id":"e","timestamp":1e9,"duration":1.5,"tags":{"a":1},"eventId":2,"x":[],"otelcol_mcp":{"level":"info","attributes":{"k":"v"}}}`)
	f.Add(`{"duration":1e999,"input_tokens":1.5,"is_error":0,"timestamp":"NaN","error":null}`)
	f.Fuzz(func(t *testing.T, text string) {
		object, err := rawjson.Parse(text)
		if err != nil {
			return
		}
		e := Decode(object)
		e.FillDefaults(time.Unix(1772600767, 0))
		encoded := e.Encode()
		require.True(t, jsontext.Value(encoded).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)), encoded)
		decoded := Decode(encoded)
		require.Equal(t, e.Time.UnixNano(), decoded.Time.UnixNano())
		require.Equal(t, e.Parameters, decoded.Parameters)
	})
}
