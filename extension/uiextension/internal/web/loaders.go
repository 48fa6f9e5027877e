package web

import (
	"cmp"
	"fmt"
	"mime"
	"net/http"
	"strconv"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/deliverystatus"
	"github.com/otelcolmcp/otelcol-mcp/internal/store"
)

const (
	defaultLimit         = 50
	defaultTimelineLimit = 200
)

func loadOverview(r *request) (store.Overview, error) {
	return r.store.GetOverview(r.Context(), r.timeRange)
}

func loadSessions(r *request) (store.SessionList, error) {
	order := cmp.Or(r.query.Get("sort"), "notable")
	if order != "notable" && order != "recent" {
		return store.SessionList{}, newBadRequestError(fmt.Errorf("sort must be notable or recent, got %.40q", order))
	}
	query := store.SessionQuery{Range: r.timeRange, IsByTime: order == "recent", Offset: r.offset, Limit: cmp.Or(r.limit, defaultLimit)}
	return r.store.ListSessions(r.Context(), query)
}

func loadTimeline(r *request) (*store.Timeline, error) {
	return r.readTimeline(r.PathValue("id"), r.event)
}

func (r *request) readTimeline(sessionID string, aroundSequence int64) (*store.Timeline, error) {
	query := store.TimelineQuery{SessionID: sessionID, Range: r.timeRange, Start: r.start, Around: aroundSequence, Limit: cmp.Or(r.limit, defaultTimelineLimit)}
	timeline, err := r.store.GetTimeline(r.Context(), query)
	return timeline, checkFound(timeline, err, "session")
}

func checkFound[Result any](result *Result, err error, subject string) error {
	if err == nil && result == nil {
		return newNotFoundError(subject)
	}
	return err
}

func exportSession(w http.ResponseWriter, r *request) error {
	timeline, err := loadTimeline(r)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": timeline.Session.ID + ".jsonl"}))
	if err := r.store.ExportSession(r.Context(), timeline.Session.ID, r.timeRange, w); err != nil {
		panic(http.ErrAbortHandler) // a truncated export must not look complete
	}
	return nil
}

func loadEvents(r *request) (store.SearchResult, error) {
	query, err := store.ParseQuery(r.query.Get("q"))
	if err != nil {
		return store.SearchResult{}, newBadRequestError(err)
	}
	return r.store.Search(r.Context(), store.SearchRequest{Query: query, Range: r.timeRange, Before: r.before, Limit: cmp.Or(r.limit, defaultLimit)})
}

func loadEvent(r *request) (*store.EventDetail, error) {
	sequence, _ := strconv.ParseInt(r.PathValue("sequence"), 10, 64) // no event has the sequence 0
	detail, err := r.store.GetEvent(r.Context(), sequence)
	return detail, checkFound(detail, err, "event")
}

func loadTools(r *request) (store.Tools, error) { return r.store.ListTools(r.Context(), r.timeRange) }

func loadTool(r *request) (*store.ToolDetail, error) {
	tool, err := r.store.GetTool(r.Context(), r.query.Get("server"), r.query.Get("name"), r.timeRange)
	return tool, checkFound(tool, err, "tool")
}

func loadSecurity(r *request) (store.Security, error) {
	return r.store.GetSecurity(r.Context(), r.timeRange, r.offset, cmp.Or(r.limit, defaultLimit))
}

// delivery is the current state of the destinations and of the store.
type delivery struct {
	Destinations []deliverystatus.Destination `json:"destinations"`
	Store        store.Status                 `json:"store"`
	// StoreError says why Store is empty. The destinations are reported regardless.
	StoreError string `json:"store_error,omitempty"`
}

func loadDelivery(r *request) (delivery, error) {
	status, err := r.store.GetStatus(r.Context())
	result := delivery{Destinations: deliverystatus.ListDestinations(), Store: status}
	if err != nil {
		result.StoreError = err.Error()
	}
	return result, nil
}
