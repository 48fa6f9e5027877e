//go:build goexperiment.simd && amd64

package swar

import (
	"math/bits"
	"simd/archsimd"
)

// HasAVX2 is true if the vector code can run on this CPU.
var HasAVX2 = archsimd.X86.AVX2()

// LoadBlock returns the two halves of block.
func LoadBlock(block *Block) (low, high archsimd.Uint8x32) {
	return archsimd.LoadUint8x32(block[:32]), archsimd.LoadUint8x32(block[32:])
}

// JoinMasks returns the mask of a block from those of its halves.
func JoinMasks(low, high archsimd.Mask8x32) uint64 {
	return uint64(low.ToBits()) | uint64(high.ToBits())<<32
}

// rowBits maps the high four bits of a byte to its bit in a row of a ByteSet.
var rowBits = [32]uint8{1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128}

// matchBytes loads the start and the end of block, which overlap if it is short, so that it reads nothing outside.
func (s *ByteSet) matchBytes(block string) (members uint64) {
	data := ViewBytes(block)
	switch size := uint(len(data)); {
	case !HasAVX2 || size < minVectorBytes:
		return s.matchBytesPortable(block)
	case size < 32:
		ends := s.matchVector(archsimd.Uint8x32{}.SetLo(archsimd.LoadUint8x16(data)).SetHi(archsimd.LoadUint8x16(data[size-16:])))
		members = ends&0xffff | ends>>16<<((size-16)%BlockBytes)
	default:
		members = s.matchVector(archsimd.LoadUint8x32(data)) | s.matchVector(archsimd.LoadUint8x32(data[size-32:]))<<((size-32)%BlockBytes)
	}
	archsimd.ClearAVXUpperBits()
	return members
}

// matchVector selects a row by the low four bits of each byte, and a bit by the high four. A negative index selects 0.
func (s *ByteSet) matchVector(v archsimd.Uint8x32) uint64 {
	asciiRow := archsimd.LoadUint8x32Array(&s.asciiRows).PermuteOrZeroGrouped(v.BitsToInt8())
	nonASCIIRow := archsimd.LoadUint8x32Array(&s.nonASCIIRows).PermuteOrZeroGrouped(v.Xor(archsimd.BroadcastUint8x32(0x80)).BitsToInt8())
	highBits := v.ReshapeToUint16s().ShiftAllRight(4).ReshapeToUint8s().And(archsimd.BroadcastUint8x32(15))
	bit := archsimd.LoadUint8x32Array(&rowBits).PermuteOrZeroGrouped(highBits.BitsToInt8())
	return uint64(asciiRow.Or(nonASCIIRow).And(bit).Equal(bit).ToBits())
}

func findBytePair(text string, i int, first, last byte, distance int) int {
	lastBlock := len(text) - distance - 32
	if !HasAVX2 || lastBlock < 0 {
		return findBytePairPortable(text, i, first, last, distance)
	}
	data := ViewBytes(text)
	for ; i < lastBlock+32; i += 32 {
		block := min(i, lastBlock)
		caseBits := archsimd.BroadcastUint8x32(caseBit)
		isFirst := archsimd.LoadUint8x32(data[block:]).Or(caseBits).Equal(archsimd.BroadcastUint8x32(first))
		isLast := archsimd.LoadUint8x32(data[block+distance:]).Or(caseBits).Equal(archsimd.BroadcastUint8x32(last))
		matches := isFirst.And(isLast).ToBits() >> (i - block)
		archsimd.ClearAVXUpperBits()
		if matches != 0 {
			return i + bits.TrailingZeros32(matches)
		}
	}
	return -1
}
