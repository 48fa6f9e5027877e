package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/version"
)

// methodNotFound is the JSON-RPC error code for an unknown method.
const methodNotFound = -32601

// A transport sends message. Unless receive is nil, it then calls receive with each payload from the
// server until receive returns true. revision is empty until a protocol revision is negotiated.
type transport interface {
	sendMessage(ctx context.Context, revision string, message rawjson.Value, receive func(text string) (done bool)) error
}

type rpcError struct {
	code    int64
	message string
}

func newRPCError(object rawjson.Value) *rpcError {
	code, _ := object.Get("code").Int()
	return &rpcError{code, object.Get("message").Text()}
}

func (e *rpcError) Error() string {
	return fmt.Sprintf("the server returned error %d: %.300s", e.code, e.message)
}

type session struct {
	transport     transport
	revision      string
	isStateless   bool
	lastRequestID int
}

// performHandshake returns the result of initialize or, if the server rejects that, of server/discover.
// This order avoids a timeout: a stateless server rejects initialize, whereas an older server may
// never respond to server/discover.
func (s *session) performHandshake(ctx context.Context) (rawjson.Value, error) {
	handshakeResult, err := s.sendRequest(ctx, mcpspec.MethodInitialize,
		`{"protocolVersion":"`+mcpspec.LastHandshakeRevision+`","capabilities":{},"clientInfo":`+buildClientInfo()+`}`)
	if err == nil {
		s.revision = handshakeResult.Get("protocolVersion").Str()
		return handshakeResult, s.transport.sendMessage(ctx, s.revision, `{"jsonrpc":"2.0","method":"`+mcpspec.NotificationInitialized+`"}`, nil)
	}
	if !isRejection(err) {
		return "", fmt.Errorf("%s: %w", mcpspec.MethodInitialize, err)
	}
	handshakeResult, discoverErr := s.discoverServer(ctx)
	if discoverErr != nil {
		return "", fmt.Errorf("%s: %w; %s: %w", mcpspec.MethodInitialize, err, mcpspec.MethodDiscover, discoverErr)
	}
	return handshakeResult, nil
}

// discoverServer switches s to the stateless revision, and returns the result of server/discover.
func (s *session) discoverServer(ctx context.Context) (rawjson.Value, error) {
	s.revision = mcpspec.StatelessRevision
	s.isStateless = true
	return s.sendRequest(ctx, mcpspec.MethodDiscover, "{}")
}

// isRejection reports whether err permits a retry with another revision or transport.
func isRejection(err error) bool {
	if status, ok := errors.AsType[*statusError](err); ok {
		return status.isRejection()
	}
	return isRPCError(err)
}

func isRPCError(err error) bool {
	_, ok := errors.AsType[*rpcError](err)
	return ok
}

// isResponseTo reports whether message has requestID, or is an error response without an ID.
func isResponseTo(message rawjson.Value, requestID string) bool {
	id := message.Get("id")
	return id.Text() == requestID || id.Kind() <= rawjson.Null && message.Get("error", "code") != ""
}

func buildClientInfo() rawjson.Value {
	return new(rawjson.Builder).AddString("name", "mcpguard").AddString("version", version.String()).Build()
}

func (s *session) sendRequest(ctx context.Context, method string, params rawjson.Value) (result rawjson.Value, err error) {
	if s.isStateless {
		params = params.With("_meta", new(rawjson.Builder).
			AddString(mcpspec.MetaProtocolVersion, s.revision).
			AddRaw(mcpspec.MetaClientInfo, buildClientInfo()).
			AddRaw(mcpspec.MetaClientCapabilities, "{}").Build())
	}
	s.lastRequestID++
	id := strconv.Itoa(s.lastRequestID)
	request := newEnvelope(rawjson.Value(id)).AddString("method", method).AddRaw("params", params).Build()

	var response rawjson.Value
	err = s.transport.sendMessage(ctx, s.revision, request, func(text string) bool {
		for _, message := range splitMessages(text) {
			switch {
			case message.Get("method") != "":
				s.respondToRequest(ctx, message)
			case isResponseTo(message, id):
				response = message
			}
		}
		return response != ""
	})
	if err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return "", err
	}
	result = response.Get("result")
	if result.Kind() == rawjson.Object {
		return result, nil
	}
	errorObject := response.Get("error")
	if errorObject.Kind() == rawjson.Object {
		return "", newRPCError(errorObject)
	}
	return "", errors.New("the response contains no result")
}

// splitMessages returns the messages of a batch, or the single message in text. Text that is not
// JSON, such as a banner on standard output, yields an empty value.
func splitMessages(text string) []rawjson.Value {
	value, _ := rawjson.Parse(text)
	if value.Kind() == rawjson.Array {
		return slices.Collect(value.Elements())
	}
	return []rawjson.Value{value}
}

// respondToRequest responds to a request from the server, which may block until it has the response.
func (s *session) respondToRequest(ctx context.Context, request rawjson.Value) {
	id := request.Get("id")
	if id == "" {
		return
	}
	response := newEnvelope(id)
	if request.Get("method").Str() == mcpspec.MethodPing {
		response.AddRaw("result", "{}")
	} else {
		response.AddRaw("error", `{"code":-32601,"message":"Method not found"}`)
	}
	_ = s.transport.sendMessage(ctx, s.revision, response.Build(), nil) // a transport error also fails the pending request
}

func newEnvelope(id rawjson.Value) *rawjson.Builder {
	return new(rawjson.Builder).AddString("jsonrpc", "2.0").AddRaw("id", id)
}

// messageQueue holds the incoming messages of a transport that receives all of them on one stream.
type messageQueue struct {
	messages chan string
	// err is the reason that the stream ended. It is set before messages is closed.
	err error
}

func (q *messageQueue) enqueueMessage(ctx context.Context, text string) bool {
	select {
	case q.messages <- text:
		return true
	case <-ctx.Done():
		return false
	}
}

func (q *messageQueue) closeWithError(err error) {
	q.err = err
	close(q.messages)
}

func (q *messageQueue) receiveMessages(ctx context.Context, receive func(string) bool) error {
	for receive != nil {
		select {
		case text, isOpen := <-q.messages:
			if !isOpen {
				return q.err
			}
			if receive(text) {
				return nil
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}
