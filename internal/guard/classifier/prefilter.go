package classifier

import (
	"iter"
	"math/bits"
	"slices"
	"unicode"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard/prose"
	"github.com/otelcolmcp/otelcol-mcp/internal/swar"
)

// The prefilter is a second model, with a weight for each word and each pair of words. It reads raw JSON without allocating, and
// selects the few sentences of a result that need the full model.
const (
	prefilterBits = 18
	// PrefilterBuckets is the number of weights, over which words are hashed.
	PrefilterBuckets = 1 << prefilterBits
	// prefilterThreshold is the running sum of stored weights that selects a sentence.
	prefilterThreshold = 34
	// A text above largeTextBytes needs largeTextThreshold, which halves its candidates and loses a few weak ones.
	largeTextBytes     = 32 << 10
	largeTextThreshold = 44
	// caseBits lower-cases eight ASCII letters at once.
	caseBits = swar.LowBits * 0x20
)

// candidateFinder tracks the maximum sum of weights over a run of words, so that harmless words around an
// instruction do not hide it.
type candidateFinder struct {
	weights     *[PrefilterBuckets]byte
	threshold   int
	offsets     []int
	sum         int
	previousKey uint64
}

func (f *candidateFinder) addWord(offset int, key uint64) {
	if key == f.previousKey {
		return // a repetition is no further evidence
	}
	wordBucket, pairBucket := ComputeBuckets(f.previousKey, key)
	f.previousKey = key
	f.sum = max(f.sum+int(int8(f.weights[wordBucket]))+int(int8(f.weights[pairBucket])), 0)
	if f.sum >= f.threshold {
		f.offsets = append(f.offsets, offset)
		f.sum = 0
	}
}

// FindCandidates returns, in ascending order, an offset in each sentence of json that may be malicious.
func FindCandidates(json string) []int {
	finder := candidateFinder{weights: (*[PrefilterBuckets]byte)(modelFile[prefilterOffset:]), threshold: prefilterThreshold}
	if len(json) > largeTextBytes {
		finder.threshold = largeTextThreshold
	}
	for offset, key := range FindASCIIWords(json) {
		finder.addWord(offset, key)
	}
	finder.sum = 0
	for offset, key := range FindNonLatinLetters(json) {
		finder.addWord(offset, key)
	}
	slices.Sort(finder.offsets)
	return finder.offsets
}

// ComputeBuckets returns the indexes of the weights of a word, and of its pair with the previous word.
func ComputeBuckets(previousKey, key uint64) (wordBucket, pairBucket uint32) {
	const multiplier = 0x9e3779b97f4a7c15
	return uint32(key * multiplier >> (64 - prefilterBits)), uint32((bits.RotateLeft64(previousKey*multiplier, 32) + key) * multiplier >> (64 - prefilterBits))
}

var (
	asciiLetters    = newByteSet("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
	identifierBytes = newByteSet("0123456789_")
	backslashes     = newByteSet(`\`)
)

func newByteSet(members string) *swar.ByteSet {
	var isMember [256]bool
	for _, member := range []byte(members) {
		isMember[member] = true
	}
	return swar.NewByteSet(&isMember)
}

// FindASCIIWords yields the offset of each run of ASCII letters in json, and its first eight in lower case.
// It omits a run after a digit or an underscore, which belongs to a number or an identifier.
func FindASCIIWords(json string) iter.Seq2[int, uint64] {
	return func(yield func(offset int, key uint64) bool) {
		// Blocks overlap by eight bytes, so that the prefix of a word is within the block in which it starts.
		const stepBytes = swar.BlockBytes - 8
		var followsIdentifier, followsBackslash uint64
		for position := 0; position < len(json); position += stepBytes {
			backslashMask := backslashes.MatchBlock(json, position)
			letterMask := asciiLetters.MatchBlock(json, position) &^ (backslashMask<<1 | followsBackslash) // without the n of \n
			identifierMask := letterMask | identifierBytes.MatchBlock(json, position)
			for starts := letterMask &^ (identifierMask<<1 | followsIdentifier) & (1<<stepBytes - 1); starts != 0; starts &= starts - 1 {
				start := bits.TrailingZeros64(starts)
				length := bits.TrailingZeros64(^(letterMask >> start) | 1<<8)
				if !yield(position+start, (loadPrefix(json[position+start:])|caseBits)&(1<<(8*length)-1)) {
					return
				}
			}
			followsIdentifier = identifierMask >> (stepBytes - 1) & 1
			followsBackslash = backslashMask >> (stepBytes - 1) & 1
		}
	}
}

// loadPrefix is swar.Load64 for a text of any length.
func loadPrefix(text string) uint64 {
	if len(text) < 8 {
		text += "        "
	}
	return swar.Load64(text)
}

// FindNonLatinLetters yields the offset and the lower case of each letter of another script in json. Each counts as a word.
func FindNonLatinLetters(json string) iter.Seq2[int, uint64] {
	const firstGreekRune = 0x370
	return func(yield func(offset int, key uint64) bool) {
		for found := range prose.FindNonASCIIRunes(json) {
			if found.Rune >= firstGreekRune && unicode.IsLetter(found.Rune) && !yield(found.Start, uint64(unicode.ToLower(found.Rune))) {
				return
			}
		}
	}
}
