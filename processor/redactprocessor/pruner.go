package redactprocessor

import (
	"strconv"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// maxArrayDepth is the number of directly nested arrays that a path traverses. Deeper values are removed.
const maxArrayDepth = 8

// A pruner removes the values at a dotted path from JSON.
type pruner struct {
	removedCount int
	// onRemove, if not nil, is called with each removed string or number.
	onRemove func(string)
}

func (p *pruner) recordRemoval(value rawjson.Value) {
	p.removedCount++
	if kind := value.Kind(); p.onRemove != nil && (kind == rawjson.String || kind == rawjson.Number) {
		p.onRemove(value.Text())
	}
}

// pruneValue prunes an attribute value, and returns false if it does not contain JSON.
func (p *pruner) pruneValue(value pcommon.Value, path []string) bool {
	doc, err := rawjson.Parse(value.AsString())
	if err != nil {
		return false
	}
	if pruned := p.pruneJSON(doc, path, 0); pruned != doc {
		value.SetStr(string(pruned))
	}
	return true
}

// pruneJSON returns value without the values at path. The segment * matches any key. At an array, a
// numeric segment selects one element, and any other segment applies to every element.
func (p *pruner) pruneJSON(value rawjson.Value, path []string, arrayDepth int) rawjson.Value {
	before := p.removedCount
	pruned := value
	switch value.Kind() {
	case rawjson.Object:
		var kept rawjson.Builder
		for key, member := range value.Members() {
			if rest, ok := cutKey(path, key); ok {
				member = p.pruneChild(member, rest, 0)
			}
			kept.AddRaw(key, member)
		}
		pruned = kept.Build()
	case rawjson.Array:
		pruned = p.pruneElements(value, path, arrayDepth+1)
	default:
	}
	if p.removedCount == before {
		return value
	}
	return pruned
}

func (p *pruner) pruneChild(value rawjson.Value, path []string, arrayDepth int) rawjson.Value {
	if len(path) == 0 || arrayDepth > maxArrayDepth {
		p.recordRemoval(value)
		return ""
	}
	return p.pruneJSON(value, path, arrayDepth)
}

func (p *pruner) pruneElements(array rawjson.Value, path []string, arrayDepth int) rawjson.Value {
	selectedIndex, err := strconv.Atoi(path[0])
	hasIndex := err == nil
	index := 0
	var kept []rawjson.Value
	for element := range array.Elements() {
		switch {
		case path[0] == "*" || hasIndex && index == selectedIndex:
			element = p.pruneChild(element, path[1:], arrayDepth)
		case !hasIndex:
			element = p.pruneChild(element, path, arrayDepth)
		}
		index++
		if element != "" {
			kept = append(kept, element)
		}
	}
	return rawjson.NewArray(kept...)
}

// cutKey returns the rest of path if path starts with key, which may itself contain dots.
func cutKey(path []string, key string) (rest []string, ok bool) {
	if path[0] == "*" {
		return path[1:], true
	}
	parts := min(len(path), strings.Count(key, ".")+1)
	return path[parts:], strings.Join(path[:parts], ".") == key
}
