//go:build goexperiment.simd && amd64

package rawjson

import (
	"math/bits"
	"simd/archsimd"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/swar"
)

// Each function clears the upper halves of the vector registers before it returns or calls other code, because the
// compiler's SSE instructions are slow on some CPUs while those are in use.

func compareSpecialBytes(v archsimd.Uint8x32) archsimd.Mask8x32 {
	isControl := v.Min(archsimd.BroadcastUint8x32(' ' - 1)).Equal(v)
	return isControl.Or(v.Equal(archsimd.BroadcastUint8x32('"'))).Or(v.Equal(archsimd.BroadcastUint8x32('\\')))
}

func matchSpecialBytes(block *swar.Block) uint64 {
	if !swar.HasAVX2 {
		return matchSpecialBytesPortable(block)
	}
	low, high := swar.LoadBlock(block)
	special := swar.JoinMasks(compareSpecialBytes(low), compareSpecialBytes(high))
	archsimd.ClearAVXUpperBits()
	return special
}

func findSpecialByte(text string, i int) int {
	for ; swar.HasAVX2 && i+32 <= len(text); i += 32 {
		special := compareSpecialBytes(archsimd.LoadUint8x32(swar.ViewBytes(text)[i : i+32])).ToBits()
		archsimd.ClearAVXUpperBits()
		if special != 0 {
			return i + bits.TrailingZeros32(special)
		}
	}
	return findSpecialBytePortable(text, i)
}

func getBlock(text string, i int) *swar.Block { return (*swar.Block)(swar.ViewBytes(text)[i:]) }

func matchByte(low, high archsimd.Uint8x32, c byte) uint64 {
	repeated := archsimd.BroadcastUint8x32(c)
	return swar.JoinMasks(low.Equal(repeated), high.Equal(repeated))
}

// findEscapedBytes returns a bit for each byte of a block that follows an odd number of backslashes. carry is 1 if the
// first byte does, and nextCarry is 1 if the first byte of the next block does.
func findEscapedBytes(backslashes, carry uint64) (escaped, nextCarry uint64) {
	const evenBits = 0x5555555555555555
	backslashes &^= carry
	followers := backslashes<<1 | carry
	// Adding its first bit to a run clears the run. The runs that remain start at an even offset.
	oddStarts := backslashes &^ followers &^ evenBits
	evenRuns, nextCarry := bits.Add64(backslashes, oddStarts, 0)
	return (evenBits ^ evenRuns<<1) & followers, nextCarry
}

// skipValidContent returns the offset of the first special byte at or after text[i] that does not belong to a valid
// escape, or of some backslash before it that starts an escape. text[i] must not be inside an escape.
func skipValidContent(text string, i int) int {
	first := findSpecialByte(text, i)
	if !swar.HasAVX2 || getByte(text, first) != '\\' {
		return first
	}
	var carry uint64
	for i = first; i+swar.BlockBytes <= len(text); i += swar.BlockBytes {
		low, high := swar.LoadBlock(getBlock(text, i))
		special := swar.JoinMasks(compareSpecialBytes(low), compareSpecialBytes(high))
		backslashes := matchByte(low, high, '\\')
		frequentLetters := backslashes | matchByte(low, high, '"') | matchByte(low, high, 'n') | matchByte(low, high, 't')
		archsimd.ClearAVXUpperBits()
		var escaped uint64
		escaped, carry = findEscapedBytes(backslashes, carry)
		for stops := special&^backslashes&^escaped | escaped&^frequentLetters; stops != 0; stops &= stops - 1 {
			index := bits.TrailingZeros64(stops)
			if escaped>>index&1 == 0 {
				return i + index
			}
			if !isValidEscape(text[i+index-1:]) {
				return i + index - 1
			}
		}
	}
	return findSpecialBytePortable(text, i-int(carry))
}

func isValidEscape(text string) bool {
	_, isUnicodeEscape := parseUnicodeEscape(text)
	return isUnicodeEscape || unescapeTable[text[1]] != 0
}

func findStringEnd(text string, i int) int {
	for carry := uint64(0); swar.HasAVX2 && i+swar.BlockBytes <= len(text); i += swar.BlockBytes {
		low, high := swar.LoadBlock(getBlock(text, i))
		quotes := matchByte(low, high, '"')
		backslashes := matchByte(low, high, '\\')
		archsimd.ClearAVXUpperBits()
		var escaped uint64
		escaped, carry = findEscapedBytes(backslashes, carry)
		if quotes&^escaped != 0 {
			return i + bits.TrailingZeros64(quotes&^escaped) + 1
		}
		if quotes|carry == 0 {
			i += countBytesBeforeQuote(text[i+swar.BlockBytes:])
		}
	}
	return findStringEndPortable(text, i)
}

// countBytesBeforeQuote returns the length of text up to its first quote, without the backslashes before that. One
// IndexByte is faster than the block loops where quotes are rare, as in prose.
func countBytesBeforeQuote(text string) int {
	before, _, _ := strings.Cut(text, `"`)
	return len(strings.TrimRight(before, `\`))
}

func findContainerEnd(text string, start int) int {
	if !swar.HasAVX2 {
		return findContainerEndPortable(text, start)
	}
	var carry, inString uint64
	depth := 0
	for i := start; i < len(text); i += swar.BlockBytes {
		var block *swar.Block
		if i+swar.BlockBytes <= len(text) {
			block = getBlock(text, i)
		} else {
			block = new(swar.Block)
			copy(block[:], text[i:])
		}
		low, high := swar.LoadBlock(block)
		quotes := matchByte(low, high, '"')
		backslashes := matchByte(low, high, '\\')
		caseBit := archsimd.BroadcastUint8x32('{' - '[')
		opening := matchByte(low.Or(caseBit), high.Or(caseBit), '{')
		closing := matchByte(low.Or(caseBit), high.Or(caseBit), '}')
		archsimd.ClearAVXUpperBits()
		var escaped uint64
		escaped, carry = findEscapedBytes(backslashes, carry)
		inString = computePrefixParity(quotes&^escaped) ^ -(inString >> 63)
		for tokens := (opening | closing | backslashes) &^ inString; tokens != 0; tokens &= tokens - 1 {
			index := bits.TrailingZeros64(tokens)
			if backslashes>>index&1 != 0 {
				return findContainerEndPortable(text, start) // outside a string, a backslash escapes nothing
			}
			depth += 2*int(opening>>index&1) - 1
			if depth == 0 {
				return i + index + 1
			}
		}
		if quotes|carry == 0 && inString != 0 && i+swar.BlockBytes < len(text) {
			i += countBytesBeforeQuote(text[i+swar.BlockBytes:])
		}
	}
	return len(text)
}

// computePrefixParity returns a mask whose bit i is the XOR of the bits 0 to i of mask.
func computePrefixParity(mask uint64) uint64 {
	mask ^= mask << 1
	mask ^= mask << 2
	mask ^= mask << 4
	mask ^= mask << 8
	mask ^= mask << 16
	return mask ^ mask<<32
}
