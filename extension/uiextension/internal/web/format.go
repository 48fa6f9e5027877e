package web

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/deliverystatus"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/store"
)

// noValue stands in a table for a figure that does not exist.
const noValue = "–"

// formatCount abbreviates from 100,000.
func formatCount(count int64) string {
	if count < 100_000 {
		return humanize.Comma(count)
	}
	value, prefix := humanize.ComputeSI(float64(count))
	return humanize.FtoaWithDigits(value, 1) + prefix
}

// formatQuantity returns count with noun, which has a regular plural.
func formatQuantity(count int64, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return formatCount(count) + " " + noun
}

func formatPercent(rate float64) string {
	if rate > 0 && rate < 0.001 {
		return "<0.1%"
	}
	return strings.TrimSuffix(strconv.FormatFloat(100*rate, 'f', 1, 64), ".0") + "%"
}

func formatMilliseconds(milliseconds *float64) string {
	switch {
	case milliseconds == nil:
		return noValue
	case *milliseconds < 10:
		return humanize.FtoaWithDigits(*milliseconds, 2) + " ms"
	case *milliseconds < 1000:
		return fmt.Sprintf("%.0f ms", *milliseconds)
	case *milliseconds < 60_000:
		return humanize.FtoaWithDigits(*milliseconds/1000, 1) + " s"
	}
	seconds := int64(*milliseconds / 1000)
	if seconds < 3600 {
		return fmt.Sprintf("%d min %d s", seconds/60, seconds%60)
	}
	return fmt.Sprintf("%d h %d min", seconds/3600, seconds/60%60)
}

func formatElapsed(start, end store.Time) string {
	return formatMilliseconds(new(float64(end-start) / 1000))
}

// formatTime omits the current year.
func formatTime(t store.Time) string {
	if t.AsTime().Year() != time.Now().Year() {
		return t.AsTime().Format("Jan 2 2006, 15:04:05")
	}
	return t.AsTime().Format("Jan 2, 15:04:05")
}

func formatClock(t store.Time) string { return t.AsTime().Format("15:04:05.000") }

func formatEventType(eventType string) string {
	return strings.TrimPrefix(eventType, event.MethodPrefix)
}

// formatQualifiedName returns a tool's name as in "files.read_file".
func formatQualifiedName(server, name string) string {
	if server == "" || name == "" {
		return cmp.Or(server, name, "(unnamed)")
	}
	return server + "." + name
}

func formatRuleTitle(f store.Finding) string {
	rule, _ := guard.LookupRule(f.Rule)
	return cmp.Or(rule.Title, f.Rule)
}

// formatFindingLocation returns the message of f without its rule's id and title.
func formatFindingLocation(f store.Finding) string {
	return strings.TrimSuffix(strings.TrimPrefix(f.Message, f.Rule+" "), ": "+formatRuleTitle(f))
}

// classifyDestination returns "orphaned", "failing", "delivering", "idle" or "current".
func classifyDestination(destination deliverystatus.Destination) string {
	switch {
	case destination.IsOrphaned:
		return "orphaned"
	case destination.LastErrorTime.After(destination.LastSuccessTime):
		return "failing"
	case destination.BacklogItems > 0:
		return "delivering"
	case destination.LastSuccessTime.IsZero():
		return "idle"
	}
	return "current"
}
