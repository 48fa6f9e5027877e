package retry

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestBackoff(t *testing.T) {
	backoff := NewBackoff(Policy{InitialInterval: time.Second, MaxInterval: 3 * time.Second, Multiplier: 2})
	assert.Equal(t, time.Second, backoff.NextDelay(0))
	assert.Equal(t, 2*time.Second, backoff.NextDelay(0))
	assert.Equal(t, 3*time.Second, backoff.NextDelay(0))
	assert.Equal(t, time.Minute, backoff.NextDelay(time.Minute))
	backoff.Reset()
	assert.Equal(t, time.Second, backoff.NextDelay(0))
}

func TestParseRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		formatDate := func(offset time.Duration) string { return time.Now().Add(offset).UTC().Format(http.TimeFormat) }
		for value, expected := range map[string]time.Duration{
			"":                           0,
			"soon":                       0,
			"-1":                         0,
			"1.5":                        1500 * time.Millisecond,
			"1e99":                       time.Minute,
			formatDate(30 * time.Second): 30 * time.Second,
			formatDate(time.Hour):        time.Minute,
			formatDate(-time.Hour):       0,
		} {
			assert.Equal(t, expected, ParseRetryAfter(http.Header{"Retry-After": {value}}, time.Minute), value)
		}
	})
}
