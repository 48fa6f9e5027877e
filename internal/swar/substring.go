package swar

import "math/bits"

// caseBit distinguishes the cases of an ASCII letter.
const caseBit = 0x20

// FindCandidate returns the first offset at or after start where text has the first and the last byte of substring,
// ignoring caseBit, or -1. The caller compares the rest. substring must not be empty.
func FindCandidate(text string, start int, substring string) int {
	return findBytePair(text, start, substring[0]|caseBit, substring[len(substring)-1]|caseBit, len(substring)-1)
}

func findBytePairPortable(text string, i int, first, last byte, distance int) int {
	for ; i+distance+8 <= len(text); i += 8 {
		firstDifferences := (Load64(text[i:]) | LowBits*caseBit) ^ LowBits*uint64(first)
		lastDifferences := (Load64(text[i+distance:]) | LowBits*caseBit) ^ LowBits*uint64(last)
		if matches := MatchFirst(firstDifferences|lastDifferences, 0); matches != 0 {
			return i + bits.TrailingZeros64(matches)/8
		}
	}
	for ; i+distance < len(text); i++ {
		if text[i]|caseBit == first && text[i+distance]|caseBit == last {
			return i
		}
	}
	return -1
}
