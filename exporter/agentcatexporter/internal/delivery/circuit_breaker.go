package delivery

import "time"

const (
	// circuitOpenThreshold is the number of consecutive failed requests that opens the circuit breaker.
	circuitOpenThreshold = 100
	// probeInterval is the minimum time between requests while the circuit breaker is open.
	probeInterval = 250 * time.Millisecond
)

// circuitBreaker limits the request rate during an outage, regardless of the number of queued events.
type circuitBreaker struct {
	consecutiveFailureCount int
	// nextRequestTime is the earliest start time of the next request.
	nextRequestTime time.Time
}

func (b *circuitBreaker) isOpen() bool { return b.consecutiveFailureCount >= circuitOpenThreshold }

func (b *circuitBreaker) recordStart(now time.Time) {
	if b.isOpen() {
		b.pauseUntil(now.Add(probeInterval))
	}
}

func (b *circuitBreaker) recordSuccess() { b.consecutiveFailureCount = 0 }

func (b *circuitBreaker) recordFailure(failure *requestError, now time.Time) {
	b.consecutiveFailureCount++
	if failure.isRateLimit() || b.isOpen() {
		b.pauseUntil(now.Add(failure.retryAfter))
	}
}

func (b *circuitBreaker) pauseUntil(resumeTime time.Time) {
	if resumeTime.After(b.nextRequestTime) {
		b.nextRequestTime = resumeTime
	}
}
