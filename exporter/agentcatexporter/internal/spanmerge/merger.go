// Package spanmerge builds one event from the client span and the server span of an MCP call.
//
// Both spans yield the same event ID without any state, because the server span's parent is the client
// span, and AgentCat stores the first event of an ID. The state in this package ensures that only one
// event is sent, and that it has the fields of both spans.
package spanmerge

import (
	"strings"
	"sync"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/delivery"
	"github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter/internal/normalize"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
)

// Merger matches the spans of recent calls. It is safe for concurrent use.
type Merger struct {
	// batchMutex serializes batches: a span may be merged with another only if that one's item is
	// already queued or is in the same batch.
	batchMutex sync.Mutex
	// tableMutex guards table and its calls.
	tableMutex sync.Mutex
	table      *callTable
}

// NewMerger returns a Merger with no calls.
func NewMerger() *Merger { return &Merger{table: newCallTable(maxTableBytes)} }

// Batch is a set of spans whose items are queued atomically.
type Batch struct {
	merger *Merger
	// previousStates holds the state of each call before the batch first modified it.
	previousStates map[*call]call
	// items describes each item that AddSpan returned.
	items []batchItem
}

type batchItem struct {
	call *call
	// index is the position of the item in the queued batch.
	index int
	// isMerged is true if the item supersedes the provisional event of the call.
	isMerged bool
}

// BeginBatch blocks until the previous batch has ended. The caller must call Commit or Rollback on the result.
func (m *Merger) BeginBatch() *Batch {
	m.batchMutex.Lock()
	return &Batch{merger: m, previousStates: map[*call]call{}}
}

// AddSpan returns the item to queue for span, or nil if span adds nothing to its call. index is the position
// that the item will have in the queued batch. It modifies e, the event decoded from span.
func (b *Batch) AddSpan(span ptrace.Span, e *event.Event, index int) []byte {
	if e.SessionID != "" && !strings.HasPrefix(e.SessionID, "ses_") {
		e.SessionID = event.DeriveSessionID(e.SessionID, e.ProjectID)
	}
	m := b.merger
	m.tableMutex.Lock()
	defer m.tableMutex.Unlock()
	c := m.table.getOrAddCall(span, e)
	if !c.isInOpenBatch {
		b.previousStates[c] = *c
		c.isInOpenBatch = true
	}
	item, isMerged := m.buildItem(c, span, e)
	if item != nil {
		b.items = append(b.items, batchItem{call: c, index: index, isMerged: isMerged})
	}
	return item
}

// Commit ends a batch whose items are durable under recordIDs, which is nil without a queue. It calls
// removeRecord for each provisional record that a merged event supersedes.
func (b *Batch) Commit(recordIDs []journal.ID, removeRecord func(journal.ID)) {
	m := b.merger
	defer m.batchMutex.Unlock()
	m.tableMutex.Lock()
	defer m.tableMutex.Unlock()
	for _, item := range b.items {
		switch {
		case recordIDs == nil:
		case item.isMerged:
			removeRecord(item.call.provisionalRecordID)
		default:
			item.call.provisionalRecordID = recordIDs[item.index]
		}
	}
	for c := range b.previousStates {
		c.isInOpenBatch = false
	}
	m.table.evictExcess()
}

// Rollback ends a batch that was not queued. It restores the calls, so that a retry has the same result.
func (b *Batch) Rollback() {
	m := b.merger
	defer m.batchMutex.Unlock()
	m.tableMutex.Lock()
	defer m.tableMutex.Unlock()
	for c, previous := range b.previousStates {
		m.table.setProvisionalEvent(c, previous.provisionalEvent)
		*c = previous
	}
	m.table.evictExcess()
}

// ClaimProvisional is called before a provisional event is sent. It returns false while a batch may be
// superseding the event. After it returns true, a later span of the call is dropped.
func (m *Merger) ClaimProvisional(eventID string) bool {
	m.tableMutex.Lock()
	defer m.tableMutex.Unlock()
	c := m.table.byEventID[eventID]
	if c == nil {
		return true
	}
	if c.isInOpenBatch {
		return false
	}
	m.table.setProvisionalEvent(c, "")
	return true
}

// buildItem records span in c, and returns the result of AddSpan.
func (m *Merger) buildItem(c *call, span ptrace.Span, e *event.Event) (item []byte, isMerged bool) {
	hasSpan := !c.clientSpanID.IsEmpty() || !c.serverSpanID.IsEmpty()
	recordedSpanID := &c.clientSpanID
	if isServerSpan(span) {
		recordedSpanID = &c.serverSpanID
	}
	isDuplicate := !recordedSpanID.IsEmpty()
	isAlreadySent := hasSpan && c.provisionalEvent == ""
	*recordedSpanID = span.SpanID()
	e.ID = c.eventID
	if isDuplicate || isAlreadySent {
		return nil, false
	}
	needsOtherSpan := !isServerSpan(span) || needsClientSpan(span, e)
	body := normalize.Event(e)
	switch {
	case body == c.provisionalEvent: // the span was sent again after a restart
		return nil, false
	case c.provisionalEvent != "":
		provisional := event.Decode(c.provisionalEvent)
		m.table.setProvisionalEvent(c, "")
		if isServerSpan(span) {
			return delivery.EncodeItem(delivery.SpanEvent, normalize.Event(mergeEvents(event.Decode(body), provisional))), true
		}
		return delivery.EncodeItem(delivery.SpanEvent, normalize.Event(mergeEvents(provisional, event.Decode(body)))), true
	case !needsOtherSpan:
		return delivery.EncodeItem(delivery.SpanEvent, body), false
	}
	m.table.setProvisionalEvent(c, body)
	return delivery.EncodeItem(delivery.Provisional, body), false
}

// needsClientSpan reports whether serverSpan has a parent that may supply missing arguments or a missing result.
func needsClientSpan(serverSpan ptrace.Span, e *event.Event) bool {
	if serverSpan.ParentSpanID().IsEmpty() {
		return false
	}
	hasResult := e.Response != "" || e.HasFailed()
	return !hasResult || !hasArguments(e)
}

// mergeEvents fills the empty fields of server from client, and returns server.
func mergeEvents(server, client *event.Event) *event.Event {
	if !hasArguments(server) {
		server.Parameters = client.Parameters
	}
	client.Tags = nil
	server.Merge(client.Encode())
	return server
}

func hasArguments(e *event.Event) bool { return e.ParseCall().Params.Get("arguments") != "" }
