package delivery

import (
	"fmt"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/otlpwire"
)

// DropReason tells why items were not delivered.
type DropReason int

// The reasons for a drop.
const (
	DropJournalFull DropReason = iota
	DropCorrupt
	DropDiscarded
	DropReasonCount
)

// String returns the value of the metrics' reason attribute.
func (r DropReason) String() string { return [...]string{"journal_full", "corrupt", "discarded"}[r] }

// Activity is what happened to one pipeline in this run.
type Activity struct {
	DeliveredCount, DeadLetteredCount int64
	FailedRequestCount                int64
	DroppedCounts                     [DropReasonCount]int64
	LastSuccessTime, LastErrorTime    time.Time
	// LastError is free of credentials.
	LastError string
}

// IsFailing reports whether the last request failed.
func (a Activity) IsFailing() bool { return a.LastErrorTime.After(a.LastSuccessTime) }

// Status is the state of one pipeline.
type Status struct {
	Activity
	Name                       string
	IsOrphaned                 bool
	BacklogItems, BacklogBytes int64
	// OldestItemTime is zero without a backlog.
	OldestItemTime  time.Time
	DeadLetterItems int64
	DeadLetterPath  string
}

func (t *destination) updateActivity(update func(*Activity)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	update(&t.activity)
}

func (t *destination) getActivity() Activity {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.activity
}

// ListStatuses returns the state of each pipeline.
func (d *Dispatcher) ListStatuses() []Status {
	statuses := make([]Status, len(d.destinations))
	for index, target := range d.destinations {
		backlog := target.cursor.GetPending().ClipTo(d.log.GetEnd(target.Signal))
		status := Status{
			Activity: target.getActivity(), Name: target.Name, IsOrphaned: target.isOrphaned(), BacklogItems: int64(backlog.Count()),
			DeadLetterItems: target.deadLetters.Count(), DeadLetterPath: target.deadLetters.GetPath(),
		}
		if len(backlog) > 0 {
			status.OldestItemTime, status.BacklogBytes = d.log.MeasureLag(target.Signal, backlog[0].Start)
		}
		statuses[index] = status
	}
	return statuses
}

// GetBytes returns the size of the journal.
func (d *Dispatcher) GetBytes() int64 { return d.log.GetBytes() }

// CheckHealth returns an error if the last append failed, or a pipeline of signal is failing.
func (d *Dispatcher) CheckHealth(signal otlpwire.Signal) error {
	if err := d.appendErr.Load(); err != nil {
		return *err
	}
	for _, target := range d.destinations {
		activity := target.getActivity()
		if target.Signal == signal && activity.IsFailing() {
			return fmt.Errorf("pipeline %s is failing: %s", target.Name, activity.LastError)
		}
	}
	return nil
}
