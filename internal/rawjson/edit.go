package rawjson

import "strings"

// With returns the object v with key set to value. An existing member is replaced in place; a new member is appended.
// An absent v is treated as an empty object; any other kind is returned unchanged.
func (v Value) With(key string, value Value) Value {
	if member, ok := v.findMember(key); ok {
		return v[:member.end-len(member.value)] + value + v[member.end:]
	}
	if v == "" {
		v = "{}"
	}
	if v.Kind() != Object {
		return v
	}
	return v.Append(NewMember(key, value))
}

// Without returns v without any member named key. The other members keep their bytes and order.
func (v Value) Without(key string) Value {
	if _, ok := v.findMember(key); !ok {
		return v
	}
	out := append(make([]byte, 0, len(v)), '{')
	for member, ok := v.readItem(1); ok; member, ok = v.readItem(member.end) {
		if member.key == key {
			continue
		}
		if len(out) > 1 {
			out = append(out, ',')
		}
		out = append(out, v[member.start:member.end]...)
	}
	return Value(append(out, '}'))
}

// NewMember returns "key":value, for Append and Prepend on an object.
func NewMember(key string, value Value) Value { return Quote(key) + ":" + value }

// Append returns the array or object v with item, an element or a NewMember result, as its last item.
func (v Value) Append(item Value) Value {
	if len(v) < len("[]") {
		return v
	}
	return v[:len(v)-1] + v.getSeparator() + item + v[len(v)-1:]
}

// Prepend returns the array or object v with item, an element or a NewMember result, as its first item.
func (v Value) Prepend(item Value) Value {
	if len(v) < len("[]") {
		return v
	}
	return v[:1] + item + v.getSeparator() + v[1:]
}

// getSeparator returns a comma, or "" if the container v is empty.
func (v Value) getSeparator() Value {
	if skipSpace(string(v), 1) >= len(v)-1 {
		return ""
	}
	return ","
}

// Compact returns v without white space between its tokens. The result contains no line break.
func (v Value) Compact() Value {
	text := string(v)
	var out []byte
	copiedOffset := 0
	for i := 0; i < len(text); i++ {
		if text[i] == '"' {
			i = FindStringEnd(text, i) - 1
		} else if text[i] <= ' ' {
			out = append(out, text[copiedOffset:i]...)
			copiedOffset = i + 1
		}
	}
	if copiedOffset == 0 {
		return v
	}
	return Value(append(out, text[copiedOffset:]...))
}

// NewArray returns an array of the given elements.
func NewArray(elements ...Value) Value {
	out := []byte{'['}
	for i, element := range elements {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, element...)
	}
	return Value(append(out, ']'))
}

// Builder writes an object member by member. The zero Builder is ready to use.
type Builder struct {
	text strings.Builder
}

// Grow reserves capacity for sizeBytes more bytes.
func (b *Builder) Grow(sizeBytes int) { b.text.Grow(sizeBytes) }

// AddRaw adds a member, unless value is absent.
func (b *Builder) AddRaw(key string, value Value) *Builder {
	if value != "" {
		b.writeKey(key)
		b.text.WriteString(string(value))
	}
	return b
}

// AddString adds a string member, unless value is empty.
func (b *Builder) AddString(key, value string) *Builder {
	if value != "" {
		b.writeKey(key)
		b.writeQuoted(value)
	}
	return b
}

// Build closes the object and returns it. The Builder must not be used again.
func (b *Builder) Build() Value {
	if b.text.Len() == 0 {
		return "{}"
	}
	b.text.WriteByte('}')
	return Value(b.text.String())
}

func (b *Builder) writeKey(key string) {
	if b.text.Len() == 0 {
		b.text.WriteByte('{')
	} else {
		b.text.WriteByte(',')
	}
	b.writeQuoted(key)
	b.text.WriteByte(':')
}

func (b *Builder) writeQuoted(s string) {
	var buffer [128]byte
	b.text.Write(AppendQuoted(buffer[:0], s))
}
