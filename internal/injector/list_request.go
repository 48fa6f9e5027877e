package injector

import (
	"context"
	"strconv"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

const (
	maxListPages = 1000
	// unknownCursorKey stands for the cursor of a request that has timed out. It is the key of no cursor.
	unknownCursorKey = "?"
	// listTimeout bounds an internal listing, over all its pages.
	listTimeout = 10 * time.Second
)

// ListRequest is an internal tools/list request: one that the injector sent, not the client.
type ListRequest struct {
	// CursorKey is the mcpmessage.FormatCursorKey of the requested page.
	CursorKey string
	// result receives the response's result, which is empty for an error response.
	result chan rawjson.Value
}

// listTools requests every page of the server's tools. handleListResponse adds each to the catalog.
func (c *Connection) listTools(envelope Envelope, callMeta rawjson.Value) {
	send := c.send
	if envelope.Send != nil {
		send = envelope.Send
	}
	if send == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), listTimeout)
	defer cancel()
	isComplete := c.requestAllPages(ctx, send, callMeta)
	c.injector.mu.Lock()
	defer c.injector.mu.Unlock()
	if isComplete {
		c.getCatalog().completedAt = time.Now()
	} else if ctx.Err() != nil {
		c.getCatalog().timedOutAt = time.Now()
	}
}

// requestAllPages reports whether it reached the last page. It stops at a failed request, at a
// repeated cursor and after maxListPages. An empty cursor is followed, but the page that has it may be the last.
func (c *Connection) requestAllPages(ctx context.Context, send SendFunc, callMeta rawjson.Value) bool {
	var cursor rawjson.Value
	cursorKey := ""
	visited := map[string]bool{}
	for !visited[cursorKey] && len(visited) < maxListPages {
		visited[cursorKey] = true
		page := c.sendListRequest(ctx, send, BuildListParams(callMeta, cursor))
		if page.Get("tools").Kind() != rawjson.Array {
			return cursorKey == mcpmessage.EmptyCursorKey
		}
		cursor = page.Get("nextCursor")
		cursorKey = mcpmessage.FormatCursorKey(cursor)
		if cursorKey == "" {
			return true
		}
	}
	return visited[mcpmessage.EmptyCursorKey]
}

// BuildListParams copies from callMeta the keys that a stateless server requires on every request.
func BuildListParams(callMeta, cursor rawjson.Value) rawjson.Value {
	var params, meta rawjson.Builder
	if callMeta.Get(mcpspec.MetaProtocolVersion) != "" {
		for _, key := range []string{mcpspec.MetaProtocolVersion, mcpspec.MetaClientInfo, mcpspec.MetaClientCapabilities} {
			meta.AddRaw(key, callMeta.Get(key).Compact())
		}
		params.AddRaw("_meta", meta.Build())
	}
	return params.AddRaw("cursor", cursor).Build()
}

// sendListRequest returns the result of one tools/list request, or an empty value on failure.
func (c *Connection) sendListRequest(ctx context.Context, send SendFunc, params rawjson.Value) rawjson.Value {
	request := &ListRequest{CursorKey: mcpmessage.FormatCursorKey(params.Get("cursor")), result: make(chan rawjson.Value, 1)}
	id := c.injector.addListRequest(request)
	defer c.injector.removeListRequest(id)

	text := `{"jsonrpc":"2.0","id":` + id + `,"method":"` + mcpspec.MethodListTools + `","params":` + string(params) + "}"
	if err := send(ctx, []byte(text)); err != nil {
		return ""
	}
	select {
	case page := <-request.result:
		return page
	case <-ctx.Done():
	case <-c.closed:
	}
	return ""
}

// addListRequest registers request as pending and returns its encoded ID.
func (in *Injector) addListRequest(request *ListRequest) string {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.listRequestCount++
	id := in.requestIDPrefix + strconv.Itoa(in.listRequestCount) + `"`
	in.listRequests[id] = request
	return id
}

// removeListRequest unregisters and returns the request with id, or nil if it is not pending.
func (in *Injector) removeListRequest(id string) *ListRequest {
	in.mu.Lock()
	defer in.mu.Unlock()
	request := in.listRequests[id]
	delete(in.listRequests, id)
	return request
}

// handleListResponse adds the response to an internal request to the catalog, even after listTimeout.
func (c *Connection) handleListResponse(frame *mcpmessage.Frame, at time.Time) Report {
	request := c.injector.removeListRequest(string(frame.ID))
	cursorKey := unknownCursorKey
	if request != nil {
		cursorKey = request.CursorKey
	}
	listing := c.extendListing(frame.Result, cursorKey, at)
	if request != nil {
		request.result <- frame.Result
	}
	return Report{Listing: listing, ListRequest: request}
}
