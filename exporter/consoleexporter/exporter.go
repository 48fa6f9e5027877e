package consoleexporter

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/plog"
)

const (
	// maxPendingBytes is the size of unwritten output above which records are dropped.
	maxPendingBytes = 4 << 20
	// flushInterval is the delay before each write, which batches the lines of a burst.
	flushInterval = 20 * time.Millisecond
	// shutdownTimeout bounds the wait for unwritten output in Shutdown.
	shutdownTimeout = time.Second
)

// consoleExporter writes lines from a background goroutine. If output blocks, as a paused terminal or a full pipe
// does, it drops records instead of blocking the pipeline.
type consoleExporter struct {
	component.StartFunc
	output io.Writer

	mu           sync.Mutex
	pendingLines []byte
	// droppedCount is the number of records dropped since the last flush.
	droppedCount int
	// flushDone is nil while flushLoop is not running. flushLoop closes it on return.
	flushDone chan struct{}
}

func newConsoleExporter(output io.Writer) *consoleExporter { return &consoleExporter{output: output} }

func (*consoleExporter) Capabilities() consumer.Capabilities { return consumer.Capabilities{} }

func (e *consoleExporter) ConsumeLogs(_ context.Context, logs plog.Logs) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, resource := range logs.ResourceLogs().All() {
		for _, scope := range resource.ScopeLogs().All() {
			for _, record := range scope.LogRecords().All() {
				if len(e.pendingLines) > maxPendingBytes {
					e.droppedCount++
					continue
				}
				e.pendingLines = appendLine(e.pendingLines, resource.Resource(), record)
			}
		}
	}
	if e.flushDone == nil {
		e.flushDone = make(chan struct{})
		go e.flushLoop()
	}
	return nil
}

// flushLoop writes pendingLines every flushInterval, and returns when there are none.
func (e *consoleExporter) flushLoop() {
	var lines []byte
	for {
		time.Sleep(flushInterval)
		e.mu.Lock()
		emptyBuffer := lines[:0]
		lines = e.pendingLines
		e.pendingLines = emptyBuffer
		if e.droppedCount > 0 {
			lines = fmt.Appendf(lines, "(%d records not printed: output buffer exceeded %d MiB)\n", e.droppedCount, maxPendingBytes>>20)
			e.droppedCount = 0
		}
		if len(lines) == 0 {
			close(e.flushDone)
			e.flushDone = nil
			e.mu.Unlock()
			return
		}
		e.mu.Unlock()
		_, _ = e.output.Write(lines) // a console write error must not fail the pipeline
	}
}

func (e *consoleExporter) Shutdown(context.Context) error {
	e.mu.Lock()
	flushDone := e.flushDone
	e.mu.Unlock()
	if flushDone != nil {
		select {
		case <-flushDone:
		case <-time.After(shutdownTimeout):
		}
	}
	return nil
}
