package stdioproxy

import (
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	// warningInterval is the minimum time between two warnings of one category.
	warningInterval = time.Minute
	// logQueueSize is the number of unwritten lines above which new lines are dropped.
	logQueueSize = 64
	// logFlushTimeout limits how long close waits for queued lines to be written.
	logFlushTimeout = 250 * time.Millisecond
)

// logger writes messages asynchronously. Some clients never read a server's standard error, and a
// synchronous write to that full pipe would block the call.
type logger struct {
	// lines is the queue of unwritten lines. An empty string stops the writer, which then closes done.
	lines chan string
	done  chan struct{}

	mu sync.Mutex
	// lastWarningTimes is keyed by category.
	lastWarningTimes map[string]time.Time
}

func newLogger(stderr io.Writer) *logger {
	l := &logger{lines: make(chan string, logQueueSize), done: make(chan struct{}), lastWarningTimes: map[string]time.Time{}}
	go func() {
		defer close(l.done)
		for line := <-l.lines; line != ""; line = <-l.lines {
			_, _ = io.WriteString(stderr, line)
		}
	}()
	return l
}

func (l *logger) printf(format string, args ...any) {
	l.enqueueLine("mcptap: " + fmt.Sprintf(format, args...) + "\n")
}

// logWarning logs err, unless a warning of the same category was logged within warningInterval.
func (l *logger) logWarning(category string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.lastWarningTimes[category]) >= warningInterval {
		l.lastWarningTimes[category] = time.Now()
		l.printf("%v", err)
	}
}

func (l *logger) enqueueLine(line string) {
	select {
	case l.lines <- line:
	default:
	}
}

func (l *logger) close() {
	l.enqueueLine("")
	select {
	case <-l.done:
	case <-time.After(logFlushTimeout):
	}
}
