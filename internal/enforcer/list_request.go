package enforcer

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/injector"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

const (
	maxListPages = 1000
	// listTimeout bounds an internal listing, over all its pages.
	listTimeout     = 10 * time.Second
	requestIDPrefix = "mcpguard-"
)

// SendFunc sends a request to the server. Its response must reach CheckServerFrame.
type SendFunc = injector.SendFunc

// listPage is what an internal request needs of its response.
type listPage struct {
	isValid    bool
	nextCursor rawjson.Value
}

// listTools requests every page of the server's tools, and reports whether it reached the last one.
func (c *Connection) listTools(send SendFunc, callMeta rawjson.Value) (isComplete bool) {
	if send == nil {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), listTimeout)
	defer cancel()
	c.runLocked(func() { c.getCatalog().startListing() })
	var cursor rawjson.Value
	for range maxListPages {
		page := c.sendListRequest(ctx, send, injector.BuildListParams(callMeta, cursor))
		cursor = page.nextCursor
		if cursor.Str() == "" {
			return page.isValid
		}
	}
	return false
}

func (c *Connection) sendListRequest(ctx context.Context, send SendFunc, params rawjson.Value) (page listPage) {
	id := requestIDPrefix + rand.Text()
	pages := make(chan listPage, 1)
	c.runLocked(func() { c.enforcer.listRequests[id] = pages })
	defer c.runLocked(func() { delete(c.enforcer.listRequests, id) })
	request := `{"jsonrpc":"2.0","id":"` + id + `","method":"` + mcpspec.MethodListTools + `","params":` + string(params) + "}"
	if err := send(ctx, []byte(request)); err != nil {
		return page
	}
	select {
	case page = <-pages:
	case <-ctx.Done():
	}
	return page
}

// completeListRequest reports whether frame is the response to an internal request, even one that has timed out.
func (e *Enforcer) completeListRequest(frame *mcpmessage.Frame) bool {
	id := frame.ID.Str()
	if frame.Method != "" || !strings.HasPrefix(id, requestIDPrefix) {
		return false
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	pages := e.listRequests[id]
	delete(e.listRequests, id)
	if pages != nil {
		pages <- listPage{isValid: frame.Result.Get("tools").Kind() == rawjson.Array, nextCursor: frame.Result.Get("nextCursor")}
	}
	return true
}
