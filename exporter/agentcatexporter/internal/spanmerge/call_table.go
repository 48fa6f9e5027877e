package spanmerge

import (
	"math"
	"strings"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

const (
	// maxTableBytes is the estimated size above which the least recently used calls are evicted.
	maxTableBytes = 64 << 20
	// callOverheadBytes estimates the memory of a table entry, excluding its variable-length fields.
	callOverheadBytes = 400
)

// call is the merge state of one MCP call.
type call struct {
	// key consists of the trace ID, the client's span ID, the event type and the resource name. For a call
	// that is restored from the queue, it is eventID until a span of the call is received.
	key       string
	eventID   string
	requestID string
	// clientSpanID and serverSpanID are empty until that span is received.
	clientSpanID pcommon.SpanID
	serverSpanID pcommon.SpanID
	// provisionalEvent is the event of the first span, while it is queued and can still be superseded.
	provisionalEvent rawjson.Value
	// provisionalRecordID is the queue record of provisionalEvent, or 0 before it is queued.
	provisionalRecordID journal.ID
	// isInOpenBatch is true while a Batch that modified the call has not ended.
	isInOpenBatch bool
}

func (c *call) estimateBytes() int {
	return callOverheadBytes + len(c.key) + len(c.requestID) + len(c.provisionalEvent)
}

// hasOtherServerSpan reports whether the call has a server span other than spanID.
func (c *call) hasOtherServerSpan(spanID pcommon.SpanID) bool {
	return !c.serverSpanID.IsEmpty() && c.serverSpanID != spanID
}

// callTable is an LRU cache of calls that is bounded in bytes. It is not safe for concurrent use.
type callTable struct {
	byKey     *simplelru.LRU[string, *call]
	byEventID map[string]*call
	// sizeBytes is the sum of estimateBytes over the calls in byKey.
	sizeBytes int
	maxBytes  int
}

func newCallTable(maxBytes int) *callTable {
	table := &callTable{byEventID: map[string]*call{}, maxBytes: maxBytes}
	table.byKey, _ = simplelru.NewLRU(math.MaxInt, table.handleEviction) // fails only for a size below 1
	return table
}

// getOrAddCall returns the call that span belongs to. e is the event decoded from span.
func (t *callTable) getOrAddCall(span ptrace.Span, e *event.Event) *call {
	clientSpanID := span.SpanID()
	if isServerSpan(span) && !span.ParentSpanID().IsEmpty() {
		clientSpanID = span.ParentSpanID()
	}
	requestID := e.ParseCall().RequestID.Text()
	key := span.TraceID().String() + clientSpanID.String() + e.Type + " " + e.ResourceName
	eventIDSeed := key + " " + requestID
	c, exists := t.byKey.Get(key)
	if exists && isServerSpan(span) && c.hasOtherServerSpan(span.SpanID()) {
		// The parent is an agent's span with several child calls, not a client span.
		key += span.SpanID().String()
		if requestID == c.requestID {
			eventIDSeed = key
		}
		c, exists = t.byKey.Get(key)
	}
	if exists {
		return c
	}
	c = &call{key: key, eventID: event.DeriveID(eventIDSeed), requestID: strings.Clone(requestID)}
	restored, isRestored := t.byKey.Peek(c.eventID)
	if isRestored {
		c.provisionalEvent = restored.provisionalEvent
		c.provisionalRecordID = restored.provisionalRecordID
		t.byKey.Remove(c.eventID)
	}
	t.addCall(c)
	return c
}

// addCall adds c, and replaces a call with the same key.
func (t *callTable) addCall(c *call) {
	t.byKey.Remove(c.key)
	t.byKey.Add(c.key, c)
	t.byEventID[c.eventID] = c
	t.sizeBytes += c.estimateBytes()
}

// setProvisionalEvent updates c, which must be in the table, and sizeBytes.
func (t *callTable) setProvisionalEvent(c *call, body rawjson.Value) {
	t.sizeBytes += len(body) - len(c.provisionalEvent)
	c.provisionalEvent = body
}

// evictExcess removes the least recently used calls until sizeBytes is at most maxBytes.
func (t *callTable) evictExcess() {
	for t.sizeBytes > t.maxBytes {
		t.byKey.RemoveOldest()
	}
}

func (t *callTable) handleEviction(_ string, c *call) {
	t.sizeBytes -= c.estimateBytes()
	if t.byEventID[c.eventID] == c {
		delete(t.byEventID, c.eventID)
	}
}

func isServerSpan(span ptrace.Span) bool { return span.Kind() == ptrace.SpanKindServer }
