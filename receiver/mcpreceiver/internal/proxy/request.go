package proxy

import (
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/observer"
	"github.com/otelcolmcp/otelcol-mcp/internal/textenc"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/budget"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/mediatype"
)

const (
	// maxInlineBodyBytes is the size of the transport's write buffer. It sends an in-memory body of up to this size
	// in one write with the headers.
	maxInlineBodyBytes = 4 << 10
	// streamedPrefixBytes is how much of a request is buffered if the memory budget cannot hold all of it.
	streamedPrefixBytes = 256 << 10
)

// handleRequest reads the request's message, and reports whether the proxy wrote the response itself.
// Reading first avoids a race in net/http, which closes the request body when the response begins; the
// exchange fails if the transport has not yet read the body to io.EOF.
func (x *exchange) handleRequest(w http.ResponseWriter) (hasResponded bool) {
	r := x.request
	if x.route.enforcer != nil {
		r.Header.Del("Upgrade") // an upgraded connection would be relayed unchecked
	}
	if r.ContentLength == 0 {
		return false
	}
	body := x.requestMemory.WatchBody(w, r.Body)
	prefix, isComplete, err := x.requestMemory.ReadRequestBody(r.Context(), body, r.ContentLength, x.getMaxBufferedBytes())
	if err != nil {
		x.writeBodyError(w, err)
		return true
	}
	x.upstreamBodyLength = r.ContentLength
	if isComplete {
		x.setUpstreamBody(prefix)
	} else {
		x.upstreamBody = &prefixedBody{prefix: prefix, ReadCloser: body}
	}
	encoding := getContentEncoding(r.Header)
	isJSON := encoding != "" || mediatype.IsJSON(r.Header.Get("Content-Type")) || looksLikeJSON(prefix)
	isOAuthRegistration := strings.HasSuffix(x.target.Path, "/register") // JSON, but not MCP
	isMCP := r.Method == http.MethodPost && isJSON && !isOAuthRegistration
	needsCheck := x.route.enforcer != nil && (!isComplete || encoding != "" || mayHoldRequest(prefix))
	if !isMCP && !needsCheck {
		return false
	}
	x.ensureConnection()
	text := prefix
	if isComplete && encoding != "" {
		text, isComplete = x.decodeAll(encoding, prefix, x.route.observer.GetMaxMessageBytes())
	}
	if !isComplete && x.route.enforcer != nil {
		writeError(w, http.StatusRequestEntityTooLarge, "enforce cannot check the body: it cannot be decoded, or exceeds the size or memory limit")
		return true
	}
	if !isComplete {
		x.upstreamBody = x.newTeeReader(x.upstreamBody, r.ContentLength, encoding, x.newMessageCapture(observer.Client, -1))
		return false
	}
	return x.processRequest(w, &observer.Message{From: observer.Client, Text: text, At: x.startTime})
}

// getMaxBufferedBytes returns the size above which the request is streamed. Only an edit needs all of it.
func (x *exchange) getMaxBufferedBytes() int {
	maxBytes := x.route.observer.GetMaxMessageBytes()
	length := x.request.ContentLength
	if x.route.isEditing || length <= streamedPrefixBytes {
		return maxBytes
	}
	if length <= int64(maxBytes) && x.requestMemory.TryResize(int(length)) {
		return maxBytes
	}
	return streamedPrefixBytes
}

// setUpstreamBody forwards text, and releases the request's memory once it is sent: a call may take minutes.
func (x *exchange) setUpstreamBody(text string) {
	if len(text) <= maxInlineBodyBytes {
		x.upstreamBody = io.NopCloser(strings.NewReader(text))
		x.requestMemory.Release()
		return
	}
	x.upstreamBody = &prefixedBody{prefix: text, ReadCloser: http.NoBody, onPrefixRead: x.requestMemory.Release}
}

// processRequest edits and observes m, and reports whether the proxy wrote the response itself.
func (x *exchange) processRequest(w http.ResponseWriter, m *observer.Message) (hasResponded bool) {
	x.annotateMessage(m)
	action, isChanged := x.connection.Edit(m)
	if isChanged && len(action.Forward) == 0 || len(action.Response) > 0 {
		x.observeMessage(m)
		x.writeLocalResponse(w, action.Response)
		return true
	}
	if isChanged {
		x.setUpstreamBody(action.GetForwardText())
		x.upstreamBodyLength = int64(len(action.Forward))
		x.isBodyEdited = true
	}
	connection := x.connection
	observe := func() { x.proxy.dispatcher.dispatchEvents(func() { connection.Observe(m) }) }
	if x.observed.HasNoResponse {
		observe() // the response arrives on another connection, which cannot wait for requestObserved
	} else {
		x.requestObserved.Go(observe)
	}
	return false
}

// writeLocalResponse sends message, which may be empty, to the client without contacting the upstream.
func (x *exchange) writeLocalResponse(w http.ResponseWriter, message []byte) {
	if origin := x.request.Header.Get("Origin"); origin != "" { // already validated by originValidator
		w.Header().Set("Access-Control-Allow-Origin", origin)
		w.Header().Set("Access-Control-Allow-Credentials", "true")
	}
	if len(message) == 0 || x.observed.HasNoResponse && x.route.streams.sendMessage(x.connection, string(message)) {
		x.status = http.StatusAccepted
		w.WriteHeader(x.status)
		return
	}
	x.status = http.StatusOK
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(message)
}

func (x *exchange) writeBodyError(w http.ResponseWriter, err error) {
	_, isTooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case isTooLarge:
		writeError(w, http.StatusRequestEntityTooLarge, "the body exceeds proxy::max_request_body_size")
	case budget.IsBudgetError(err):
		x.requestMemory.Release()
		x.proxy.dispatcher.countUnrecorded(reasonOverloaded, 1, err)
		budget.RefuseRequest(w, x.request, err, func() { writeError(w, http.StatusServiceUnavailable, err.Error()) })
	default:
		writeError(w, http.StatusBadRequest, "cannot read the body")
	}
}

// writeError writes a response of the proxy's own.
func writeError(w http.ResponseWriter, status int, message string) {
	body := "otelcol-mcp: " + message + "\n"
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body) //nolint:gosec // plain text
}

func looksLikeJSON(text string) bool {
	return sniffFormat(textenc.Decode(text)) == formatJSON
}
