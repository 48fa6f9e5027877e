package proxy

import (
	"errors"
	"io"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/sse"
)

// streamEditor relays an event stream, and buffers each event until it is complete and edited.
type streamEditor struct {
	*streamCapture
	source io.ReadCloser
	// err is the last error of source. Read returns it once output is empty.
	err error
	// pendingEvent holds the bytes of the incomplete current event.
	pendingEvent []byte
	// output holds the bytes that Read has yet to return.
	output []byte
	// isOversized is true if the current event exceeds the size limit and is relayed unbuffered.
	isOversized bool
}

// newStreamEditor returns the edited form of body, which must be decoded.
func (x *exchange) newStreamEditor(body io.ReadCloser) io.ReadCloser {
	return &streamEditor{streamCapture: newStreamCapture(x), source: body}
}

// Close records an event that the client has received without its terminator.
func (e *streamEditor) Close() error {
	e.finish(false)
	return e.source.Close()
}

func (e *streamEditor) Read(buffer []byte) (int, error) {
	for len(e.output) == 0 && e.err == nil {
		var n int
		n, e.err = e.source.Read(buffer)
		if e.canPassThrough() {
			_, _ = e.Write(buffer[:n])
			if e.err != nil {
				e.finish(errors.Is(e.err, io.EOF))
			}
			return n, e.err
		}
		e.editChunk(buffer[:n])
	}
	n := copy(buffer, e.output)
	e.output = e.output[n:]
	if len(e.output) > 0 {
		return n, nil
	}
	e.output = nil
	return n, e.err
}

// canPassThrough reports whether no edit remains: without injection, only the endpoint event is edited.
func (e *streamEditor) canPassThrough() bool {
	return e.exchange.connection != nil && !e.exchange.route.isEditing && len(e.pendingEvent) == 0
}

func (e *streamEditor) editChunk(chunk []byte) {
	for len(chunk) > 0 {
		event, n, isComplete := e.parseNext(chunk)
		e.pendingEvent = append(e.pendingEvent, chunk[:n]...)
		chunk = chunk[n:]
		if !isComplete {
			break
		}
		e.editEvent(event)
	}
	if e.err != nil {
		if event, exists := e.takeLastEvent(errors.Is(e.err, io.EOF)); exists {
			event.Data = strings.ReplaceAll(event.Data, "\n", " ") // ReplaceData may find no line ending to repeat
			e.editEvent(event)
		}
	}
	// The margin of 1/8 allows for the other fields of an event whose data is just within the limit.
	e.isOversized = e.isOversized || len(e.pendingEvent) > e.parser.Limit+e.parser.Limit/8
	if e.isOversized || e.err != nil || !e.parser.MayHoldData() {
		e.flushPendingEvent()
	}
}

// editEvent moves pendingEvent, which holds event, to the output.
func (e *streamEditor) editEvent(event sse.Event) {
	data, isChanged := e.handleEvent(event)
	switch {
	case !isChanged || e.isOversized:
	case data == "":
		e.pendingEvent = nil // the response to the proxy's own request
	default:
		e.pendingEvent = sse.ReplaceData(e.pendingEvent, data)
	}
	e.flushPendingEvent()
	e.isOversized = false
}

func (e *streamEditor) flushPendingEvent() {
	if len(e.output) == 0 {
		e.output = e.pendingEvent
	} else {
		e.output = append(e.output, e.pendingEvent...)
	}
	e.pendingEvent = nil
}
