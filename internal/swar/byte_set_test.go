package swar

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestByteSetAgreesWithByteLoop(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		var isMember [256]bool
		for range random.IntN(1 << random.IntN(10)) {
			isMember[random.IntN(len(isMember))] = true
		}
		set := NewByteSet(&isMember)
		text := make([]byte, random.IntN(3*BlockBytes))
		for i := range text {
			text[i] = byte(random.Uint32())
		}
		offset := random.IntN(len(text) + 1)
		block := text[offset:min(len(text), offset+BlockBytes)]
		var expected uint64
		for i, c := range block {
			if isMember[c] {
				expected |= 1 << i
			}
		}
		require.Equal(t, expected, set.MatchBlock(string(text), offset))
		require.Equal(t, expected, set.matchBytesPortable(string(block)))

		expectedOffset := slices.IndexFunc(text, func(c byte) bool { return isMember[c] })
		if expectedOffset < 0 {
			expectedOffset = len(text)
		}
		require.Equal(t, expectedOffset, set.FindMember(string(text), 0))
	}
}

func TestFindRuns(t *testing.T) {
	const mask = 0xff7f3f1f0f070301
	expected := ^uint64(0)
	for length := range uint(9) {
		require.Equal(t, expected, FindRuns(mask, length), length)
		expected &= mask >> length
	}
	require.Equal(t, uint64(0x10000), FindRunsOf16(0xffff7fff))
}
