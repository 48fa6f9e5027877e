package known

import (
	"hash/maphash"
	"slices"
)

// maxUnindexedSpellings is the number of spellings up to which a linear search is faster than a hash table.
const maxUnindexedSpellings = 8

var spellingSeed = maphash.MakeSeed()

// A spellingIndex finds a string in a list of distinct spellings. It is a hash table with linear probing, whose slots
// hold a position in the list plus one, or 0. It is empty while the list is short.
type spellingIndex []int32

// findSpelling returns the position of spelling in spellings, or -1.
func (x spellingIndex) findSpelling(spellings []string, spelling string) int {
	if len(x) == 0 {
		return slices.Index(spellings, spelling)
	}
	return int(*x.findSlot(spellings, spelling)) - 1
}

// findSlot returns the slot of spelling, or the empty slot in which it belongs.
func (x spellingIndex) findSlot(spellings []string, spelling string) *int32 {
	i := maphash.String(spellingSeed, spelling) % uint64(len(x))
	for x[i] != 0 && spellings[x[i]-1] != spelling {
		i = (i + 1) % uint64(len(x))
	}
	return &x[i]
}

// addLast returns x with the last of spellings added.
func (x spellingIndex) addLast(spellings []string) spellingIndex {
	if len(spellings) <= maxUnindexedSpellings {
		return x
	}
	position := len(spellings) - 1
	if len(x) < 2*len(spellings) {
		x = make(spellingIndex, 4*len(spellings))
		position = 0
	}
	for ; position < len(spellings); position++ {
		*x.findSlot(spellings, spellings[position]) = int32(position + 1)
	}
	return x
}
