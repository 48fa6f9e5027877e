// Package mcpclient fetches all listings of an MCP server, and never calls a tool. It supports every
// protocol revision over stdio, Streamable HTTP and HTTP+SSE. Results are returned as raw JSON, which
// preserves members that no SDK defines.
//
// Errors may contain text from the server: escape them before writing them to a terminal.
package mcpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

const (
	maxMessageBytes = 64 << 20
	maxListBytes    = 256 << 20
	maxPages        = 100_000
	// undeclaredListTimeout is the timeout for the first page of a list whose capability the server did not declare.
	undeclaredListTimeout = 2 * time.Second
)

var errMessageTooLarge = fmt.Errorf("message size exceeds the limit of %d MiB", maxMessageBytes>>20)

// connectFunc opens a new connection, calls use with a session on it, and closes it.
type connectFunc func(ctx context.Context, use func(*session) ([]rawjson.Value, error)) ([]rawjson.Value, error)

// listAllRevisions fetches the listings that a client gets after initialize, and on a second connection those
// that a stateless client gets, because a server can list different tools to each. On an error it also
// returns the listings that it has.
func listAllRevisions(ctx context.Context, connect connectFunc) ([]rawjson.Value, error) {
	startTime := time.Now()
	// discoverTimeout stays 0 unless the first connection used initialize.
	var discoverTimeout time.Duration
	results, err := connect(ctx, func(s *session) ([]rawjson.Value, error) {
		handshakeResult, err := s.performHandshake(ctx)
		if err != nil {
			return nil, err
		}
		if !s.isStateless {
			discoverTimeout = 2*time.Since(startTime) + undeclaredListTimeout // the handshake included the server's start-up
		}
		return s.fetchListings(ctx, handshakeResult)
	})
	if discoverTimeout == 0 || ctx.Err() != nil {
		return results, err
	}
	statelessResults, statelessErr := connect(ctx, func(s *session) ([]rawjson.Value, error) {
		discoverCtx, cancel := context.WithTimeout(ctx, discoverTimeout)
		defer cancel()
		// Any failure means that the server does not speak the stateless revision.
		if handshakeResult, err := s.discoverServer(discoverCtx); err == nil && supportsStateless(handshakeResult) {
			return s.fetchListings(ctx, handshakeResult)
		}
		return nil, nil
	})
	return append(results, statelessResults...), cmp.Or(err, statelessErr)
}

// supportsStateless reports whether a result of server/discover offers the stateless revision.
func supportsStateless(result rawjson.Value) bool {
	revisions := result.Get("supportedVersions")
	if revisions == "" {
		return result.Get("capabilities") != ""
	}
	return slices.Contains(slices.Collect(revisions.Elements()), rawjson.Quote(mcpspec.StatelessRevision))
}

// fetchListings returns handshakeResult, followed by every page of every list. A list that fails does not
// stop the others; the first error is returned with their pages.
func (s *session) fetchListings(ctx context.Context, handshakeResult rawjson.Value) (results []rawjson.Value, firstErr error) {
	results = []rawjson.Value{handshakeResult}
	// A client may request an undeclared list, so such a list can contain injected text too. Undeclared
	// lists are requested last, because some servers exit on an unknown method.
	for _, isDeclared := range []bool{true, false} {
		for _, listing := range mcpspec.Listings {
			if isDeclared != (handshakeResult.Get("capabilities", listing.Capability).Kind() > rawjson.Null) {
				continue
			}
			pages, err := s.fetchPages(ctx, listing, isDeclared)
			results = append(results, pages...)
			if err != nil && firstErr == nil {
				firstErr = fmt.Errorf("%s: %w", listing.Method, err)
			}
		}
	}
	return results, firstErr
}

func (s *session) fetchPages(ctx context.Context, listing mcpspec.Listing, isDeclared bool) ([]rawjson.Value, error) {
	page, err := s.fetchFirstPage(ctx, listing, isDeclared)
	if page == "" {
		return nil, err
	}
	var pages []rawjson.Value
	requestedCursors := map[string]bool{}
	totalBytes := 0
	for {
		kind := page.Get(listing.ResultKey).Kind()
		isEmptyList := kind == rawjson.Null || kind == rawjson.Absent && listing.Method != mcpspec.MethodListTools
		if isDeclared && kind != rawjson.Array && !isEmptyList {
			return pages, fmt.Errorf("the result has no %q array", listing.ResultKey)
		}
		pages = append(pages, page)
		totalBytes += len(page)
		// The empty string is a valid cursor, but many servers use it to mark the last page. They
		// respond to it with the first page or with an error.
		cursor := page.Get("nextCursor")
		isRepeated := requestedCursors[cursor.Text()]
		switch {
		case cursor.Kind() <= rawjson.Null || isRepeated && requestedCursors[""]:
			return pages, nil
		case isRepeated:
			return pages, errors.New("the server repeats a cursor, so pagination does not terminate")
		case len(pages) == maxPages || totalBytes > maxListBytes:
			return pages, fmt.Errorf("the list exceeds the limit of %d pages or %d MiB", maxPages, maxListBytes>>20)
		}
		requestedCursors[cursor.Text()] = true
		page, err = s.sendRequest(ctx, listing.Method, rawjson.Value("{}").With("cursor", cursor))
		if isRPCError(err) && cursor == `""` {
			return pages, nil
		}
		if err != nil {
			return pages, err
		}
	}
}

// fetchFirstPage returns an empty value and a nil error if the server does not implement listing.Method.
func (s *session) fetchFirstPage(ctx context.Context, listing mcpspec.Listing, isDeclared bool) (rawjson.Value, error) {
	if !isDeclared {
		timeoutCtx, cancel := context.WithTimeout(ctx, undeclaredListTimeout)
		defer cancel()
		page, _ := s.sendRequest(timeoutCtx, listing.Method, "{}")
		return page, context.Cause(ctx)
	}
	page, err := s.sendRequest(ctx, listing.Method, "{}")
	if rpcErr, ok := errors.AsType[*rpcError](err); ok && rpcErr.code == methodNotFound {
		return "", nil
	}
	return page, err
}
