// Package commitgroup lets the logs and traces pipelines of one request share one journal append and
// one fsync. The receiver puts a Group in the context, calls each pipeline, and commits. A component
// that finds no open Group, as behind a batch processor, commits within its own call.
package commitgroup

import (
	"context"
	"sync"
)

// Participant holds the data that one component has staged for a request.
type Participant interface {
	// Append writes the staged data, which then survives the end of the process.
	Append() error
	// Sync returns once the appended data survives a power cut.
	Sync() error
}

// Group is safe for concurrent use. Staged data that is never appended is discarded with the Group.
type Group struct {
	mu           sync.Mutex
	owners       []string
	participants []Participant
	isClosed     bool
}

type contextKey struct{}

// NewContext returns a context that carries a new Group. The caller must call Append or Discard.
func NewContext(ctx context.Context) (context.Context, *Group) {
	group := &Group{}
	return context.WithValue(ctx, contextKey{}, group), group
}

// Stage calls update on the Participant of owner, which create makes on first use. owner identifies a
// component instance. Stage returns false, and calls neither function, if ctx has no open Group.
func Stage[P Participant](ctx context.Context, owner string, create func() P, update func(P)) bool {
	group, found := ctx.Value(contextKey{}).(*Group)
	if !found {
		return false
	}
	group.mu.Lock()
	defer group.mu.Unlock()
	if group.isClosed {
		return false
	}
	for index, existingOwner := range group.owners {
		if participant, hasType := group.participants[index].(P); hasType && existingOwner == owner {
			update(participant)
			return true
		}
	}
	participant := create()
	group.owners = append(group.owners, owner)
	group.participants = append(group.participants, participant)
	update(participant)
	return true
}

// Append closes the Group and appends each Participant's data, up to the first error.
func (g *Group) Append() error {
	for _, participant := range g.closeGroup() {
		if err := participant.Append(); err != nil {
			return err
		}
	}
	return nil
}

// Sync waits until the data of a successful Append is durable.
func (g *Group) Sync() error {
	for _, participant := range g.closeGroup() {
		if err := participant.Sync(); err != nil {
			return err
		}
	}
	return nil
}

// Discard closes the Group without appending.
func (g *Group) Discard() { g.closeGroup() }

func (g *Group) closeGroup() []Participant {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.isClosed = true
	return g.participants
}
