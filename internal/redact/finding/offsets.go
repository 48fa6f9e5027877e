package finding

import (
	"cmp"
	"slices"
	"strings"
)

// ShiftSpans adds offset to the spans from index from on, which were found in a substring.
func (l *List) ShiftSpans(from, offset int) {
	for i := from; i < len(l.spans); i++ {
		l.spans[i].Start += int32(offset)
		l.spans[i].End += int32(offset)
	}
}

// EncodeQuotes applies encoder to the quotes around the markers from index from on.
func (l *List) EncodeQuotes(from int, encoder *strings.Replacer) {
	for i := from; i < len(l.spans); i++ {
		span := &l.spans[i]
		if span.quoteIndex == 0 {
			continue
		}
		encoded := encoder.Replace(l.quotes[span.quoteIndex])
		index := slices.Index(l.quotes, encoded)
		if index < 0 {
			index = len(l.quotes)
			l.quotes = append(l.quotes, encoded)
		}
		span.quoteIndex = uint16(index)
	}
}

// MergeSpans sorts the spans from index from on, and joins those that overlap. A union keeps the rule
// of its first and longest span or, among equal ranges, the rule with the highest precedence.
func (l *List) MergeSpans(from int) {
	spans := l.spans[from:]
	if len(spans) < 2 {
		return
	}
	slices.SortFunc(spans, func(a, b Span) int {
		if a.Start != b.Start {
			return int(a.Start - b.Start)
		}
		return cmp.Or(int(b.End-a.End), a.Rule.getPrecedence()-b.Rule.getPrecedence())
	})
	last := 0
	for _, next := range spans[1:] {
		if next.Start >= spans[last].End {
			last++
			spans[last] = next
		} else if next.End > spans[last].End {
			spans[last].End = next.End
		}
	}
	l.spans = l.spans[:from+last+1]
}

// CollapseSpans replaces the spans from index from on, of which there must be one, with the single span
// [start, end). It has the rule of the first span and the secrets of all.
func (l *List) CollapseSpans(from, start, end int) {
	l.MergeSpans(from)
	collapsed := Span{Start: int32(start), End: int32(end), Rule: l.spans[from].Rule}
	for _, span := range slices.Backward(l.spans[from:]) {
		for index := span.detailIndex; index != 0; index = l.details[index].next {
			linked := l.details[index]
			linked.next = collapsed.detailIndex
			collapsed.detailIndex = uint32(len(l.details))
			l.details = append(l.details, linked)
		}
	}
	l.spans = append(l.spans[:from], collapsed)
}
