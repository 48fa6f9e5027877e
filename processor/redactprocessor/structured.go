package redactprocessor

import (
	"math"
	"slices"
	"strconv"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// Maps and slices are passed to the redactor as JSON. The redactor preserves their structure, so its
// changes are copied back token by token, and unchanged values keep their type and bytes.

// maxEncodedDepth exceeds the depth at which the redactor withholds a value.
const maxEncodedDepth = 2 * rawjson.MaxDepth

func appendValue(out []byte, value pcommon.Value, depth int) []byte {
	if depth > maxEncodedDepth {
		return append(out, "null"...)
	}
	switch value.Type() {
	case pcommon.ValueTypeMap:
		return appendMap(out, value.Map(), depth)
	case pcommon.ValueTypeSlice:
		out = append(out, '[')
		for _, element := range value.Slice().All() {
			out = appendValue(out, element, depth+1)
			out = append(out, ',')
		}
		return append(out[:len(out)-min(value.Slice().Len(), 1)], ']')
	case pcommon.ValueTypeStr:
		return rawjson.AppendQuoted(out, value.Str())
	case pcommon.ValueTypeBytes:
		return rawjson.AppendQuoted(out, string(value.Bytes().AsRaw()))
	case pcommon.ValueTypeInt, pcommon.ValueTypeDouble:
		return appendNumber(out, value)
	default:
		return append(out, "null"...)
	}
}

func appendMap(out []byte, members pcommon.Map, depth int) []byte {
	out = append(out, '{')
	for key, member := range members.All() {
		out = rawjson.AppendQuoted(out, key)
		out = append(out, ':')
		out = appendValue(out, member, depth+1)
		out = append(out, ',')
	}
	return append(out[:len(out)-min(members.Len(), 1)], '}')
}

func appendNumber(out []byte, value pcommon.Value) []byte {
	if value.Type() == pcommon.ValueTypeInt {
		return strconv.AppendInt(out, value.Int(), 10)
	}
	if size := math.Abs(value.Double()); size < 1e21 && size > 1e-6 {
		return strconv.AppendFloat(out, value.Double(), 'f', -1, 64)
	}
	return append(out, "null"...) // No rule matches a number outside this range.
}

// A rewriter is the queue of masked JSON tokens that remain to be applied to a value.
type rewriter []rawjson.Token

func newRewriter(masked string) *rewriter {
	tokens := rewriter(slices.Collect(rawjson.Value(masked).Tokens()))
	return &tokens
}

func (r *rewriter) popToken() rawjson.Value {
	token := (*r)[0]
	*r = (*r)[1:]
	return token.Text
}

func (r *rewriter) rewriteValue(value pcommon.Value) {
	token := r.popToken()
	switch token.Kind() {
	case rawjson.Object:
		r.rewriteMembers(value.Map())
	case rawjson.Array:
		for _, element := range value.Slice().All() {
			r.rewriteValue(element)
		}
		r.popToken()
	case rawjson.String:
		isBytes := value.Type() == pcommon.ValueTypeBytes
		switch {
		case (isBytes || value.Type() == pcommon.ValueTypeStr) && token == rawjson.Value(appendValue(nil, value, 0)):
		case isBytes:
			value.SetEmptyBytes().FromRaw([]byte(token.Str()))
		default:
			value.SetStr(token.Str())
		}
	default:
	}
}

func (r *rewriter) rewriteMembers(members pcommon.Map) {
	var renames []keyRename
	for key, member := range members.All() {
		if token := r.popToken(); token != rawjson.Quote(key) {
			renames = append(renames, keyRename{key, token.Str()})
		}
		r.rewriteValue(member)
	}
	r.popToken()
	renameKeys(members, renames)
}

// rewriteAttributes applies the tokens to attributes. If the whole map was withheld, the marker becomes its only attribute.
func (r *rewriter) rewriteAttributes(attributes pcommon.Map) {
	if token := r.popToken(); token.Kind() == rawjson.Object {
		r.rewriteMembers(attributes)
	} else {
		attributes.Clear()
		attributes.PutStr("withheld", token.Str())
	}
}
