package event

import (
	"strconv"
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// timeLayouts lists RFC 3339 and the default formats of common date libraries. A time without a zone is UTC.
var timeLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05",
	"2006-01-02T15:04Z07:00", "2006-01-02T15:04:05 Z0700", "2006-01-02T15:04:05 UTC",
}

// parseTime returns the zero time if value is not a timestamp, is not after the Unix epoch, or is after the year 2200
// (OTLP timestamps are 64-bit nanosecond counts).
func parseTime(value rawjson.Value) time.Time {
	var timestamp time.Time
	if epoch, err := strconv.ParseFloat(value.Text(), 64); err == nil {
		timestamp = convertEpoch(epoch)
	} else {
		// Java appends the zone's name in brackets.
		text, _, _ := strings.Cut(strings.ToUpper(strings.TrimSpace(value.Str())), "[")
		if dateLength := len(time.DateOnly); len(text) > dateLength && text[dateLength] == ' ' {
			text = text[:dateLength] + "T" + text[dateLength+1:]
		}
		for _, layout := range timeLayouts {
			if timestamp, err = time.Parse(layout, text); err == nil {
				break
			}
		}
	}
	if timestamp.Unix() <= 0 || timestamp.Year() > 2200 {
		return time.Time{}
	}
	return timestamp.UTC()
}

// convertEpoch converts a Unix timestamp. It infers the unit, from seconds to nanoseconds, from the magnitude.
func convertEpoch(epoch float64) time.Time {
	microseconds := epoch * 1e6
	for range 3 {
		if microseconds > 1e17 {
			microseconds /= 1e3
		}
	}
	return time.UnixMicro(int64(microseconds + 0.5))
}
