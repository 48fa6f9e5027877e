package queue

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"sync"

	"go.opentelemetry.io/collector/extension/xextension/storage"

	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
)

const (
	indexKey     = "agentcat.index"
	indexVersion = 1
)

// Client is the subset of storage.Client that a key-value Store uses.
type Client interface {
	Batch(ctx context.Context, operations ...*storage.Operation) error
	Close(ctx context.Context) error
}

// index is the value of indexKey. The IDs of all stored records are in [Head, Tail).
type index struct {
	Version int        `json:"version"`
	Head    journal.ID `json:"head"`
	Tail    journal.ID `json:"tail"`
	journal.Size
}

// keyValueStore is a Store with one key for each record.
type keyValueStore struct {
	client Client

	mu    sync.Mutex
	index index
	// removedIDs holds the IDs after index.Head that are known to be removed.
	removedIDs map[journal.ID]bool
}

// OpenKeyValueStore returns a Store that owns client.
func OpenKeyValueStore(ctx context.Context, client Client) (Store, error) {
	store := &keyValueStore{client: client, index: index{Version: indexVersion, Head: 1, Tail: 1}, removedIDs: map[journal.ID]bool{}}
	read := storage.GetOperation(indexKey)
	err := client.Batch(ctx, read)
	if err == nil && read.Value != nil {
		err = json.Unmarshal(read.Value, &store.index)
	}
	if err == nil && store.index.Version != indexVersion {
		err = fmt.Errorf("the queue's format version must be %d, got %d; run the later release that wrote it", indexVersion, store.index.Version)
	}
	if err != nil {
		_ = client.Close(ctx)
		return nil, err
	}
	return store, nil
}

func (s *keyValueStore) Append(records [][]byte) ([]journal.ID, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	updated := s.index
	updated.Size = updated.Add(journal.MeasureRecords(records...))
	ids := make([]journal.ID, 0, len(records))
	operations := make([]*storage.Operation, 0, len(records)+1)
	for _, record := range records {
		ids = append(ids, updated.Tail)
		operations = append(operations, storage.SetOperation(formatRecordKey(updated.Tail), record))
		updated.Tail++
	}
	if err := s.writeBatch(updated, operations...); err != nil {
		return nil, err
	}
	s.index = updated
	return ids, nil
}

// Sync does nothing: the storage extension's configuration determines whether Append syncs.
func (*keyValueStore) Sync(journal.ID) error { return nil }

func (s *keyValueStore) FindNext(id journal.ID) (journal.ID, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	nextID := max(id+1, s.index.Head)
	if nextID >= s.index.Tail {
		return 0, nil
	}
	return nextID, nil
}

func (s *keyValueStore) FindPrevious(id journal.ID) (journal.ID, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	endID := min(id, s.index.Tail)
	if endID <= s.index.Head {
		return 0, nil
	}
	return endID - 1, nil
}

func (s *keyValueStore) Read(id journal.ID) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.readRecord(id)
}

func (s *keyValueStore) readRecord(id journal.ID) ([]byte, error) {
	if id < s.index.Head || s.removedIDs[id] {
		return nil, nil
	}
	read := storage.GetOperation(formatRecordKey(id))
	if err := s.client.Batch(context.Background(), read); err != nil {
		return nil, err
	}
	if read.Value == nil {
		s.markRemoved(id)
	}
	return read.Value, nil
}

func (s *keyValueStore) Remove(id journal.ID) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	record, err := s.readRecord(id)
	if record == nil {
		return err
	}
	s.index.Size = s.index.Subtract(journal.MeasureRecords(record))
	s.markRemoved(id)
	return s.writeBatch(s.index, storage.DeleteOperation(formatRecordKey(id)))
}

// markRemoved advances index.Head past all consecutive removed IDs.
func (s *keyValueStore) markRemoved(id journal.ID) {
	s.removedIDs[id] = true
	for s.removedIDs[s.index.Head] {
		delete(s.removedIDs, s.index.Head)
		s.index.Head++
	}
	if s.index.Head == s.index.Tail {
		s.index.Size = journal.Size{} // corrects the size after a failed removal
	}
}

// writeBatch applies operations and stores updated in one transaction.
func (s *keyValueStore) writeBatch(updated index, operations ...*storage.Operation) error {
	encoded, _ := json.Marshal(updated) // integers always encode
	return s.client.Batch(context.Background(), append(operations, storage.SetOperation(indexKey, encoded))...)
}

func (s *keyValueStore) GetSize() journal.Size {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.index.Size
}

func (s *keyValueStore) Close() error { return s.client.Close(context.Background()) }

// formatRecordKey returns keys that sort by ID, which keeps a database's writes at one end of its B-tree.
func formatRecordKey(id journal.ID) string { return fmt.Sprintf("agentcat.record.%016x", id) }
