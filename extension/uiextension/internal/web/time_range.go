package web

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/store"
)

// rangeParameters select the time range of every view.
var rangeParameters = []string{"range", "from", "to"}

// inputTimeLayout is the format of an input of type datetime-local.
const inputTimeLayout = "2006-01-02T15:04:05"

// parseRange reads either range, a duration that ends now, or from and to. The default is all time.
func parseRange(query url.Values) (store.Range, error) {
	r := store.AllTime
	if text := query.Get("range"); text != "" && text != "all" {
		duration, err := parseDuration(text)
		if err != nil {
			return store.AllTime, err
		}
		// Whole minutes are counted from rollups alone.
		r.From = store.NewTime(time.Now().Add(-duration).Truncate(time.Minute))
	}
	if err := errors.Join(parseTime(&r.From, query, "from"), parseTime(&r.To, query, "to")); err != nil {
		return store.AllTime, err
	}
	if r.From > r.To {
		return store.AllTime, errors.New("from must not be after to")
	}
	return r, nil
}

func parseDuration(text string) (time.Duration, error) {
	days, isDays := strings.CutSuffix(text, "d")
	duration, err := time.ParseDuration(text)
	if isDays {
		duration, err = time.ParseDuration(days + "h")
		duration = min(duration, 36_500*time.Hour) * 24
	}
	if err != nil || duration <= 0 {
		return 0, fmt.Errorf(`range must be "all" or a duration such as 15m, 24h or 7d, got %.40q`, text)
	}
	return duration, nil
}

// decodedPlusPattern matches a zone offset whose "+" was not escaped in the URL.
var decodedPlusPattern = regexp.MustCompile(`(:\d\d(?:\.\d+)?) (\d\d:\d\d)$`)

// parseTime leaves destination unchanged if the parameter is absent. A time without a zone is local.
func parseTime(destination *store.Time, query url.Values, name string) error {
	text := strings.TrimSpace(query.Get(name))
	if text == "" {
		return nil
	}
	normalized := strings.Replace(decodedPlusPattern.ReplaceAllString(text, "$1+$2"), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, inputTimeLayout, "2006-01-02T15:04", time.DateOnly} {
		parsed, err := time.ParseInLocation(layout, normalized, time.Local)
		if err == nil {
			*destination = store.NewTime(parsed)
			return nil
		}
	}
	return fmt.Errorf("%s must be a time such as 2027-01-31T09:00:00Z, got %.40q", name, text)
}

// rangePicker is the time range control of a page.
type rangePicker struct {
	Presets []rangePreset
	// IsCustom is true if no preset is selected. From and To are then the values of the inputs.
	IsCustom bool
	From, To string
	// OtherParameters are kept when the form is submitted.
	OtherParameters url.Values
}

type rangePreset struct {
	Label, URL string
	IsSelected bool
}

func (r *request) buildRangePicker() rangePicker {
	picker := rangePicker{IsCustom: true, OtherParameters: r.copyQuery(append([]string{"offset", "before", "start"}, rangeParameters...)...)}
	hasBounds := r.query.Get("from") != "" || r.query.Get("to") != ""
	for _, value := range []string{"15m", "1h", "24h", "7d", "all"} {
		preset := rangePreset{Label: value, URL: formatURL(r.URL.EscapedPath(), picker.OtherParameters, "range", value)}
		preset.IsSelected = !hasBounds && r.query.Get("range") == value
		if value == "all" {
			preset.Label = "All"
			preset.IsSelected = r.timeRange == store.AllTime
		}
		picker.IsCustom = picker.IsCustom && !preset.IsSelected
		picker.Presets = append(picker.Presets, preset)
	}
	if r.timeRange.From != store.AllTime.From {
		picker.From = r.timeRange.From.AsTime().Format(inputTimeLayout)
	}
	if r.timeRange.To != store.AllTime.To {
		picker.To = r.timeRange.To.AsTime().Format(inputTimeLayout)
	}
	return picker
}
