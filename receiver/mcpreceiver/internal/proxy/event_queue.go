package proxy

import (
	"sync"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

const (
	maxQueueBytes = 64 << 20
	// eventOverheadBytes is added to the size of each event, which also bounds their number.
	eventOverheadBytes = 1 << 10
	// maxBatchBytes keeps a batch well below the 4 MiB that OTLP servers accept by default.
	maxBatchBytes = 1 << 20
	// stallTimeout is the time without a finished batch after which the pipelines count as stalled.
	stallTimeout = time.Second
)

// queuedEvent is an element of an eventQueue.
type queuedEvent struct {
	// event is nil once takeBatch has returned it.
	event *event.Event
	// isCall is false for a notification and for server info.
	isCall bool
	// done is closed when the pipelines have accepted the event, or it is dropped.
	done chan struct{}
	next *queuedEvent
}

// eventBatch is the argument of one pipeline call.
type eventBatch struct {
	events       []*event.Event
	doneChannels []chan struct{}
	sizeBytes    int
}

// eventQueue holds events from their creation until the pipelines accept them. It is safe for concurrent use.
//
//	taken -> taken -> waiting -> waiting
//	         ^head               ^tail
type eventQueue struct {
	mu         sync.Mutex
	head, tail *queuedEvent
	// eventCount and sizeBytes include the batches that are taken and not finished.
	eventCount int
	sizeBytes  int
	// progressTime is when the last batch finished, or when the queue last ceased to be empty.
	progressTime time.Time
}

func newEventQueue() *eventQueue {
	sentinel := &queuedEvent{}
	return &eventQueue{head: sentinel, tail: sentinel}
}

func estimateEventBytes(e *event.Event) int {
	return eventOverheadBytes + len(e.Parameters) + len(e.Response) + len(e.UntruncatedResponse) + len(e.Error) +
		len(e.GetUnknownField("features"))
}

// addEvent returns false if the queue is full.
func (q *eventQueue) addEvent(e *event.Event) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.sizeBytes >= maxQueueBytes {
		return false
	}
	if q.eventCount == 0 {
		q.progressTime = time.Now()
	}
	q.eventCount++
	q.sizeBytes += estimateEventBytes(e)
	q.tail.next = &queuedEvent{event: e, isCall: e.DurationMS != nil, done: make(chan struct{})}
	q.tail = q.tail.next
	return true
}

// getTail returns the last element added, as the argument for a later listCallsAfter.
func (q *eventQueue) getTail() *queuedEvent {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.tail
}

// listCallsAfter returns the done channels of the calls that were added after previous. It returns none while the
// pipelines are stalled, when a wait would only delay the client.
func (q *eventQueue) listCallsAfter(previous *queuedEvent) (doneChannels []chan struct{}) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if time.Since(q.progressTime) > stallTimeout {
		return nil
	}
	for element := previous.next; element != nil; element = element.next {
		if element.isCall {
			doneChannels = append(doneChannels, element.done)
		}
	}
	return doneChannels
}

func (q *eventQueue) hasWaitingEvents() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.head != q.tail
}

// takeBatch returns the oldest waiting events, or nil if there are none. The caller must call finishBatch.
func (q *eventQueue) takeBatch() *eventBatch {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.head == q.tail {
		return nil
	}
	batch := &eventBatch{}
	for q.head != q.tail && batch.sizeBytes < maxBatchBytes {
		q.head = q.head.next
		batch.events = append(batch.events, q.head.event)
		batch.doneChannels = append(batch.doneChannels, q.head.done)
		batch.sizeBytes += estimateEventBytes(q.head.event)
		q.head.event = nil
	}
	return batch
}

func (q *eventQueue) finishBatch(batch *eventBatch) {
	q.mu.Lock()
	q.eventCount -= len(batch.events)
	q.sizeBytes -= batch.sizeBytes
	q.progressTime = time.Now()
	q.mu.Unlock()
	for _, done := range batch.doneChannels {
		close(done)
	}
}

func (q *eventQueue) countEvents() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.eventCount
}
