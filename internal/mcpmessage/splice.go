package mcpmessage

import (
	"cmp"
	"slices"
	"strings"
	"unsafe"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// Replacement is one change to a JSON text. Old must be a non-empty slice of that text, not a copy: its address locates it.
type Replacement struct{ Old, New rawjson.Value }

// ApplyReplacements returns text with replacements, which must not overlap. It copies text once, however deep they are.
func ApplyReplacements(text rawjson.Value, replacements []Replacement) rawjson.Value {
	if len(replacements) == 0 {
		return text
	}
	slices.SortFunc(replacements, func(a, b Replacement) int { return cmp.Compare(getOffset(text, a.Old), getOffset(text, b.Old)) })
	parts := make([]string, 0, 2*len(replacements)+1)
	copiedBytes := 0
	for _, replacement := range replacements {
		start := getOffset(text, replacement.Old)
		parts = append(parts, string(text[copiedBytes:start]), string(replacement.New))
		copiedBytes = start + len(replacement.Old)
	}
	return rawjson.Value(strings.Join(append(parts, string(text[copiedBytes:])), ""))
}

// NewPrepend returns the replacement that makes item the first element or member of container.
func NewPrepend(container, item rawjson.Value) Replacement {
	isEmpty := len(strings.TrimLeft(string(container[1:]), jsonWhitespace)) == 1
	if !isEmpty {
		item += ","
	}
	return Replacement{Old: container[:1], New: container[:1] + item}
}

const jsonWhitespace = " \t\r\n"

// ListRemovals returns the replacements that remove every member of object whose key is in keys.
func ListRemovals(object rawjson.Value, keys []string) (removals []Replacement) {
	hasKeptMember := false
	start := len("{")
	for key, value := range object.Members() {
		end := getOffset(object, value) + len(value)
		isRemoved := slices.Contains(keys, key)
		if isRemoved && !hasKeptMember {
			// No comma precedes the member, so the one after it is removed.
			end = len(object) - len(strings.TrimLeft(string(object[end:]), jsonWhitespace+","))
		}
		if isRemoved {
			removals = append(removals, Replacement{Old: object[start:end]})
		}
		hasKeptMember = hasKeptMember || !isRemoved
		start = end
	}
	return removals
}

// getOffset returns the offset in text of part, which is a slice of it.
func getOffset(text, part rawjson.Value) int { return int(getAddress(part) - getAddress(text)) }

func getAddress(text rawjson.Value) uintptr {
	return uintptr(unsafe.Pointer(unsafe.StringData(string(text)))) //nolint:gosec // only differences of addresses are used
}
