package lex

import (
	"encoding/binary"
	"strings"
	"unsafe"

	"github.com/otelcolmcp/otelcol-mcp/internal/swar"
)

// MarkerPrefix starts the marker that replaces a secret.
const MarkerPrefix = "[REDACTED:"

// HasMarker reports whether text contains the start of a marker.
func HasMarker(text string) bool { return strings.Contains(text, MarkerPrefix) }

// Range is the half-open byte range [Start, End) of a text.
type Range struct{ Start, End int }

// NewRange returns the range [start, end).
func NewRange(start, end int) Range { return Range{start, end} }

// Slice returns the part of text that r covers.
func (r Range) Slice(text string) string { return text[r.Start:r.End] }

// Len returns the number of bytes in r.
func (r Range) Len() int { return r.End - r.Start }

// Contains reports whether offset is in r.
func (r Range) Contains(offset int) bool { return r.Start <= offset && offset < r.End }

// GetByte returns text[offset], or 0 if offset is out of range.
func GetByte(text string, offset int) byte {
	if uint(offset) < uint(len(text)) {
		return text[offset]
	}
	return 0
}

// Peek returns at most maxBytes of text, starting at offset.
func Peek(text string, offset, maxBytes int) string {
	return text[min(offset, len(text)):min(offset+maxBytes, len(text))]
}

// PeekBack returns at most maxBytes of text, ending at offset.
func PeekBack(text string, offset, maxBytes int) string { return text[max(0, offset-maxBytes):offset] }

// SkipPrefix returns the offset after prefix if prefix occurs at offset, and otherwise offset.
func SkipPrefix(text string, offset int, prefix string) int {
	if Peek(text, offset, len(prefix)) == prefix {
		return offset + len(prefix)
	}
	return offset
}

// HasAnyPrefix reports whether text starts with one of prefixes.
func HasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

// HasAnySuffix reports whether text ends with one of suffixes.
func HasAnySuffix(text string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(text, suffix) {
			return true
		}
	}
	return false
}

// HasAnySubstring reports whether text contains one of substrings, which must not be empty.
func HasAnySubstring(text string, substrings ...string) bool {
	for _, substring := range substrings {
		for i := swar.FindCandidate(text, 0, substring); i >= 0; i = swar.FindCandidate(text, i+1, substring) {
			if strings.HasPrefix(text[i:], substring) {
				return true
			}
		}
	}
	return false
}

// MatchesLayout reports whether text starts with layout, in which 0 matches any digit.
func MatchesLayout(text, layout string) bool {
	for i := range len(layout) {
		c := GetByte(text, i)
		if c != layout[i] && (layout[i] != '0' || !Digits[c]) {
			return false
		}
	}
	return true
}

// IsOneOf reports whether chars contains c.
func IsOneOf(c byte, chars string) bool {
	// chars is short, so an inlined loop is faster than a call of strings.IndexByte.
	for i := range len(chars) {
		if chars[i] == c {
			return true
		}
	}
	return false
}

// IsUpper reports whether c is an ASCII upper-case letter.
func IsUpper(c byte) bool { return c-'A' < 26 }

// IsLower reports whether c is an ASCII lower-case letter.
func IsLower(c byte) bool { return c-'a' < 26 }

// ToLower converts an ASCII upper-case letter to lower case.
func ToLower(c byte) byte {
	if IsUpper(c) {
		return c | 0x20
	}
	return c
}

// ToLowerASCII converts the ASCII letters of text to lower case, and keeps all other bytes.
func ToLowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		lower[i] = ToLower(c)
	}
	return string(lower)
}

// FindNonASCII returns the offset of the first non-ASCII byte at or after offset, or len(text).
func FindNonASCII(text string, offset int) int {
	for ; offset+16 <= len(text); offset += 16 {
		block := text[offset : offset+16]
		if (swar.Load64(block)|swar.Load64(block[8:]))&swar.HighBits != 0 {
			break
		}
	}
	for offset < len(text) && text[offset] < 0x80 {
		offset++
	}
	return offset
}

// IsASCII reports whether text contains only ASCII bytes.
func IsASCII(text string) bool { return FindNonASCII(text, 0) == len(text) }

// HasPrefixFold reports whether text starts with lowerPrefix, ignoring ASCII case.
func HasPrefixFold(text, lowerPrefix string) bool {
	if len(text) < len(lowerPrefix) {
		return false
	}
	for i := range len(lowerPrefix) {
		if ToLower(text[i]) != lowerPrefix[i] {
			return false
		}
	}
	return true
}

// HasSuffixFold reports whether text ends with lowerSuffix, ignoring ASCII case.
func HasSuffixFold(text, lowerSuffix string) bool {
	return HasPrefixFold(PeekBack(text, len(text), len(lowerSuffix)), lowerSuffix)
}

// IndexFold returns the offset of the first lowerSubstring in text, ignoring ASCII case, or -1.
func IndexFold(text, lowerSubstring string) int {
	if lowerSubstring == "" {
		return 0
	}
	for i := swar.FindCandidate(text, 0, lowerSubstring); i >= 0; i = swar.FindCandidate(text, i+1, lowerSubstring) {
		if HasPrefixFold(text[i:], lowerSubstring) {
			return i
		}
	}
	return -1
}

// ContainsFold reports whether text contains lowerSubstring, ignoring ASCII case.
func ContainsFold(text, lowerSubstring string) bool { return IndexFold(text, lowerSubstring) >= 0 }

// CountCommonPrefix returns the length of the longest common prefix of a and b.
func CountCommonPrefix(a, b string) (length int) {
	for length < len(a) && length < len(b) && a[length] == b[length] {
		length++
	}
	return length
}

// LoadUpTo8 returns the bytes at offset as a little-endian word, with zeros past the end of text.
func LoadUpTo8(text string, offset int) uint64 {
	if offset+8 <= len(text) {
		return swar.Load64(text[offset:])
	}
	return LoadTail(text, offset)
}

// LoadTail is LoadUpTo8 for an offset that is fewer than eight bytes from the end of text.
func LoadTail(text string, offset int) uint64 {
	size := len(text)
	switch {
	case size >= 8:
		return swar.Load64(text[size-8:]) >> (8 * uint(offset+8-size))
	case size >= 4:
		return (uint64(Load32(text)) | uint64(Load32(text[size-4:]))<<(8*uint(size-4))) >> (8 * uint(offset))
	case size > 0:
		word := uint64(text[0]) | uint64(text[size/2])<<(8*uint(size/2)) | uint64(text[size-1])<<(8*uint(size-1))
		return word >> (8 * uint(offset))
	}
	return 0
}

// Load32 returns the first four bytes of text as a little-endian word.
func Load32(text string) uint32 { return binary.LittleEndian.Uint32([]byte(text[:4])) }

// ViewString returns buffer as a string without a copy. The string is valid until buffer is modified.
func ViewString(buffer []byte) string {
	return unsafe.String(unsafe.SliceData(buffer), len(buffer)) //nolint:gosec // lets a clean value pass without allocation
}

// ViewBytes returns text as bytes without a copy. The bytes must not be modified.
func ViewBytes(text string) []byte { return swar.ViewBytes(text) }

// AppendDoubling is append with a growth factor of 2. That of append is 1.25 for large slices, which allocates five
// times their size in total.
func AppendDoubling[T any](s []T, element T) []T {
	if len(s) == cap(s) {
		s = append(make([]T, 0, max(8, 2*len(s))), s...)
	}
	return append(s, element)
}

// ResetSlice returns s with length 0, or nil if a large record has grown it beyond what a pool should retain.
func ResetSlice[T any](s []T) []T {
	const maxRetainedCapacity = 64 << 10
	if cap(s) > maxRetainedCapacity {
		return nil
	}
	return s[:0]
}
