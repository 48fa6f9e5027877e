//go:build !goexperiment.simd || !amd64

package swar

func (s *ByteSet) matchBytes(block string) uint64 { return s.matchBytesPortable(block) }

func findBytePair(text string, i int, first, last byte, distance int) int {
	return findBytePairPortable(text, i, first, last, distance)
}
