package mcpreceiver

import (
	"sync/atomic"
	"time"
)

const (
	// shutdownGracePeriod limits the wait for open requests.
	shutdownGracePeriod = 2 * time.Second
	// drainTimeout limits the subsequent wait for the pipelines to consume the proxy's queued events.
	drainTimeout = 1500 * time.Millisecond
	// minDrainTimeout is the time for a receiver whose predecessors have used up drainTimeout.
	minDrainTimeout = 100 * time.Millisecond
)

// firstShutdownTime is the time of the first Shutdown since any receiver started, or nil. The Collector shuts
// receivers down one after another, so they share the timeouts.
var firstShutdownTime atomic.Pointer[time.Time]

type shutdownDeadlines struct{ grace, drain time.Time }

func newShutdownDeadlines(start time.Time) shutdownDeadlines {
	grace := start.Add(shutdownGracePeriod)
	remaining := time.Until(grace.Add(drainTimeout))
	return shutdownDeadlines{grace: grace, drain: time.Now().Add(max(remaining, minDrainTimeout))}
}

// getSharedShutdownDeadlines returns the deadlines that count from firstShutdownTime.
func getSharedShutdownDeadlines() shutdownDeadlines {
	start := time.Now()
	firstShutdownTime.CompareAndSwap(nil, &start)
	if first := firstShutdownTime.Load(); first != nil {
		return newShutdownDeadlines(*first)
	}
	return newShutdownDeadlines(start)
}
