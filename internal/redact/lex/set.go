// Package lex provides the byte sets, ranges and bounded searches that all redaction stages use.
package lex

import "github.com/otelcolmcp/otelcol-mcp/internal/swar"

// Set is a set of bytes.
type Set [256]bool

// Members of the common sets, for building other sets.
const (
	DigitChars  = "0123456789"
	LowerChars  = "abcdefghijklmnopqrstuvwxyz"
	UpperChars  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	LetterChars = LowerChars + UpperChars
	AlnumChars  = DigitChars + LetterChars
	HexChars    = DigitChars + "abcdefABCDEF"
	SpaceChars  = " \t\r\n"
)

// The common sets.
var (
	Digits    = NewSet(DigitChars)
	Lowers    = NewSet(LowerChars)
	Uppers    = NewSet(UpperChars)
	Letters   = NewSet(LetterChars)
	Alnums    = NewSet(AlnumChars)
	HexDigits = NewSet(HexChars)
	Blanks    = NewSet(" \t")
	Spaces    = NewSet(SpaceChars)
	NonSpaces = Spaces.Complement()
	Quotes    = NewSet("\"'`")
	// WordBytes make up an identifier in source code.
	WordBytes = NewSet(AlnumChars + "_")
	// ConstantBytes make up an environment variable name.
	ConstantBytes = NewSet(UpperChars + DigitChars + "_")
	// TokenBytes are the URL-safe base64 alphabet.
	TokenBytes = NewSet(AlnumChars + "_-")
	// NameBytes make up a key in text. No encoder escapes them.
	NameBytes = NewSet(AlnumChars + "_-.")
	// Base64Bytes are the standard base64 alphabet and its padding.
	Base64Bytes = NewSet(AlnumChars + "+/=")
	// LineBytes are all bytes except line breaks.
	LineBytes = NewSet("\r\n").Complement()
)

// NewSet returns the set of the bytes in members.
func NewSet(members string) *Set {
	var set Set
	for i := range len(members) {
		set[members[i]] = true
	}
	return &set
}

// Complement returns the set of the bytes that are not in set.
func (set *Set) Complement() *Set {
	var complement Set
	for c, isMember := range set {
		complement[c] = !isMember
	}
	return &complement
}

// AddRange returns a copy of set that also contains the bytes from first to last inclusive.
func (set *Set) AddRange(first, last byte) *Set {
	extended := *set
	for c := int(first); c <= int(last); c++ {
		extended[c] = true
	}
	return &extended
}

// Vectorize returns set in the form that tests a block of text at once.
func (set *Set) Vectorize() *swar.ByteSet { return swar.NewByteSet((*[256]bool)(set)) }

// Skip returns the offset of the first byte at or after offset that is not in set.
func (set *Set) Skip(text string, offset int) int {
	for offset < len(text) && set[text[offset]] {
		offset++
	}
	return offset
}

// SkipUpTo is Skip over at most maxBytes.
func (set *Set) SkipUpTo(text string, offset, maxBytes int) int {
	return set.Skip(text[:min(len(text), offset+maxBytes)], offset)
}

// SkipBack returns the start of the run of members that ends at offset, at most maxBytes before it.
func (set *Set) SkipBack(text string, offset, maxBytes int) int {
	for floor := max(0, offset-maxBytes); offset > floor && set[text[offset-1]]; {
		offset--
	}
	return offset
}

// MatchesAll reports whether every byte of text is in set.
func (set *Set) MatchesAll(text string) bool { return set.Skip(text, 0) == len(text) }

// CountIn returns the number of bytes of text that are in set.
func (set *Set) CountIn(text string) (count int) {
	for i := range len(text) {
		if set[text[i]] {
			count++
		}
	}
	return count
}

// FindLongestRun returns the length of the longest run of members in text.
func (set *Set) FindLongestRun(text string) (longest int) {
	runBytes := 0
	for i := range len(text) {
		runBytes++
		if !set[text[i]] {
			runBytes = 0
		}
		longest = max(longest, runBytes)
	}
	return longest
}
