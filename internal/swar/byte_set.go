package swar

import (
	"math/bits"
	"unicode/utf8"
)

// minVectorBytes is the length of the shortest text that is loaded into a vector.
const minVectorBytes = 16

// ByteSet is a set of bytes that is tested against a block of text at once.
type ByteSet struct {
	// flags is 1 for each member.
	flags [256]uint8
	// asciiRows has bit c>>4 of byte c&15 set for each ASCII member c, and nonASCIIRows bit c>>4-8 for each other member.
	// Each repeats its 16 bytes, to fill a vector.
	asciiRows, nonASCIIRows [32]uint8
}

// NewByteSet returns the set of the bytes c for which isMember[c] is true.
func NewByteSet(isMember *[256]bool) *ByteSet {
	set := new(ByteSet)
	for c := range isMember {
		if !isMember[c] {
			continue
		}
		set.flags[c] = 1
		rows := &set.asciiRows
		if c >= utf8.RuneSelf {
			rows = &set.nonASCIIRows
		}
		rows[c&15] |= 1 << (c >> 4 & 7)
		rows[c&15+16] = rows[c&15]
	}
	return set
}

// MatchBlock returns a bit for each member among the BlockBytes at text[offset]. The bits past the end of text are 0.
func (s *ByteSet) MatchBlock(text string, offset int) uint64 {
	return s.matchBytes(text[offset:min(len(text), offset+BlockBytes)])
}

// matchBytesPortable returns a bit for each member in block, which has at most BlockBytes.
func (s *ByteSet) matchBytesPortable(block string) (members uint64) {
	i := len(block)
	for ; i >= 4; i -= 4 {
		part := block[i-4 : i]
		members = members<<4 + uint64(s.flags[part[0]]+2*s.flags[part[1]]+4*s.flags[part[2]]+8*s.flags[part[3]])
	}
	for ; i > 0; i-- {
		members = members<<1 + uint64(s.flags[block[i-1]])
	}
	return members
}

// FindMember returns the offset of the first member at or after text[offset], or len(text).
func (s *ByteSet) FindMember(text string, offset int) int {
	for ; offset < len(text); offset += BlockBytes {
		if members := s.MatchBlock(text, offset); members != 0 {
			return offset + bits.TrailingZeros64(members)
		}
	}
	return len(text)
}

// OccursIn reports whether text contains a member.
func (s *ByteSet) OccursIn(text string) bool {
	if len(text) >= minVectorBytes {
		return s.FindMember(text, 0) < len(text)
	}
	var flags uint8
	for i := range len(text) {
		flags |= s.flags[text[i]]
	}
	return flags != 0
}

// FindRuns returns the bits of mask that start a run of at least length set bits. length is at most 8.
func FindRuns(mask uint64, length uint) uint64 {
	switch {
	case length >= 4:
		mask &= mask >> 1
		mask &= mask >> 2
		return mask & (mask >> ((length - 4) % BlockBytes))
	case length >= 2:
		mask &= mask >> 1
		return mask & (mask >> (length - 2))
	case length == 1:
		return mask
	}
	return ^uint64(0)
}

// FindRunsOf16 returns the bits of mask that start a run of at least 16 set bits.
func FindRunsOf16(mask uint64) uint64 {
	mask = FindRuns(mask, 8)
	return mask & (mask >> 8)
}
