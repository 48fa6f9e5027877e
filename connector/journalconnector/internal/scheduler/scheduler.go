// Package scheduler is the failure policy of one pipeline. From successes and failures alone, it selects the
// items of the next request and its delay, and decides when the destination has rejected an item.
//
// A failure halves the batch size. An item that fails alone becomes a suspect, and is left out of batches so
// that it blocks nothing. Each later request is drawn at random: a suspect, or other items. A destination that
// fails regardless of content, in any pattern, spreads its successes over both kinds, and one success of a
// suspect clears all evidence. A suspect is rejected when so many successes went to other items that chance
// cannot explain it. Without a success there is no evidence, so an outage rejects nothing.
package scheduler

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/rangeset"
	"github.com/otelcolmcp/otelcol-mcp/internal/retry"
)

const (
	maxSuspects = 32
	// suspectWeight is how much more often each suspect is drawn than other items, while the destination is up.
	suspectWeight = 3
	// immediateRoundCount is the number of rounds of draws that follow a success without a delay.
	immediateRoundCount = 4
	// instabilityPeriod is the time after a suspect's success during which every failure is followed by a delay.
	instabilityPeriod = 30 * time.Second
	// growthThreshold is the number of consecutive successes from which the batch size doubles.
	growthThreshold = 8
	// maxThrottleCount is the number of consecutive responses with Retry-After that do not count as failures.
	maxThrottleCount = 10

	// The backoff starts low and grows slowly, because a bisection is a run of failures too.
	initialRetryInterval = 10 * time.Millisecond
	retryMultiplier      = 1.25
	retryJitter          = 0.2
)

// Request selects a prefix of Range that has at most MaxBytes, or else one item.
type Request struct {
	Range    rangeset.Range
	MaxBytes int
}

// Outcome is what the caller must do after a request.
type Outcome struct {
	// IsRejected means that the item of the request must become a dead letter.
	IsRejected bool
	// Delay must pass before the next request.
	Delay time.Duration
	// CanWakeEarly means that new items end Delay, because only suspects are pending.
	CanWakeEarly bool
}

// draw describes the last Request.
type draw struct {
	isSuspect bool
	// isIdle means that only suspects were pending.
	isIdle bool
	// probability is the chance with which other items were drawn instead of a suspect.
	probability float64
	// pendingEnd is the end of the pending items.
	pendingEnd uint64
}

// Scheduler is not safe for concurrent use. Each ReportSuccess or ReportFailure applies to the last SelectRequest.
type Scheduler struct {
	random    *rand.Rand
	backoff   *retry.Backoff
	batchSize batchSize
	probes    probeSelector
	// suspects is in the order of their next attempts.
	suspects []suspect
	lastDraw draw

	// immediateDrawCount is the number of draws that may still follow a failure without a delay.
	immediateDrawCount int
	unstableUntil      time.Time
	throttleCount      int
	// failedEnd is the end of the last batch that failed. successCount counts the successes since then, and
	// returns to 0 when that batch is delivered.
	failedEnd    uint64
	successCount int
	// pendingEndAtSuccess is the end of the items that were pending at the last success.
	pendingEndAtSuccess uint64
}

// New returns a Scheduler for batches of at most maxBatchBytes, and delays of about maxRetryInterval at most.
func New(maxBatchBytes int, maxRetryInterval time.Duration, random *rand.Rand) *Scheduler {
	return &Scheduler{
		random:    random,
		batchSize: batchSize{limitBytes: maxBatchBytes, maxBytes: maxBatchBytes},
		probes:    probeSelector{random: random},
		backoff: retry.NewBackoff(retry.Policy{
			InitialInterval: min(initialRetryInterval, maxRetryInterval), MaxInterval: maxRetryInterval,
			Multiplier: retryMultiplier, RandomizationFactor: retryJitter,
		}),
	}
}

// SelectRequest returns the next request. pending must not be empty.
func (s *Scheduler) SelectRequest(pending rangeset.Set) Request {
	s.suspects = slices.DeleteFunc(s.suspects, func(item suspect) bool { return !pending.Contains(item.sequence) })
	s.lastDraw = draw{probability: 1, pendingEnd: pending.GetEnd()}
	return Request{Range: s.selectRange(pending), MaxBytes: s.batchSize.limitBytes}
}

func (s *Scheduler) selectRange(pending rangeset.Set) rangeset.Range {
	if len(s.suspects) == 0 {
		return s.probes.selectFirstRange(pending)
	}
	suspectRanges := make([]rangeset.Range, len(s.suspects))
	for index, item := range s.suspects {
		suspectRanges[index] = rangeset.NewSingle(item.sequence)
	}
	others := pending.Subtract(suspectRanges...)
	s.lastDraw.isIdle = len(others) == 0
	canAddSuspect := len(s.suspects) < maxSuspects
	switch {
	case s.lastDraw.isIdle || s.suspects[0].isSignificant():
		s.lastDraw.probability = 0
	case s.immediateDrawCount > 0 && canAddSuspect && s.probes.isOldestFailing:
		// Rejected items in a row become suspects together, and share the evidence.
		return s.probes.selectOldest(others)
	case s.immediateDrawCount > 0:
		s.immediateDrawCount--
		s.lastDraw.probability = 1 / float64(s.getRoundLength())
	case s.probes.shouldTryNewItem(others):
		return s.probes.selectNewItem(others)
	default:
		s.lastDraw.probability = 0.5
	}
	if s.random.Float64() < s.lastDraw.probability {
		return s.probes.selectProbe(others)
	}
	s.lastDraw.isSuspect = true
	s.probes.allowNewItem()
	return suspectRanges[0]
}

// getRoundLength returns the mean number of draws for one draw of other items, while the destination is up.
func (s *Scheduler) getRoundLength() int { return 1 + suspectWeight*len(s.suspects) }

// HasSuspects reports whether an item has failed alone and is still pending.
func (s *Scheduler) HasSuspects() bool { return len(s.suspects) > 0 }

// ReportSuccess records that the items of sent were delivered.
func (s *Scheduler) ReportSuccess(sent rangeset.Range, now time.Time) {
	s.backoff.Reset()
	s.throttleCount = 0
	if s.lastDraw.isSuspect {
		s.clearEvidence(now)
		return
	}
	s.batchSize.recordSuccess()
	s.probes.recordSuccess()
	s.pendingEndAtSuccess = s.lastDraw.pendingEnd
	s.successCount++
	if len(s.suspects) == 0 && sent.End >= s.failedEnd {
		s.successCount = 0
	}
	for index := range s.suspects {
		s.suspects[index].recordOtherSuccess(s.lastDraw.probability)
	}
	if len(s.suspects) > 0 && !now.Before(s.unstableUntil) {
		s.immediateDrawCount = immediateRoundCount * s.getRoundLength()
	}
}

// clearEvidence handles the success of a suspect, which shows that the destination's failures are transient.
func (s *Scheduler) clearEvidence(now time.Time) {
	s.suspects = s.suspects[1:]
	for index, item := range s.suspects {
		s.suspects[index] = newSuspect(item.sequence)
	}
	s.unstableUntil = now.Add(instabilityPeriod)
	s.immediateDrawCount = 0
	s.successCount = 0
	s.batchSize.reset()
	s.probes.isOldestFailing = false
}

// ReportFailure records that a request with the items of sent, of sentBytes, failed. retryAfter is the delay
// that the destination asked for, or 0.
func (s *Scheduler) ReportFailure(sent rangeset.Range, sentBytes int, retryAfter time.Duration, now time.Time) Outcome {
	if retryAfter > 0 && s.throttleCount < maxThrottleCount {
		s.throttleCount++
		return Outcome{Delay: s.backoff.NextDelay(retryAfter)}
	}
	if s.lastDraw.isSuspect {
		return s.recordSuspectFailure(retryAfter, now)
	}
	s.failedEnd = sent.End
	s.batchSize.recordFailure(sentBytes)
	if sent.Count() == 1 {
		s.probes.recordSingleFailure()
		if len(s.suspects) < maxSuspects {
			s.suspects = append(s.suspects, newSuspect(sent.Start))
		}
	}
	if s.immediateDrawCount > 0 && len(s.suspects) > 0 {
		return Outcome{Delay: retryAfter}
	}
	return Outcome{Delay: s.backoff.NextDelay(retryAfter)}
}

// ReportBackpressure records that the destination had no capacity for a request of sentBytes. That is no
// evidence against its items, but a smaller batch may fit.
func (s *Scheduler) ReportBackpressure(sentBytes int) Outcome {
	s.batchSize.recordFailure(sentBytes)
	return Outcome{Delay: s.backoff.NextDelay(0)}
}

func (s *Scheduler) recordSuspectFailure(retryAfter time.Duration, now time.Time) Outcome {
	item := s.suspects[0]
	isIdleEvidence := s.isIdleEvidence(item, now)
	item.recordFailure(isIdleEvidence)
	s.suspects = s.suspects[1:]
	if item.isRejected() {
		s.recordRejection()
		return Outcome{IsRejected: true, Delay: retryAfter}
	}
	s.suspects = append(s.suspects, item)

	next := s.suspects[0]
	isWithinIdleSweep := s.isIdleEvidence(next, now) && next.idleFailureCount < item.idleFailureCount
	isImmediateDraw := s.immediateDrawCount > 0 && !s.lastDraw.isIdle
	if next.isSignificant() || isWithinIdleSweep || isImmediateDraw {
		return Outcome{Delay: retryAfter}
	}
	return Outcome{Delay: s.backoff.NextDelay(retryAfter), CanWakeEarly: s.lastDraw.isIdle && retryAfter == 0}
}

// isIdleEvidence reports whether a failure counts against item although no other items are left for comparison.
// The destination must have been stable, and have accepted one request for each suspect while item was pending.
func (s *Scheduler) isIdleEvidence(item suspect, now time.Time) bool {
	hasEnoughSuccesses := s.successCount >= len(s.suspects) && item.sequence < s.pendingEndAtSuccess
	return s.lastDraw.isIdle && hasEnoughSuccesses && !now.Before(s.unstableUntil)
}

func (s *Scheduler) recordRejection() {
	s.successCount = max(s.successCount-1, 0)
	if len(s.suspects) == 0 {
		s.immediateDrawCount = 0
		s.backoff.Reset()
		s.batchSize.reset()
	}
}
