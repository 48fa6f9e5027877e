// Package downstream connects a server, which outlives a configuration reload, to the pipelines and the telemetry
// of the current configuration.
package downstream

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver/internal/metadata"
)

// attachTimeout limits how long Consume waits for the pipelines of the next configuration.
const attachTimeout = 15 * time.Second

var errDetached = errors.New("the collector is reloading its configuration")

// Consumer passes events to the pipelines.
type Consumer func(context.Context, []*event.Event) error

// Target is what one configuration provides.
type Target struct {
	Consume   Consumer
	Telemetry *metadata.TelemetryBuilder
	Logger    *zap.Logger
}

type attachment struct {
	Target
	// ctx is cancelled when Detach stops waiting for activeCalls.
	ctx         context.Context
	cancel      context.CancelFunc
	activeCalls sync.WaitGroup
}

// Link is safe for concurrent use. Attach must be the first call on the zero Link.
type Link struct {
	mu      sync.RWMutex
	current *attachment
	// reattached is nil unless the Link is detached. Attach closes it.
	reattached chan struct{}
}

// Attach makes target the destination of all later and all waiting calls.
func (l *Link) Attach(target Target) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.current = &attachment{Target: target}
	l.current.ctx, l.current.cancel = context.WithCancel(context.Background())
	if l.reattached != nil {
		close(l.reattached)
		l.reattached = nil
	}
}

// Detach makes later calls of Consume wait for Attach. It waits for the active calls, and cancels them when ctx
// is done.
func (l *Link) Detach(ctx context.Context) {
	l.mu.Lock()
	previous := l.current
	l.reattached = make(chan struct{})
	l.mu.Unlock()

	go func() {
		previous.activeCalls.Wait()
		previous.cancel()
	}()
	select {
	case <-previous.ctx.Done():
	case <-ctx.Done():
		previous.cancel()
	}
}

// Consume passes events to the attached pipelines.
func (l *Link) Consume(ctx context.Context, events []*event.Event) error {
	current, err := l.beginCall(ctx)
	if err != nil {
		return err
	}
	defer current.activeCalls.Done()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(current.ctx, cancel)()
	return current.Consume(ctx, events)
}

func (l *Link) beginCall(ctx context.Context) (*attachment, error) {
	for {
		current, reattached := l.tryBeginCall()
		if current != nil {
			return current, nil
		}
		select {
		case <-reattached:
		case <-time.After(attachTimeout):
			return nil, errDetached
		case <-ctx.Done():
			return nil, errDetached
		}
	}
}

func (l *Link) tryBeginCall() (current *attachment, reattached <-chan struct{}) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if l.reattached != nil {
		return nil, l.reattached
	}
	l.current.activeCalls.Add(1)
	return l.current, nil
}

// GetLogger returns the logger of the last Target.
func (l *Link) GetLogger() *zap.Logger {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.current.Logger
}

// GetTelemetry returns the counters of the last Target.
func (l *Link) GetTelemetry() *metadata.TelemetryBuilder {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.current.Telemetry
}
