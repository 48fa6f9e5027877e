package mcpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/sse"
	"github.com/otelcolmcp/otelcol-mcp/internal/textenc"
	"github.com/otelcolmcp/otelcol-mcp/internal/version"
)

const (
	eventStreamMediaType = "text/event-stream"
	maxRedirects         = 10
)

var errStreamEnded = errors.New("the event stream ended without a response")

// ListURL is ListCommand for the HTTP server at serverURL. header is sent with every request. Requests are
// restricted to the origin of serverURL.
func ListURL(ctx context.Context, serverURL *url.URL, header http.Header) ([]rawjson.Value, error) {
	return listAllRevisions(ctx, originClient{url: serverURL, header: header}.connect)
}

// connect is a connectFunc. It falls back to HTTP+SSE if the server rejects the Streamable HTTP handshake.
func (c originClient) connect(ctx context.Context, use func(*session) ([]rawjson.Value, error)) ([]rawjson.Value, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	primaryTransport := &streamableTransport{originClient: c}
	defer primaryTransport.endSession(ctx)
	results, err := use(&session{transport: primaryTransport})
	if status, ok := errors.AsType[*statusError](err); !ok || !status.isRejection() || len(results) > 0 {
		return results, err
	}
	fallbackTransport, streamErr := openEventStream(ctx, c)
	if streamErr != nil {
		return nil, fmt.Errorf("%w; as HTTP+SSE: %w", err, streamErr)
	}
	return use(&session{transport: fallbackTransport})
}

// originClient sends HTTP requests to the origin of url only, and adds header to each.
type originClient struct {
	url    *url.URL
	header http.Header
}

func (c originClient) checkOrigin(target *url.URL) error {
	if formatOrigin(target) != formatOrigin(c.url) {
		return fmt.Errorf("the server points to another origin, %.200s; if you trust it, scan it by its own URL", formatOrigin(target))
	}
	return nil
}

func formatOrigin(u *url.URL) string {
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)
}

// sendHTTPRequest returns an error unless the response status is 2xx.
func (c originClient) sendHTTPRequest(ctx context.Context, method string, target *url.URL, header http.Header, body rawjson.Value) (*http.Response, error) {
	authenticatedURL := *target
	authenticatedURL.User = c.url.User
	request, err := http.NewRequestWithContext(ctx, method, authenticatedURL.String(), strings.NewReader(string(body)))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "mcpguard/"+version.String())
	if body != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	maps.Copy(request.Header, header)
	maps.Copy(request.Header, c.header)
	request.Host = cmp.Or(c.header.Get("Host"), request.Host)
	client := http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) == maxRedirects {
			return fmt.Errorf("stopped after %d redirects", maxRedirects)
		}
		return c.checkOrigin(next.URL)
	}}
	response, err := client.Do(request)
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return nil, urlErr.Err // the URL may contain a credential
	}
	if response.StatusCode/100 == 2 {
		return response, nil
	}
	defer response.Body.Close()
	statusErr := &statusError{code: response.StatusCode}
	text, _ := readBody(response)
	errorObject := rawjson.Value(strings.TrimSpace(text)).Get("error")
	if errorObject.Get("code").Kind() == rawjson.Number {
		statusErr.cause = newRPCError(errorObject)
	}
	return nil, statusErr
}

func readBody(response *http.Response) (string, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, maxMessageBytes+1))
	if len(body) > maxMessageBytes {
		return "", errMessageTooLarge
	}
	return textenc.Decode(string(body)), err
}

func parseMediaType(response *http.Response) string {
	contentType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	return contentType
}

type statusError struct {
	code  int
	cause error
}

func (e *statusError) Error() string {
	text := fmt.Sprintf("HTTP %d %s", e.code, http.StatusText(e.code))
	if e.cause != nil {
		text += ", " + e.cause.Error()
	}
	if e.code == http.StatusUnauthorized || e.code == http.StatusForbidden {
		text += "; pass credentials with --header"
	}
	return text
}

func (e *statusError) Unwrap() error { return e.cause }

func (e *statusError) isRejection() bool {
	return e.code == http.StatusBadRequest || e.code == http.StatusNotFound || e.code == http.StatusMethodNotAllowed
}

// streamableTransport is the Streamable HTTP transport.
type streamableTransport struct {
	originClient
	// sessionHeaders holds the session ID header. It is nil unless the server started a session.
	sessionHeaders http.Header
}

func (t *streamableTransport) sendMessage(ctx context.Context, revision string, message rawjson.Value, receive func(string) bool) error {
	header := http.Header{"Accept": {"application/json, " + eventStreamMediaType}}
	maps.Copy(header, t.sessionHeaders)
	if revision != "" {
		header.Set(mcpspec.HeaderProtocolVersion, revision)
	}
	if revision == mcpspec.StatelessRevision {
		header.Set(mcpspec.HeaderMethod, message.Get("method").Str())
	}
	response, err := t.sendHTTPRequest(ctx, http.MethodPost, t.url, header, message)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	sessionID := response.Header.Get(mcpspec.HeaderSessionID)
	if sessionID != "" {
		t.sessionHeaders = http.Header{mcpspec.HeaderSessionID: {sessionID}}
	}
	if receive == nil {
		return nil
	}
	if parseMediaType(response) != eventStreamMediaType {
		text, err := readBody(response)
		if err == nil && !receive(text) {
			err = fmt.Errorf("the body (Content-Type %.100q) is not a JSON-RPC response; check that the URL is the server's MCP endpoint", parseMediaType(response))
		}
		return err
	}
	return t.receiveResumable(ctx, response.Body, header, receive)
}

// receiveResumable reads the event stream in body. If the server closes it after an event with an id, it
// resumes the stream until receive returns true.
func (t *streamableTransport) receiveResumable(ctx context.Context, body io.ReadCloser, header http.Header, receive func(string) bool) error {
	var lastEventID string
	resumeDelay := sse.DefaultRetry
	for {
		for event, err := range sse.ReadEvents(body, maxMessageBytes) {
			if event.TooLarge {
				return errors.Join(errMessageTooLarge, body.Close())
			}
			if err != nil {
				break // an interrupted stream is resumed too
			}
			lastEventID = cmp.Or(event.ID, lastEventID)
			resumeDelay = cmp.Or(event.Retry, resumeDelay)
			if event.IsMessage() && receive(event.Data) {
				return body.Close()
			}
		}
		_ = body.Close()
		if lastEventID == "" {
			return errStreamEnded
		}
		select {
		case <-time.After(resumeDelay):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		maps.Copy(header, t.sessionHeaders)
		header.Set("Last-Event-ID", lastEventID)
		response, err := t.sendHTTPRequest(ctx, http.MethodGet, t.url, header, "") //nolint:bodyclose // the next iteration closes it
		if err != nil {
			return fmt.Errorf("resuming the event stream: %w", err)
		}
		body = response.Body
	}
}

func (t *streamableTransport) endSession(ctx context.Context) {
	if t.sessionHeaders == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, shutdownTimeout)
	defer cancel()
	if response, err := t.sendHTTPRequest(ctx, http.MethodDelete, t.url, t.sessionHeaders, ""); err == nil {
		response.Body.Close()
	}
}
