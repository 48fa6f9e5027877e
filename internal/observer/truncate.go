package observer

import (
	"sync"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson/truncate"
)

// truncatePayload returns the recorded form of value, which is part of m.Text.
func (m *Message) truncatePayload(value rawjson.Value) rawjson.Value {
	if m.truncation != nil {
		return value
	}
	return truncateValue(value)
}

// maxUntruncatedBytes bounds Event.UntruncatedResponse, whose scan delays the response. It exceeds what clients pass to a model.
const maxUntruncatedBytes = 1 << 20

// canScanWhole reports whether result is long enough to be truncated, and short enough for Event.UntruncatedResponse.
func canScanWhole(result rawjson.Value) bool {
	return maxStringBytes < len(result) && len(result) <= maxUntruncatedBytes
}

// isTextTruncated reports whether recorded omits text of a result that is small enough to be scanned whole. A result that
// lost only binary content is much shorter than one truncated string.
func isTextTruncated(result, recorded rawjson.Value) bool {
	return canScanWhole(result) && maxStringBytes/2 <= len(recorded) && len(recorded) < len(result)
}

var bufferPool = sync.Pool{New: func() any { return new([]byte) }}

// TruncateMaskedResult returns the recorded form of a result in which a scan has left no secret.
func TruncateMaskedResult(result rawjson.Value) rawjson.Value {
	return replaceMediaBlocks(applyTruncator(StreamTruncator{isInputMasked: true}, result))
}

// truncateValue applies the limits of StreamTruncator to a complete JSON value.
func truncateValue(value rawjson.Value) rawjson.Value {
	return applyTruncator(StreamTruncator{}, value)
}

func applyTruncator(truncator StreamTruncator, value rawjson.Value) rawjson.Value {
	if len(value) < event.MinBinaryBytes {
		return value
	}
	buffer := bufferPool.Get().(*[]byte)
	defer bufferPool.Put(buffer)
	truncator.output = (*buffer)[:0]
	_, _ = truncator.WriteString(string(value))
	*buffer = truncator.output
	if truncator.hasOverflowed {
		return `"` + truncate.TooDeepMarker + `"`
	}
	return rawjson.Value(truncator.output)
}
