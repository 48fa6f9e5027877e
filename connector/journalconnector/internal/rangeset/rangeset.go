// Package rangeset implements sets of sequence numbers as sorted ranges.
package rangeset

import (
	"cmp"
	"math"
	"slices"
)

// Unbounded is the End of a Range that includes all future sequence numbers.
const Unbounded = math.MaxUint64

// Range is the half-open interval [Start, End).
type Range struct{ Start, End uint64 }

// NewSingle returns the Range that holds only sequence.
func NewSingle(sequence uint64) Range { return Range{Start: sequence, End: sequence + 1} }

// Count returns the number of elements.
func (r Range) Count() uint64 { return r.End - r.Start }

// Set holds sorted, non-empty ranges that neither overlap nor touch. Its methods never modify the receiver.
type Set []Range

// Union returns the elements that are in s or in one of ranges.
func (s Set) Union(ranges ...Range) Set {
	sorted := slices.Concat([]Range(s), ranges)
	slices.SortFunc(sorted, func(a, b Range) int { return cmp.Compare(a.Start, b.Start) })
	var union Set
	for _, r := range sorted {
		lastIndex := len(union) - 1
		switch {
		case r.Start >= r.End:
		case lastIndex >= 0 && r.Start <= union[lastIndex].End:
			union[lastIndex].End = max(union[lastIndex].End, r.End)
		default:
			union = append(union, r)
		}
	}
	return union
}

// Subtract returns the elements of s that are in none of ranges.
func (s Set) Subtract(ranges ...Range) Set {
	removed := Set{}.Union(ranges...)
	var difference Set
	for _, r := range s {
		for len(removed) > 0 && removed[0].Start < r.End {
			if removed[0].Start > r.Start {
				difference = append(difference, Range{Start: r.Start, End: removed[0].Start})
			}
			r.Start = max(r.Start, removed[0].End)
			if removed[0].End > r.End {
				break
			}
			removed = removed[1:]
		}
		if r.Start < r.End {
			difference = append(difference, r)
		}
	}
	return difference
}

// ClipTo returns the elements of s that are less than end.
func (s Set) ClipTo(end uint64) Set { return s.Subtract(Range{Start: end, End: Unbounded}) }

// Count returns the number of elements.
func (s Set) Count() uint64 {
	var count uint64
	for _, r := range s {
		count += r.Count()
	}
	return count
}

// Contains reports whether sequence is an element.
func (s Set) Contains(sequence uint64) bool {
	return slices.ContainsFunc(s, func(r Range) bool { return r.Start <= sequence && sequence < r.End })
}

// GetElement returns the element at index, in ascending order. index must be less than Count.
func (s Set) GetElement(index uint64) uint64 {
	for index >= s[0].Count() {
		index -= s[0].Count()
		s = s[1:]
	}
	return s[0].Start + index
}

// GetEnd returns the End of the last range, or 0 for the empty set.
func (s Set) GetEnd() uint64 {
	if len(s) == 0 {
		return 0
	}
	return s[len(s)-1].End
}
