package journal

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

// runGroup adds callerCount callers, of which all but the leader arrive after arrivalDelay. It returns the time
// until the fsync.
func runGroup(mu *sync.Mutex, group *syncGroup, callerCount int, arrivalDelay time.Duration) (commitDelay time.Duration) {
	mu.Lock()
	defer mu.Unlock()
	for range callerCount - 1 {
		time.AfterFunc(arrivalDelay, func() {
			mu.Lock()
			defer mu.Unlock()
			group.addCaller()
		})
	}
	startTime := time.Now()
	group.addCaller()
	group.runAsLeader(func() { commitDelay = time.Since(startTime) })
	return commitDelay
}

func TestSyncGroupCommitDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		group := newSyncGroup(&mu)
		group.expectedCallerCount = 3
		assert.Equal(t, maxCommitDelay/4, runGroup(&mu, group, 3, maxCommitDelay/4), "the last expected caller ends the wait")
		assert.Equal(t, maxCommitDelay, runGroup(&mu, group, 1, 0), "the other callers are still expected")
		assert.Zero(t, runGroup(&mu, group, 1, 0), "a sequential caller does not wait")
	})
}
