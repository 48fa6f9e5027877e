package store

import (
	"cmp"
	"context"
	"slices"
	"time"
)

const (
	minSeriesPoints = 15
	maxSeriesPoints = 60
	maxListedGroups = 100
)

// seriesSteps are the periods of a point up to a day. Longer ones are multiples of a day.
var seriesSteps = []Time{minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute, hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour, day}

// Overview describes the tool calls of a range. Each list has the groups with the most calls.
type Overview struct {
	Total   Stats   `json:"total"`
	Series  []Point `json:"series"`
	Servers []Group `json:"servers"`
	Tools   []Group `json:"tools"`
	Clients []Group `json:"clients"`
	Users   []Group `json:"users"`
}

// Point describes the tool calls from StartTime up to EndTime.
type Point struct {
	StartTime Time `json:"start_time"`
	EndTime   Time `json:"end_time"`
	Stats
}

// Group describes the calls of one server, tool, client or user.
type Group struct {
	// Server is set for a tool.
	Server string `json:"server,omitempty"`
	Name   string `json:"name"`
	Stats
}

// GetOverview returns the Overview of r.
func (s *Store) GetOverview(ctx context.Context, r Range) (Overview, error) {
	return read(ctx, s, func(t *transaction) Overview {
		reader := newRollupReader(t)
		tools := reader.sumGroups(byTool, r)
		servers := rollup{}
		for key, c := range tools {
			servers.add(rollupKey{name: key.server}, c)
		}
		return Overview{
			Total:   reader.sumGroups(byNothing, r)[rollupKey{}].computeStats(),
			Series:  reader.computeSeries(r),
			Servers: listGroups(servers),
			Tools:   listGroups(tools),
			Clients: listGroups(reader.sumGroups(byClient, r)),
			Users:   listGroups(reader.sumGroups(byUser, r)),
		}
	})
}

func listGroups(r rollup) []Group {
	groups := make([]Group, 0, len(r))
	for key, c := range r {
		groups = append(groups, Group{key.server, key.name, c.computeStats()})
	}
	slices.SortFunc(groups, compareGroups)
	return keepFirst(groups, maxListedGroups)
}

func compareGroups(a, b Group) int {
	if a.Calls != b.Calls {
		return cmp.Compare(b.Calls, a.Calls)
	}
	return cmp.Or(cmp.Compare(a.Server, b.Server), cmp.Compare(a.Name, b.Name))
}

// computeSeries returns equally spaced points that cover the calls of r, or nil if the store has none.
func (reader *rollupReader) computeSeries(r Range) []Point {
	window := reader.computeWindow(r)
	if window.From >= window.To {
		return nil
	}
	minStep := (window.To - window.From + maxSeriesPoints - 1) / maxSeriesPoints
	step := minStep.roundUp(day)
	if i, _ := slices.BinarySearch(seriesSteps, minStep); i < len(seriesSteps) {
		step = seriesSteps[i]
	}
	window = Range{window.From.roundDown(step), window.To.roundUp(step)}
	if r.From == AllTime.From {
		window.From = max(min(window.From, window.To-minSeriesPoints*step), 0)
	}
	sums := make([]counters, (window.To-window.From)/step)
	longestResolution := slices.IndexFunc(resolutions, func(resolution Time) bool { return resolution <= step })
	reader.visitRange(byNothing, r.intersect(window), resolutions[longestResolution:], func(startTime Time, _ rollupKey, c *counters) {
		sums[(startTime-window.From)/step].add(c)
	})
	points := make([]Point, len(sums))
	for i := range sums {
		startTime := window.From + Time(i)*step
		points[i] = Point{startTime, startTime + step, sums[i].computeStats()}
	}
	return points
}

// computeWindow replaces the open ends of r with the first and the last minute that has a call. A range that has
// only a start extends to the present.
func (reader *rollupReader) computeWindow(r Range) Range {
	const clauses = ` FROM rollups WHERE dimension = ? AND resolution = ?`
	end := Time(reader.queryInt(`SELECT max(start_time) + ?`+clauses, minute, byNothing, minute))
	if end == 0 {
		return Range{}
	}
	if r.From == AllTime.From {
		r.From = Time(reader.queryInt(`SELECT min(start_time)`+clauses, byNothing, minute))
	} else {
		end = max(end, NewTime(time.Now()))
	}
	if r.To == AllTime.To {
		r.To = end
	}
	return r
}

// Status describes the store itself.
type Status struct {
	Path       string `json:"path"`
	EventCount int64  `json:"event_count"`
	SizeBytes  int64  `json:"size_bytes"`
}

// GetStatus returns the current Status.
func (s *Store) GetStatus(ctx context.Context) (Status, error) {
	return read(ctx, s, func(t *transaction) Status {
		return Status{Path: s.path, EventCount: t.countEvents(), SizeBytes: t.measureUsedBytes()}
	})
}
