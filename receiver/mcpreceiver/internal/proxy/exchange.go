package proxy

import (
	"crypto/sha256"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/observer"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/budget"
)

// maxPathBytes limits the length of the request path that sessions and the observer retain.
const maxPathBytes = 1024

// exchange is the state of one HTTP request and its response.
type exchange struct {
	proxy   *Proxy
	route   *route
	request *http.Request
	// target is the upstream URL of the request.
	target *url.URL
	// fallbackPaths are tried in order if the upstream has no document at target.
	fallbackPaths []string
	startTime     time.Time

	// connection is nil for non-MCP traffic.
	connection *observer.Connection
	// session is nil for an exchange outside any session.
	session  *session
	observed observer.Exchange
	// isSessionUnconfirmed is true if session was created from this request's session id, which the server has not
	// confirmed.
	isSessionUnconfirmed bool
	// assignedSessionID is the session id that the response assigns to connection.
	assignedSessionID string

	// requestObserved is done once the observer has the request, which must precede its response.
	requestObserved sync.WaitGroup
	// areCallsClosed is set by closePendingCalls.
	areCallsClosed bool
	// requestMemory holds the request's body until it is sent. editMemory holds a decoded request or a buffered
	// response until the exchange ends.
	requestMemory, editMemory *budget.Reservation

	// upstreamBody, if not nil, replaces the request's body, which has already been read.
	upstreamBody       io.ReadCloser
	upstreamBodyLength int64
	isBodyEdited       bool

	// status is the HTTP status of the response, or 0 if there is none yet.
	status int
	// eventStream, if not nil, is the response body that relayEventStream copies instead of ReverseProxy.
	eventStream io.ReadCloser
	// upstreamErr is the cause of a missing or incomplete response.
	upstreamErr error
	// isUndecodable is true if the response has an unsupported Content-Encoding.
	isUndecodable bool
	// isResumable is set once the stream has sent an event id, with which the client can resume it on another
	// connection.
	isResumable atomic.Bool
}

type exchangeKey struct{}

func getExchange(r *http.Request) *exchange { return r.Context().Value(exchangeKey{}).(*exchange) }

func (p *Proxy) newExchange(r *http.Request, rt *route, upstreamPaths []string) *exchange {
	x := &exchange{
		proxy:         p,
		route:         rt,
		request:       r,
		target:        rt.urls.buildUpstreamURL(upstreamPaths[0], r.URL.RawQuery),
		fallbackPaths: upstreamPaths[1:],
		startTime:     time.Now(),
		requestMemory: budget.Process.NewReservation(),
		editMemory:    budget.Process.NewReservation(),
	}
	path := x.getServerPath()
	if id := r.Header.Get(mcpspec.HeaderSessionID); id != "" {
		x.session, x.isSessionUnconfirmed = rt.sessions.acquireSession(newStreamableKey(path, id), func() *session { return x.openSession(id) })
	} else if r.Method == http.MethodPost {
		x.session, _ = rt.sessions.acquireSession(newEndpointKey(x.target), nil)
		x.observed.HasNoResponse = x.session != nil
		if x.observed.HasNoResponse {
			path = x.session.path // the endpoint's path may contain the session's secret
		}
	}
	if x.session != nil {
		x.connection = x.session.connection
	}
	x.observed.Describe = func() observer.Request { return rt.describeRequest(r, path) }
	if rt.isEditing {
		x.observed.Send = x.sendListRequest
	}
	return x
}

// getServerPath returns the path that identifies one of the upstream's MCP servers.
func (x *exchange) getServerPath() string {
	path := strings.TrimSuffix(x.target.EscapedPath(), "/")
	if len(path) <= maxPathBytes {
		return strings.Clone(path)
	}
	return "/..."
}

func (x *exchange) openSession(id string) *session {
	info := observer.ConnectionInfo{Transport: observer.TransportTCP, SessionID: id, Server: x.getServerPath()}
	return &session{connection: x.route.observer.OpenConnection(info), path: info.Server}
}

// ensureConnection opens a connection for this exchange alone, unless it already has one.
func (x *exchange) ensureConnection() {
	if x.connection != nil {
		return
	}
	info := observer.ConnectionInfo{Transport: observer.TransportTCP, Server: x.getServerPath()}
	if x.route.isEditing {
		header := x.request.Header
		digest := sha256.Sum256([]byte(header.Get("Authorization") + "\n" + header.Get(x.route.cfg.ActorHeader) + "\n" + x.target.RawQuery))
		info.Audience = string(digest[:])
	}
	x.connection = x.route.observer.OpenConnection(info)
}

// registerSession stores x.connection as the session with the id that the server assigned.
func (x *exchange) registerSession(id string) {
	x.assignedSessionID = id
	x.session, _ = x.route.sessions.acquireSession(newStreamableKey(x.getServerPath(), id), func() *session {
		return &session{connection: x.connection, path: x.getServerPath()}
	})
}

// observeMessage records m, and waits up to handoffTimeout until the pipelines have the calls that it completes.
func (x *exchange) observeMessage(m *observer.Message) {
	x.annotateMessage(m)
	// The body of an HTTP error may be JSON that is not JSON-RPC.
	isErrorBody := m.From != observer.Client && x.status >= http.StatusBadRequest
	if !isErrorBody || strings.Contains(m.Text, `"jsonrpc"`) {
		x.connection.PrepareMessage(m)
		x.requestObserved.Wait()
		x.proxy.dispatcher.dispatchAndWait(func() { x.connection.Observe(m) })
	}
}

// processServerMessage applies injection to m, observes it, and reports whether injection changed it.
func (x *exchange) processServerMessage(m *observer.Message) (observer.Action, bool) {
	x.annotateMessage(m)
	action, isChanged := x.connection.Edit(m)
	x.observeMessage(m)
	return action, isChanged
}

func (x *exchange) annotateMessage(m *observer.Message) {
	m.Exchange = &x.observed
	if m.From == observer.Server {
		m.SessionID = x.assignedSessionID
	}
}

func (x *exchange) handleUpstreamError(w http.ResponseWriter, err error) {
	x.upstreamErr = err
	if x.request.Context().Err() == nil {
		x.proxy.link.GetLogger().Warn("The proxy received no response from the upstream", zap.String("upstream", x.target.Host), zap.Error(err))
	}
	writeError(w, http.StatusBadGateway, "no response from the MCP server")
}

// finishExchange closes the pending calls of the exchange and releases its session and memory.
func (x *exchange) finishExchange() {
	x.requestMemory.Release()
	x.editMemory.Release()
	x.closePendingCalls()
	if x.session != nil {
		x.route.sessions.releaseSession(x.session, x.endsSession())
	}
}

// closePendingCalls records the calls that this exchange has left without a response. Only its first call has an
// effect.
func (x *exchange) closePendingCalls() {
	x.requestObserved.Wait()
	if x.connection == nil || x.areCallsClosed {
		return
	}
	x.areCallsClosed = true
	reason, isFinal := x.getCloseReason()
	reason.At = time.Now()
	x.proxy.dispatcher.dispatchAndWait(func() {
		switch {
		case x.status/100 == 3:
			x.connection.ReleaseExchange(&x.observed)
		case x.ownsConnection():
			x.connection.Close(reason)
		case isFinal && x.request.Method == http.MethodPost:
			x.connection.EndExchange(&x.observed, reason)
		}
	})
}

// ownsConnection reports whether x.connection ends with the exchange: there is no session, or the
// exchange is the stream of an HTTP+SSE session.
func (x *exchange) ownsConnection() bool {
	return x.session == nil || (x.request.Method == http.MethodGet && x.session.key.isHTTPSSE)
}

// getCloseReason returns the reason to record for pending calls. isFinal is false if their responses
// may still arrive on another stream of the session.
func (x *exchange) getCloseReason() (reason observer.CloseReason, isFinal bool) {
	isFinal = !x.isResumable.Load() && x.status != http.StatusAccepted
	switch {
	case x.status >= http.StatusBadRequest:
		code := strconv.Itoa(x.status)
		return observer.CloseReason{Type: code, Message: strings.TrimSpace("HTTP " + code + " " + http.StatusText(x.status))}, true
	case x.isUndecodable || x.status == http.StatusAccepted:
		return observer.CloseReason{Type: "unobserved", Expected: true}, isFinal
	case x.request.Context().Err() != nil && x.proxy.isShuttingDown.Load():
		return closeReasonShutdown, true
	case x.request.Context().Err() != nil && x.session == nil:
		return observer.CloseReason{Type: observer.ErrorTypeCancelled, Message: "The client closed the connection before the response"}, true
	case x.request.Context().Err() != nil:
		return observer.CloseReason{Type: "disconnected", Message: "The client closed the connection before the response"}, isFinal
	case x.upstreamErr != nil:
		return observer.CloseReason{Type: "upstream_failed", Message: "No response from the MCP server: " + x.upstreamErr.Error()}, isFinal
	}
	return observer.CloseReason{Type: "no_answer", Message: "The HTTP response ended without a JSON-RPC response"}, isFinal
}

func (x *exchange) endsSession() bool {
	if x.session.key.isHTTPSSE {
		return x.request.Method == http.MethodGet
	}
	switch x.request.Method {
	case http.MethodDelete:
		return x.status/100 == 2
	case http.MethodPost:
		return x.status == http.StatusNotFound || x.isSessionUnconfirmed && x.status/100 == 4
	}
	return false // some servers return 404 for GET because they do not support it
}
