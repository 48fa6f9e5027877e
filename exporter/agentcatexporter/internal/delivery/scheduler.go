package delivery

import (
	"container/heap"
	"context"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/queue"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
	"github.com/otelcolmcp/otelcol-mcp/internal/retry"
)

const (
	readRetryInterval = time.Second
	// idleTimeout is the delay while no job is postponed. An append or a postponed job ends it early.
	idleTimeout = time.Hour
)

// job is a record that has been taken from the queue. While it is postponed, it holds neither a worker nor
// the record's data.
type job struct {
	record  journal.Record
	dueTime time.Time
	history attemptHistory
	// detector is nil before the first attempt, and backoff before the first retry.
	detector *poisonDetector
	backoff  *retry.Backoff
}

// jobHeap is a min-heap ordered by dueTime.
type jobHeap []*job

func (h jobHeap) Len() int           { return len(h) }
func (h jobHeap) Less(i, j int) bool { return h[i].dueTime.Before(h[j].dueTime) }
func (h jobHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *jobHeap) Push(j any)        { *h = append(*h, j.(*job)) }
func (h *jobHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// scheduler selects the next job from the queue's new records and the postponed jobs.
type scheduler struct {
	queue  *queue.Queue
	logger *zap.Logger
	// notifications has a capacity of one, and signals that a job may be available.
	notifications chan struct{}

	// waitMu is held by the one idle worker that waits for the next job. It guards timer and isRetryNext.
	waitMu      sync.Mutex
	timer       *time.Timer
	isRetryNext bool

	mu            sync.Mutex
	postponedJobs jobHeap
	breaker       circuitBreaker
}

func newScheduler(q *queue.Queue, logger *zap.Logger) *scheduler {
	return &scheduler{queue: q, logger: logger, notifications: make(chan struct{}, 1), timer: time.NewTimer(0)}
}

func (s *scheduler) notifyWorker() {
	select {
	case s.notifications <- struct{}{}:
	default:
	}
}

func (s *scheduler) postponeJob(j *job, dueTime time.Time) {
	j.record.Data = nil
	j.dueTime = dueTime
	s.mu.Lock()
	heap.Push(&s.postponedJobs, j)
	s.mu.Unlock()
	s.notifyWorker()
}

// recordResult updates the circuit breaker, and returns the previous number of consecutive failures.
func (s *scheduler) recordResult(failure *requestError) (previousFailureCount int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	previousFailureCount = s.breaker.consecutiveFailureCount
	if failure == nil {
		s.breaker.recordSuccess()
	} else {
		s.breaker.recordFailure(failure, time.Now())
	}
	return previousFailureCount
}

// hasDeliverableRecords reports whether the circuit breaker is closed and some record is not postponed.
func (s *scheduler) hasDeliverableRecords() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.queue.GetSize().Records > int64(len(s.postponedJobs)) && !s.breaker.isOpen()
}

// waitForJob returns nil when ctx ends. The job's data is nil if its record was removed while it was postponed.
func (s *scheduler) waitForJob(ctx context.Context) *job {
	s.waitMu.Lock()
	defer s.waitMu.Unlock()
	for ctx.Err() == nil {
		j, delay, err := s.selectJob(time.Now())
		if j != nil {
			return j
		}
		if err != nil {
			s.logger.Error("Cannot read the queue; retrying. If the error persists, check the disk and restart the collector", zap.Error(err))
			delay = readRetryInterval
		}
		s.timer.Reset(delay)
		select {
		case <-s.notifications:
		case <-s.timer.C:
		case <-ctx.Done():
		}
	}
	return nil
}

// selectJob returns the job to run now, or the delay until one is due. Retries and new records alternate.
func (s *scheduler) selectJob(now time.Time) (*job, time.Duration, error) {
	s.mu.Lock()
	breaker := s.breaker
	s.mu.Unlock()
	if breaker.nextRequestTime.After(now) {
		return nil, breaker.nextRequestTime.Sub(now), nil
	}
	var j *job
	var err error
	for attempt := 0; attempt < 2 && j == nil && err == nil; attempt++ {
		s.isRetryNext = !s.isRetryNext
		if s.isRetryNext {
			j, err = s.takeDueJob(now)
		} else {
			j, err = s.takeNewJob(breaker.isOpen())
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if j != nil && j.record.Data != nil {
		s.breaker.recordStart(now)
	}
	if len(s.postponedJobs) == 0 {
		return j, idleTimeout, err
	}
	return j, s.postponedJobs[0].dueTime.Sub(now), err
}

// takeNewJob takes the newest record while the circuit breaker is open. If a sequence of poison records
// opened it, the oldest record is likely to be another one.
func (s *scheduler) takeNewJob(isCircuitOpen bool) (*job, error) {
	takeRecord := s.queue.TakeOldest
	if isCircuitOpen {
		takeRecord = s.queue.TakeNewest
	}
	record, err := takeRecord()
	if record.Data == nil {
		return nil, err
	}
	return &job{record: record}, nil
}

func (s *scheduler) takeDueJob(now time.Time) (*job, error) {
	s.mu.Lock()
	if len(s.postponedJobs) == 0 || s.postponedJobs[0].dueTime.After(now) {
		s.mu.Unlock()
		return nil, nil
	}
	j := heap.Pop(&s.postponedJobs).(*job)
	s.mu.Unlock()
	data, err := s.queue.Read(j.record.ID)
	if err != nil {
		s.postponeJob(j, now.Add(readRetryInterval))
		return nil, err
	}
	j.record.Data = data
	return j, nil
}
