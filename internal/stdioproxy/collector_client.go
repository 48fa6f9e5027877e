package stdioproxy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/retry"
	"github.com/otelcolmcp/otelcol-mcp/internal/version"
)

const (
	requestTimeout = 30 * time.Second
	// maxRetryAfter limits the delay that a Retry-After header can request.
	maxRetryAfter = 30 * time.Second
	// maxResponseBytes limits how much of a response body is read.
	maxResponseBytes = 4 << 10
)

// collectorClient posts events to the collector's ingest API. It is not safe for concurrent use.
type collectorClient struct {
	config CollectorConfig
	// baseTransport is cloned for each httpClient.
	baseTransport *http.Transport
	// httpClient is reset to nil after a transport error, so that the next request reloads the certificates.
	httpClient *http.Client
}

func newCollectorClient(config CollectorConfig) *collectorClient {
	return &collectorClient{config: config, baseTransport: http.DefaultTransport.(*http.Transport)}
}

// postLines sends newline-delimited events. It returns a *statusError for every status other than 202,
// including 200, which indicates that a different program listens on the port.
func (c *collectorClient) postLines(ctx context.Context, lines []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.config.Endpoint.String()+event.EventsPath, bytes.NewReader(lines))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-ndjson")
	request.Header.Set("User-Agent", "mcptap/"+version.String())
	request.Header["Idempotency-Key"] = nil // not sent; lets the transport retry a POST on a stale connection
	token, err := c.config.loadToken()
	if err != nil {
		return err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	if c.httpClient == nil {
		if c.httpClient, err = c.newHTTPClient(); err != nil {
			return err
		}
	}
	response, err := c.httpClient.Do(request)
	if err != nil {
		c.httpClient.CloseIdleConnections()
		c.httpClient = nil
		return cmp.Or(errors.Unwrap(err), err) // unwrapping removes the URL from the message
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes))
	if response.StatusCode == http.StatusAccepted {
		return nil
	}
	return &statusError{
		statusCode: response.StatusCode,
		message:    extractErrorMessage(string(body), token),
		retryAfter: retry.ParseRetryAfter(response.Header, maxRetryAfter),
	}
}

func (c *collectorClient) newHTTPClient() (*http.Client, error) {
	tlsConfig, err := c.config.loadTLSConfig()
	if err != nil {
		return nil, err
	}
	transport := c.baseTransport.Clone()
	transport.TLSClientConfig = tlsConfig
	return &http.Client{
		Transport: transport,
		Timeout:   requestTimeout,
		// Following a redirect would send events to a host that the user did not configure.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, nil
}

// statusError is a response with a status other than 202.
type statusError struct {
	statusCode int
	// message is the error message in the response body. It may be empty.
	message string
	// retryAfter is the delay in the Retry-After header, or 0.
	retryAfter time.Duration
}

func (e *statusError) Error() string {
	text := fmt.Sprintf("HTTP status %d %s", e.statusCode, http.StatusText(e.statusCode))
	if e.message != "" {
		text += fmt.Sprintf(" (%.200q)", e.message)
	}
	if e.statusCode == http.StatusUnauthorized {
		text += "; set " + TokenVariable + " or --token-file to the collector's token"
	}
	return text
}

// isContentError reports whether the content of the request body can be the cause of the status.
func (e *statusError) isContentError() bool {
	switch e.statusCode {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return true
	}
	return false
}

// extractErrorMessage returns the error message in a response body, or "" if body is HTML or contains token.
func extractErrorMessage(body, token string) string {
	body = strings.TrimSpace(body)
	containsToken := token != "" && strings.Contains(body, token)
	if containsToken || strings.HasPrefix(body, "<") {
		return ""
	}
	return cmp.Or(rawjson.Value(body).Get("error").Str(), body)
}
