// Package web implements the pages and the JSON API of the web UI. A page and its API endpoint share one loader.
package web

import (
	"embed"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/otelcolmcp/otelcol-mcp/internal/origin"
	"github.com/otelcolmcp/otelcol-mcp/internal/store"
)

const (
	apiPrefix        = "/api/v1/"
	defaultIngestURL = "http://localhost:4320"
)

//go:embed static
var staticFiles embed.FS

var securityHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"X-Content-Type-Options":       "nosniff",
	"Referrer-Policy":              "no-referrer",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Cache-Control":                "no-store",
}

// Handler serves the web UI. No request changes the store.
type Handler struct {
	store           *store.Store
	authenticator   authenticator
	originValidator *origin.Validator
	mux             *http.ServeMux
	ingestURL       atomic.Pointer[string]
}

// NewHandler returns a Handler that requires token.
func NewHandler(eventStore *store.Store, token string, originConfig origin.Config) *Handler {
	h := &Handler{store: eventStore, authenticator: newAuthenticator(token), originValidator: origin.NewValidator(originConfig), mux: http.NewServeMux()}
	h.SetIngestURL(defaultIngestURL)

	registerPage(h, "/{$}", "overview", loadOverviewPage)
	registerPage(h, "/sessions", "sessions", loadSessions)
	registerPage(h, "/sessions/{id}", "session", loadSessionPage)
	registerPage(h, "/events/{sequence}", "session", loadEventPage)
	registerPage(h, "/tools", "tools", loadToolsPage)
	registerPage(h, "/tool", "tool", loadTool)
	registerPage(h, "/security", "security", loadSecurity)
	registerPage(h, "/search", "search", loadSearchPage)
	registerPage(h, "/delivery", "delivery", loadDelivery)

	registerAPI(h, "overview", loadOverview)
	registerAPI(h, "sessions", loadSessions)
	registerAPI(h, "sessions/{id}", loadTimeline)
	registerAPI(h, "events", loadEvents)
	registerAPI(h, "events/{sequence}", loadEvent)
	registerAPI(h, "tools", loadTools)
	registerAPI(h, "tool", loadTool)
	registerAPI(h, "security", loadSecurity)
	registerAPI(h, "delivery", loadDelivery)
	h.registerRoute(apiPrefix+"sessions/{id}/export", exportSession)

	h.registerRoute("/", func(http.ResponseWriter, *request) error { return newNotFoundError("page") })
	h.mux.Handle("GET /static/{file}", http.FileServerFS(staticFiles))
	return h
}

// SetIngestURL sets the base URL that the instructions for a new user name.
func (h *Handler) SetIngestURL(url string) { h.ingestURL.Store(&url) }

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range securityHeaders {
		w.Header().Set(name, value)
	}
	// Browsers send Origin for a script module. The page's own origin needs no check beyond that of Host.
	pageOrigin := r.Header.Get("Origin")
	if pageOrigin == "http://"+r.Host || pageOrigin == "https://"+r.Host {
		r.Header.Del("Origin")
	}
	if err := h.originValidator.ValidateRequest(r); err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	h.mux.ServeHTTP(w, r)
}

// registerRoute serves pattern to authenticated requests. serve must not have written if it returns an error.
func (h *Handler) registerRoute(pattern string, serve func(http.ResponseWriter, *request) error) {
	h.mux.HandleFunc("GET "+pattern, func(w http.ResponseWriter, httpRequest *http.Request) {
		r, err := newRequest(h, httpRequest)
		if !h.authenticator.authenticate(w, httpRequest) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			err = &httpError{http.StatusUnauthorized, "the token is missing or wrong; it is in the URL that the collector printed at start-up"}
		}
		if err == nil {
			err = serve(w, r)
		}
		if err != nil {
			writeError(w, r, err)
		}
	})
}

func registerPage[Data any](h *Handler, pattern, templateName string, load func(*request) (Data, error)) {
	h.registerRoute(pattern, func(w http.ResponseWriter, r *request) error {
		data, err := load(r)
		if err != nil {
			return err
		}
		return writePage(w, r, http.StatusOK, templateName, data)
	})
}

func registerAPI[Data any](h *Handler, pattern string, load func(*request) (Data, error)) {
	h.registerRoute(apiPrefix+pattern, func(w http.ResponseWriter, r *request) error {
		data, err := load(r)
		if err != nil {
			return err
		}
		return writeJSON(w, http.StatusOK, data)
	})
}

// httpError is a failure that the request caused.
type httpError struct {
	Status  int    `json:"-"`
	Message string `json:"error"`
}

func (e *httpError) Error() string { return e.Message }

func newBadRequestError(err error) error { return &httpError{http.StatusBadRequest, err.Error()} }

func newNotFoundError(subject string) error {
	return &httpError{http.StatusNotFound, fmt.Sprintf("no such %s; the address may be wrong, or its events may have expired", subject)}
}

func writeError(w http.ResponseWriter, r *request, err error) {
	failure, ok := errors.AsType[*httpError](err)
	if !ok {
		failure = &httpError{http.StatusServiceUnavailable, err.Error()}
	}
	if strings.HasPrefix(r.URL.Path, "/api/") {
		err = writeJSON(w, failure.Status, failure)
	} else {
		err = writePage(w, r, failure.Status, "error", failure)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}
