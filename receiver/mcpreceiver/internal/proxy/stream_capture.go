package proxy

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/observer"
	"github.com/otelcolmcp/otelcol-mcp/internal/sse"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/budget"
)

// streamCapture is the bodySink for an event stream.
type streamCapture struct {
	exchange *exchange
	parser   sse.Parser
	// truncator receives the data of an event that exceeds parser.Limit.
	truncator observer.StreamTruncator
	// memory holds the current event, of which eventBytes have arrived.
	memory     *budget.Reservation
	eventBytes int
}

func newStreamCapture(x *exchange) *streamCapture {
	s := &streamCapture{exchange: x, memory: budget.Process.NewReservation()}
	s.parser = sse.Parser{Limit: x.route.observer.GetMaxMessageBytes(), Overflow: &s.truncator}
	return s
}

func (s *streamCapture) Write(chunk []byte) (int, error) {
	for rest := chunk; len(rest) > 0; {
		event, n, isComplete := s.parseNext(rest)
		rest = rest[n:]
		if isComplete {
			s.handleEvent(event)
		}
	}
	return len(chunk), nil
}

// parseNext is Parser.Next. It treats an event for which the budget has no memory as too large.
func (s *streamCapture) parseNext(chunk []byte) (event sse.Event, n int, isComplete bool) {
	event, n, isComplete = s.parser.Next(chunk)
	s.eventBytes += n
	if isComplete {
		s.eventBytes = 0
		s.memory.Release()
		s.parser.Limit = s.exchange.route.observer.GetMaxMessageBytes()
	} else if !s.memory.TryResize(bufferGrowthFactor * min(s.eventBytes, s.parser.Limit)) {
		s.parser.Limit = 0
	}
	return event, n, isComplete
}

func (s *streamCapture) finish(isComplete bool) {
	if event, exists := s.takeLastEvent(isComplete); exists {
		s.handleEvent(event)
	}
}

// takeLastEvent returns the event that the stream did not terminate, unless an interruption has truncated its data.
func (s *streamCapture) takeLastEvent(isStreamComplete bool) (event sse.Event, exists bool) {
	defer s.memory.Release()
	event, hasData := s.parser.Finish()
	event.ID = "" // a client does not resume from an event that was not terminated
	return event, hasData && event.IsMessage() && (isStreamComplete || isValidJSON(event.Data))
}

// handleEvent records event. If isChanged is true, data replaces the event's data for the client.
func (s *streamCapture) handleEvent(event sse.Event) (data string, isChanged bool) {
	x := s.exchange
	if event.ID != "" {
		x.isResumable.Store(true)
	}
	if event.Name == "endpoint" && x.isSessionlessGet() {
		data = x.handleEndpointEvent(event.Data)
		return data, data != event.Data
	}
	m := &observer.Message{From: observer.Server, Text: event.Data, At: time.Now()}
	if event.TooLarge {
		m = s.truncator.BuildMessage(observer.Server)
		s.truncator = observer.StreamTruncator{}
	}
	if m.Text == "" || !event.IsMessage() {
		return "", false
	}
	x.ensureConnection()
	action, isChanged := x.processServerMessage(m)
	return action.GetForwardText(), isChanged
}

func (x *exchange) isSessionlessGet() bool {
	return x.request.Method == http.MethodGet && x.request.Header.Get(mcpspec.HeaderSessionID) == ""
}

// handleEndpointEvent opens the session of an HTTP+SSE stream, and returns endpoint rewritten for the client.
func (x *exchange) handleEndpointEvent(endpoint string) string {
	reference, err := url.Parse(strings.TrimSpace(endpoint))
	if err != nil {
		return endpoint
	}
	if x.isClientFacingURL(reference) {
		path, _ := x.route.urls.cutPathPrefix(reference.EscapedPath())
		reference = x.route.urls.buildUpstreamURL(path, reference.RawQuery)
	}
	if x.connection == nil {
		key := newEndpointKey(x.target.ResolveReference(reference))
		x.route.sessions.removeSession(key) // a single-client server reuses its endpoint for each session
		x.session, _ = x.route.sessions.acquireSession(key, func() *session { return x.openSession(rand.Text()) })
		x.connection = x.session.connection
	}
	isAbsolutePath := reference.Host == "" && !isRelativePath(reference)
	if isAbsolutePath && x.route.urls.getPathPrefix() == "" {
		return endpoint
	}
	return x.toClientReference(reference)
}

// isClientFacingURL reports whether the upstream is configured with the proxy's URL, and has used it in reference.
func (x *exchange) isClientFacingURL(reference *url.URL) bool {
	urls := x.getURLMapper()
	hasProxyHost := strings.EqualFold(reference.Host, x.request.Host) || urls.public != nil && isSameAddress(reference, urls.public)
	_, isInRoute := urls.cutPathPrefix(reference.EscapedPath())
	return hasProxyHost && isInRoute && !urls.hasForwardedHost(reference)
}
