// Package truncate reduces JSON to a size limit, longest values first. The result is valid JSON.
package truncate

import (
	"slices"
	"unicode/utf8"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

const (
	// MinLimitBytes is the smallest supported limit. Every marker fits in it.
	MinLimitBytes = 48
	// preferredItemBytes is the item size below which trailing items are dropped instead of truncating all further.
	preferredItemBytes = 512
	// maxRecursionDepth bounds the number of times that a byte is scanned: once for each enclosing container.
	maxRecursionDepth = 16
)

// JSON returns value truncated to at most limitBytes, which must be at least MinLimitBytes.
func JSON(value rawjson.Value, limitBytes int) rawjson.Value {
	return truncateValue(value, limitBytes, 0)
}

func truncateValue(value rawjson.Value, limitBytes, depth int) rawjson.Value {
	switch kind := value.Kind(); {
	case len(value) <= limitBytes:
		return value
	case kind == rawjson.String:
		return truncateString(value, limitBytes)
	case kind == rawjson.Number:
		return truncateString(`"`+value+`"`, limitBytes)
	case depth < maxRecursionDepth && limitBytes >= 2*MinLimitBytes:
		return truncateContainer(value, limitBytes, depth)
	case kind == rawjson.Array:
		return `"` + ArrayMarker + `"`
	}
	return `"` + ObjectMarker + `"`
}

// item is an array element or an object member.
type item struct {
	// prefix is the quoted key and colon of a member, and empty for an element.
	prefix rawjson.Value
	value  rawjson.Value
}

// truncateContainer applies one size limit to all items, so long values are truncated and short ones are unchanged.
// If that limit would be below minValueBytes, trailing items are replaced by a marker.
func truncateContainer(container rawjson.Value, limitBytes, depth int) rawjson.Value {
	minValueBytes := max(min(preferredItemBytes, limitBytes/8), MinLimitBytes)
	// valueBudgetBytes is what the values of items may use in total. unreservedBytes is what remains of it after
	// reserving up to minValueBytes for each value.
	valueBudgetBytes := limitBytes - len(`{,}`+MoreMembersJSON)
	unreservedBytes := valueBudgetBytes
	var items []item
	addItem := func(next item) bool {
		overheadBytes := len(next.prefix) + len(",")
		unreservedBytes -= overheadBytes + min(len(next.value), minValueBytes)
		if unreservedBytes < 0 {
			return false
		}
		items = append(items, next)
		valueBudgetBytes -= overheadBytes
		return true
	}
	for key, value := range container.Members() {
		if !addItem(item{prefix: rawjson.Quote(key) + ":", value: value}) {
			break
		}
	}
	for value := range container.Elements() {
		if !addItem(item{value: value}) {
			break
		}
	}
	hasAllItems := unreservedBytes >= 0

	sizes := make([]int, len(items))
	for i := range items {
		sizes[i] = len(items[i].value)
	}
	valueLimitBytes := max(ComputeValueLimit(sizes, valueBudgetBytes), minValueBytes)
	out := append(make([]byte, 0, limitBytes), container[0])
	for _, next := range items {
		out = append(out, next.prefix...)
		out = append(out, truncateValue(next.value, valueLimitBytes, depth+1)...)
		out = append(out, ',')
	}
	switch {
	case hasAllItems:
		out = out[:len(out)-1]
	case container.Kind() == rawjson.Array:
		out = append(out, MoreElementsJSON...)
	default:
		out = append(out, MoreMembersJSON...)
	}
	return rawjson.Value(append(out, container[len(container)-1]))
}

// ComputeValueLimit returns the largest size limit for each value at which values of the given sizes total at most
// budgetBytes. It sorts sizes in place.
func ComputeValueLimit(sizes []int, budgetBytes int) int {
	slices.Sort(sizes)
	limitBytes := budgetBytes
	for i, size := range sizes {
		limitBytes = budgetBytes / (len(sizes) - i)
		if size > limitBytes {
			break
		}
		budgetBytes -= size
	}
	return limitBytes
}

// truncateString truncates at a character boundary, never inside a UTF-8 sequence or an escape.
func truncateString(quoted rawjson.Value, limitBytes int) rawjson.Value {
	const suffix = Ellipsis + `"`
	// Decoding starts lookbehindBytes (several escapes) before the limit, at an offset that does not follow a backslash.
	const lookbehindBytes = 32
	end := max(1, limitBytes-len(suffix)-lookbehindBytes)
	for quoted[end-1] == '\\' {
		end--
	}
	for {
		_, size := utf8.DecodeRuneInString(string(quoted[end:]))
		if quoted[end] == '\\' {
			_, size = rawjson.DecodeEscape(string(quoted[end:]))
		}
		if end+size+len(suffix) > limitBytes {
			return quoted[:end] + suffix
		}
		end += size
	}
}
