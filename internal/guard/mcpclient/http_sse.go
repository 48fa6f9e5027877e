package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/sse"
)

// httpSSETransport is the transport of revision 2024-11-05. It posts messages to postURL, which the
// server announces in the endpoint event, and receives all responses on one event stream.
type httpSSETransport struct {
	originClient
	messageQueue
	postURL *url.URL
}

// openEventStream returns a transport that is valid until ctx is done.
func openEventStream(ctx context.Context, server originClient) (*httpSSETransport, error) {
	response, err := server.sendHTTPRequest(ctx, http.MethodGet, server.url, http.Header{"Accept": {eventStreamMediaType}}, "") //nolint:bodyclose // readStream closes it
	if err != nil {
		return nil, err
	}
	if parseMediaType(response) != eventStreamMediaType {
		response.Body.Close()
		return nil, fmt.Errorf("Content-Type must be %s, got %.100q", eventStreamMediaType, parseMediaType(response))
	}
	t := &httpSSETransport{originClient: server, messages: make(chan string, 16)}
	go func() { t.closeWithError(t.readStream(ctx, response.Body)) }()

	var address string
	err = t.receiveMessages(ctx, func(data string) bool {
		address = data
		return true
	})
	if err != nil {
		return nil, err
	}
	if t.postURL, err = server.url.Parse(strings.TrimSpace(address)); err != nil {
		return nil, errors.New("the endpoint event does not contain a valid URL")
	}
	return t, server.checkOrigin(t.postURL)
}

// readStream enqueues the data of the endpoint event, and then the data of each message event.
func (t *httpSSETransport) readStream(ctx context.Context, stream io.ReadCloser) error {
	defer stream.Close()
	hasEndpoint := false
	for event, err := range sse.ReadEvents(stream, maxMessageBytes) {
		switch {
		case err != nil:
			return err
		case event.TooLarge:
			return errMessageTooLarge
		case hasEndpoint && event.IsMessage(), !hasEndpoint && event.Name == "endpoint":
			hasEndpoint = true
			if !t.enqueueMessage(ctx, event.Data) {
				return context.Cause(ctx)
			}
		}
	}
	return errStreamEnded
}

func (t *httpSSETransport) sendMessage(ctx context.Context, _ string, message rawjson.Value, receive func(string) bool) error {
	response, err := t.sendHTTPRequest(ctx, http.MethodPost, t.postURL, nil, message)
	if err != nil {
		return err
	}
	response.Body.Close()
	return t.receiveMessages(ctx, receive)
}
