package store

import "time"

// Time is a time in Unix microseconds. It is encoded as RFC 3339 text.
type Time int64

// The resolutions of rollups, as differences between two Times.
const (
	minute = Time(time.Minute / time.Microsecond)
	hour   = 60 * minute
	day    = 24 * hour
)

// maxTime is a midnight after every time that OpenTelemetry can represent.
const maxTime = 400 * 365 * day

// NewTime returns t, limited to the years from 1970 to 2369.
func NewTime(t time.Time) Time { return min(max(Time(t.UnixMicro()), 0), maxTime) }

// AsTime returns t in the local time zone.
func (t Time) AsTime() time.Time { return time.UnixMicro(int64(t)) }

// MarshalText implements encoding.TextMarshaler.
func (t Time) MarshalText() ([]byte, error) { return t.AsTime().UTC().MarshalText() }

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Time) UnmarshalText(text []byte) error {
	var parsed time.Time
	err := parsed.UnmarshalText(text)
	*t = NewTime(parsed)
	return err
}

func (t Time) roundDown(step Time) Time { return t - t%step }

func (t Time) roundUp(step Time) Time { return (t + step - 1).roundDown(step) }

// Range is the times from From up to, but not including, To.
type Range struct{ From, To Time }

// AllTime contains every event.
var AllTime = Range{0, maxTime}

func (r Range) contains(t Time) bool { return r.From <= t && t < r.To }

func (r Range) intersect(other Range) Range {
	return Range{max(r.From, other.From), min(r.To, other.To)}
}
