package store

import (
	"cmp"
	"math"
	"slices"
)

// histogram counts durations in microseconds, rounded to two significant digits. Its bins are sorted by index.
type histogram []bin

type bin struct {
	// index is 100 times the decimal exponent, plus the two digits.
	index int64
	count int64
}

func computeBinIndex(microseconds int64) int64 {
	var exponent int64
	scale := int64(1)
	for (microseconds+scale/2)/scale >= 100 {
		scale *= 10
		exponent++
	}
	return 100*exponent + (microseconds+scale/2)/scale
}

// add adds the counts of other, which may be negative, and removes the bins that become empty.
func (h *histogram) add(other histogram) {
	bins := *h
	if len(bins) == 0 {
		*h = append(*h, other...)
		return
	}
	position := 0
	if len(other) > 0 {
		position, _ = slices.BinarySearchFunc(bins, other[0], func(a, b bin) int { return cmp.Compare(a.index, b.index) })
	}
	for _, added := range other {
		for position < len(bins) && bins[position].index < added.index {
			position++
		}
		if position == len(bins) || bins[position].index != added.index {
			bins = slices.Insert(bins, position, bin{index: added.index})
		}
		bins[position].count += added.count
		if bins[position].count == 0 {
			bins = slices.Delete(bins, position, position+1)
		}
	}
	*h = bins
}

// computePercentileMS returns the nearest-rank percentile in milliseconds, or nil if h is empty.
func (h histogram) computePercentileMS(percent int64) *float64 {
	var total int64
	for _, b := range h {
		total += b.count
	}
	remainingCount := (total*percent + 99) / 100
	for _, b := range h {
		remainingCount -= b.count
		if remainingCount <= 0 {
			return new(float64(b.index%100) * math.Pow10(int(b.index/100)) / 1000)
		}
	}
	return nil
}
