package clientconfig

import "slices"

type nodeKind byte

const (
	kindOther nodeKind = iota
	kindNull
	kindString
	kindBoolean
	kindArray
	kindObject
)

// node is a JSON or TOML value, with its offsets in the file's text.
type node struct {
	kind nodeKind
	// key is the name of a member, and keyStart the offset of its key. A dotted TOML key starts at its first part.
	key      string
	keyStart int
	// start and end delimit the value. Both are 0 for a TOML table that is not inline.
	start, end int
	// text is the decoded string, or "true" or "false".
	text     string
	children []*node
	// isLineMember is true for a TOML member outside an inline table, which a line end terminates.
	isLineMember bool
}

// getMember returns the last member named key, as JSON parsers do, or nil. n may be nil.
func (n *node) getMember(key string) *node {
	for _, member := range slices.Backward(n.listMembers()) {
		if member.key == key {
			return member
		}
	}
	return nil
}

func (n *node) listMembers() []*node {
	if !n.hasKind(kindObject) {
		return nil
	}
	return n.children
}

func (n *node) hasKind(kind nodeKind) bool { return n != nil && n.kind == kind }

// getText returns the text of a string or a boolean, and "" for any other node and for nil.
func (n *node) getText() string {
	if n == nil {
		return ""
	}
	return n.text
}
