package stdioproxy

import (
	"bytes"
	"io"
	"sync"
)

// clientWriter writes to the client. It inserts the injector's responses between the server's lines.
type clientWriter struct {
	// writeFailed is closed on the first write error.
	writeFailed chan struct{}

	mu          sync.Mutex
	destination io.Writer
	// err is the first write error. Later data is discarded.
	err error
	// isMidLine is true while the server's last line is incomplete.
	isMidLine bool
	// pendingLines holds inserted lines until isMidLine is false.
	pendingLines []byte
}

func newClientWriter(destination io.Writer) *clientWriter {
	return &clientWriter{destination: destination, writeFailed: make(chan struct{})}
}

// Write writes output of the server.
func (w *clientWriter) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.writeLocked(data)
	w.isMidLine = !bytes.HasSuffix(data, []byte("\n"))
	w.flushPendingLines()
	return len(data), w.err
}

// insertLine writes line at the next line boundary of the server's output.
func (w *clientWriter) insertLine(line []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pendingLines = append(w.pendingLines, line...)
	w.flushPendingLines()
}

func (w *clientWriter) flushPendingLines() {
	if !w.isMidLine && len(w.pendingLines) > 0 {
		w.writeLocked(w.pendingLines)
		w.pendingLines = nil
	}
}

func (w *clientWriter) writeLocked(data []byte) {
	if w.err != nil {
		return
	}
	_, w.err = w.destination.Write(data)
	if w.err != nil {
		close(w.writeFailed)
	}
}
