// Package ingest implements the AgentCat API's event and server info endpoints.
package ingest

import (
	"context"
	"net/http"
	"path"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/origin"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/budget"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/downstream"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/mediatype"
)

var outcomeDuplicate = metric.WithAttributeSet(attribute.NewSet(attribute.String("outcome", "duplicate")))

// Handler serves the ingest API.
type Handler struct {
	cfg             *Config
	maxBodyBytes    int
	originValidator *origin.Validator
	deduplicator    *deduplicator
	link            *downstream.Link
}

// NewHandler returns a Handler that passes events to link.
func NewHandler(cfg *Config, link *downstream.Link) *Handler {
	return &Handler{
		cfg:             cfg,
		maxBodyBytes:    cfg.getMaxBodyBytes(),
		originValidator: cfg.newOriginValidator(),
		deduplicator:    newDeduplicator(),
		link:            link,
	}
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := h.handleRequest(w, r); err != nil {
		h.refuseRequest(w, r, err)
		return
	}
	writeJSON(w, http.StatusAccepted, `{"status":"accepted"}`)
}

func (h *Handler) handleRequest(w http.ResponseWriter, r *http.Request) error {
	if err := h.originValidator.ValidateRequest(r); err != nil {
		return &httpError{http.StatusForbidden, err.Error()}
	}
	// The SDKs duplicate or omit slashes and follow no redirects, and a base URL may have a path prefix.
	route := path.Clean("/"+r.URL.Path) + "/"
	isServerInfo := strings.HasSuffix(route, event.ServerInfoPath)
	switch {
	case !isServerInfo && !strings.HasSuffix(route, event.EventsPath):
		return &httpError{http.StatusNotFound, "the path must be " + event.EventsPath + " for events or " + event.ServerInfoPath + " for server info"}
	case r.Method != http.MethodPost:
		return &httpError{http.StatusMethodNotAllowed, "the method must be POST"}
	case !mediatype.IsJSON(r.Header.Get("Content-Type")): // a web page cannot post these types without a CORS preflight
		return &httpError{http.StatusUnsupportedMediaType, "the Content-Type must be application/json or application/x-ndjson"}
	case r.Header.Get(event.SenderHeader) == event.SenderID:
		return &httpError{http.StatusLoopDetected, "the agentcat exporter's endpoint is this collector's own receiver; set it to the AgentCat API"}
	}
	memory := budget.Process.NewReservation()
	defer memory.Release()
	text, err := h.readBody(w, r, memory)
	if err != nil {
		return err
	}
	objects, err := splitObjects(text)
	for err == nil && len(objects) > 0 {
		eventCount, batchBytes := measureBatch(objects)
		err = h.consumeBatch(r.Context(), objects[:eventCount], batchBytes, isServerInfo)
		objects = objects[eventCount:]
	}
	return err
}

func (h *Handler) consumeBatch(ctx context.Context, objects []rawjson.Value, batchBytes int, isServerInfo bool) error {
	release, err := acquirePipelineBytes(ctx, batchBytes)
	if err != nil {
		return err
	}
	defer release()
	return h.consumeNewEvents(ctx, decodeEvents(objects, isServerInfo))
}

func decodeEvents(objects []rawjson.Value, isServerInfo bool) []*event.Event {
	events := make([]*event.Event, len(objects))
	for i, object := range objects {
		events[i] = event.Decode(object)
		if isServerInfo {
			events[i].Type = event.TypeServerInfo
		}
	}
	return events
}

// consumeNewEvents passes the events that are not duplicates to the pipelines.
func (h *Handler) consumeNewEvents(ctx context.Context, events []*event.Event) error {
	reserved, err := h.deduplicator.reserveEvents(ctx, events)
	if err != nil {
		return err
	}
	isAccepted := false // remains false if a pipeline panics
	defer func() { h.deduplicator.finishReservation(reserved, isAccepted) }()
	duplicateCount := len(events) - len(reserved.events)
	if duplicateCount > 0 {
		h.link.GetTelemetry().McpEvents.Add(ctx, int64(duplicateCount), outcomeDuplicate)
	}
	if len(reserved.events) > 0 {
		err = h.link.Consume(ctx, reserved.events)
	}
	isAccepted = err == nil
	return err
}
