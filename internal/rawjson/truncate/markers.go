package truncate

import (
	"slices"
	"strings"
)

// The markers that replace removed content. All except TooDeepMarker match those of AgentCat's SDKs.
const (
	// Ellipsis ends a truncated string, and is the key of the member that ends a truncated object.
	Ellipsis = "..."
	// MoreItemsMarker is the last element of a truncated array, and the last value of a truncated object.
	MoreItemsMarker = "[MaxProperties ~]"
	// ArrayMarker and ObjectMarker replace a whole container.
	ArrayMarker  = "[Array]"
	ObjectMarker = "[Object]"
	// TooDeepMarker replaces a value that exceeds the nesting limit.
	TooDeepMarker = "[too deeply nested]"

	// MoreElementsJSON and MoreMembersJSON are the encoded last element and last member of a truncated container.
	MoreElementsJSON = `"` + MoreItemsMarker + `"`
	MoreMembersJSON  = `"` + Ellipsis + `":` + MoreElementsJSON
)

// The markers that only AgentCat's SDKs write.
const (
	circularMarker  = "[Circular ~]"
	pythonMarkerKey = "__truncated__"
	pythonMarker    = "truncated by AgentCat"
)

// IsMarkerKey reports whether key is that of the member that ends a truncated object.
func IsMarkerKey(key string) bool { return key == Ellipsis || key == pythonMarkerKey }

// IsPlaceholder reports whether text replaces a whole value or the remaining items of a container.
func IsPlaceholder(text string) bool {
	return slices.Contains([]string{ObjectMarker, ArrayMarker, MoreItemsMarker, circularMarker, TooDeepMarker}, text)
}

// TrimPythonMarker reports whether AgentCat's Python SDK truncated or replaced text. If so, it returns
// the text before the bracketed marker, without trailing ellipses and white space; otherwise all of text.
func TrimPythonMarker(text string) (retained string, found bool) {
	beforeMarker, _, found := strings.Cut(text, pythonMarker)
	if !found {
		return text, false
	}
	bracketIndex := max(0, strings.LastIndexByte(beforeMarker, '['))
	return strings.TrimRight(beforeMarker[:bracketIndex], ".… \n"), true
}
