// Package rawjson reads and edits JSON in its encoded form. Nothing is decoded into maps or floats, so key order,
// large numbers and unknown members are preserved, and reading allocates only to unescape a string.
//
// Parse validates a text once. Every other function assumes valid input: on invalid or truncated JSON it returns a
// partial result and never panics.
package rawjson

import (
	"iter"
	"strconv"
	"strings"
)

// Value is one encoded JSON value without surrounding white space. The empty Value means absent.
type Value string

// Kind is the JSON type of a Value.
type Kind byte

// The kinds of Value.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

// Kind returns the type of v.
func (v Value) Kind() Kind {
	switch getByte(string(v), 0) {
	case 0:
		return Absent
	case 'n':
		return Null
	case 't', 'f':
		return Bool
	case '"':
		return String
	case '[':
		return Array
	case '{':
		return Object
	}
	return Number
}

// Str returns the decoded text of a string, and "" for every other kind.
func (v Value) Str() string {
	if v.Kind() != String {
		return ""
	}
	return Unescape(strings.TrimSuffix(string(v[1:]), `"`))
}

// Text returns the decoded text of a string, "" for null or absent, and the encoded form of any other value.
func (v Value) Text() string {
	if kind := v.Kind(); kind == String || kind == Null {
		return v.Str()
	}
	return string(v)
}

// Int returns the value of an integer that fits in 64 bits.
func (v Value) Int() (int64, bool) {
	if v.Kind() != Number {
		return 0, false
	}
	n, err := strconv.ParseInt(string(v), 10, 64)
	return n, err == nil
}

// Get returns the value at the path keys through nested objects, or an absent Value. Keys are case-sensitive; the
// first of duplicate keys is used.
func (v Value) Get(keys ...string) Value {
	if len(keys) == 0 {
		return v
	}
	for _, key := range keys {
		v = v.skipToMember(key)
	}
	return v[:FindValueEnd(string(v), 0)]
}

// skipToMember returns the rest of v from the value of the member key on, or "". v starts with an object, whose end is
// not searched for.
func (v Value) skipToMember(key string) Value {
	for offset := 1; v.Kind() == Object; {
		member, valueStart, ok := v.readItemKey(offset)
		if ok && member.key == key {
			return v[valueStart:]
		}
		offset = FindValueEnd(string(v), valueStart)
		if !ok || offset == valueStart {
			break
		}
	}
	return ""
}

// MemberEnds yields the decoded key of each member of an object, and the offset after its value.
func (v Value) MemberEnds() iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		if v.Kind() != Object {
			return
		}
		for item, ok := v.readItem(1); ok && yield(item.key, item.end); {
			item, ok = v.readItem(item.end)
		}
	}
}

// Members yields the decoded key and the value of each member of an object.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.Kind() != Object {
			return
		}
		for item, ok := v.readItem(1); ok && yield(item.key, item.value); {
			item, ok = v.readItem(item.end)
		}
	}
}

// Elements yields each element of an array.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.Kind() != Array {
			return
		}
		for item, ok := v.readItem(1); ok && yield(item.value); {
			item, ok = v.readItem(item.end)
		}
	}
}

// item is an object member or an array element.
type item struct {
	// key is decoded, and empty for an array element.
	key   string
	value Value
	// start and end are the offsets of the item in its container, including the key.
	start, end int
}

func (v Value) findMember(key string) (item, bool) {
	if v.Kind() == Object {
		for member, ok := v.readItem(1); ok; member, ok = v.readItem(member.end) {
			if member.key == key {
				return member, true
			}
		}
	}
	return item{}, false
}

// readItem returns the first item of the container v at or after offset, or false if there is none.
func (v Value) readItem(offset int) (item, bool) {
	next, valueStart, ok := v.readItemKey(offset)
	if !ok {
		return item{}, false
	}
	next.end = FindValueEnd(string(v), valueStart)
	next.value = v[valueStart:next.end]
	return next, next.end > valueStart
}

// readItemKey is readItem up to the start of the value.
func (v Value) readItemKey(offset int) (next item, valueStart int, ok bool) {
	text := string(v)
	i := skipSpace(text, offset)
	if getByte(text, i) == ',' {
		i = skipSpace(text, i+1)
	}
	next.start = i
	if text[0] != '{' {
		return next, i, true
	}
	if getByte(text, i) != '"' {
		return next, i, false
	}
	keyEnd := FindSpecialByte(text, i+1) + 1
	next.key = text[i+1 : keyEnd-1]
	if getByte(text, keyEnd-1) != '"' {
		keyEnd = FindStringEnd(text, i)
		next.key = v[i:keyEnd].Str()
	}
	return next, skipSpace(text, min(skipSpace(text, keyEnd)+1, len(text))), true
}

// FindValueEnd returns the offset after the value that starts at text[start], or len(text) if the value is
// unterminated.
func FindValueEnd(text string, start int) int {
	switch getByte(text, start) {
	case '"':
		return FindStringEnd(text, start)
	case '{', '[':
		return findContainerEnd(text, start)
	}
	i := start
	for i < len(text) && !isScalarTerminator(text[i]) {
		i++
	}
	return i
}

func findContainerEndPortable(text string, start int) int {
	depth := 0
	for i := start; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = FindStringEnd(text, i) - 1
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

func isScalarTerminator(c byte) bool { return c <= ' ' || c == ',' || c == '}' || c == ']' }

func isBracket(c byte) bool { return c == '{' || c == '[' || c == '}' || c == ']' }

// Token is a bracket, a key or a scalar of a JSON text.
type Token struct {
	// Text is the encoded token; Kind and Str apply to it as to any Value.
	Text Value
	// Start is the byte offset of Text in the document.
	Start int
	// IsKey is true for the key of an object member.
	IsKey bool
}

// Tokens yields every bracket, key and scalar of v in one pass. Use it to traverse a whole document: recursion over
// Members scans each value once for each enclosing container.
func (v Value) Tokens() iter.Seq[Token] {
	return func(yield func(Token) bool) {
		text := string(v)
		for i := 0; i < len(text); {
			end := i + 1
			switch c := text[i]; {
			case c <= ' ' || c == ',' || c == ':':
				i++
				continue
			case !isBracket(c):
				end = FindValueEnd(text, i)
			}
			isKey := text[i] == '"' && getByte(text, skipSpace(text, end)) == ':'
			if !yield(Token{Text: v[i:end], Start: i, IsKey: isKey}) {
				return
			}
			i = end
		}
	}
}
