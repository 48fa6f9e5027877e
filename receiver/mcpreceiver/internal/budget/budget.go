// Package budget limits the memory of the message bodies that the receiver holds at one time.
package budget

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	// processLimitBytes admits two bodies of the default maximum size, and smaller ones beside them.
	processLimitBytes = 84 << 20

	// A reservation over smallBytes must leave 10% of the limit free, and one over mediumBytes 20%, so that
	// large bodies cannot exclude single events.
	smallBytes  = 64 << 10
	mediumBytes = 1 << 20

	// exemptBytes is the size up to which TryResize reserves nothing.
	exemptBytes = 32 << 10

	// Up to maxWaiterCount calls of Resize wait for memory, each for up to waitTimeout.
	maxWaiterCount = 256
	waitTimeout    = 2 * time.Second
	// pollInterval is needed because a sender becomes evictable with time, without any notification.
	pollInterval = 20 * time.Millisecond
)

// ErrExhausted reports that a reservation did not fit in the Budget.
var ErrExhausted = errors.New("the requests in progress fill the receiver's memory budget; retry later")

// Process is the Budget of all receivers, because they share the memory limit of the process.
var Process = New(processLimitBytes)

// Budget is safe for concurrent use.
type Budget struct {
	limitBytes int

	// mu guards the fields below and those of every Reservation.
	mu          sync.Mutex
	usedBytes   int
	waiterCount int
	// receiving holds the reservations whose request body is still arriving.
	receiving map[*Reservation]struct{}
}

// New returns a Budget of limitBytes.
func New(limitBytes int) *Budget {
	return &Budget{limitBytes: limitBytes, receiving: map[*Reservation]struct{}{}}
}

// Reservation is the share of one message in a Budget. It is safe for concurrent use.
type Reservation struct {
	budget *Budget
	bytes  int

	// stallTime is the time from which the sender counts as stalled, unless more bytes arrive.
	stallTime time.Time
	// interruptRead makes the pending read of the body fail.
	interruptRead func()
	isEvicted     bool
}

// NewReservation returns a Reservation of zero bytes. The caller must call Release.
func (b *Budget) NewReservation() *Reservation { return &Reservation{budget: b} }

// TryResize sets the size of r without waiting, and reports whether bytes fit.
func (r *Reservation) TryResize(bytes int) bool {
	if bytes <= exemptBytes {
		return true
	}
	r.budget.mu.Lock()
	defer r.budget.mu.Unlock()
	return r.resizeLocked(bytes)
}

// Resize sets the size of r. It returns ErrExhausted if bytes do not fit within waitTimeout.
func (r *Reservation) Resize(ctx context.Context, bytes int) error {
	b := r.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if r.resizeLocked(bytes) {
		return nil
	}
	if b.waiterCount >= maxWaiterCount {
		return ErrExhausted
	}
	b.waiterCount++
	defer func() { b.waiterCount-- }()
	for deadline := time.Now().Add(waitTimeout); r.canWait(ctx, deadline); {
		r.stallTime = time.Now().Add(stallTimeout) // the sender does not cause this delay
		b.mu.Unlock()
		time.Sleep(pollInterval)
		b.mu.Lock()
		if r.resizeLocked(bytes) {
			return nil
		}
	}
	return ErrExhausted
}

func (r *Reservation) canWait(ctx context.Context, deadline time.Time) bool {
	return ctx.Err() == nil && !r.isEvicted && time.Now().Before(deadline)
}

func (r *Reservation) resizeLocked(bytes int) bool {
	if r.isEvicted {
		return false
	}
	b := r.budget
	limitBytes := b.getLimitForSize(bytes)
	// A body that the configuration allows is admitted even if it exceeds the limit, with no other large body.
	bytes = min(bytes, limitBytes*3/4)
	growthBytes := bytes - r.bytes
	if growthBytes > 0 && !b.evictStalledSenders(limitBytes-growthBytes, r) {
		return false
	}
	b.usedBytes += growthBytes
	r.bytes = bytes
	return true
}

func (b *Budget) getLimitForSize(bytes int) int {
	switch {
	case bytes <= smallBytes:
		return b.limitBytes
	case bytes <= mediumBytes:
		return b.limitBytes / 10 * 9
	}
	return b.limitBytes / 10 * 8
}

// Release returns the bytes of r to the Budget and ends WatchBody. It may be called more than once.
func (r *Reservation) Release() {
	r.budget.mu.Lock()
	defer r.budget.mu.Unlock()
	r.releaseLocked()
}

func (r *Reservation) releaseLocked() {
	r.budget.usedBytes -= r.bytes
	r.bytes = 0
	delete(r.budget.receiving, r)
}
