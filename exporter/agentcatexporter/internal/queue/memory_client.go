package queue

import (
	"context"

	"go.opentelemetry.io/collector/extension/xextension/storage"
)

// MemoryClient is a Client without persistence. It relies on the Store's mutex.
type MemoryClient map[string][]byte

// Batch implements Client.
func (m MemoryClient) Batch(_ context.Context, operations ...*storage.Operation) error {
	for _, operation := range operations {
		switch operation.Type {
		case storage.Get:
			operation.Value = m[operation.Key]
		case storage.Set:
			m[operation.Key] = operation.Value
		case storage.Delete:
			delete(m, operation.Key)
		}
	}
	return nil
}

// Close implements Client.
func (MemoryClient) Close(context.Context) error { return nil }
