package delivery

import (
	"context"
	"sync"
	"time"

	"go.opentelemetry.io/collector/config/configretry"
	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/queue"
	"github.com/otelcolmcp/otelcol-mcp/internal/retry"
)

const (
	// provisionalDelay is the time for which a provisional event waits for the other span of its call. The
	// OpenTelemetry SDKs export every 5 s.
	provisionalDelay = 6 * time.Second
	// mergePollInterval is the further delay while the merged event is being queued.
	mergePollInterval = 100 * time.Millisecond
	// drainTimeout is the time for which delivery continues at shutdown. The remaining records stay queued.
	drainTimeout      = 1500 * time.Millisecond
	drainPollInterval = 5 * time.Millisecond
)

// The reasons for a dead letter.
const (
	reasonRejected         = "rejected"
	reasonKeepsFailing     = "keeps_failing"
	reasonRetriesExhausted = "retries_exhausted"
	reasonUnreadable       = "unreadable"
)

// DispatcherSettings configures a Dispatcher.
type DispatcherSettings struct {
	Sender *Sender
	Queue  *queue.Queue
	Retry  configretry.BackOffConfig
	// ClaimProvisional is called before a provisional event is sent, and returns false to delay it.
	ClaimProvisional func(eventID string) bool
}

// Dispatcher sends the records of a queue, and removes each once it is delivered or dead-lettered.
type Dispatcher struct {
	settings  DispatcherSettings
	sender    *Sender
	scheduler *scheduler
	// startTime is when RunWorkers was called.
	startTime time.Time

	// detectorMu guards detectors and the history of each job.
	detectorMu sync.Mutex
	detectors  [operationCount]poisonDetector
}

// NewDispatcher returns a Dispatcher that is idle until RunWorkers is called.
func NewDispatcher(settings DispatcherSettings) *Dispatcher {
	return &Dispatcher{settings: settings, sender: settings.Sender, scheduler: newScheduler(settings.Queue, settings.Sender.Logger)}
}

// RunWorkers sends up to workerCount concurrent requests until ctx ends, which also cancels them.
func (d *Dispatcher) RunWorkers(ctx context.Context, workerCount int) {
	d.startTime = time.Now()
	var workers sync.WaitGroup
	for range workerCount {
		workers.Go(func() {
			for j := d.scheduler.waitForJob(ctx); j != nil; j = d.scheduler.waitForJob(ctx) {
				d.runJob(ctx, j)
			}
		})
	}
	workers.Wait()
}

// NotifyAppend must be called after each append to the queue.
func (d *Dispatcher) NotifyAppend() { d.scheduler.notifyWorker() }

// WaitForDrain waits until no record is deliverable, for at most drainTimeout.
func (d *Dispatcher) WaitForDrain(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, drainTimeout)
	defer cancel()
	for d.scheduler.hasDeliverableRecords() && ctx.Err() == nil {
		time.Sleep(drainPollInterval)
	}
}

func (d *Dispatcher) runJob(ctx context.Context, j *job) {
	if j.record.Data == nil {
		d.finishJob(j)
		return
	}
	item, isValid := DecodeItem(j.record.Data)
	if !isValid {
		d.deadLetterJob(j, item, reasonUnreadable, "the queued record has an invalid header")
		return
	}
	if item.Kind == Provisional && j.detector == nil && !d.claimProvisional(j, item) {
		return
	}
	j.detector = &d.detectors[getSendOperation(item)]
	d.detectorMu.Lock()
	j.detector.recordStart(&j.history, time.Now())
	d.detectorMu.Unlock()

	failure := d.sender.sendItem(ctx, item)
	if failure == nil {
		d.handleSuccess(j)
	} else if ctx.Err() == nil {
		d.handleFailure(j, item, failure)
	}
}

// claimProvisional reports whether a provisional item can be sent now. Otherwise it postpones j.
func (d *Dispatcher) claimProvisional(j *job, item Item) bool {
	now := time.Now()
	// After a restart the delay starts again, because the sender of the other span is still retrying.
	delay := max(item.QueuedTime.Sub(now), d.startTime.Sub(now)) + provisionalDelay
	wasPostponed := !j.dueTime.IsZero()
	if delay > 0 && !wasPostponed {
		d.scheduler.postponeJob(j, now.Add(min(delay, provisionalDelay)))
		return false
	}
	if !d.settings.ClaimProvisional(item.GetEventID()) {
		d.scheduler.postponeJob(j, now.Add(mergePollInterval))
		return false
	}
	// A merged event may have replaced the record between the read and the claim.
	if data, err := d.settings.Queue.Read(j.record.ID); data == nil && err == nil {
		return false
	}
	return true
}

func (d *Dispatcher) handleSuccess(j *job) {
	d.detectorMu.Lock()
	j.detector.recordSuccess(&j.history, time.Now())
	d.detectorMu.Unlock()
	d.finishJob(j)
	d.sender.Status.clearError(writeDeadLetter) // a record that still needs a dead letter sets it again
	if d.scheduler.recordResult(nil) >= minFailureCount {
		d.sender.Logger.Info("AgentCat API recovered; resuming delivery", d.getQueueSizeField())
	}
}

func (d *Dispatcher) handleFailure(j *job, item Item, failure *requestError) {
	d.scheduler.recordResult(failure)
	attempt := failedAttempt{requestError: failure, isRejection: d.sender.isRejection(failure), queuedTime: item.QueuedTime}
	d.detectorMu.Lock()
	attempt.endTime = time.Now()
	isPoison := j.detector.recordFailure(&j.history, attempt)
	d.detectorMu.Unlock()
	switch {
	case attempt.isRejection && (isPoison || d.hasExhaustedRetries(item)):
		d.deadLetterJob(j, item, reasonRejected, failure.Error())
	case isPoison:
		d.deadLetterJob(j, item, reasonKeepsFailing, failure.Error())
	case d.hasExhaustedRetries(item):
		d.deadLetterJob(j, item, reasonRetriesExhausted, failure.Error())
	default:
		d.sender.Metrics.countRetry(failure.getReason())
		d.sender.Logger.Warn("Cannot deliver to AgentCat; events stay queued and are retried", zap.Error(failure), d.getQueueSizeField())
		d.scheduler.postponeJob(j, attempt.endTime.Add(d.getBackoff(j).NextDelay(failure.retryAfter)))
	}
}

func (d *Dispatcher) hasExhaustedRetries(item Item) bool {
	maxElapsedTime := d.settings.Retry.MaxElapsedTime
	return !d.settings.Retry.Enabled || maxElapsedTime > 0 && time.Since(item.QueuedTime) > maxElapsedTime
}

func (d *Dispatcher) getBackoff(j *job) *retry.Backoff {
	if j.backoff == nil {
		config := d.settings.Retry
		j.backoff = retry.NewBackoff(retry.Policy{
			InitialInterval: config.InitialInterval, MaxInterval: config.MaxInterval,
			Multiplier: config.Multiplier, RandomizationFactor: config.RandomizationFactor,
		})
	}
	return j.backoff
}

// deadLetterJob removes the record only after its dead letter is durable.
func (d *Dispatcher) deadLetterJob(j *job, item Item, reason, cause string) {
	if err := d.sender.writeDeadLetter(item, reason, cause); err != nil {
		d.sender.Logger.Error("Cannot write the dead-letter file; the event stays queued", zap.Error(err), zap.String("file", d.sender.DeadLetters.GetPath()))
		d.scheduler.postponeJob(j, time.Now().Add(max(d.settings.Retry.MaxInterval, time.Second)))
		return
	}
	d.finishJob(j)
}

func (d *Dispatcher) finishJob(j *job) {
	if j.detector != nil {
		d.detectorMu.Lock()
		j.detector.recordRemoval(&j.history)
		d.detectorMu.Unlock()
	}
	if err := d.settings.Queue.Remove(j.record.ID); err != nil {
		d.sender.Logger.Warn("Cannot remove an event from the queue; it may be sent again after a restart", zap.Error(err))
	}
}

func (d *Dispatcher) getQueueSizeField() zap.Field {
	return zap.Int64("queued", d.settings.Queue.GetSize().Records)
}
