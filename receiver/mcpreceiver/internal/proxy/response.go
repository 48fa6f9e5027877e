package proxy

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/mediatype"
)

// handleResponse rewrites the headers of response, and wraps its body for recording and injection.
func (x *exchange) handleResponse(response *http.Response) error {
	header := response.Header
	x.status = response.StatusCode
	isEventStream := mediatype.IsEventStream(header.Get("Content-Type"))
	// Any other response can lead the client to an exchange that depends on the request. For this one, observeMessage waits.
	isPlainResult := x.status == http.StatusOK && !isEventStream && (x.session != nil || header.Get(mcpspec.HeaderSessionID) == "")
	if !isPlainResult {
		x.requestObserved.Wait()
	}
	if location := header.Get("Location"); location != "" {
		header.Set("Location", x.rewriteLocation(location))
	}
	if challenges := header["Www-Authenticate"]; len(challenges) > 0 {
		x.getURLMapper().rewriteChallenges(challenges)
	}
	if x.isResourceMetadataResponse() {
		return x.rewriteResourceMetadata(response)
	}
	if id := header.Get(mcpspec.HeaderSessionID); id != "" && x.canStartSession() {
		x.registerSession(id)
	}
	if err := x.wrapBody(response, isEventStream); err != nil {
		return err
	}
	if x.status >= http.StatusBadRequest && response.ContentLength > 0 {
		// The client has the whole error before the handler returns.
		response.Body = x.newTeeReader(response.Body, response.ContentLength, "", endSink(x.closePendingCalls))
	}
	if isEventStream && x.status == http.StatusOK && len(response.Trailer) == 0 {
		x.eventStream = response.Body
		response.Body = http.NoBody
	}
	return nil
}

// wrapBody replaces a body that may contain messages with one that records and edits them. isEventStream is what
// the Content-Type states, which the content may contradict.
func (x *exchange) wrapBody(response *http.Response, isEventStream bool) error {
	encoding := getContentEncoding(response.Header)
	isMessageType := isEventStream || mediatype.IsJSON(response.Header.Get("Content-Type"))
	// An event stream that a GET opens outside a session may be HTTP+SSE, whose endpoint event may need rewriting.
	mayBeHTTPSSE := isEventStream && x.request.Method == http.MethodGet && x.connection == nil
	switch {
	case x.connection == nil && !mayBeHTTPSSE, response.ContentLength == 0, x.status < http.StatusOK:
	case x.route.enforcer != nil:
		return x.enforceResponse(response, encoding, isEventStream)
	case !isMessageType && (x.status != http.StatusOK || x.observed.HasNoResponse):
		// An acknowledgement or an error page.
	case !canDecode(encoding):
		x.isUndecodable = true
		x.proxy.dispatcher.countUnrecorded(reasonUnreadable, 1, fmt.Errorf("the response's Content-Encoding must be gzip, deflate or identity, got %.20q", encoding))
	case isEventStream && (x.route.isEditing || mayBeHTTPSSE):
		x.editLabelledStream(response, encoding)
	case x.route.isEditing:
		return x.editLabelledJSON(response, encoding)
	default:
		x.captureBody(response, encoding, isEventStream)
	}
	return nil
}

func (x *exchange) isResourceMetadataResponse() bool {
	return x.status == http.StatusOK && x.request.Method == http.MethodGet && strings.Contains(x.target.Path, resourceMetadataPath)
}

func (x *exchange) canStartSession() bool {
	return x.connection != nil && x.session == nil && x.status/100 == 2
}

func (x *exchange) captureBody(response *http.Response, encoding string, isEventStream bool) {
	capture := &responseCapture{exchange: x, isEventStream: isEventStream, length: -1}
	if encoding == "" {
		capture.length = response.ContentLength
	}
	response.Body = x.newTeeReader(response.Body, response.ContentLength, encoding, capture)
}
