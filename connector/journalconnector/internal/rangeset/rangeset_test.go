package rangeset

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOperationsMatchModel(t *testing.T) {
	const universe = 64
	random := rand.New(rand.NewPCG(1, 2))
	var set Set
	var model [universe]bool
	for range 3000 {
		isUnion := random.IntN(2) == 0
		ranges := make([]Range, random.IntN(4))
		for index := range ranges {
			start := random.Uint64N(universe)
			ranges[index] = Range{Start: start, End: min(start+random.Uint64N(9), universe)}
			for sequence := start; sequence < ranges[index].End; sequence++ {
				model[sequence] = isUnion
			}
		}
		if isUnion {
			set = set.Union(ranges...)
		} else {
			set = set.Subtract(ranges...)
		}
		var count uint64
		for sequence := range uint64(universe) {
			require.Equal(t, model[sequence], set.Contains(sequence))
			require.Equal(t, count, set.ClipTo(sequence).Count())
			if model[sequence] {
				require.Equal(t, sequence, set.GetElement(count))
				count++
			}
		}
		for index := 1; index < len(set); index++ {
			require.Less(t, set[index-1].End, set[index].Start)
		}
	}
}
