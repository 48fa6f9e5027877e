// Package ingesttest provides a mock of the collector's ingest API for tests.
package ingesttest

import (
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// StatusFunc returns the status code of the response to a request with the given body.
type StatusFunc func(request *http.Request, body string) int

// Handler responds with the status code from SelectStatus, and stores the lines of accepted requests.
type Handler struct {
	SelectStatus StatusFunc
	// Header is added to every response.
	Header http.Header

	mu            sync.Mutex
	acceptedLines []string
}

func (h *Handler) ServeHTTP(writer http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	statusCode := h.SelectStatus(request, string(body))
	if statusCode == http.StatusAccepted {
		h.mu.Lock()
		h.acceptedLines = append(h.acceptedLines, strings.Split(strings.TrimSpace(string(body)), "\n")...)
		h.mu.Unlock()
	}
	maps.Copy(writer.Header(), h.Header)
	writer.WriteHeader(statusCode)
}

// GetAcceptedLines returns the lines of all requests that received status 202, in order.
func (h *Handler) GetAcceptedLines() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.acceptedLines)
}
