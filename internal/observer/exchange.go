package observer

import (
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/injector"
)

// Exchange is one HTTP request and its response. Its fields must not change once it is in use.
type Exchange struct {
	// Describe returns the recorded details of the request. Observe calls it at most once.
	Describe func() Request
	// Send, if not nil, overrides ConnectionInfo.Send.
	Send SendFunc
	// HasNoResponse reports that the HTTP response cannot carry a message, as in HTTP+SSE.
	HasNoResponse bool

	// request caches the result of Describe.
	request   *Request
	injection injector.Exchange
}

// Request holds the details of an HTTP request that events record.
type Request struct {
	URL string
	// Headers have lower-case names.
	Headers            []event.Pair
	Attributes         []event.Pair
	ActorID, ActorName string
	ProtocolVersion    string
	// SessionKey is the value of the header that names the session, if the operator configured one. The
	// event's session is derived from it, and it is not recorded.
	SessionKey string
	// Credentials are the secrets in the unrecorded parts of the request. They are masked wherever a
	// message repeats them.
	Credentials []string
}

// getRequest returns the result of Describe, or an empty Request if x or x.Describe is nil.
func (x *Exchange) getRequest() *Request {
	if x == nil || x.Describe == nil {
		return &Request{}
	}
	if x.request == nil {
		x.request = new(x.Describe())
		x.Describe = func() Request { return Request{} } // releases the captured HTTP request
	}
	return x.request
}
