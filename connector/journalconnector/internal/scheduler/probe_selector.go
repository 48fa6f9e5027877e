package scheduler

import (
	"math"
	"math/rand/v2"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/rangeset"
)

const (
	// probeDivisor limits a probe to this fraction of the other items, so that enough remain for later draws.
	probeDivisor = 16
	// maxFragmentCount is the number of pending ranges from which a probe must not split a range.
	maxFragmentCount = 512
)

// position is where a probe is taken from.
type position int

const (
	newest position = iota
	// recent is a random item whose distance from the end is log-uniform.
	recent
	uniform
	oldest
	positionCount
)

// probeSelector selects the other items with which suspects are compared. It takes the oldest while they
// succeed. Otherwise it searches the backlog, so that no run of rejected items hides the valid ones behind it.
type probeSelector struct {
	random *rand.Rand
	// isOldestFailing means that the last request for the oldest item failed.
	isOldestFailing bool
	// searchPosition is used while isOldestFailing, and changes when it fails.
	searchPosition position
	lastPosition   position
	// triedEnd is the end of the items at the last selectNewItem.
	triedEnd uint64
	// isNewItemBlocked is true from selectNewItem until a suspect is drawn, so that steady traffic cannot starve them.
	isNewItemBlocked bool
}

func (p *probeSelector) selectFirstRange(pending rangeset.Set) rangeset.Range {
	p.lastPosition = oldest
	return pending[0]
}

func (p *probeSelector) selectOldest(others rangeset.Set) rangeset.Range {
	first := p.selectFirstRange(others)
	first.End = min(first.End, first.Start+max(others.Count()/probeDivisor, 1))
	return first
}

func (p *probeSelector) shouldTryNewItem(others rangeset.Set) bool {
	return p.isOldestFailing && !p.isNewItemBlocked && others.GetEnd() > p.triedEnd
}

func (p *probeSelector) selectNewItem(others rangeset.Set) rangeset.Range {
	p.triedEnd = others.GetEnd()
	p.isNewItemBlocked = true
	p.lastPosition = newest
	return rangeset.NewSingle(others.GetEnd() - 1)
}

func (p *probeSelector) allowNewItem() { p.isNewItemBlocked = false }

func (p *probeSelector) selectProbe(others rangeset.Set) rangeset.Range {
	if !p.isOldestFailing || p.searchPosition == oldest {
		return p.selectOldest(others)
	}
	p.lastPosition = p.searchPosition
	count := others.Count()
	distanceFromEnd := uint64(1)
	switch {
	case len(others) >= maxFragmentCount:
	case p.searchPosition == recent:
		distanceFromEnd = min(uint64(math.Pow(float64(count+1), p.random.Float64())), count)
	case p.searchPosition == uniform:
		distanceFromEnd += p.random.Uint64N(count)
	}
	return rangeset.NewSingle(others.GetElement(count - distanceFromEnd))
}

func (p *probeSelector) recordSuccess() {
	if p.lastPosition == oldest {
		p.isOldestFailing = false
		p.searchPosition = newest
	} else {
		p.searchPosition = p.lastPosition
	}
}

func (p *probeSelector) recordSingleFailure() {
	if p.lastPosition == oldest {
		p.isOldestFailing = true
	}
	if p.lastPosition == p.searchPosition {
		p.searchPosition = (p.searchPosition + 1) % positionCount
	}
}
