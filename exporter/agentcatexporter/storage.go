package agentcatexporter

import (
	"context"
	"fmt"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension/xextension/storage"

	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/queue"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

// openStore returns the configured Store of the queue.
func (x *agentcatExporter) openStore(ctx context.Context, host component.Host) (queue.Store, error) {
	if x.cfg.MemoryQueue {
		return queue.OpenKeyValueStore(ctx, queue.MemoryClient{})
	}
	storageID := x.cfg.Queue.Get().StorageID.Get()
	if storageID == nil {
		return x.openJournalStore(ctx)
	}
	id := storageID.ComponentID()
	extension, isStorage := host.GetExtensions()[id].(storage.Extension)
	if !isStorage {
		return nil, fmt.Errorf("sending_queue::storage: %q is not a storage extension listed in service::extensions", id)
	}
	client, err := extension.GetClient(ctx, component.KindExporter, x.settings.ID, x.directory.endpointKey)
	if err != nil {
		return nil, fmt.Errorf("sending_queue::storage: cannot open the queue in %q: %w; a timeout means that another collector uses its directory", id, err)
	}
	return queue.OpenKeyValueStore(ctx, client)
}

// openJournalStore also starts to count the backlog and to search for orphaned queues.
func (x *agentcatExporter) openJournalStore(ctx context.Context) (queue.Store, error) {
	path, err := statedir.CreateDirectory(parentDirectoryName, x.directory.name)
	if err != nil {
		return nil, err
	}
	j, err := x.directory.openJournal(ctx, path)
	if err != nil {
		return nil, err
	}
	x.startTask(func(ctx context.Context) {
		_ = j.LoadSegments(ctx) // the dispatcher gets the same error, and logs it
		orphans := x.directory.findOrphanedQueues(ctx, path)
		x.orphanedQueues.Store(&orphans)
	})
	return queue.NewJournalStore(j, x.cfg.Fsync), nil
}
