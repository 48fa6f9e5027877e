package journal

import (
	"sync"
	"time"
)

// maxCommitDelay bounds the time for which an fsync waits for further callers.
const maxCommitDelay = 2 * time.Millisecond

// syncGroup implements group commit: one caller, the leader, runs the fsync for all. The leader first waits for as
// many callers as were present at the end of the previous fsync, so sequential callers do not wait. Its methods and
// fields require the mutex of newSyncGroup.
type syncGroup struct {
	// finished is signalled when hasLeader becomes false.
	finished  *sync.Cond
	hasLeader bool
	// callerCount is the number of callers since the start of the last fsync.
	callerCount, expectedCallerCount int
	// complete is not nil while the leader waits. It is closed when callerCount reaches expectedCallerCount.
	complete chan struct{}
}

func newSyncGroup(mu *sync.Mutex) *syncGroup { return &syncGroup{finished: sync.NewCond(mu)} }

func (g *syncGroup) addCaller() {
	g.callerCount++
	if g.complete != nil && g.callerCount >= g.expectedCallerCount {
		close(g.complete)
		g.complete = nil
	}
}

// runAsLeader calls syncFile, and then wakes the other callers.
func (g *syncGroup) runAsLeader(syncFile func()) {
	g.hasLeader = true
	if g.callerCount < g.expectedCallerCount {
		g.waitForCallers()
	}
	g.expectedCallerCount = g.callerCount
	g.callerCount = 0
	syncFile()
	g.expectedCallerCount += g.callerCount
	g.hasLeader = false
	g.finished.Broadcast()
}

func (g *syncGroup) waitForCallers() {
	complete := make(chan struct{})
	g.complete = complete
	g.finished.L.Unlock()
	select {
	case <-complete:
	case <-time.After(maxCommitDelay):
	}
	g.finished.L.Lock()
	g.complete = nil
}
