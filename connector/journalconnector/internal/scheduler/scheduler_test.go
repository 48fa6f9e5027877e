package scheduler

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/rangeset"
)

const (
	itemBytes     = 1000
	maxBatchItems = 900
	roundTripTime = 2 * time.Millisecond
	seedCount     = 5
)

// simulation runs a Scheduler against a model of a destination, in virtual time.
type simulation struct {
	scheduler *Scheduler
	random    *rand.Rand
	elapsed   time.Duration
	// isAvailable decides a request regardless of its content.
	isAvailable func(sent rangeset.Range) bool
	isInvalid   func(sequence uint64) bool
	retryAfter  time.Duration

	pending, rejected rangeset.Set
	end               uint64
	nextRequestTime   time.Duration
	canWakeEarly      bool
	requestCount      int
}

func newSimulation(seed uint64) *simulation {
	return &simulation{
		scheduler:   New(maxBatchItems*itemBytes, 5*time.Second, rand.New(rand.NewPCG(seed, 1))),
		random:      rand.New(rand.NewPCG(seed, 2)),
		isAvailable: func(rangeset.Range) bool { return true },
		isInvalid:   func(uint64) bool { return false },
	}
}

// forEachSeed runs test with a new simulation for each seed, until one fails.
func forEachSeed(t *testing.T, test func(*simulation)) {
	t.Helper()
	for seed := range uint64(seedCount) {
		test(newSimulation(seed))
		require.False(t, t.Failed(), "seed %d", seed)
	}
}

func (s *simulation) appendItems(count uint64) {
	s.pending = s.pending.Union(rangeset.Range{Start: s.end, End: s.end + count})
	s.end += count
	if s.canWakeEarly {
		s.nextRequestTime = s.elapsed
	}
}

func (s *simulation) runFor(duration time.Duration) {
	deadline := s.elapsed + duration
	for len(s.pending) > 0 && s.nextRequestTime < deadline {
		s.elapsed = max(s.elapsed, s.nextRequestTime) + roundTripTime
		s.sendRequest()
	}
	s.elapsed = max(s.elapsed, deadline)
}

// runWithTraffic appends itemCount items, one in each interval.
func (s *simulation) runWithTraffic(itemCount int, interval time.Duration) {
	for range itemCount {
		s.appendItems(1)
		s.runFor(interval)
	}
}

func (s *simulation) sendRequest() {
	s.requestCount++
	request := s.scheduler.SelectRequest(s.pending)
	sent := request.Range
	sent.End = min(sent.End, sent.Start+uint64(max(request.MaxBytes/itemBytes, 1)))
	isAccepted := s.isAvailable(sent)
	for sequence := sent.Start; sequence < sent.End; sequence++ {
		isAccepted = isAccepted && !s.isInvalid(sequence)
	}
	now := time.Unix(1, 0).Add(s.elapsed)
	var outcome Outcome
	if isAccepted {
		s.scheduler.ReportSuccess(sent, now)
	} else {
		outcome = s.scheduler.ReportFailure(sent, int(sent.Count())*itemBytes, s.retryAfter, now)
	}
	if outcome.IsRejected {
		s.rejected = s.rejected.Union(sent)
	}
	if isAccepted || outcome.IsRejected {
		s.pending = s.pending.Subtract(sent)
	}
	s.nextRequestTime = s.elapsed + outcome.Delay
	s.canWakeEarly = outcome.CanWakeEarly
}

func (s *simulation) countValid(items rangeset.Set) (count int) {
	for _, r := range items {
		for sequence := r.Start; sequence < r.End; sequence++ {
			if !s.isInvalid(sequence) {
				count++
			}
		}
	}
	return count
}

func TestOutageRejectsNothing(t *testing.T) {
	for _, itemCount := range []uint64{1, 2, 20, 100_000} {
		forEachSeed(t, func(s *simulation) {
			s.isAvailable = func(rangeset.Range) bool { return s.elapsed > time.Hour }
			s.appendItems(itemCount)
			s.runFor(time.Hour)
			assert.Less(t, s.requestCount, 800, "about one request in 5 s")
			s.runFor(10 * time.Second)
			assert.Empty(t, s.pending)
			assert.Empty(t, s.rejected)
		})
	}
}

func TestSingleSuccessDuringOutageRejectsNothing(t *testing.T) {
	for _, acceptedRequest := range []int{1, 2, 3, 5, 8, 13, 30, 60} {
		forEachSeed(t, func(s *simulation) {
			s.isAvailable = func(rangeset.Range) bool { return s.requestCount == acceptedRequest }
			s.appendItems(20)
			s.runFor(time.Hour)
			assert.Empty(t, s.rejected, "request %d succeeded", acceptedRequest)
		})
	}
}

func TestUnreliableDestinationRejectsNothing(t *testing.T) {
	models := map[string]func(*simulation) func(rangeset.Range) bool{
		"rate limit": func(s *simulation) func(rangeset.Range) bool {
			var nextTokenTime time.Duration
			return func(rangeset.Range) bool {
				hasToken := s.elapsed >= nextTokenTime
				if hasToken {
					nextTokenTime = s.elapsed + 300*time.Millisecond
				}
				return hasToken
			}
		},
		"size limit": func(*simulation) func(rangeset.Range) bool {
			return func(sent rangeset.Range) bool { return sent.Count() <= 7 }
		},
	}
	for _, failureRate := range []float64{0.1, 0.3, 0.5, 0.7} {
		models[fmt.Sprint("failure rate ", failureRate)] = func(s *simulation) func(rangeset.Range) bool {
			return func(rangeset.Range) bool { return s.random.Float64() >= failureRate }
		}
	}
	for _, period := range []int{2, 3, 5, 10} {
		models[fmt.Sprint("one success in ", period)] = func(s *simulation) func(rangeset.Range) bool {
			return func(rangeset.Range) bool { return s.requestCount%period == 0 }
		}
	}
	for _, period := range []time.Duration{50 * time.Millisecond, time.Second, 20 * time.Second} {
		models[fmt.Sprint("flapping every ", period)] = func(s *simulation) func(rangeset.Range) bool {
			return func(rangeset.Range) bool { return s.elapsed/period%2 == 1 }
		}
	}
	for name, newModel := range models {
		t.Run(name, func(t *testing.T) {
			forEachSeed(t, func(s *simulation) {
				s.isAvailable = newModel(s)
				s.appendItems(500)
				s.runWithTraffic(200, 20*time.Millisecond)
				s.runWithTraffic(50, time.Second)
				s.runFor(5 * time.Minute)
				assert.Empty(t, s.rejected)
				assert.Empty(t, s.pending)
			})
		})
	}
}

func TestSizeLimitWastesFewRequests(t *testing.T) {
	s := newSimulation(1)
	s.isAvailable = func(sent rangeset.Range) bool { return sent.Count() <= 100 }
	s.appendItems(100_000)
	s.runFor(time.Minute)
	assert.Empty(t, s.pending)
	assert.Less(t, s.requestCount, 2200, "1,000 requests are the minimum")
}

func TestInvalidItemIsRejectedWithoutFurtherTraffic(t *testing.T) {
	for _, test := range []struct{ itemCount, invalidIndex uint64 }{{2, 0}, {2, 1}, {3, 1}, {20, 0}, {20, 18}, {20, 19}, {5000, 2345}} {
		forEachSeed(t, func(s *simulation) {
			s.isInvalid = func(sequence uint64) bool { return sequence == test.invalidIndex }
			s.appendItems(test.itemCount)
			s.runFor(time.Second)
			assert.Zero(t, s.countValid(s.pending), "%+v", test)
			s.runFor(15 * time.Second)
			assert.Equal(t, rangeset.Set{rangeset.NewSingle(test.invalidIndex)}, s.rejected, "%+v", test)
		})
	}
}

func TestLoneInvalidItemWaitsForEvidence(t *testing.T) {
	forEachSeed(t, func(s *simulation) {
		s.isInvalid = func(sequence uint64) bool { return sequence == 0 }
		s.appendItems(1)
		s.runFor(time.Hour)
		assert.Empty(t, s.rejected)
		s.runWithTraffic(1, 100*time.Millisecond)
		assert.Zero(t, s.countValid(s.pending), "a later item is not delayed")
		s.runFor(15 * time.Second)
		assert.Equal(t, rangeset.Set{{Start: 0, End: 1}}, s.rejected)
	})
}

func TestRunOfInvalidItemsDoesNotDelayLaterItems(t *testing.T) {
	forEachSeed(t, func(s *simulation) {
		s.isInvalid = func(sequence uint64) bool { return sequence < 1000 }
		s.appendItems(1010)
		s.runFor(10 * time.Second)
		assert.Zero(t, s.countValid(s.pending))
		s.runFor(time.Hour)
		s.appendItems(5)
		s.runFor(20 * time.Second)
		assert.Zero(t, s.countValid(s.pending), "items that arrive during the backoff")
	})
}

func TestManyInvalidItemsBlockNothing(t *testing.T) {
	for name, isInvalid := range map[string]func(uint64) bool{
		"leading run":  func(sequence uint64) bool { return sequence < 290 },
		"two runs":     func(sequence uint64) bool { return sequence < 100 || 200 <= sequence && sequence < 300 },
		"every second": func(sequence uint64) bool { return sequence < 300 && sequence%2 == 0 },
		"every tenth":  func(sequence uint64) bool { return sequence < 300 && sequence%10 == 9 },
		"all":          func(sequence uint64) bool { return sequence < 300 },
	} {
		t.Run(name, func(t *testing.T) {
			forEachSeed(t, func(s *simulation) {
				s.isInvalid = isInvalid
				s.appendItems(300)
				s.runFor(time.Hour)
				assert.Zero(t, s.countValid(s.pending))
				s.runWithTraffic(200, 200*time.Millisecond)
				s.runFor(time.Minute)
				assert.Empty(t, s.pending)
				assert.Zero(t, s.countValid(s.rejected))
			})
		})
	}
}

func TestInvalidItemAtUnreliableDestination(t *testing.T) {
	forEachSeed(t, func(s *simulation) {
		s.isAvailable = func(rangeset.Range) bool { return s.random.Float64() >= 0.3 }
		s.isInvalid = func(sequence uint64) bool { return sequence%1000 == 3 }
		s.appendItems(3000)
		s.runFor(30 * time.Second)
		assert.Zero(t, s.countValid(s.pending))
		assert.Zero(t, s.countValid(s.rejected))
	})
}

func TestRetryAfterDelaysWithoutBisecting(t *testing.T) {
	s := newSimulation(1)
	s.retryAfter = 20 * time.Second
	s.isAvailable = func(rangeset.Range) bool { return s.elapsed > 30*time.Second }
	s.appendItems(maxBatchItems)
	s.runFor(time.Minute)
	assert.Empty(t, s.pending)
	assert.Equal(t, 3, s.requestCount)
}
