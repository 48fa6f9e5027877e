package delivery

import (
	"context"
	"sync"
	"time"
)

// shutdownSchedule ends delivery in two steps, so that a healthy pipeline's last request is not cancelled
// and sent again by the next run.
type shutdownSchedule struct {
	// loopCtx ends at half of the timeout. No request starts afterwards.
	loopCtx context.Context
	// requestCtx ends at the timeout, and cancels the requests in flight. It carries no client metadata.
	requestCtx context.Context
	// start begins the timeout, once. finish ends both contexts.
	start, finish func()
}

func newShutdownSchedule(timeout time.Duration) *shutdownSchedule {
	requestCtx, cancelRequests := context.WithCancel(context.Background())
	loopCtx, stopLoops := context.WithCancel(requestCtx)
	start := sync.OnceFunc(func() {
		time.AfterFunc(timeout/2, stopLoops)
		time.AfterFunc(timeout, cancelRequests)
	})
	return &shutdownSchedule{loopCtx: loopCtx, requestCtx: requestCtx, start: start, finish: cancelRequests}
}
