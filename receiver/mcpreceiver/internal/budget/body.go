package budget

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"
	"unsafe"
)

const (
	// requestOverheadBytes is the approximate memory of a connection, its goroutine and its headers.
	requestOverheadBytes = 32 << 10
	// initialBufferBytes is the first buffer for a body of unknown length.
	initialBufferBytes = 4 << 10

	// RefuseRequest stops reading after discardIdleTimeout without data, or after discardTimeout in total.
	discardIdleTimeout = 250 * time.Millisecond
	discardTimeout     = 5 * time.Second
)

// ReadRequestBody reads body until io.EOF or until it has more than maxBytes, and waits for memory as Resize does.
// length is the Content-Length, or -1 if unknown. isComplete is true if it reached io.EOF.
func (r *Reservation) ReadRequestBody(ctx context.Context, body io.Reader, length int64, maxBytes int) (text string, isComplete bool, err error) {
	return readUpTo(body, length, maxBytes, func(bytes int) error { return r.Resize(ctx, requestOverheadBytes+bytes) })
}

// ReadAvailable is ReadRequestBody without the wait. Without memory, it returns the incomplete text and no error.
func (r *Reservation) ReadAvailable(body io.Reader, length int64, maxBytes int) (text string, isComplete bool, err error) {
	text, isComplete, err = readUpTo(body, length, maxBytes, func(bytes int) error {
		if r.TryResize(bytes) {
			return nil
		}
		return ErrExhausted
	})
	if errors.Is(err, ErrExhausted) {
		return text, false, nil
	}
	return text, isComplete, err
}

// readUpTo calls reserve with the capacity of each buffer before it allocates the buffer.
func readUpTo(body io.Reader, length int64, maxBytes int, reserve func(bytes int) error) (text string, isComplete bool, err error) {
	var content []byte
	for len(content) <= maxBytes && err == nil {
		if len(content) == cap(content) {
			capacity := computeCapacity(len(content), length, maxBytes)
			if err = reserve(capacity); err != nil {
				break
			}
			content = append(make([]byte, 0, capacity), content...)
		}
		var n int
		n, err = body.Read(content[len(content):cap(content)])
		content = content[:len(content)+n]
	}
	text = unsafe.String(unsafe.SliceData(content), len(content)) //nolint:gosec // content is not modified afterwards
	if errors.Is(err, io.EOF) {
		return text, true, nil
	}
	return text, false, err
}

// computeCapacity returns the size of the next buffer. One extra byte lets the last Read return io.EOF.
func computeCapacity(readBytes int, length int64, maxBytes int) int {
	if length >= int64(readBytes) {
		return int(min(length, int64(maxBytes))) + 1
	}
	capacity := max(4*readBytes, initialBufferBytes)
	if capacity >= maxBytes {
		return maxBytes + 1
	}
	return capacity
}

// RefuseRequest calls writeResponse, which must set Content-Length, for the budget error cause, and closes the
// connection. It first discards the body while that keeps arriving, because most clients read a response only after
// they have sent the whole request.
func RefuseRequest(w http.ResponseWriter, r *http.Request, cause error, writeResponse func()) {
	w.Header().Set("Connection", "close")
	w.Header().Set("Retry-After", "1")
	writeResponse()
	if errors.Is(cause, ErrStalled) {
		return
	}
	controller := http.NewResponseController(w)
	err := controller.Flush()
	buffer := make([]byte, initialBufferBytes)
	for deadline := time.Now().Add(discardTimeout); err == nil && time.Now().Before(deadline); {
		_ = controller.SetReadDeadline(time.Now().Add(discardIdleTimeout))
		_, err = r.Body.Read(buffer)
	}
}
