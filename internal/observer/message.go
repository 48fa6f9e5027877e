package observer

import (
	"cmp"
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/enforcer"
	"github.com/otelcolmcp/otelcol-mcp/internal/injector"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// Side is the sender of a message.
type Side byte

// The two sides of a connection.
const (
	Client Side = iota
	Server
)

func (s Side) getPeer() Side { return 1 - s }

// Message is one JSON-RPC message or batch: a line, an HTTP body or the data of an SSE event.
type Message struct {
	From Side
	Text string
	// At is the arrival time.
	At time.Time
	// Exchange is the HTTP exchange that carried the message, if any.
	Exchange *Exchange
	// SessionID is the session ID that the server assigned along with this message, if any.
	SessionID string

	// truncation is set if Text is the output of a StreamTruncator.
	truncation *truncationStats
	isParsed   bool
	isPrepared bool
	isBatch    bool
	frames     []frame
	// hasNonFiniteNumbers reports that frames hold placeholders for such numbers.
	hasNonFiniteNumbers bool
	// decisions are made by Edit and recorded by Observe.
	decisions []enforcer.Decision
}

// frame is a parsed frame, with what Edit and PrepareMessage pass to Observe.
type frame struct {
	mcpmessage.Frame
	injection injector.Report
	// params and result are nil until getParams and getResult are called, which keeps a large batch small.
	params *recordedParams
	result *recordedResult
}

// getClientListing returns the result of a list response as the client received it.
func (f *frame) getClientListing() rawjson.Value { return cmp.Or(f.injection.Listing, f.Result) }

// parseFrames sets m.frames on the first call, and reports whether the message is JSON-RPC or blank.
func (m *Message) parseFrames() bool {
	if !m.isParsed {
		m.isParsed = true
		// MCP requires UTF-8, and an edit must preserve the other bytes, so the text is not transcoded.
		text := strings.TrimPrefix(m.Text, "\uFEFF")
		value, err := rawjson.Parse(text)
		if err != nil {
			value, err = rawjson.Parse(replaceNonFiniteNumbers(text))
			m.hasNonFiniteNumbers = err == nil
		}
		m.isBatch = value.Kind() == rawjson.Array
		m.frames = splitFrames(value)
	}
	return len(m.frames) > 0 || strings.TrimSpace(m.Text) == ""
}

// splitFrames returns every element of a batch, or value itself, if one of them is a JSON-RPC frame.
func splitFrames(value rawjson.Value) (frames []frame) {
	if value.Kind() != rawjson.Array {
		frames = append(frames, frame{Frame: mcpmessage.ParseFrame(value)})
	}
	for element := range value.Elements() {
		frames = append(frames, frame{Frame: mcpmessage.ParseFrame(element)})
	}
	for i := range frames {
		if frames[i].isMessage() {
			return frames
		}
	}
	return nil
}

// isMessage distinguishes JSON-RPC from a structured log line that has a "method" or an "error".
func (f *frame) isMessage() bool {
	if !f.IsJSONRPC() {
		return false
	}
	isNotification := strings.HasPrefix(f.Method, "notifications/")
	return f.ID != "" || isNotification || f.Text.Get("jsonrpc") != "" || f.Error.Get("code").Kind() == rawjson.Number
}

// encodeWithFrames returns m.Text with its frames replaced by frames, which must not be empty. The
// bytes before and after the JSON value are preserved.
func (m *Message) encodeWithFrames(frames []rawjson.Value) []byte {
	value := frames[0]
	if m.isBatch {
		value = rawjson.NewArray(frames...)
	}
	if m.hasNonFiniteNumbers {
		value = restoreNonFiniteNumbers(value, "")
	}
	prefix := m.Text[:strings.IndexAny(m.Text, "{[")]
	suffix := m.Text[strings.LastIndexAny(m.Text, "}]")+1:]
	encoded := make([]byte, 0, len(prefix)+len(value)+len(suffix))
	encoded = append(encoded, prefix...)
	encoded = append(encoded, value...)
	return append(encoded, suffix...)
}
