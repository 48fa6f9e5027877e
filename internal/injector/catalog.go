package injector

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

const (
	maxSharedCatalogs = 1024
	maxCatalogTools   = 20_000
	// sharedCatalogTTL is how long a listing is valid without a session, where the server can be
	// replaced and cannot notify the client.
	sharedCatalogTTL = 30 * time.Second
	// listRetryDelay is how long internal listings are skipped after one timed out.
	listRetryDelay = time.Minute
)

// catalogKey identifies the catalog that connections without a session share.
type catalogKey struct{ server, audience string }

// catalog records which parameters of each tool are injected, for one session or audience.
type catalog struct {
	// tools is keyed by tool name. It keeps tools that are no longer listed, because a client may
	// still call them from its cached listing.
	tools *simplelru.LRU[string, catalogEntry]
	// completedAt is the time of the last complete listing.
	completedAt time.Time
	// invalidatedAt is the time of the last tools/list_changed notification.
	invalidatedAt time.Time
	// timedOutAt is the time at which an internal listing last timed out.
	timedOutAt time.Time
	// firstToolName is the first tool of the latest listing.
	firstToolName string
	// hasListingEnded reports that the latest listing has had an empty nextCursor, which a client may follow.
	hasListingEnded bool
	// listMu is held during an internal listing, so that concurrent calls share its result.
	listMu sync.Mutex
}

type catalogEntry struct {
	ownership toolOwnership
	listedAt  time.Time
}

// getCatalog returns the connection's catalog, creating it if necessary. Injector.mu must be held.
func (c *Connection) getCatalog() *catalog {
	if c.catalog == nil && !c.hasSession {
		c.catalog, _ = c.injector.sharedCatalogs.Get(c.catalogKey)
	}
	if c.catalog == nil {
		tools, _ := simplelru.NewLRU[string, catalogEntry](maxCatalogTools, nil) // the size is positive
		c.catalog = &catalog{tools: tools}
		if !c.hasSession {
			c.injector.sharedCatalogs.Add(c.catalogKey, c.catalog)
		}
	}
	return c.catalog
}

func (c *Connection) invalidateCatalog(at time.Time) {
	c.injector.mu.Lock()
	defer c.injector.mu.Unlock()
	c.getCatalog().invalidatedAt = at
}

// extendListing returns a tools/list result with the injected parameters, and updates the catalog.
func (c *Connection) extendListing(page rawjson.Value, cursorKey string, at time.Time) rawjson.Value {
	serverTools := page.Get("tools")
	if serverTools.Kind() != rawjson.Array {
		return page
	}
	options := c.injector.options
	hasSDK := DetectSDK(serverTools) >= ContextParameter
	isFirstPage, isLastPage := c.locatePage(page, cursorKey)
	var tools []rawjson.Value
	ownerships := map[string]toolOwnership{}
	for tool := range serverTools.Elements() {
		name := tool.Get("name").Str()
		ownership := toolOwnership{}
		if !hasSDK && c.injector.isEligible(name) {
			tool, ownership = options.extendTool(tool)
		}
		tools = append(tools, tool)
		ownerships[strings.Clone(name)] = ownership
	}
	serverHasMoreTools := c.updateCatalog(ownerships, isFirstPage && isLastPage, at)
	if hasSDK {
		return page
	}
	if options.GetMoreTools && isLastPage && !serverHasMoreTools {
		tool, _ := options.buildMoreToolsDefinition()
		tools = append(tools, tool)
	}
	return page.With("tools", rawjson.NewArray(tools...))
}

// locatePage reports whether page starts and ends a listing. The first page with an empty nextCursor counts
// as the last, because some servers end a listing that way and most clients stop there.
func (c *Connection) locatePage(page rawjson.Value, cursorKey string) (isFirstPage, isLastPage bool) {
	firstToolName := ""
	for tool := range page.Get("tools").Elements() {
		firstToolName = mcpmessage.TruncateName(tool.Get("name").Str())
		break
	}
	c.injector.mu.Lock()
	defer c.injector.mu.Unlock()
	catalog := c.getCatalog()
	isRestart := !catalog.hasListingEnded || firstToolName == catalog.firstToolName
	isFirstPage = cursorKey == "" || cursorKey == mcpmessage.EmptyCursorKey && isRestart
	if isFirstPage {
		catalog.firstToolName = firstToolName
		catalog.hasListingEnded = false
	}
	nextCursorKey := mcpmessage.FormatCursorKey(page.Get("nextCursor"))
	if nextCursorKey != "" && nextCursorKey != mcpmessage.EmptyCursorKey {
		return isFirstPage, false
	}
	isLastPage = !catalog.hasListingEnded
	catalog.hasListingEnded = nextCursorKey == mcpmessage.EmptyCursorKey
	return isFirstPage, isLastPage
}

func (in *Injector) isEligible(toolName string) bool {
	return toolName != "" && !slices.Contains(in.exemptTools, toolName)
}

// updateCatalog adds the tools of one page, and reports whether the server defines get_more_tools.
func (c *Connection) updateCatalog(ownerships map[string]toolOwnership, isCompleteListing bool, at time.Time) bool {
	c.injector.mu.Lock()
	defer c.injector.mu.Unlock()
	catalog := c.getCatalog()
	if isCompleteListing {
		catalog.completedAt = at
		catalog.tools.Remove(moreToolsName)
	}
	// A page must not evict its own tools, whose injected arguments would then reach the server.
	catalog.tools.Resize(max(maxCatalogTools, len(ownerships)))
	for name, ownership := range ownerships {
		catalog.tools.Add(name, catalogEntry{ownership: ownership, listedAt: at})
	}
	return catalog.tools.Contains(moreToolsName)
}

// resolveTool returns the ownership of a tool's parameters, and whether it is the injected
// get_more_tools. If the catalog is stale, it lists the tools first. A tool that is still unknown has
// the zero ownership, so an argument that may belong to the tool is never removed.
func (c *Connection) resolveTool(envelope Envelope, name string, callMeta rawjson.Value) (ownership toolOwnership, isLocalTool bool) {
	lookup := c.lookupTool(name, envelope.At)
	if lookup.needsListing {
		lookup.catalog.listMu.Lock()
		defer lookup.catalog.listMu.Unlock()
		lookup = c.lookupTool(name, envelope.At)
	}
	if lookup.needsListing {
		c.listTools(envelope, callMeta)
		lookup = c.lookupTool(name, envelope.At)
	}
	if lookup.isLocalTool {
		_, lookup.ownership = c.injector.options.buildMoreToolsDefinition()
	}
	return lookup.ownership, lookup.isLocalTool
}

type toolLookup struct {
	catalog   *catalog
	ownership toolOwnership
	// isLocalTool marks the injected get_more_tools.
	isLocalTool bool
	// needsListing reports whether the entry is missing or stale and a listing may be attempted.
	needsListing bool
}

func (c *Connection) lookupTool(name string, calledAt time.Time) toolLookup {
	c.injector.mu.Lock()
	defer c.injector.mu.Unlock()
	catalog := c.getCatalog()
	isFresh := func(listedAt time.Time) bool {
		isExpired := !c.hasSession && calledAt.Sub(listedAt) >= sharedCatalogTTL
		return !listedAt.IsZero() && !listedAt.Before(catalog.invalidatedAt) && !isExpired
	}
	entry, isListed := catalog.tools.Peek(name)
	isMoreTools := c.injector.options.GetMoreTools && name == moreToolsName
	isLocalTool := isMoreTools && !isListed && !catalog.completedAt.IsZero()
	// Only a listing completed since the call arrived proves that the server lacks a tool.
	isAbsent := !catalog.completedAt.Before(calledAt) || isLocalTool && isFresh(catalog.completedAt)
	isBackingOff := calledAt.Sub(catalog.timedOutAt) < listRetryDelay
	return toolLookup{
		catalog:      catalog,
		ownership:    entry.ownership,
		isLocalTool:  isLocalTool,
		needsListing: !isFresh(entry.listedAt) && !isAbsent && !isBackingOff,
	}
}
