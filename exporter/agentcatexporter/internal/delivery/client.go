package delivery

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/normalize"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/retry"
)

const (
	// maxRetryAfter limits the delay that a Retry-After header can request.
	maxRetryAfter    = 30 * time.Second
	maxRedirectCount = 3
	// maxDiscardedBytes is the largest response body that is read so that the connection can be reused.
	maxDiscardedBytes = 64 << 10
)

// Client posts items to the API.
type Client struct {
	httpClient    *http.Client
	eventsURL     string
	serverInfoURL string
	userAgent     string
}

// NewClient returns a client for the API at baseURL. It modifies and owns httpClient.
func NewClient(httpClient *http.Client, baseURL *url.URL, userAgent string) *Client {
	// Most redirects change a POST to a GET, whose success would be mistaken for a delivery.
	httpClient.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if next.Method != http.MethodPost || len(via) > maxRedirectCount {
			return http.ErrUseLastResponse
		}
		return nil
	}
	return &Client{
		httpClient: httpClient, userAgent: userAgent,
		eventsURL: baseURL.JoinPath(event.EventsPath).String(), serverInfoURL: baseURL.JoinPath(event.ServerInfoPath).String(),
	}
}

// requestError describes a POST that did not deliver its item. Its text contains no credential.
type requestError struct {
	// status is 0 if there was no response. cause is then the transport's error.
	status     int
	cause      error
	retryAfter time.Duration
}

func (e *requestError) Error() string {
	switch {
	case e.status == 0:
		return e.cause.Error()
	case e.status == http.StatusUnauthorized || e.status == http.StatusForbidden:
		return fmt.Sprintf("status %d; AgentCat needs no credentials, so check the exporter's headers and any intermediate gateway", e.status)
	case e.status == http.StatusLoopDetected:
		return "the endpoint is this collector's own receiver, which would be a loop; set it to the AgentCat API"
	case e.indicatesWrongURL():
		return fmt.Sprintf("status %d; check that the endpoint is the base URL of the AgentCat API", e.status)
	}
	return fmt.Sprintf("status %d", e.status)
}

func (e *requestError) indicatesWrongURL() bool {
	return e.status < http.StatusBadRequest || e.status == http.StatusNotFound || e.status == http.StatusMethodNotAllowed
}

func (e *requestError) isRateLimit() bool { return e.status == http.StatusTooManyRequests }

// getReason returns the value of the reason attribute in metrics.
func (e *requestError) getReason() string {
	switch {
	case e.status != 0:
		return strconv.Itoa(e.status)
	case os.IsTimeout(e.cause) || errors.Is(e.cause, context.DeadlineExceeded):
		return "timeout"
	}
	return "network"
}

// sendItem posts item once. After a 413 response, it posts server info again without the tool schemas.
func (c *Client) sendItem(ctx context.Context, item Item) *requestError {
	if item.Kind != ServerInfo {
		return c.postBody(ctx, c.eventsURL, item.Body)
	}
	failure := c.postBody(ctx, c.serverInfoURL, item.Body)
	if failure != nil && failure.status == http.StatusRequestEntityTooLarge {
		return c.postBody(ctx, c.serverInfoURL, []byte(normalize.WithoutSchemas(rawjson.Value(item.Body))))
	}
	return failure
}

func (c *Client) postBody(ctx context.Context, targetURL string, body []byte) *requestError {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, targetURL, bytes.NewReader(body))
	if err != nil {
		return newTransportError(err)
	}
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "Accept": {"application/json"},
		"User-Agent": {c.userAgent}, event.SenderHeader: {event.SenderID},
	}
	response, err := c.httpClient.Do(request)
	if err != nil {
		return newTransportError(err)
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxDiscardedBytes)
	if response.StatusCode/100 == 2 {
		return nil
	}
	return &requestError{status: response.StatusCode, retryAfter: retry.ParseRetryAfter(response.Header, maxRetryAfter)}
}

// newTransportError removes the URL from err, because it may contain a credential.
func newTransportError(err error) *requestError {
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err
	}
	return &requestError{cause: err}
}
