package testharness

import (
	"net/http"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// Fault injects a failure. It is called before the mock handles a request, and returns true if it has handled
// the request itself.
type Fault func(w http.ResponseWriter, r *http.Request, body rawjson.Value) bool

// RespondWithStatus returns a Fault that responds to every request with status.
func RespondWithStatus(status int) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ rawjson.Value) bool {
		w.WriteHeader(status)
		return true
	}
}

// HangRequest is a Fault that never responds.
func HangRequest(_ http.ResponseWriter, r *http.Request, _ rawjson.Value) bool {
	<-r.Context().Done()
	return true
}

// ResetConnection is a Fault that closes the connection without a response.
func ResetConnection(http.ResponseWriter, *http.Request, rawjson.Value) bool {
	panic(http.ErrAbortHandler)
}
