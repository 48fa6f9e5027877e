package queue

import (
	"slices"

	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
)

// journalStore is a Store in the exporter's own files.
type journalStore struct {
	*journal.Journal
	shouldSync bool
}

// NewJournalStore returns a Store that owns j. If shouldSync is false, only j's background fsync applies.
func NewJournalStore(j *journal.Journal, shouldSync bool) Store {
	return journalStore{Journal: j, shouldSync: shouldSync}
}

// Append relies on Queue.mu: no record of the batch is removed before its ID is known.
func (s journalStore) Append(records [][]byte) ([]journal.ID, error) {
	id, err := s.Journal.Append(records...)
	ids := append(make([]journal.ID, 0, len(records)), id)
	for err == nil && len(ids) < len(records) {
		id, err = s.FindPrevious(id)
		ids = append(ids, id)
	}
	slices.Reverse(ids)
	return ids, err
}

func (s journalStore) Sync(id journal.ID) error {
	if !s.shouldSync {
		return nil
	}
	return s.Journal.Sync(id)
}
