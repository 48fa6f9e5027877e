package spanmerge

import (
	"context"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/delivery"
	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/queue"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// RestoreCalls reads all of q, which an earlier run wrote, before any of it is sent. It removes each provisional
// record that a later record supersedes, and lets a span of this run complete the others. Call it between
// BeginBatch and Commit.
func (b *Batch) RestoreCalls(ctx context.Context, q *queue.Queue) error {
	// The table may evict a call, so provisionalIDs separately holds the record of each event ID.
	provisionalIDs := map[string]journal.ID{}
	for record := (journal.Record{}); ctx.Err() == nil; {
		var err error
		record, err = q.ReadNext(record.ID)
		if record.Data == nil || err != nil {
			return err
		}
		item, isValid := delivery.DecodeItem(record.Data)
		isProvisional := item.Kind == delivery.Provisional
		if !isValid || !isProvisional && len(provisionalIDs) == 0 {
			continue
		}
		eventID := strings.Clone(item.GetEventID())
		supersededID := provisionalIDs[eventID]
		switch {
		case isProvisional:
			provisionalIDs[eventID] = record.ID
			b.merger.restoreCall(&call{key: eventID, eventID: eventID, provisionalEvent: rawjson.Value(item.Body), provisionalRecordID: record.ID})
		case supersededID != 0:
			delete(provisionalIDs, eventID)
			b.merger.removeRestoredCall(eventID)
			if err := q.Remove(supersededID); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *Merger) restoreCall(c *call) {
	m.tableMutex.Lock()
	defer m.tableMutex.Unlock()
	m.table.addCall(c)
	m.table.evictExcess()
}

func (m *Merger) removeRestoredCall(eventID string) {
	m.tableMutex.Lock()
	defer m.tableMutex.Unlock()
	m.table.byKey.Remove(eventID)
}
