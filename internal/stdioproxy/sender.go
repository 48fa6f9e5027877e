package stdioproxy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/retry"
	"github.com/otelcolmcp/otelcol-mcp/internal/stdioproxy/activity"
	"github.com/otelcolmcp/otelcol-mcp/internal/stdioproxy/spool"
)

const (
	// batchDelay is how long the sender collects events for one request.
	batchDelay = 200 * time.Millisecond
	// idleScanInterval is how often an idle sender scans the spool for segments of killed processes.
	idleScanInterval = 5 * time.Second
	// flushTimeout limits the final delivery: the TypeScript SDK's client allows 2 s from EOF to exit.
	flushTimeout = 1500 * time.Millisecond
	// maxFlushRounds limits how many times flushTimeout applies while the delivery makes progress.
	maxFlushRounds = 8
	// maxEncodedNameBytes is more than the size of a server's name as a JSON string.
	maxEncodedNameBytes = 2 << 10
)

// retryPolicy yields a first delay of at most 250 ms, which doubles up to 4 s. Jitter subtracts up to
// a quarter; each interval is the midpoint of that range.
var retryPolicy = retry.Policy{
	InitialInterval:     250 * time.Millisecond * 7 / 8,
	MaxInterval:         4 * time.Second * 7 / 8,
	Multiplier:          2,
	RandomizationFactor: 1.0 / 7,
}

// payloadKeys are the members to remove, in order, from an event that is too large or too deeply nested.
var payloadKeys = []string{"response", "parameters", "features", "error"}

// sender delivers events from the spool to the collector in a background goroutine.
type sender struct {
	spool    *spool.Spool
	client   *collectorClient
	log      *logger
	activity activity.Tracker

	// lineAppended wakes the idle goroutine.
	lineAppended chan struct{}
	// closing is closed to request the final delivery. done is closed when the goroutine has returned.
	closing, done chan struct{}
	// cancel aborts the request in flight.
	cancel context.CancelFunc
	// acceptedRequestCount is the number of requests that the collector has accepted.
	acceptedRequestCount atomic.Int64
}

func startSender(client *collectorClient, log *logger) *sender {
	ctx, cancel := context.WithCancel(context.Background())
	s := &sender{
		spool: spool.New(spool.Config{
			Destination: client.config.FormatDestination(),
			OnWarning:   func(err error) { log.logWarning("spool", err) },
			OnDrop:      func(err error) { log.printf("%v", err) },
		}),
		client:       client,
		log:          log,
		lineAppended: make(chan struct{}, 1),
		closing:      make(chan struct{}),
		done:         make(chan struct{}),
		cancel:       cancel,
	}
	go s.run(ctx)
	return s
}

// enqueueLine returns after line has been appended to the spool.
func (s *sender) enqueueLine(line []byte) {
	s.spool.Append(line)
	select {
	case s.lineAppended <- struct{}{}:
	default:
	}
}

// close runs the final delivery. Undelivered events stay in the spool for the next process.
func (s *sender) close(isTerminationRequested func() bool) {
	close(s.closing)
	s.waitForFlush(isTerminationRequested)
	s.cancel()
	<-s.done
	lostCount := s.spool.Close()
	s.activity.Flush()
	if lostCount > 0 {
		s.log.printf("lost %d events that could not be written to the spool or delivered to the collector", lostCount)
	}
}

func (s *sender) waitForFlush(isTerminationRequested func() bool) {
	for range maxFlushRounds {
		previousCount := s.acceptedRequestCount.Load()
		select {
		case <-s.done:
			return
		case <-time.After(flushTimeout):
		}
		if s.acceptedRequestCount.Load() == previousCount || isTerminationRequested() {
			return
		}
	}
}

func (s *sender) run(ctx context.Context) {
	defer close(s.done)
	backoff := retry.NewBackoff(retryPolicy)
	var wasFailing, isClosing bool
	for {
		err := s.spool.Drain(func(lines []byte) error { return s.deliverLines(ctx, lines) })
		s.logStateChange(err, wasFailing)
		wasFailing = err != nil
		switch {
		case isClosing:
			return
		case err != nil:
			isClosing = s.waitForClose(backoff.NextDelay(getRetryAfter(err)), nil)
		default:
			backoff.Reset()
			isClosing = s.waitForClose(idleScanInterval, s.lineAppended) || s.waitForClose(batchDelay, nil)
		}
	}
}

// waitForClose returns true when the sender is closing, and false after timeout or a receive from wakeup.
func (s *sender) waitForClose(timeout time.Duration, wakeup <-chan struct{}) bool {
	select {
	case <-s.closing:
		return true
	case <-wakeup:
	case <-time.After(timeout):
	}
	return false
}

func getRetryAfter(err error) time.Duration {
	statusErr, ok := errors.AsType[*statusError](err)
	if !ok {
		return 0
	}
	return statusErr.retryAfter
}

// logStateChange logs the first failed delivery and the first successful one after it.
func (s *sender) logStateChange(err error, wasFailing bool) {
	if errors.Is(err, context.Canceled) {
		err = errors.New("the flush at exit timed out")
	}
	destination := s.client.config.FormatDestination()
	switch {
	case err != nil && !wasFailing:
		s.log.printf("cannot deliver to the collector at %s: %v; events remain in the spool", destination, err)
	case err == nil && wasFailing:
		s.log.printf("resumed delivery to the collector at %s", destination)
	}
}

// deliverLines posts lines. If the collector rejects their content, it bisects them, so that only the
// rejected line is affected.
func (s *sender) deliverLines(ctx context.Context, lines []byte) error {
	err := s.client.postLines(ctx, lines)
	if err == nil {
		s.acceptedRequestCount.Add(1)
		s.markDelivered(lines)
		return nil
	}
	statusErr, ok := errors.AsType[*statusError](err)
	if !ok || !statusErr.isContentError() {
		return err
	}
	firstHalf, secondHalf := bisectLines(lines)
	if len(secondHalf) == 0 {
		return s.handleRejectedLine(ctx, lines, statusErr)
	}
	if err := s.deliverLines(ctx, firstHalf); err != nil {
		return err
	}
	return s.deliverLines(ctx, secondHalf)
}

// markDelivered updates the activity of the servers in lines, which other processes may have spooled.
func (s *sender) markDelivered(lines []byte) {
	for line := range bytes.Lines(lines) {
		_, rest, _ := bytes.Cut(line, []byte(`"server_name":`))
		name, _, err := rawjson.ParseAt(string(rest[:min(len(rest), maxEncodedNameBytes)]), 0)
		if err == nil {
			s.activity.MarkDelivered(name.Str())
		}
	}
}

// handleRejectedLine keeps line as a dead letter if the collector cannot accept it, and otherwise returns
// spool.ErrRejected to leave it in the spool.
func (s *sender) handleRejectedLine(ctx context.Context, line []byte, statusErr *statusError) error {
	object, parseErr := rawjson.Parse(string(line))
	if statusErr.statusCode == http.StatusBadRequest && object.Kind() == rawjson.Object {
		// The line is valid, so the cause is the configuration. For example, a TLS port responds to plain HTTP with 400.
		return fmt.Errorf("%w: %w", spool.ErrRejected, statusErr)
	}
	path, err := s.spool.WriteDeadLetter(line)
	if err != nil {
		return fmt.Errorf("%w: %w, and cannot keep a dead letter: %w", spool.ErrRejected, statusErr, err)
	}
	s.log.logWarning("dead_letter", fmt.Errorf("the collector rejected an event with %w; it is kept as a dead letter in %s", statusErr, path))
	if parseErr != nil || statusErr.statusCode == http.StatusRequestEntityTooLarge {
		return s.deliverWithoutPayloads(ctx, rawjson.Value(bytes.TrimSpace(line)))
	}
	return nil
}

// deliverWithoutPayloads removes one payload after another from a dead letter until the collector accepts
// it, so that the call is still counted.
func (s *sender) deliverWithoutPayloads(ctx context.Context, line rawjson.Value) error {
	for _, key := range payloadKeys {
		reducedLine := line.Without(key)
		if len(reducedLine) == len(line) {
			continue
		}
		line = reducedLine
		err := s.client.postLines(ctx, []byte(line+"\n"))
		statusErr, isStatus := errors.AsType[*statusError](err)
		if !isStatus || !statusErr.isContentError() {
			return err
		}
	}
	return nil
}

// bisectLines splits lines at a line boundary near the middle. secondHalf is empty if there is one line.
func bisectLines(lines []byte) (firstHalf, secondHalf []byte) {
	splitOffset := bytes.LastIndexByte(lines[:len(lines)/2], '\n') + 1
	if splitOffset == 0 {
		splitOffset = bytes.IndexByte(lines, '\n') + 1
	}
	return lines[:splitOffset], lines[splitOffset:]
}
