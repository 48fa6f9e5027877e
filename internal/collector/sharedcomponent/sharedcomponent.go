// Package sharedcomponent shares one instance of a configured component, and therefore its port or queue, between
// signals. The Collector's equivalent package is internal.
package sharedcomponent

import (
	"context"
	"sync"

	"go.opentelemetry.io/collector/component"
)

// Map holds one reference-counted instance for each configuration. The Collector passes the same configuration pointer
// for every signal. The zero Map is ready to use.
type Map[Config comparable, T component.Component] struct {
	// StopWithFirst stops an instance at the first Shutdown instead of the last. Receivers require it, because the
	// pipeline of the first signal is shut down next.
	StopWithFirst bool

	mu        sync.Mutex
	instances map[Config]*instance[T]
}

type instance[T component.Component] struct {
	component T
	// referenceCount is the number of handles that have not been shut down.
	referenceCount int
	startOnce      sync.Once
	startErr       error
}

// Handle is one signal's reference to an instance. The instance is started once and shut down once.
type Handle[T component.Component] struct {
	instance *instance[T]
	// release decrements referenceCount and reports whether the instance must be shut down.
	release  func() (shouldStop bool)
	stopOnce sync.Once
}

// Get returns a new handle to the instance for config. It calls create if no instance exists.
func (m *Map[Config, T]) Get(config Config, create func() (T, error)) (*Handle[T], error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	shared := m.instances[config]
	if shared == nil {
		created, err := create()
		if err != nil {
			return nil, err
		}
		if m.instances == nil {
			m.instances = map[Config]*instance[T]{}
		}
		shared = &instance[T]{component: created}
		m.instances[config] = shared
	}
	shared.referenceCount++
	return &Handle[T]{instance: shared, release: func() bool {
		m.mu.Lock()
		defer m.mu.Unlock()
		shared.referenceCount--
		isRegistered := m.instances[config] == shared
		shouldStop := isRegistered && (shared.referenceCount == 0 || m.StopWithFirst)
		if shouldStop {
			delete(m.instances, config)
		}
		return shouldStop
	}}, nil
}

// Unwrap returns the shared instance.
func (h *Handle[T]) Unwrap() T { return h.instance.component }

// Start implements component.Component.
func (h *Handle[T]) Start(ctx context.Context, host component.Host) error {
	h.instance.startOnce.Do(func() { h.instance.startErr = h.instance.component.Start(ctx, host) })
	return h.instance.startErr
}

// Shutdown implements component.Component.
func (h *Handle[T]) Shutdown(ctx context.Context) (err error) {
	h.stopOnce.Do(func() {
		if h.release() {
			err = h.instance.component.Shutdown(ctx)
		}
	})
	return err
}
