package testharness

import (
	"io"
	"net/http"
	"net/url"
	"regexp"

	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

var uiURLPattern = regexp.MustCompile(`(?m)^  Web UI: (\S+)$`)

// FindUIURL returns the last URL of the web UI in a collector's output, or "".
func FindUIURL(output string) (loginURL string) {
	for _, match := range uiURLPattern.FindAllStringSubmatch(output, -1) {
		loginURL = match[1]
	}
	return loginURL
}

// GetUIURL returns the URL that the collector printed, with its token.
func (c *Collector) GetUIURL() *url.URL {
	c.t.Helper()
	loginURL, err := url.Parse(FindUIURL(c.GetOutput()))
	require.NoError(c.t, err)
	require.NotEmpty(c.t, loginURL.Host, "the collector printed no URL")
	return loginURL
}

// RequestUI gets a path of the web UI, with the bearer token.
func (c *Collector) RequestUI(path string) (status int, body string) {
	c.t.Helper()
	loginURL := c.GetUIURL()
	request, err := http.NewRequest(http.MethodGet, "http://"+loginURL.Host+path, nil)
	require.NoError(c.t, err)
	request.Header.Set("Authorization", "Bearer "+loginURL.Query().Get("token"))
	response, err := http.DefaultClient.Do(request)
	require.NoError(c.t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	return response.StatusCode, string(content)
}

// QueryUI returns the response of an endpoint below /api/v1/, and requires status 200.
func (c *Collector) QueryUI(endpoint string) rawjson.Value {
	c.t.Helper()
	status, body := c.RequestUI("/api/v1/" + endpoint)
	require.Equal(c.t, http.StatusOK, status, body)
	value, err := rawjson.Parse(body)
	require.NoError(c.t, err)
	return value
}

// WaitForStoredEvents waits until the store behind the web UI has at least eventCount events.
func (c *Collector) WaitForStoredEvents(eventCount int) {
	c.t.Helper()
	WaitUntil(c.t, "the store to have the events", func() bool {
		storedCount, _ := c.QueryUI("delivery").Get("store", "event_count").Int()
		return storedCount >= int64(eventCount)
	})
}
