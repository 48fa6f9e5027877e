// Package swar tests many bytes of a string at once: eight in a register ("SIMD within a register"), or a block of
// 64 with vector instructions.
//
// Vector code needs GOEXPERIMENT=simd, amd64 and AVX2. It is in files named *_simd.go, and each function in them has a
// portable equivalent with identical results. GODEBUG=cpu.avx2=off selects the portable code at run time.
package swar

import "unsafe"

// BlockBytes is the number of bytes that one uint64 mask describes. Bit i of a mask belongs to byte i of the block.
const BlockBytes = 64

// Block is the input of one mask.
type Block = [BlockBytes]byte

// LowBits and HighBits have the lowest and the highest bit of each byte set. LowBits*c repeats the byte c.
const (
	LowBits  = 0x0101010101010101
	HighBits = 0x8080808080808080
)

// Load64 returns the first eight bytes of text in little-endian order. It compiles to one load.
func Load64(text string) uint64 {
	_ = text[7]
	return uint64(text[0]) | uint64(text[1])<<8 | uint64(text[2])<<16 | uint64(text[3])<<24 |
		uint64(text[4])<<32 | uint64(text[5])<<40 | uint64(text[6])<<48 | uint64(text[7])<<56
}

// MatchAll returns a word with the high bit set in exactly those bytes of word that equal c.
func MatchAll(word uint64, c byte) uint64 {
	word ^= LowBits * uint64(c)
	return ^((word&^HighBits + (HighBits - LowBits)) | word) & HighBits
}

// MatchFirst is a faster MatchAll in which only the lowest set bit is reliable. It returns 0 if no byte equals c.
func MatchFirst(word uint64, c byte) uint64 {
	word ^= LowBits * uint64(c)
	return (word - LowBits) &^ word & HighBits
}

// GatherHighBits returns the high bit of each byte of word, as a mask of eight bits.
func GatherHighBits(word uint64) uint64 { return word & HighBits * 0x0002040810204081 >> 56 }

// ViewBytes returns text as bytes without a copy. The bytes must not be modified.
func ViewBytes(text string) []byte {
	return unsafe.Slice(unsafe.StringData(text), len(text)) //nolint:gosec // read-only view
}
