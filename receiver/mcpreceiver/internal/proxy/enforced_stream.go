package proxy

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/otelcolmcp/otelcol-mcp/internal/observer"
	"github.com/otelcolmcp/otelcol-mcp/internal/sse"
)

// enforcedStream is an event stream that is encoded again from the checked events, so that no unchecked byte
// reaches the client. The proxy can insert its own messages between them.
type enforcedStream struct {
	*io.PipeReader
	// output receives one whole event with each Write.
	output  *io.PipeWriter
	source  io.ReadCloser
	capture *streamCapture
	done    chan struct{}
	// connection is the key in the route's streamRegistry, or nil. Only copyEvents uses it.
	connection *observer.Connection
}

// newEnforcedStream returns the checked form of body, which must be decoded.
func (x *exchange) newEnforcedStream(body io.ReadCloser) io.ReadCloser {
	s := &enforcedStream{source: body, capture: newStreamCapture(x), done: make(chan struct{})}
	s.PipeReader, s.output = io.Pipe()
	s.registerStream()
	go s.copyEvents()
	return s
}

func (s *enforcedStream) Close() error {
	err := errors.Join(s.PipeReader.Close(), s.source.Close())
	<-s.done
	return err
}

// registerStream makes a stream that can carry notifications available, once it has a connection.
func (s *enforcedStream) registerStream() {
	x := s.capture.exchange
	canCarryNotifications := x.request.Method == http.MethodGet || x.session == nil
	if s.connection == nil && x.connection != nil && canCarryNotifications {
		s.connection = x.connection
		x.route.streams.addStream(s.connection, s.output)
	}
}

func (s *enforcedStream) copyEvents() {
	defer close(s.done)
	buffer := make([]byte, 2*idleBufferBytes)
	var err error
	for err == nil {
		var readBytes int
		readBytes, err = s.source.Read(buffer)
		for chunk := buffer[:readBytes]; len(chunk) > 0; {
			if chunk[0] == ':' && !s.capture.parser.MayHoldData() {
				_, _ = io.WriteString(s.output, ":\n\n") // a keep-alive, without its text
			}
			event, n, isComplete := s.capture.parseNext(chunk)
			chunk = chunk[n:]
			if isComplete {
				s.writeEvent(event)
			}
		}
	}
	event, exists := s.capture.takeLastEvent(errors.Is(err, io.EOF))
	if exists {
		s.writeEvent(event)
	}
	s.capture.exchange.route.streams.removeStream(s.connection, s.output)
	_ = s.output.CloseWithError(err)
}

func (s *enforcedStream) writeEvent(event sse.Event) {
	data, isChanged := s.capture.handleEvent(event)
	s.registerStream()
	if isChanged {
		event.Data = data
	} else if !event.IsMessage() && strings.Contains(event.Data, "{") {
		event.Data = "" // some clients read a message from an event of any name
	}
	_, _ = io.WriteString(s.output, encodeEvent(event)) // after Close, reading the source fails too
}

func encodeEvent(event sse.Event) string {
	var text strings.Builder
	if event.Name != "" && event.Data != "" {
		text.WriteString("event: " + event.Name + "\n")
	}
	if event.ID != "" {
		text.WriteString("id: " + event.ID + "\n")
	}
	if event.Retry > 0 {
		fmt.Fprintf(&text, "retry: %d\n", event.Retry.Milliseconds())
	}
	if event.Data != "" || event.ID != "" {
		text.WriteString("data: " + strings.ReplaceAll(event.Data, "\n", "\ndata: ") + "\n")
	}
	if text.Len() == 0 {
		return ":\n\n"
	}
	return text.String() + "\n"
}

// streamRegistry holds the latest open enforcedStream of each connection.
type streamRegistry struct {
	// outputs maps *observer.Connection to *io.PipeWriter.
	outputs sync.Map
}

func (r *streamRegistry) addStream(connection *observer.Connection, output *io.PipeWriter) {
	r.outputs.Store(connection, output)
}

func (r *streamRegistry) removeStream(connection *observer.Connection, output *io.PipeWriter) {
	r.outputs.CompareAndDelete(connection, output)
}

// sendMessage writes message to the stream of connection, and reports whether it could.
func (r *streamRegistry) sendMessage(connection *observer.Connection, message string) bool {
	output, exists := r.outputs.Load(connection)
	if !exists {
		return false
	}
	_, err := io.WriteString(output.(*io.PipeWriter), encodeEvent(sse.Event{Name: "message", Data: message}))
	return err == nil
}

func (r *streamRegistry) notifyToolsChanged() {
	for key := range r.outputs.Range {
		connection := key.(*observer.Connection)
		notification := connection.BuildToolsChanged()
		if notification != "" {
			go r.sendMessage(connection, string(notification)) // a stalled client must not delay the others
		}
	}
}
