package fingerprint

import (
	"strconv"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
)

// maxParsedHits bounds the rules that ParseHits reads.
const maxParsedHits = 64

// FormatHits returns the values of the attributes that list the rules of hits, and their counts.
func FormatHits(hits []redact.Hit) (rules, counts string) {
	names := make([]string, len(hits))
	items := make([]string, len(hits))
	for i, hit := range hits {
		names[i] = hit.Rule
		items[i] = hit.Rule + "=" + strconv.Itoa(hit.Count)
	}
	return strings.Join(names, ","), strings.Join(items, ",")
}

// ParseHits reads the counts that FormatHits returns. It skips malformed items.
func ParseHits(counts string) (hits []redact.Hit) {
	for item := range strings.SplitSeq(counts, ",") {
		rule, countText, _ := strings.Cut(item, "=")
		count, err := strconv.ParseUint(countText, 10, 24)
		if err == nil && count > 0 && len(hits) < maxParsedHits {
			hits = append(hits, redact.Hit{Rule: rule, Count: int(count)})
		}
	}
	return hits
}
