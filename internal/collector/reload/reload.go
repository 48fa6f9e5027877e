// Package reload keeps a receiver's resources, such as its listeners, across a configuration reload, for which the
// Collector shuts every component down and creates new ones in the same process.
package reload

import (
	"runtime"
	"strings"
	"sync"
	"time"
)

// reloadFunction is the Collector's method that calls Shutdown for a reload.
const reloadFunction = "/otelcol.(*Collector).reloadConfiguration"

// retentionTimeout releases a Resource if the new configuration has no receiver or converter that does so.
const retentionTimeout = time.Minute

// IsInProgress reports whether the calling Shutdown method runs for a reload. The Collector has no API for this, and
// signals cannot tell it: SIGHUPs are queued and dropped, and a configuration provider reloads without one. So it
// inspects the call stack. If the Collector renames the method, a reload reopens the listeners, and
// TestReloadKeepsCallsAndStreams in test/e2e/proxy fails.
func IsInProgress() bool {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for hasMore := true; hasMore; {
		var frame runtime.Frame
		frame, hasMore = frames.Next()
		if strings.HasSuffix(frame.Function, reloadFunction) {
			return true
		}
	}
	return false
}

// Resource is what a receiver retains.
type Resource interface {
	// Release frees the resource's addresses before it returns.
	Release()
}

type entry struct {
	resource Resource
	timer    *time.Timer
}

var (
	mu sync.Mutex
	// entries is keyed by component ID.
	entries = map[string]entry{}
)

// Retain stores resource for the receiver with receiverID in the next configuration.
func Retain(receiverID string, resource Resource) {
	mu.Lock()
	defer mu.Unlock()
	entries[receiverID] = entry{resource, time.AfterFunc(retentionTimeout, func() {
		ReleaseUnused(func(id string) bool { return id != receiverID })
	})}
}

// Take transfers the Resource of receiverID to the caller. It returns nil if there is none.
func Take(receiverID string) Resource {
	mu.Lock()
	defer mu.Unlock()
	retained, exists := entries[receiverID]
	if exists {
		retained.timer.Stop()
		delete(entries, receiverID)
	}
	return retained.resource
}

// ReleaseUnused releases each Resource for whose receiver isUsed returns false.
func ReleaseUnused(isUsed func(receiverID string) bool) {
	mu.Lock()
	defer mu.Unlock()
	for id, retained := range entries {
		if !isUsed(id) {
			retained.timer.Stop()
			retained.resource.Release()
			delete(entries, id)
		}
	}
}
