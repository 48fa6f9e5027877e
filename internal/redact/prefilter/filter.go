// Package prefilter finds the offsets at which one of many literals occurs, in one pass of a few
// instructions per byte, so that a rule runs only where its literal is.
package prefilter

import (
	"math"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/swar"
)

const (
	slotBits = 13
	// hashFactor is an odd number shifted by one byte, so that the product ignores the fourth byte of
	// a window. This factor maps few trigrams of English and source code to the slots in use.
	hashFactor = 0xf2e257 << 8
	// caseFoldMask maps upper case to lower case. The other bytes that it conflates only cause false candidates.
	caseFoldMask = 0x2020202020202020
)

// Filter is a set of anchors. It hashes three bytes to a slot, which has a bit for each possible fourth byte.
type Filter struct {
	slots [1 << slotBits]uint32
	// heads contains the first anchor of each slot.
	heads   [1 << slotBits]AnchorID
	anchors []Anchor
}

// AnchorID is the index of an anchor plus one. The zero value ends a list.
type AnchorID uint16

// Anchor is a literal of at least three bytes at which a rule runs.
type Anchor struct {
	// Literal is in lower case if IgnoreCase is set.
	Literal    string
	IgnoreCase bool
	// WindowOffset is the offset in Literal of the four bytes that the filter searches for.
	WindowOffset uint8
	// RuleIndex is the caller's index of the rule.
	RuleIndex uint16
	// Next is the next anchor in the same slot.
	Next AnchorID
	// window is up to eight folded bytes from WindowOffset, and windowMask selects that many bytes.
	window, windowMask uint64
}

// Add adds anchor, unless it is a duplicate.
func (f *Filter) Add(anchor Anchor) {
	if anchor.IgnoreCase {
		anchor.Literal = lex.ToLowerASCII(anchor.Literal)
	}
	window := lex.LoadUpTo8(anchor.Literal, int(anchor.WindowOffset)) | caseFoldMask
	slot := hashWindow(window)
	if len(anchor.Literal) > 3 {
		f.slots[slot] |= 1 << (window >> 24 & 31)
	} else {
		f.slots[slot] = math.MaxUint32
	}
	for id := f.heads[slot]; id != 0; id = f.GetAnchor(id).Next {
		existing := f.GetAnchor(id)
		if existing.Literal == anchor.Literal && existing.RuleIndex == anchor.RuleIndex {
			return
		}
	}
	anchor.windowMask = ^uint64(0) >> (8 * max(0, 8-len(anchor.Literal)+int(anchor.WindowOffset)))
	anchor.window = window & anchor.windowMask
	anchor.Next = f.heads[slot]
	f.anchors = append(f.anchors, anchor)
	f.heads[slot] = AnchorID(len(f.anchors))
}

// GetAnchor returns the anchor with a non-zero id.
func (f *Filter) GetAnchor(id AnchorID) *Anchor { return &f.anchors[id-1] }

// frequentWindows consist of rare letters, but are frequent in source code.
var frequentWindows = lex.NewWordSet(`code cont lock sign http conn buil uild only cryp rypt rame path priv user ctiv padd rams ping ecla fied
	walk plac word ndom 1000 .log denc hese xpor basi ent- nser sser ptob pto/ pto. func type file work mapb clou loud grap work flag
	publ ubli page prod live test stag back grou mode comm view line fied ifie`)

const frequentWindowPenalty = 200

// FindRarestWindow returns the offset of the four bytes of literal that are least frequent in ordinary text.
func FindRarestWindow(literal string) (offset uint8) {
	const lettersByFrequency = "zqjxkvwybgfhmpudlcsnroiate"
	lowestScore := math.MaxInt
	for i := 0; i+4 <= min(len(literal), math.MaxUint8); i++ {
		score := 0
		if frequentWindows.Contains(literal[i : i+4]) {
			score = frequentWindowPenalty
		}
		for _, c := range []byte(literal[i : i+4]) {
			if lex.Letters[c] {
				score += 30 + strings.IndexByte(lettersByFrequency, c|0x20)
			} else if lex.IsOneOf(c, " =(") {
				score += 60
			}
		}
		if score < lowestScore {
			offset = uint8(i)
			lowestScore = score
		}
	}
	return offset
}

// FindNext returns the first offset at or after start where the window of an anchor occurs, and the first
// anchor to verify there. At the end of text, head is 0.
func (f *Filter) FindNext(text string, start int) (offset int, head AnchorID) {
	return f.findNext(text, start)
}

func (f *Filter) findNextPortable(text string, start int) (offset int, head AnchorID) {
	// Eight bytes contain five windows. The test is written out twice because it is too large to be inlined.
	for ; start+8 <= len(text); start += 5 {
		word := swar.Load64(text[start:start+8]) | caseFoldMask
		if (f.probe(word)|f.probe(word>>8)|f.probe(word>>16)|f.probe(word>>24)|f.probe(word>>32))&1 != 0 {
			if offset, head := f.findFirstInWord(text, word, start); head != 0 {
				return offset, head
			}
		}
	}
	if start+3 <= len(text) {
		word := lex.LoadTail(text, start) | caseFoldMask
		if (f.probe(word)|f.probe(word>>8)|f.probe(word>>16)|f.probe(word>>24)|f.probe(word>>32))&1 != 0 {
			return f.findFirstInWord(text, word, start)
		}
	}
	return len(text), 0
}

// findFirstInWord compares the anchors in the slots of the five windows of word, which is at start in text.
func (f *Filter) findFirstInWord(text string, word uint64, start int) (int, AnchorID) {
	for offset := start; offset < min(start+5, len(text)-2); offset++ {
		if f.probe(word)&1 != 0 {
			if head := f.findAnchorAt(text, offset); head != 0 {
				return offset, head
			}
		}
		word >>= 8
	}
	return len(text), 0
}

// findAnchorAt returns the first anchor whose folded window is at offset, or 0.
func (f *Filter) findAnchorAt(text string, offset int) AnchorID {
	window := lex.LoadUpTo8(text, offset) | caseFoldMask
	id := f.heads[hashWindow(window)]
	for id != 0 && window&f.GetAnchor(id).windowMask != f.GetAnchor(id).window {
		id = f.GetAnchor(id).Next
	}
	return id
}

// HasAnchor reports whether text contains any anchor.
func (f *Filter) HasAnchor(text string) bool {
	for start := 0; ; {
		offset, id := f.FindNext(text, start)
		if id == 0 {
			return false
		}
		for ; id != 0; id = f.GetAnchor(id).Next {
			if f.GetAnchor(id).MatchesAt(text, offset) {
				return true
			}
		}
		start = offset + 1
	}
}

// probe returns a word whose lowest bit is set if an anchor may have window.
func (f *Filter) probe(window uint64) uint32 {
	return f.slots[hashWindow(window)] >> (window >> 24 & 31)
}

func hashWindow(window uint64) uint32 { return uint32(window) * hashFactor >> (32 - slotBits) }

// MatchesAt reports whether the anchor occurs in text with its window at offset.
func (a *Anchor) MatchesAt(text string, offset int) bool {
	start := offset - int(a.WindowOffset)
	switch {
	case start < 0:
		return false
	case a.IgnoreCase:
		return lex.HasPrefixFold(text[start:], a.Literal)
	}
	return strings.HasPrefix(text[start:], a.Literal)
}
