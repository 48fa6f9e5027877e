package delivery

import (
	"errors"
	"math/rand/v2"
	"time"

	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/deadletter"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/itemlog"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/rangeset"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/scheduler"
)

const (
	// diskRetryInterval is the delay after a failed read of the journal or write of a dead letter.
	diskRetryInterval = time.Second
	// maxRejectedRanges is the number of ranges of unstored dead letters at which the pipeline pauses.
	// It keeps the pending set within the cursor file.
	maxRejectedRanges = 400
)

// pause is the wait before the next step of a sendLoop. The zero pause is no wait.
type pause struct {
	// delay is unlimited if it is 0 and canWakeEarly is set.
	delay time.Duration
	// canWakeEarly means that new items end the wait.
	canWakeEarly bool
	// isBatching means that the wait only lets a batch fill, so a shutdown continues with the next step.
	isBatching bool
}

// sendLoop sends to one pipeline, with one request in flight.
type sendLoop struct {
	*destination
	dispatcher *Dispatcher
	draining   <-chan struct{}
	cache      *batchCache
	reader     *itemlog.Reader
	scheduler  *scheduler.Scheduler
	// rejected holds the items that stay in the journal until they are stored as dead letters.
	rejected rangeset.Set
	// nextDeadLetterTime is the earliest time for another attempt to store them.
	nextDeadLetterTime time.Time
	// failingSince is the time of the first failure after the last success, or zero.
	failingSince time.Time
	// wasFailureHTTP means that the pipeline made an HTTP request during its last failure.
	wasFailureHTTP bool
}

func newSendLoop(d *Dispatcher, target *destination, workers *signalWorkers) *sendLoop {
	return &sendLoop{
		destination: target, dispatcher: d, draining: workers.draining, cache: &workers.cache,
		reader:    d.log.NewReader(target.Signal, target.Name),
		scheduler: scheduler.New(d.options.MaxBatchBytes, d.options.MaxRetryInterval, rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))),
	}
}

func (l *sendLoop) run() {
	for l.dispatcher.shutdown.loopCtx.Err() == nil {
		end := l.dispatcher.log.GetEnd(l.Signal)
		if !l.waitFor(l.runStep(end), end) {
			return
		}
	}
}

// waitFor reports whether the loop continues. end is the end of the journal before the last step.
func (l *sendLoop) waitFor(wait pause, end uint64) (shouldContinue bool) {
	var timeout <-chan time.Time
	var appended <-chan struct{}
	if wait.delay > 0 {
		timeout = time.After(wait.delay)
	}
	if wait.canWakeEarly {
		appended = l.dispatcher.log.WatchEnd(l.Signal, end)
	}
	if timeout == nil && appended == nil {
		return true
	}
	select {
	case <-timeout:
	case <-appended:
	case <-l.draining:
		return wait.isBatching || wait.canWakeEarly && l.dispatcher.log.GetEnd(l.Signal) > end
	}
	return true
}

// runStep makes at most one request, for items before end.
func (l *sendLoop) runStep(end uint64) pause {
	l.storeDeadLetters()
	pending := l.cursor.GetPending().ClipTo(end).Subtract(l.rejected...)
	switch {
	case len(l.rejected) >= maxRejectedRanges:
		return pause{delay: diskRetryInterval}
	case len(pending) == 0 && len(l.rejected) > 0:
		return pause{delay: diskRetryInterval, canWakeEarly: true}
	case len(pending) == 0:
		l.clearError()
		return pause{canWakeEarly: true}
	}
	batch, err := l.getBatch(l.scheduler.SelectRequest(pending), end)
	defer l.reader.Release()
	switch {
	case err != nil:
		l.sampledLogger.Error("Cannot read the journal; retrying", zap.Error(err))
		return pause{delay: diskRetryInterval}
	case batch.Kind == itemlog.Deliverable:
		return l.deliverBatch(batch)
	}
	l.skipBatch(batch.Batch)
	return pause{}
}

// getBatch returns the items of request. A healthy pipeline that requests all items up to end shares its batches.
func (l *sendLoop) getBatch(request scheduler.Request, end uint64) (*decodedBatch, error) {
	read := func(requested rangeset.Range) (*decodedBatch, error) {
		return l.readBatch(requested, request.MaxBytes, end)
	}
	isUnrestricted := request.Range.End == end && request.MaxBytes == l.dispatcher.options.MaxBatchBytes
	if !isUnrestricted || l.scheduler.HasSuspects() {
		return read(request.Range)
	}
	batch, err := l.cache.getOrRead(request.Range, read)
	if err == nil {
		l.reader.MovePast(batch.Batch)
	}
	return batch, err
}

func (l *sendLoop) readBatch(requested rangeset.Range, maxBytes int, end uint64) (*decodedBatch, error) {
	readTime := time.Now()
	encoded, err := l.reader.Read(requested, maxBytes)
	if err != nil {
		return nil, err
	}
	batch := &decodedBatch{Batch: encoded, readTime: readTime, isNewest: encoded.Range.End == end}
	batch.items, batch.decodeErr = l.Signal.Decode(encoded.Payloads...)
	batch.Payloads = nil // a request that hangs must not retain both forms
	return batch, nil
}

func (l *sendLoop) skipBatch(batch itemlog.Batch) {
	if batch.Kind == itemlog.Foreign {
		l.cursor.Remove(batch.Range)
		return
	}
	droppedCount := l.dropItems(DropCorrupt, batch.Range)
	if droppedCount > 0 {
		l.sampledLogger.Error("Skipping items whose records in the journal are damaged", zap.Int64("items", droppedCount))
	}
}

func (l *sendLoop) deliverBatch(batch *decodedBatch) pause {
	isHTTP, err := sendBatch(l.dispatcher.shutdown.requestCtx, l.Pipeline, batch)
	switch {
	case err != nil && l.dispatcher.shutdown.requestCtx.Err() != nil:
		return pause{}
	case err != nil:
		return l.handleFailure(batch.Batch, err, isHTTP)
	}
	l.handleSuccess(batch.Batch, isHTTP)
	if !batch.isNewest || l.scheduler.HasSuspects() {
		return pause{}
	}
	// The pipelines that shared batch wake together, and so share the next one too.
	return pause{delay: l.dispatcher.options.FlushInterval - time.Since(batch.readTime), isBatching: true}
}

func (l *sendLoop) handleSuccess(batch itemlog.Batch, isHTTP bool) {
	l.cursor.Remove(batch.Range)
	l.updateActivity(func(activity *Activity) { activity.DeliveredCount += int64(batch.Range.Count()) })
	if l.wasFailureHTTP && !isHTTP {
		// A processor or the exporter skipped all items, which does not show that the destination is up.
		return
	}
	now := time.Now()
	l.scheduler.ReportSuccess(batch.Range, now)
	l.updateActivity(func(activity *Activity) { activity.LastSuccessTime = now })
	if !l.failingSince.IsZero() {
		l.sampledLogger.Info("The pipeline accepts data again", zap.Duration("failure_duration", now.Sub(l.failingSince)))
		l.failingSince = time.Time{}
	}
}

func (l *sendLoop) handleFailure(batch itemlog.Batch, err error, isHTTP bool) pause {
	l.wasFailureHTTP = isHTTP
	now := time.Now()
	description := describeError(err)
	l.updateActivity(func(activity *Activity) {
		activity.FailedRequestCount++
		activity.LastError = description
		activity.LastErrorTime = now
	})
	if l.failingSince.IsZero() {
		l.failingSince = now
	}
	l.sampledLogger.Warn("The pipeline failed; its data stays in the journal and is retried", zap.String("error", description))
	if !isHTTP && isResourceError(err) {
		return pause{delay: l.scheduler.ReportBackpressure(batch.PayloadBytes).Delay}
	}
	outcome := l.scheduler.ReportFailure(batch.Range, batch.PayloadBytes, parseRetryAfter(err), now)
	if outcome.IsRejected {
		l.rejected = l.rejected.Union(batch.Range)
	}
	return pause{delay: outcome.Delay, canWakeEarly: outcome.CanWakeEarly}
}

// clearError marks a pipeline as healthy whose last failure concerned items that are no longer pending.
func (l *sendLoop) clearError() {
	if l.failingSince.IsZero() {
		return
	}
	l.failingSince = time.Time{}
	l.updateActivity(func(activity *Activity) {
		activity.LastError = ""
		activity.LastErrorTime = time.Time{}
	})
}

// storeDeadLetters moves the rejected items from the journal to the dead-letter file, while it has space.
func (l *sendLoop) storeDeadLetters() {
	for len(l.rejected) > 0 && l.dispatcher.shutdown.loopCtx.Err() == nil && time.Now().After(l.nextDeadLetterTime) {
		item := rangeset.NewSingle(l.rejected[0].Start)
		if err := l.storeDeadLetter(item); err != nil {
			l.sampledLogger.Error("Cannot store a dead letter, so the item stays in the journal; replay or move the file",
				zap.String("path", l.deadLetters.GetPath()), zap.Error(err))
			l.nextDeadLetterTime = time.Now().Add(diskRetryInterval)
			return
		}
		l.rejected = l.rejected.Subtract(item)
	}
}

func (l *sendLoop) storeDeadLetter(item rangeset.Range) error {
	batch, err := l.reader.Read(item, 0)
	defer l.reader.Release()
	if err != nil {
		return err
	}
	if batch.Kind == itemlog.Deliverable {
		err = l.deadLetters.Append(batch.Payloads[0])
	}
	switch {
	case batch.Kind != itemlog.Deliverable || errors.Is(err, deadletter.ErrUndecodable):
		l.skipBatch(batch)
		return nil
	case err != nil:
		return err
	}
	l.cursor.Remove(item)
	l.updateActivity(func(activity *Activity) { activity.DeadLetteredCount++ })
	l.sampledLogger.Error("The pipeline rejects an item while it accepts others; stored the item as a dead letter",
		zap.String("path", l.deadLetters.GetPath()), zap.String("error", l.getActivity().LastError))
	return nil
}
