package guard

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// location is a position in a JSON document. It links to its parent, so that a path is formatted
// only for the locations that are reported.
type location struct {
	parent *location
	key    string
	// index is the position in an array, or -1 in an object.
	index int
	// label is the whole path of a Field.
	label string
}

const (
	maxPathKeyBytes = 80
	maxPathDepth    = 40
)

func (l *location) formatPath() string {
	if l.parent == nil {
		return l.label
	}
	var segments []string
	for ; l.parent != nil && len(segments) < maxPathDepth; l = l.parent {
		if l.index >= 0 {
			segments = append(segments, "["+strconv.Itoa(l.index)+"]")
		} else {
			segments = append(segments, "."+EscapeInvisible(truncateText(l.key, maxPathKeyBytes)))
		}
	}
	if l.parent != nil {
		segments = append(segments, "…")
	}
	slices.Reverse(segments)
	return strings.TrimPrefix(strings.Join(segments, ""), ".")
}

// locatedString is a key or a string value. A key has the location of its member.
type locatedString struct {
	location *location
	token    rawjson.Token
}

// walkStrings yields every key and string of document, in one pass at any depth.
func walkStrings(document rawjson.Value) iter.Seq[locatedString] {
	return func(yield func(locatedString) bool) {
		// next is the location of the next value.
		next := location{}
		for token := range document.Tokens() {
			if token.IsKey {
				next.key = token.Text.Str()
			}
			switch token.Text[0] {
			case '{':
				next = location{parent: new(next), index: -1}
				continue
			case '[':
				next = location{parent: new(next)}
				continue
			case '}', ']':
				if next.parent != nil {
					next = *next.parent
				}
			case '"':
				if !yield(locatedString{location: new(next), token: token}) {
					return
				}
			}
			if next.index >= 0 {
				next.index++
			}
		}
	}
}

// isTopLevel reports whether l is a direct child of the definition or of its annotations.
func (l *location) isTopLevel() bool {
	parent := l.parent
	if parent == nil {
		return false
	}
	return parent.parent == nil || parent.key == "annotations" && parent.parent.parent == nil
}

func (l locatedString) classifyRole() Role {
	switch {
	case l.token.IsKey:
		return Key
	case !l.location.isTopLevel():
		return Detail
	case l.location.key == "name":
		return Name
	case l.location.key == "description" || l.location.key == "title" || l.location.key == "instructions":
		return Summary
	}
	return Detail
}
