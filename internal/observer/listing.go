package observer

import (
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

const (
	// maxPartialListings is the number of paginated listings that can be in progress concurrently.
	maxPartialListings = 32
	// maxListingBytes is the size up to which a listing is recorded without truncation.
	maxListingBytes = MaxObservedBytes
)

// listingKey identifies a paginated listing by the cursor of its next page.
type listingKey struct{ serverKey, sessionHash, method, cursorKey string }

// partialListing accumulates the pages of a listing.
type partialListing struct {
	// pages holds the comma-separated definitions of each page that is not empty.
	pages     []string
	sizeBytes int
}

func (l *partialListing) startsWith(page string) bool { return len(l.pages) > 0 && l.pages[0] == page }

// recordListingPage accumulates the result of a list method, and emits server info after the last page.
func (c *Connection) recordListingPage(method, cursorKey string, page rawjson.Value, at time.Time) {
	listing, _ := mcpspec.LookupListing(method)
	definitions := page.Get(listing.ResultKey)
	if definitions.Kind() != rawjson.Array {
		return
	}
	key := listingKey{serverKey: c.serverKey, sessionHash: c.sessionHash, method: method, cursorKey: cursorKey}
	partial, hasEarlierPages := c.observer.partialListings.Peek(key)
	isFirstPage := cursorKey == "" || cursorKey == mcpmessage.EmptyCursorKey && !hasEarlierPages
	if !isFirstPage && !hasEarlierPages {
		return // the earlier pages were not observed, so the listing would be incomplete
	}
	c.observer.partialListings.Remove(key)
	server := c.getServerState()
	elements := strings.TrimSpace(string(definitions[1 : len(definitions)-1]))
	if partial.startsWith(elements) {
		partial = partialListing{} // the server took an empty cursor for the start of a listing
	} else if cursorKey == mcpmessage.EmptyCursorKey && hasEarlierPages && elements != "" {
		server.continuesAfterEmptyCursor = true
	}
	if elements != "" {
		partial.pages = append(partial.pages, elements)
		partial.sizeBytes += len(page)
	}
	if partial.sizeBytes > maxListingBytes {
		return
	}
	key.cursorKey = mcpmessage.FormatCursorKey(page.Get("nextCursor"))
	if key.cursorKey != "" {
		c.observer.partialListings.Add(key, partial)
	}
	mayBeLastPage := key.cursorKey == mcpmessage.EmptyCursorKey && !server.continuesAfterEmptyCursor
	if key.cursorKey != "" && !mayBeLastPage {
		return
	}
	server.definitions[method] = rawjson.Value("[" + strings.Join(partial.pages, ",") + "]")
	c.emitServerInfo(at)
}
