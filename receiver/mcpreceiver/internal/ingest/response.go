package ingest

import (
	"errors"
	"io"
	"net/http"
	"strconv"

	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/budget"
)

// httpError is an error with the HTTP status and the message that the client receives.
type httpError struct {
	status  int
	message string
}

func (e *httpError) Error() string { return e.message }

// toHTTPError treats any error other than an httpError as an error of the pipeline.
func toHTTPError(err error) *httpError {
	if httpErr, ok := errors.AsType[*httpError](err); ok {
		return httpErr
	}
	if consumererror.IsPermanent(err) {
		return &httpError{http.StatusUnprocessableEntity, "the pipeline rejected the event: " + err.Error()}
	}
	return &httpError{http.StatusServiceUnavailable, "the pipeline is temporarily unavailable: " + err.Error()}
}

// refuseRequest writes the response for err. It closes the connection of a request that the memory budget refused.
func (h *Handler) refuseRequest(w http.ResponseWriter, r *http.Request, err error) {
	if !budget.IsBudgetError(err) {
		httpErr := toHTTPError(err)
		h.writeError(w, r, httpErr.message, httpErr.status)
		return
	}
	budget.RefuseRequest(w, r, err, func() { h.writeError(w, r, err.Error(), http.StatusServiceUnavailable) })
}

// writeError counts, logs and writes an error response. It is also the error handler of the
// confighttp middleware, such as authentication and decompression.
func (h *Handler) writeError(w http.ResponseWriter, r *http.Request, message string, status int) {
	h.link.GetTelemetry().McpRequestsRefused.Add(r.Context(), 1, metric.WithAttributes(attribute.Int("status", status)))
	switch status {
	case http.StatusUnauthorized:
		message = "the token is missing or invalid" // an authenticator's message may contain the token
	case http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	case http.StatusMethodNotAllowed:
		w.Header().Set("Allow", http.MethodPost)
	}
	h.link.GetLogger().Warn("Refused a request to the ingest API: "+http.StatusText(status), zap.String("cause", message))
	writeJSON(w, status, new(rawjson.Builder).AddString("error", message).Build())
}

// writeJSON writes every response, because the SDKs retry a request whose response is not JSON.
func writeJSON(w http.ResponseWriter, status int, body rawjson.Value) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = io.WriteString(w, string(body)) //nolint:gosec // JSON, with its Content-Type
}
