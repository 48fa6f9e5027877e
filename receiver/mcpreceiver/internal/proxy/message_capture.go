package proxy

import (
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/observer"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/budget"
)

// bufferGrowthFactor is the ratio of a growing buffer's capacity to its content, at most.
const bufferGrowthFactor = 2

// responseCapture is the bodySink for a response. It selects the sink for the format of the content.
type responseCapture struct {
	exchange *exchange
	// isEventStream is the format according to the Content-Type, which applies if the content is neither format.
	isEventStream bool
	// length is the size of the body, or -1 if unknown.
	length int64
	// sink is nil until the format is known.
	sink bodySink
}

func (c *responseCapture) Write(chunk []byte) (int, error) {
	if c.sink == nil {
		switch format := sniffFormat(chunk); {
		case format == formatUndecided:
			return len(chunk), nil
		case format == formatEventStream, format == formatOther && c.isEventStream:
			c.sink = newStreamCapture(c.exchange)
		default:
			c.sink = c.exchange.newMessageCapture(observer.Server, c.length)
		}
	}
	return c.sink.Write(chunk)
}

func (c *responseCapture) finish(isComplete bool) {
	if c.sink != nil {
		c.sink.finish(isComplete)
	}
}

// messageCapture is the bodySink for a body that contains one message.
type messageCapture struct {
	exchange *exchange
	from     observer.Side
	text     strings.Builder
	memory   *budget.Reservation
	// truncator replaces text once the message exceeds observer.MaxObservedBytes or the memory budget.
	truncator *observer.StreamTruncator
}

// newMessageCapture returns the sink for a message of length bytes, or of unknown size if length is -1.
func (x *exchange) newMessageCapture(from observer.Side, length int64) *messageCapture {
	c := &messageCapture{exchange: x, from: from, memory: budget.Process.NewReservation()}
	if length > 0 && length <= observer.MaxObservedBytes && c.memory.TryResize(int(length)) {
		c.text.Grow(int(length))
	}
	return c
}

func (c *messageCapture) Write(chunk []byte) (int, error) {
	if c.truncator == nil && c.canBuffer(c.text.Len()+len(chunk)) {
		c.text.Grow(len(chunk))
		return c.text.Write(chunk)
	}
	if c.truncator == nil {
		c.truncator = new(observer.StreamTruncator)
		_, _ = c.truncator.WriteString(c.text.String())
		c.text.Reset()
		c.memory.Release()
	}
	return c.truncator.Write(chunk)
}

func (c *messageCapture) canBuffer(textBytes int) bool {
	return textBytes <= c.text.Cap() || textBytes <= observer.MaxObservedBytes && c.memory.TryResize(bufferGrowthFactor*textBytes)
}

// finish also records a complete response whose client closed the connection before the end of the body.
func (c *messageCapture) finish(isComplete bool) {
	defer c.memory.Release()
	defer c.text.Reset()
	if !isComplete && (c.from == observer.Client || !isValidJSON(c.text.String())) {
		return
	}
	m := &observer.Message{From: c.from, Text: c.text.String(), At: time.Now()}
	if c.truncator != nil {
		m = c.truncator.BuildMessage(c.from)
	}
	if c.from == observer.Client {
		m.At = c.exchange.startTime
	}
	c.exchange.observeMessage(m)
}

func isValidJSON(text string) bool {
	_, err := rawjson.Parse(text)
	return err == nil
}
