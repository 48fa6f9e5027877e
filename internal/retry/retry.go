// Package retry computes the delay before a failed request is sent again.
package retry

import (
	"net/http"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v7"
)

// Policy is an exponential backoff with jitter. Its fields mean the same as in the Collector's retry_on_failure.
type Policy struct {
	InitialInterval     time.Duration
	MaxInterval         time.Duration
	Multiplier          float64
	RandomizationFactor float64
}

// Backoff returns growing delays for the consecutive failures of one operation. It is not safe for concurrent use.
type Backoff struct {
	exponential backoff.ExponentialBackOff
}

// NewBackoff returns a Backoff whose first delay is about policy.InitialInterval.
func NewBackoff(policy Policy) *Backoff {
	return &Backoff{exponential: backoff.ExponentialBackOff{
		InitialInterval:     policy.InitialInterval,
		MaxInterval:         policy.MaxInterval,
		Multiplier:          policy.Multiplier,
		RandomizationFactor: policy.RandomizationFactor,
	}}
}

// NextDelay records a failure and returns the delay before the next attempt, which is at least retryAfter.
func (b *Backoff) NextDelay(retryAfter time.Duration) time.Duration {
	return max(b.exponential.NextBackOff(), retryAfter)
}

// Reset records a success.
func (b *Backoff) Reset() { b.exponential.Reset() }

// ParseRetryAfter returns the delay that the Retry-After header asks for, in seconds or as a date, and at
// most maxDelay. It returns 0 for a header that is absent or invalid.
func ParseRetryAfter(header http.Header, maxDelay time.Duration) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, maxDelay.Seconds()) * float64(time.Second))
	}
	if date, err := http.ParseTime(value); err == nil {
		return min(max(time.Until(date), 0), maxDelay)
	}
	return 0
}
