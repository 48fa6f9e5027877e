//go:build goexperiment.simd && amd64

package prefilter

import (
	"math/bits"
	"simd/archsimd"

	"github.com/otelcolmcp/otelcol-mcp/internal/swar"
)

const (
	// blockWindows is the number of offsets that probeBlock tests, and blockBytes the number of bytes that it reads.
	blockWindows = 32
	blockBytes   = blockWindows + 3
)

func (f *Filter) findNext(text string, start int) (int, AnchorID) {
	for ; swar.HasAVX2 && start+blockBytes <= len(text); start += blockWindows {
		for passed := f.probeBlock((*[blockBytes]byte)(swar.ViewBytes(text)[start:])); passed != 0; passed &= passed - 1 {
			offset := start + bits.TrailingZeros32(passed)
			if head := f.findAnchorAt(text, offset); head != 0 {
				return offset, head
			}
		}
	}
	return f.findNextPortable(text, start)
}

// probeBlock returns the result of probe for each offset of block. Lane j of vector k holds the window at offset 4j+k.
func (f *Filter) probeBlock(block *[blockBytes]byte) uint32 {
	const slotMask = 1<<slotBits - 1
	caseBits := archsimd.BroadcastUint8x32(caseFoldMask & 0xff)
	factor := archsimd.BroadcastUint32x8(hashFactor)
	var indexes [4][8]uint32
	for k := range indexes {
		archsimd.LoadUint8x32(block[k:]).Or(caseBits).ReshapeToUint32s().Mul(factor).ShiftAllRight(32 - slotBits).StoreArray(&indexes[k])
	}
	shiftMask := archsimd.BroadcastUint32x8(31)
	highBit := archsimd.BroadcastUint32x8(1 << 31)
	var passed archsimd.Uint32x8
	for k := range indexes {
		// There is no gather operation, so the slots are loaded one by one.
		lanes := &indexes[k]
		low := archsimd.Uint32x4{}.SetElem(0, f.slots[lanes[0]&slotMask]).SetElem(1, f.slots[lanes[1]&slotMask]).
			SetElem(2, f.slots[lanes[2]&slotMask]).SetElem(3, f.slots[lanes[3]&slotMask])
		high := archsimd.Uint32x4{}.SetElem(0, f.slots[lanes[4]&slotMask]).SetElem(1, f.slots[lanes[5]&slotMask]).
			SetElem(2, f.slots[lanes[6]&slotMask]).SetElem(3, f.slots[lanes[7]&slotMask])
		// The bit of the fourth byte moves to the top of its lane, and ends at the top of byte k.
		shifts := shiftMask.AndNot(archsimd.LoadUint8x32(block[k:]).ReshapeToUint32s().ShiftAllRight(24))
		passed = passed.ShiftAllRight(8).Or(archsimd.Uint32x8{}.SetLo(low).SetHi(high).ShiftLeft(shifts).And(highBit))
	}
	mask := passed.ReshapeToUint8s().BitsToInt8().Less(archsimd.Int8x32{}).ToBits()
	archsimd.ClearAVXUpperBits()
	return mask
}
