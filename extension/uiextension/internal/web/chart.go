package web

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/store"
)

// The view box of a chart is columnWidth units wide for each point, and chartHeight high.
const (
	columnWidth = 10
	chartHeight = 100
	// minBarHeight keeps a small value visible.
	minBarHeight = 1.5
)

// metric is one line, or one layer of stacked bars.
type metric struct {
	// Class selects the colour.
	Label, Class string
	// getValue returns nil for a point that has no value.
	getValue func(store.Stats) *float64
}

type chart struct {
	Title, Headline, Detail string
	Metrics                 []metric
	Width                   int
	Columns                 []chartColumn
	Lines                   []chartLine
	// ValueLabels are the top, middle and bottom of the vertical axis. TimeLabels are its counterparts in time.
	ValueLabels, TimeLabels []string
}

// chartColumn is the area of one point, which links to its period.
type chartColumn struct {
	X            int
	URL, Tooltip string
	Bars         []chartBar
}

type chartBar struct{ Class, Y, Height string }

type chartLine struct{ Class, Path string }

func newCountMetric(label, class string, getCount func(store.Stats) int64) metric {
	return metric{label, class, func(stats store.Stats) *float64 { return new(float64(getCount(stats))) }}
}

func buildCharts(overview store.Overview) []chart {
	if len(overview.Series) == 0 {
		return nil
	}
	total := overview.Total
	calls := chart{Title: "Tool calls", Headline: formatCount(total.Calls), Metrics: []metric{
		newCountMetric("calls", "primary", func(s store.Stats) int64 { return s.Calls }),
	}}
	failures := chart{Title: "Errors", Headline: formatCount(total.Errors), Detail: formatPercent(total.ErrorRate) + " of calls", Metrics: []metric{
		newCountMetric("errors", "danger", func(s store.Stats) int64 { return s.Errors }),
	}}
	latency := chart{Title: "Latency", Headline: formatMilliseconds(total.P50MS), Detail: "at p50, " + formatMilliseconds(total.P95MS) + " at p95", Metrics: []metric{
		{"p50", "primary", func(s store.Stats) *float64 { return s.P50MS }},
		{"p95", "secondary", func(s store.Stats) *float64 { return s.P95MS }},
	}}
	tokens := chart{Title: "Tokens", Headline: formatCount(total.GetTokens()), Detail: "estimated", Metrics: []metric{
		newCountMetric("input", "secondary", func(s store.Stats) int64 { return s.InputTokens }),
		newCountMetric("output", "primary", func(s store.Stats) int64 { return s.OutputTokens }),
	}}
	calls.drawBars(overview.Series)
	failures.drawBars(overview.Series)
	latency.drawLines(overview.Series)
	tokens.drawBars(overview.Series)
	return []chart{calls, failures, latency, tokens}
}

func (c *chart) drawBars(series []store.Point) {
	maxValue := 2.0 // so that the middle of the axis is a whole number
	for _, point := range series {
		var sum float64
		for _, m := range c.Metrics {
			sum += *m.getValue(point.Stats)
		}
		maxValue = max(maxValue, sum)
	}
	axisMax := c.drawAxes(series, maxValue, func(value *float64) string { return formatCount(int64(*value)) })
	for i, point := range series {
		top := float64(chartHeight)
		for _, m := range c.Metrics {
			if value := *m.getValue(point.Stats); value > 0 {
				height := max(chartHeight*value/axisMax, minBarHeight)
				top -= height
				c.Columns[i].Bars = append(c.Columns[i].Bars, chartBar{m.Class, fmt.Sprintf("%.1f", top), fmt.Sprintf("%.1f", height)})
			}
		}
	}
}

func (c *chart) drawLines(series []store.Point) {
	maxValue := 0.1
	for _, point := range series {
		for _, m := range c.Metrics {
			if value := m.getValue(point.Stats); value != nil {
				maxValue = max(maxValue, *value)
			}
		}
	}
	axisMax := c.drawAxes(series, maxValue, formatMilliseconds)
	for _, m := range c.Metrics {
		var path strings.Builder
		command := "M"
		for i, point := range series {
			value := m.getValue(point.Stats)
			if value == nil {
				command = "M"
				continue
			}
			// The short horizontal segment makes a point without neighbours visible.
			fmt.Fprintf(&path, "%s%d %.1fh2", command, i*columnWidth+columnWidth/2-1, chartHeight*(1-*value/axisMax))
			command = "L"
		}
		c.Lines = append(c.Lines, chartLine{m.Class, path.String()})
	}
}

// drawAxes sets the labels and the columns, and returns the value at the top of the chart.
func (c *chart) drawAxes(series []store.Point, maxValue float64, formatValue func(*float64) string) (axisMax float64) {
	axisMax = roundUpAxis(maxValue)
	c.Width = len(series) * columnWidth
	c.ValueLabels = []string{formatValue(&axisMax), formatValue(new(axisMax / 2)), "0"}
	start := series[0].StartTime
	end := series[len(series)-1].EndTime
	layout := selectTimeLayout(end.AsTime().Sub(start.AsTime()))
	for _, t := range []store.Time{start, (start + end) / 2, end} {
		c.TimeLabels = append(c.TimeLabels, t.AsTime().Format(layout))
	}
	for i, point := range series {
		tooltip := formatTime(point.StartTime)
		for _, m := range c.Metrics {
			tooltip += fmt.Sprintf("\n%s: %s", m.Label, formatValue(m.getValue(point.Stats)))
		}
		zoomURL := formatURL("/", nil, "from", point.StartTime.AsTime().Format(time.RFC3339), "to", point.EndTime.AsTime().Format(time.RFC3339))
		c.Columns = append(c.Columns, chartColumn{X: i * columnWidth, URL: zoomURL, Tooltip: tooltip})
	}
	return axisMax
}

// roundUpAxis returns a round number, with a round half, that is at least value.
func roundUpAxis(value float64) float64 {
	magnitude := math.Pow10(int(math.Floor(math.Log10(value))))
	step := 2 * magnitude
	if magnitude >= 10 && value <= 3.2*magnitude {
		step = 0.4 * magnitude
	}
	return math.Ceil(value/step) * step
}

func selectTimeLayout(span time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case span < day/2:
		return "15:04"
	case span < 10*day:
		return "Jan 2, 15:04"
	case span < 180*day:
		return "Jan 2"
	}
	return "Jan 2 2006"
}
