package event

import (
	"slices"
	"strconv"
	"time"
	"unsafe"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// hintsKey is the JSON member that carries Hints.
const hintsKey = "otelcol_mcp"

// FormatVersion is the version of the JSON that Encode writes, which spools and dead-letter files store.
const FormatVersion = 1

// Encode returns the event as AgentCat JSON, which round-trips through Decode. Payloads are copied verbatim, so a
// caller that needs a single line must call Compact on the result.
func (e *Event) Encode() rawjson.Value {
	return toValue(e.AppendJSON(make([]byte, 0, e.estimatePayloadBytes()+768)))
}

// AppendJSON appends the result of Encode to dst.
func (e *Event) AppendJSON(dst []byte) []byte {
	start := len(dst)
	dst = append(dst, '{')
	for i := range TextFields {
		dst = appendString(dst, TextFields[i].Key, *TextFields[i].GetPointer(e))
	}
	dst = appendTime(dst, "timestamp", e.Time)
	if e.DurationMS != nil {
		dst = strconv.AppendFloat(appendKey(dst, "duration"), *e.DurationMS, 'f', -1, 64)
	}
	dst = appendInt(dst, "input_tokens", e.InputTokens)
	dst = appendInt(dst, "output_tokens", e.OutputTokens)
	if e.IsError != nil {
		dst = strconv.AppendBool(appendKey(dst, "is_error"), *e.IsError)
	}
	dst = appendPairObject(dst, "tags", e.Tags)
	var writtenKeys []string
	if len(e.UnknownFields) > 0 {
		for key := range (rawjson.Value(dst[start:]) + "}").Members() {
			writtenKeys = append(writtenKeys, key)
		}
	}
	return e.appendPayload(e.Hints.appendMember(dst), writtenKeys)
}

// EncodeBody returns the payload fields and UnknownFields as one JSON object: the body of the event's log record.
func (e *Event) EncodeBody() rawjson.Value {
	return toValue(e.appendPayload(append(make([]byte, 0, e.estimatePayloadBytes()), '{'), nil))
}

// toValue converts encoded without a copy. encoded must not be modified afterwards.
func toValue(encoded []byte) rawjson.Value {
	return rawjson.Value(unsafe.String(unsafe.SliceData(encoded), len(encoded))) //nolint:gosec // see above
}

// appendPayload adds the payload fields and UnknownFields to the open object in dst, and closes it. An unknown field
// whose key is in writtenKeys gets the prefix "original_", for example an invalid timestamp that FillDefaults replaced.
func (e *Event) appendPayload(dst []byte, writtenKeys []string) []byte {
	for i := range PayloadFields {
		payload := *PayloadFields[i].GetPointer(e)
		if payload != "" {
			dst = append(appendKey(dst, PayloadFields[i].Key), payload...)
		}
	}
	for _, field := range e.UnknownFields {
		if slices.Contains(writtenKeys, field.Key) {
			field.Key = "original_" + field.Key
		}
		if field.Value != "" {
			dst = append(appendEscapedKey(dst, field.Key), field.Value...)
		}
	}
	return append(dst, '}')
}

func (e *Event) estimatePayloadBytes() int {
	sizeBytes := 96
	for i := range PayloadFields {
		sizeBytes += len(*PayloadFields[i].GetPointer(e))
	}
	for _, field := range e.UnknownFields {
		sizeBytes += len(field.Key) + len(field.Value) + len(`,"":`)
	}
	return sizeBytes
}

// appendMember adds the member hintsKey to the open object in dst, unless h is empty.
func (h *Hints) appendMember(dst []byte) []byte {
	memberStart := len(dst)
	dst = append(appendKey(dst, hintsKey), `{"version":`...)
	dst = strconv.AppendInt(dst, FormatVersion, 10)
	versionEnd := len(dst)
	dst = appendPairObject(dst, "attributes", h.Attributes)
	dst = appendPairObject(dst, "resource", h.Resource)
	dst = appendString(dst, "sdk", h.SDK)
	dst = appendFlag(dst, "otlp_only", h.OTLPOnly)
	dst = appendFlag(dst, "log_only", h.LogOnly)
	dst = appendFlag(dst, "from_server", h.FromServer)
	dst = appendString(dst, "level", h.Level)
	dst = appendString(dst, "set_aside", h.DeadLetterReason)
	if len(dst) == versionEnd {
		return dst[:memberStart]
	}
	return append(dst, '}')
}

// appendSeparator adds a comma, unless the open object in dst is empty.
func appendSeparator(dst []byte) []byte {
	if dst[len(dst)-1] == '{' {
		return dst
	}
	return append(dst, ',')
}

// appendKey starts a member of the open object in dst. key must not need escaping.
func appendKey(dst []byte, key string) []byte {
	dst = append(appendSeparator(dst), '"')
	dst = append(dst, key...)
	return append(dst, `":`...)
}

func appendEscapedKey(dst []byte, key string) []byte {
	return append(rawjson.AppendQuoted(appendSeparator(dst), key), ':')
}

// The functions below add a member to the open object in dst, unless its value is empty, nil or false.

func appendString(dst []byte, key, value string) []byte {
	if value == "" {
		return dst
	}
	return rawjson.AppendQuoted(appendKey(dst, key), value)
}

func appendInt(dst []byte, key string, number *int64) []byte {
	if number == nil {
		return dst
	}
	return strconv.AppendInt(appendKey(dst, key), *number, 10)
}

func appendFlag(dst []byte, key string, isSet bool) []byte {
	if !isSet {
		return dst
	}
	return append(appendKey(dst, key), "true"...)
}

func appendTime(dst []byte, key string, timestamp time.Time) []byte {
	if timestamp.IsZero() {
		return dst
	}
	layout := time.RFC3339Nano
	if timestamp.Nanosecond()%1e6 == 0 {
		layout = "2006-01-02T15:04:05.000Z" // the format of most SDKs
	}
	dst = append(appendKey(dst, key), '"')
	return append(timestamp.UTC().AppendFormat(dst, layout), '"')
}

func appendPairObject(dst []byte, key string, pairs []Pair) []byte {
	if len(pairs) == 0 {
		return dst
	}
	dst = append(appendKey(dst, key), '{')
	for _, pair := range pairs {
		dst = rawjson.AppendQuoted(appendEscapedKey(dst, pair.Key), pair.Value)
	}
	return append(dst, '}')
}
