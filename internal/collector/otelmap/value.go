package otelmap

import (
	"math"
	"strings"
	"unicode/utf8"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// GetText returns the value of the first of keys that is present in attributes, as a string, or "" if none is.
func GetText(attributes pcommon.Map, keys ...string) string {
	for _, key := range keys {
		if value, ok := attributes.Get(key); ok {
			return value.AsString()
		}
	}
	return ""
}

// convertToJSON converts a log body or payload attribute to JSON. A string that is valid JSON is returned verbatim,
// any other string is quoted, and a structured value is encoded.
func convertToJSON(value pcommon.Value) rawjson.Value {
	if value.Type() != pcommon.ValueTypeStr && value.Type() != pcommon.ValueTypeEmpty {
		return rawjson.Value(appendJSON(nil, value))
	}
	text := value.Str()
	if text == "" {
		return ""
	}
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	if parsed, err := rawjson.Parse(text); err == nil {
		return parsed
	}
	return rawjson.Quote(text)
}

// appendJSON appends value as JSON. Unlike Value.AsString, it preserves key order and encodes NaN and infinities as
// null.
func appendJSON(out []byte, value pcommon.Value) []byte {
	switch value.Type() {
	case pcommon.ValueTypeMap:
		out = append(out, '{')
		for key, member := range value.Map().All() {
			out = rawjson.AppendQuoted(out, key)
			out = append(out, ':')
			out = appendJSON(out, member)
			out = append(out, ',')
		}
		return append(out[:len(out)-min(value.Map().Len(), 1)], '}')
	case pcommon.ValueTypeSlice:
		out = append(out, '[')
		for _, element := range value.Slice().All() {
			out = appendJSON(out, element)
			out = append(out, ',')
		}
		return append(out[:len(out)-min(value.Slice().Len(), 1)], ']')
	case pcommon.ValueTypeStr, pcommon.ValueTypeBytes:
		return rawjson.AppendQuoted(out, value.AsString())
	case pcommon.ValueTypeEmpty:
		return append(out, "null"...)
	}
	if value.Type() == pcommon.ValueTypeDouble && !isFiniteDouble(value) {
		return append(out, "null"...)
	}
	return append(out, value.AsString()...)
}

func isFiniteDouble(value pcommon.Value) bool {
	return value.Type() == pcommon.ValueTypeDouble && !math.IsNaN(value.Double()) && !math.IsInf(value.Double(), 0)
}
