package fingerprint

import (
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// An index holds the most recently seen entries in memory. It is safe for concurrent use.
type index struct {
	*hasher
	// filter is nil while the index is empty.
	filter atomic.Pointer[anchorFilter]

	mu      sync.RWMutex
	entries *simplelru.LRU[entryKey, indexedEntry]
	// additionCount numbers the calls of addEntry.
	additionCount int
	origins       map[Fingerprint][]origin
	locators      map[uint32][]sharedLocator
}

type indexedEntry struct {
	entry
	// additionNumber is the additionCount at which the entry was last added.
	additionNumber int
}

// A sharedLocator is the locator of entryCount entries, which one fingerprint computation tests together.
type sharedLocator struct {
	locator
	entryCount int
}

func newIndex(key rootKey) *index {
	x := &index{hasher: newHasher(key), origins: map[Fingerprint][]origin{}, locators: map[uint32][]sharedLocator{}}
	x.entries, _ = simplelru.NewLRU(MaxSecrets, x.unlinkEntry) // fails only for a size below one
	return x
}

func (x *index) addEntry(e entry) {
	x.mu.Lock()
	defer x.mu.Unlock()
	isNew := !x.entries.Contains(e.entryKey)
	x.additionCount++
	x.entries.Add(e.entryKey, indexedEntry{e, x.additionCount})
	if !isNew {
		return
	}
	x.origins[e.fingerprint] = append(x.origins[e.fingerprint], e.origin)
	position := x.findLocator(e.locator)
	if position >= 0 {
		x.locators[e.anchor][position].entryCount++
		return
	}
	x.locators[e.anchor] = append(x.locators[e.anchor], sharedLocator{e.locator, 1})
	filter := x.filter.Load()
	if filter == nil || filter.anchorCount >= filterCapacity {
		x.rebuildFilter()
	} else {
		filter.addAnchor(e.locator)
	}
}

func (x *index) findLocator(target locator) int {
	return slices.IndexFunc(x.locators[target.anchor], func(shared sharedLocator) bool { return shared.locator == target })
}

func (x *index) rebuildFilter() {
	filter := new(anchorFilter)
	for _, locators := range x.locators {
		for _, shared := range locators {
			filter.addAnchor(shared.locator)
		}
	}
	x.filter.Store(filter)
}

// unlinkEntry removes an evicted entry from origins and locators.
func (x *index) unlinkEntry(_ entryKey, e indexedEntry) {
	x.origins[e.fingerprint] = slices.DeleteFunc(x.origins[e.fingerprint], func(other origin) bool { return other == e.origin })
	if len(x.origins[e.fingerprint]) == 0 {
		delete(x.origins, e.fingerprint)
	}
	x.locators[e.anchor][x.findLocator(e.locator)].entryCount--
	x.locators[e.anchor] = slices.DeleteFunc(x.locators[e.anchor], func(shared sharedLocator) bool { return shared.entryCount == 0 })
	if len(x.locators[e.anchor]) == 0 {
		delete(x.locators, e.anchor)
	}
}

// removeExpired removes the entries that were last seen before the Unix time cutoff.
func (x *index) removeExpired(cutoff int64) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for x.entries.Len() > 0 {
		_, oldest, _ := x.entries.GetOldest()
		if oldest.seenAt >= cutoff {
			return
		}
		x.entries.RemoveOldest()
	}
	x.filter.Store(nil)
}

// isFresh reports whether key was last added at or after the Unix time cutoff, and is far from eviction.
func (x *index) isFresh(key entryKey, cutoff int64) bool {
	x.mu.RLock()
	defer x.mu.RUnlock()
	e, found := x.entries.Peek(key)
	return found && e.seenAt >= cutoff && x.additionCount-e.additionNumber < MaxSecrets/2
}

// findOrigin returns the first origin of fingerprint that scope accepts.
func (x *index) findOrigin(fingerprint Fingerprint, scope *Scope) (found origin, ok bool) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	for _, candidate := range x.origins[fingerprint] {
		if scope.acceptsOrigin(candidate) {
			return candidate, true
		}
	}
	return origin{}, false
}

func (x *index) appendLocators(out []sharedLocator, anchor uint32) []sharedLocator {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return append(out, x.locators[anchor]...)
}

const (
	// workPerTextByte bounds the bytes that findSecrets hashes, which keeps it linear in repetitive text.
	workPerTextByte = 64
	// workPerCandidate is the fixed cost of one fingerprint, in hashed bytes.
	workPerCandidate = 128
)

// A search finds the remembered secrets in one text.
type search struct {
	*index
	scope *Scope
	text  string
	// skipsWholeText is true if only the proper substrings of text are to be found.
	skipsWholeText bool
	remainingWork  int
}

// findSecrets reports each substring of text whose fingerprint scope accepts, with its entry. Once its work limit is
// reached, it reports the rest of text, which cannot be verified, with a zero key.
func (s *search) findSecrets(report func(start, end int, key entryKey)) {
	filter := s.filter.Load()
	s.remainingWork = workPerTextByte*len(s.text) + 32*workPerCandidate
	for block := 0; filter != nil && block+anchorBytes <= len(s.text); block += blockWindows {
		for candidates := filter.findCandidates(s.text, block, s.anchorMultiplier); candidates != 0; candidates &= candidates - 1 {
			offset := block + bits.TrailingZeros64(candidates)
			if !s.verifyCandidate(offset, report) {
				report(max(0, offset-maxSecretBytes), len(s.text), entryKey{})
				return
			}
		}
	}
}

// verifyCandidate reports the secrets whose anchor is at offset. It returns false if the work limit prevents that.
func (s *search) verifyCandidate(offset int, report func(start, end int, key entryKey)) bool {
	var buffer [4]sharedLocator
	candidates := s.appendLocators(buffer[:0], computeAnchor(s.text[offset:], s.anchorMultiplier))
	if len(candidates) > 0 && s.remainingWork < 0 {
		return false
	}
	for _, candidate := range candidates {
		start := offset - int(candidate.offset)
		end := start + int(candidate.length)
		s.remainingWork--
		if start < 0 || end > len(s.text) || s.skipsWholeText && end-start == len(s.text) {
			continue
		}
		s.remainingWork -= end - start + workPerCandidate
		fingerprint := s.computeFingerprint(s.text[start:end])
		if known, isKnown := s.findOrigin(fingerprint, s.scope); isKnown {
			report(start, end, entryKey{fingerprint, known})
		}
	}
	return true
}
