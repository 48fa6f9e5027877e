package web

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/store"
)

const (
	maxOverviewGroups = 8
	maxToolRows       = 500
)

type overviewPage struct {
	Total      store.Stats
	Charts     []chart
	Breakdowns []breakdown
}

// breakdown is the table of the groups with the most calls in one dimension.
type breakdown struct {
	// Filter is the search filter for the dimension, and Title its name.
	Filter, Title string
	Rows          []breakdownRow
	// MoreRows are collapsed.
	MoreRows []breakdownRow
}

type breakdownRow struct {
	store.Group
	URL      string
	MaxCalls int64
}

func loadOverviewPage(r *request) (overviewPage, error) {
	overview, err := loadOverview(r)
	return overviewPage{
		Total:  overview.Total,
		Charts: buildCharts(overview),
		Breakdowns: []breakdown{
			r.buildBreakdown("server", "Server", overview.Servers), r.buildBreakdown("tool", "Tool", overview.Tools),
			r.buildBreakdown("client", "Client", overview.Clients), r.buildBreakdown("user", "User", overview.Users),
		},
	}, err
}

func (r *request) buildBreakdown(filter, title string, groups []store.Group) breakdown {
	var rows []breakdownRow
	for _, group := range groups {
		row := breakdownRow{Group: group, MaxCalls: groups[0].Calls}
		if filter == "tool" {
			row.URL = r.formatToolURL(group.Server, group.Name)
		} else if group.Name != "" && group.Name != store.OtherName {
			row.URL = r.formatSearchURL(filter, group.Name)
		}
		rows = append(rows, row)
	}
	visibleCount := min(len(rows), maxOverviewGroups)
	return breakdown{filter, title, rows[:visibleCount], rows[visibleCount:]}
}

// sessionPage is a timeline and the event that is selected in it. Either may be nil.
type sessionPage struct {
	*store.Timeline
	Selected *eventView
}

func loadSessionPage(r *request) (sessionPage, error) {
	timeline, err := loadTimeline(r)
	if err != nil {
		return sessionPage{}, err
	}
	detail, err := r.store.GetEvent(r.Context(), cmp.Or(r.event, selectNotableEvent(timeline.Events)))
	if detail != nil && detail.Session != timeline.Session.ID {
		return sessionPage{}, newNotFoundError("event in this session")
	}
	return sessionPage{timeline, newEventView(detail)}, err
}

func loadEventPage(r *request) (sessionPage, error) {
	detail, err := loadEvent(r)
	if err != nil || detail.Session == "" {
		return sessionPage{Selected: newEventView(detail)}, err
	}
	timeline, err := r.readTimeline(detail.Session, detail.Sequence)
	return sessionPage{timeline, newEventView(detail)}, err
}

// selectNotableEvent returns the Sequence of the first call that needs attention, else of the first call or event.
func selectNotableEvent(events []store.Event) int64 {
	if len(events) == 0 {
		return 0
	}
	i := slices.IndexFunc(events, func(e store.Event) bool { return e.IsToolCall() && isNotable(&e) })
	if i < 0 {
		i = slices.IndexFunc(events, func(e store.Event) bool { return e.IsToolCall() })
	}
	return events[max(i, 0)].Sequence
}

func isNotable(e *store.Event) bool { return e.IsError || e.HasSecret || len(e.FindingRules) > 0 }

type toolsPage struct {
	store.Tools
	Sort           string
	Called, Unused []store.Tool
	// UnusedTokens is what the definitions of the unused tools cost.
	UnusedTokens int64
	// CalledCount and UnusedCount include the tools past maxToolRows.
	CalledCount, UnusedCount int64
}

// toolSortKeys are the columns by which the table of tools sorts, in descending order.
var toolSortKeys = map[string]func(store.Tool) float64{
	"calls":      func(tool store.Tool) float64 { return float64(tool.Calls) },
	"errors":     func(tool store.Tool) float64 { return tool.ErrorRate },
	"p50":        func(tool store.Tool) float64 { return *cmp.Or(tool.P50MS, new(0.0)) },
	"p95":        func(tool store.Tool) float64 { return *cmp.Or(tool.P95MS, new(0.0)) },
	"tokens":     func(tool store.Tool) float64 { return float64(tool.GetTokens()) },
	"definition": func(tool store.Tool) float64 { return float64(tool.DefinitionTokens) },
}

func loadToolsPage(r *request) (toolsPage, error) {
	page := toolsPage{Sort: cmp.Or(r.query.Get("sort"), "calls")}
	if toolSortKeys[page.Sort] == nil {
		return page, newBadRequestError(fmt.Errorf("sort must be calls, errors, p50, p95, tokens or definition, got %.40q", page.Sort))
	}
	var err error
	page.Tools, err = loadTools(r)
	for _, tool := range page.Tools.Tools {
		if tool.Calls > 0 {
			page.Called = append(page.Called, tool)
		} else if tool.Name != event.MoreToolsName {
			page.Unused = append(page.Unused, tool)
			page.UnusedTokens += tool.DefinitionTokens
		}
	}
	page.CalledCount = int64(len(page.Called))
	page.UnusedCount = int64(len(page.Unused))
	page.Called = selectTopTools(page.Called, page.Sort)
	page.Unused = selectTopTools(page.Unused, "definition")
	return page, err
}

func selectTopTools(tools []store.Tool, sortKey string) []store.Tool {
	getKey := toolSortKeys[sortKey]
	slices.SortStableFunc(tools, func(a, b store.Tool) int { return cmp.Compare(getKey(b), getKey(a)) })
	return tools[:min(len(tools), maxToolRows)]
}

type searchPage struct {
	store.SearchResult
	// QueryError is shown beside the search field, which keeps the query for correction.
	QueryError string
}

func loadSearchPage(r *request) (searchPage, error) {
	result, err := loadEvents(r)
	if failure, ok := errors.AsType[*httpError](err); ok {
		return searchPage{QueryError: failure.Message}, nil
	}
	return searchPage{SearchResult: result}, err
}
