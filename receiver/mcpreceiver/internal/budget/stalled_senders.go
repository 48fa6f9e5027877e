package budget

import (
	"errors"
	"io"
	"net/http"
	"time"
)

// A sender is stalled once it is stallTimeout behind minBytesPerSecond.
const (
	stallTimeout      = time.Second
	minBytesPerSecond = 128 << 10
)

// ErrStalled reports that a request was evicted to admit another.
var ErrStalled = errors.New("the body arrived too slowly while the receiver's memory budget was full; retry later")

// IsBudgetError reports whether err is ErrExhausted or ErrStalled.
func IsBudgetError(err error) bool { return errors.Is(err, ErrExhausted) || errors.Is(err, ErrStalled) }

// WatchBody returns a reader of body, the request body of w. If its sender stalls while another request needs the
// memory of r, the reader returns ErrStalled. The handler must call Release before it returns.
func (r *Reservation) WatchBody(w http.ResponseWriter, body io.ReadCloser) io.ReadCloser {
	r.budget.mu.Lock()
	defer r.budget.mu.Unlock()
	r.stallTime = time.Now().Add(stallTimeout)
	r.interruptRead = func() { _ = http.NewResponseController(w).SetReadDeadline(time.Now()) }
	r.budget.receiving[r] = struct{}{}
	return &watchedBody{ReadCloser: body, reservation: r}
}

type watchedBody struct {
	io.ReadCloser
	reservation *Reservation
	// isAtEOF prevents another read, which fails once the server has closed the body to send a response.
	isAtEOF bool
}

func (w *watchedBody) Read(buffer []byte) (int, error) {
	if w.isAtEOF {
		return 0, io.EOF
	}
	n, err := w.ReadCloser.Read(buffer)
	r := w.reservation
	r.budget.mu.Lock()
	defer r.budget.mu.Unlock()
	if r.isEvicted {
		return 0, ErrStalled
	}
	if err != nil {
		w.isAtEOF = errors.Is(err, io.EOF)
		delete(r.budget.receiving, r)
		return n, err
	}
	now := time.Now()
	credit := r.stallTime.Sub(now) + time.Duration(n)*time.Second/minBytesPerSecond
	r.stallTime = now.Add(min(credit, stallTimeout))
	return n, nil
}

// evictStalledSenders evicts stalled senders other than requester until at most targetBytes are in use, and
// reports whether it reached targetBytes.
func (b *Budget) evictStalledSenders(targetBytes int, requester *Reservation) bool {
	if b.usedBytes <= targetBytes {
		return true
	}
	now := time.Now()
	for r := range b.receiving {
		if r == requester || r.stallTime.After(now) {
			continue
		}
		r.isEvicted = true
		r.interruptRead()
		r.releaseLocked()
		if b.usedBytes <= targetBytes {
			return true
		}
	}
	return false
}
