// Package deliverystatus is a process-wide registry of the state of each destination. Components that
// deliver register here and the web UI reads, so that neither imports the other.
package deliverystatus

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

// Destination is the delivery state of one pipeline behind a journal, or of one exporter's own queue.
type Destination struct {
	// Component is the id of the reporting component, such as "journal".
	Component string `json:"component"`
	// Name is the id of the pipeline, or the exporter's endpoint without credentials.
	Name string `json:"name"`
	// IsOrphaned is true for a backlog whose destination is no longer configured.
	IsOrphaned bool `json:"is_orphaned"`
	// BacklogItems counts the undelivered spans, log records or events.
	BacklogItems int64 `json:"backlog_items"`
	BacklogBytes int64 `json:"backlog_bytes"`
	// OldestItemTime is when the oldest undelivered item was accepted. It is zero without a backlog.
	OldestItemTime  time.Time `json:"oldest_item_time,omitzero"`
	LastSuccessTime time.Time `json:"last_success_time,omitzero"`
	// LastError is free of credentials. The destination is failing if LastErrorTime is after LastSuccessTime.
	LastError     string    `json:"last_error,omitempty"`
	LastErrorTime time.Time `json:"last_error_time,omitzero"`
	// DeadLetterItems counts the items that are stored at DeadLetterPath now.
	DeadLetterItems int64  `json:"dead_letter_items"`
	DeadLetterPath  string `json:"dead_letter_path,omitempty"`
	// DroppedItems counts the items that this run discarded, where the configuration allows that.
	DroppedItems int64 `json:"dropped_items"`
}

// Source returns the current state of a component's destinations. It must be safe for concurrent use.
type Source func() []Destination

// sources is a set of *Source.
var sources sync.Map

// Register adds source until unregister is called.
func Register(source Source) (unregister func()) {
	sources.Store(&source, nil)
	return func() { sources.Delete(&source) }
}

// ListDestinations returns the destinations of all sources, ordered by Component and Name.
func ListDestinations() []Destination {
	var destinations []Destination
	for key := range sources.Range {
		source := *key.(*Source)
		destinations = append(destinations, source()...)
	}
	slices.SortFunc(destinations, func(a, b Destination) int {
		return cmp.Or(cmp.Compare(a.Component, b.Component), cmp.Compare(a.Name, b.Name))
	})
	return destinations
}
