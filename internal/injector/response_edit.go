package injector

import (
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

const (
	// maxPendingEdits is the number of edits that a connection keeps for requests without a response.
	maxPendingEdits = 10_000
	// maxReplayEdits is the number of edits that it keeps for responses that a resumed stream may repeat.
	maxReplayEdits = 16
)

// Exchange is the injection state of one HTTP request and its response. The zero value is ready to use.
type Exchange struct {
	// edits holds the edit of each request by ID key. A nil edit leaves the response unchanged.
	edits map[string]*responseEdit
}

// responseEdit describes how to edit the response to a request. It is immutable once stored.
type responseEdit struct {
	// isListing marks a tools/list request, whose cursor has the key cursorKey.
	isListing bool
	cursorKey string
	// hasOutputMember reports whether the called tool's output schema declares sessionMember.
	hasOutputMember bool
	call            CallInfo
	// localResult, if not empty, is the result of a call that was forwarded as a ping.
	localResult rawjson.Value
}

// storeEdit keeps edit for the response with id. A nil edit removes that of an earlier request with id.
func (c *Connection) storeEdit(exchange *Exchange, id rawjson.Value, edit *responseEdit) {
	c.injector.mu.Lock()
	defer c.injector.mu.Unlock()
	key := mcpmessage.FormatIDKey(id)
	if exchange != nil {
		if exchange.edits == nil {
			exchange.edits = map[string]*responseEdit{}
		}
		exchange.edits[key] = edit
		if !c.hasSession {
			return // without a session the response cannot arrive on another exchange
		}
	}
	if c.pendingEdits == nil {
		// NewLRU fails only for a size that is not positive.
		c.pendingEdits, _ = simplelru.NewLRU[string, *responseEdit](maxPendingEdits, nil)
		c.replayEdits, _ = simplelru.NewLRU[string, *responseEdit](maxReplayEdits, nil)
	}
	c.replayEdits.Remove(key)
	if edit == nil {
		c.pendingEdits.Remove(key)
	} else {
		c.pendingEdits.Add(key, edit)
	}
}

// loadEdit returns the edit for the response with id, or nil. The response may arrive on a different
// exchange than its request, and more than once.
func (c *Connection) loadEdit(exchange *Exchange, id rawjson.Value) *responseEdit {
	c.injector.mu.Lock()
	defer c.injector.mu.Unlock()
	key := mcpmessage.FormatIDKey(id)
	var edit *responseEdit
	if c.pendingEdits != nil {
		edit, _ = c.pendingEdits.Peek(key)
	}
	if exchange != nil {
		exchangeEdit, ok := exchange.edits[key]
		if ok && exchangeEdit != edit {
			return exchangeEdit
		}
	}
	if edit != nil {
		c.pendingEdits.Remove(key)
		c.replayEdits.Add(key, edit)
	} else if c.replayEdits != nil {
		edit, _ = c.replayEdits.Peek(key)
	}
	return edit
}
