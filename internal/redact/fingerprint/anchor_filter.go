package fingerprint

import (
	"encoding/binary"
	"math/bits"
	"sync/atomic"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/swar"
)

const (
	// wordIndexBits sizes the filter to fit a first-level cache. About 0.3% of windows pass it at MaxSecrets.
	wordIndexBits = 12
	// blockWindows is the number of windows that lie within one block.
	blockWindows = swar.BlockBytes - anchorBytes + 1
	// filterCapacity is the number of anchors, including evicted ones, at which a filter is rebuilt.
	filterCapacity = MaxSecrets * 3 / 2
)

// An anchorFilter is a Bloom filter with three bits of one word for each anchor. Readers take no lock; writers must be serialized.
type anchorFilter struct {
	// maxTailBytes is the largest tailBytes of any anchor. A window with a separator before that tail is not tested,
	// which excludes nine in ten windows of prose if the tail is empty.
	maxTailBytes atomic.Uint32
	words        [1 << wordIndexBits]atomic.Uint64
	anchorCount  int
}

// nonSeparators are all bytes except the white space and the quote, which separate the words of most text.
var nonSeparators = lex.NewSet(lex.SpaceChars + `"`).Complement().Vectorize()

// countTailBytes returns the number of bytes from the first separator in the first anchorBytes of text to their end.
func countTailBytes(text string) uint8 {
	return uint8(anchorBytes - bits.TrailingZeros64(^nonSeparators.MatchBlock(text[:anchorBytes], 0)))
}

func (f *anchorFilter) addAnchor(l locator) {
	f.maxTailBytes.Store(max(f.maxTailBytes.Load(), uint32(l.tailBytes)))
	f.words[l.anchor>>(32-wordIndexBits)].Or(selectBits(l.anchor))
	f.anchorCount++
}

// selectBits returns the bits of anchor in its word.
func selectBits(anchor uint32) uint64 {
	return 1<<(anchor>>2%64) | 1<<(anchor>>8%64) | 1<<(anchor>>14%64)
}

// findCandidates returns a bit for each of the blockWindows offsets from text[offset] on whose window passes the filter.
func (f *anchorFilter) findCandidates(text string, offset int, multiplier uint64) (candidates uint64) {
	windows := uint64(1)<<min(blockWindows, len(text)-offset-anchorBytes+1) - 1
	windows &= swar.FindRuns(nonSeparators.MatchBlock(text, offset), anchorBytes-uint(f.maxTailBytes.Load()))
	block := swar.ViewBytes(text)[offset:]
	for ; windows != 0; windows &= windows - 1 {
		index := bits.TrailingZeros64(windows)
		anchor := uint32(binary.LittleEndian.Uint64(block[index:index+anchorBytes]) * multiplier >> 32)
		if selectBits(anchor)&^f.words[anchor>>(32-wordIndexBits)].Load() == 0 {
			candidates |= 1 << index
		}
	}
	return candidates
}
