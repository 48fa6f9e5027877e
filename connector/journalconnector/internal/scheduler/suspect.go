package scheduler

const (
	// significanceLevel is the pValue from which the successes of other items are not attributed to chance.
	significanceLevel = 1e-6
	// minFailureCount keeps a valid item that failed by chance from being rejected along with invalid suspects.
	minFailureCount = 16
	// minIdleFailureCount rejects a suspect when too few other items exist to reach significanceLevel.
	// The backoff spreads that many failures over about 8 s.
	minIdleFailureCount = 24
)

// suspect is an item that failed alone, with the evidence against it.
type suspect struct {
	sequence uint64
	// pValue is the probability that a destination that ignores content gives all the observed successes to
	// other items.
	pValue float64
	// failureCount counts the failures since pValue fell below 1.
	failureCount int
	// idleFailureCount counts the failures since the last success for which isIdleEvidence held.
	idleFailureCount int
}

func newSuspect(sequence uint64) suspect { return suspect{sequence: sequence, pValue: 1} }

// recordOtherSuccess records the success of other items, which were drawn with probability.
func (s *suspect) recordOtherSuccess(probability float64) {
	s.pValue *= probability
	s.idleFailureCount = 0
}

func (s *suspect) recordFailure(isIdleEvidence bool) {
	if s.pValue < 1 {
		s.failureCount++
	}
	if isIdleEvidence {
		s.idleFailureCount++
	}
}

func (s *suspect) isSignificant() bool { return s.pValue <= significanceLevel }

func (s *suspect) isRejected() bool {
	return s.isSignificant() && s.failureCount >= minFailureCount || s.idleFailureCount >= minIdleFailureCount
}
