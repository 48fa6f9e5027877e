package known

import (
	"math/rand/v2"

	"github.com/otelcolmcp/otelcol-mcp/internal/swar"
)

// partMultiplier is random, so that no input can make the parts of its secrets collide.
var partMultiplier = rand.Uint64() | 1

// A partIndex locates every MinPartBytes bytes of a list of spellings. It is a hash table with linear probing that
// stores no keys, and so has a quarter of the size of a map.
type partIndex struct {
	slots []partLocation
	// spellingCount is the number of spellings that have been added.
	spellingCount int
}

// A partLocation is (spelling index + 1) * maxIndexedBytesPerSecret + offset. The zero value is an empty slot.
type partLocation uint32

func (l partLocation) getSpellingIndex() int { return int(l/maxIndexedBytesPerSecret) - 1 }

func (l partLocation) getOffset() int { return int(l % maxIndexedBytesPerSecret) }

func (x *partIndex) reset() {
	x.slots = x.slots[:0]
	x.spellingCount = 0
}

// findSlot returns the slot of the part that text starts with, or the empty slot in which it belongs.
func (x *partIndex) findSlot(spellings []string, text string) *partLocation {
	part := swar.Load64(text)
	for i := (part ^ part>>32) * partMultiplier >> 32 * uint64(len(x.slots)) >> 32; ; i++ {
		if i == uint64(len(x.slots)) {
			i = 0
		}
		location := x.slots[i]
		if location == 0 || swar.Load64(spellings[location.getSpellingIndex()][location.getOffset():]) == part {
			return &x.slots[i]
		}
	}
}

// addSpellings adds the spellings that are new since the last call. All of them together have indexedBytes.
func (x *partIndex) addSpellings(spellings []string, indexedBytes int) {
	if len(x.slots) < indexedBytes+indexedBytes/8 {
		x.slots = append(x.slots[:0], make([]partLocation, 3*indexedBytes/2)...)
		x.spellingCount = 0
	}
	for ; x.spellingCount < len(spellings); x.spellingCount++ {
		spelling := spellings[x.spellingCount]
		for offset := range min(len(spelling), maxIndexedBytesPerSecret) - MinPartBytes + 1 {
			if slot := x.findSlot(spellings, spelling[offset:]); *slot == 0 || offset == 0 {
				*slot = partLocation((x.spellingCount+1)*maxIndexedBytesPerSecret + offset)
			}
		}
	}
}
