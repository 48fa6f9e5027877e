// Package injector adds AgentCat's parameters (context, session_id, agent_id) and its
// get_more_tools tool to the tools of an MCP server, and removes the parameters from calls before
// the server receives them. It knows no transport and emits no events.
//
// A caller creates one [Injector], opens a [Connection] for each scope in which request IDs are
// unique, and passes each frame to [Connection.EditClientFrame] or [Connection.EditServerFrame]
// before forwarding it. The [Outcome] holds what to send and what to record.
//
// All methods are safe for concurrent use.
package injector

import (
	"context"
	"crypto/rand"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// SendFunc sends the server an internal request, which has no trailing newline. The response must
// reach [Connection.EditServerFrame] like any other frame, during the call or after it.
type SendFunc func(ctx context.Context, request []byte) error

// Injector edits the connections to one server, or to the servers behind one address.
type Injector struct {
	options     Options
	exemptTools []string
	// requestIDPrefix starts the encoded ID of each internal request, including the opening quote.
	requestIDPrefix string

	// mu guards the fields below, every catalog, and the mutable fields of Connection and Exchange.
	mu sync.Mutex
	// sharedCatalogs holds the catalogs of connections without a session.
	sharedCatalogs *simplelru.LRU[catalogKey, *catalog]
	// listRequests holds the pending internal requests by encoded ID.
	listRequests     map[string]*ListRequest
	listRequestCount int
}

// New returns an Injector that edits every tool except exemptTools. It starts no goroutine.
func New(options Options, exemptTools []string) *Injector {
	sharedCatalogs, _ := simplelru.NewLRU[catalogKey, *catalog](maxSharedCatalogs, nil) // the size is positive
	return &Injector{
		options:         options,
		exemptTools:     exemptTools,
		requestIDPrefix: `"otelcol-mcp-` + rand.Text()[:10] + "-",
		sharedCatalogs:  sharedCatalogs,
		listRequests:    map[string]*ListRequest{},
	}
}

// ConnectionInfo describes a connection.
type ConnectionInfo struct {
	// HasSession gives the connection a catalog of its own. Connections without a session share one
	// if their Server and Audience are equal.
	HasSession       bool
	Server, Audience string
	// Send, if not nil, is used to list the tools when a call names one that is not in the catalog.
	Send SendFunc
}

// Connection is the injection state of a scope in which request IDs are unique.
type Connection struct {
	injector   *Injector
	catalogKey catalogKey
	send       SendFunc
	closed     chan struct{}
	closeOnce  sync.Once

	hasSession bool
	// catalog is nil until getCatalog is called.
	catalog *catalog
	// pendingEdits and replayEdits hold edits by ID key, before and after the first response. Both
	// are nil until the first request.
	pendingEdits, replayEdits *simplelru.LRU[string, *responseEdit]
}

// OpenConnection returns the state of a new connection.
func (in *Injector) OpenConnection(info ConnectionInfo) *Connection {
	return &Connection{
		injector:   in,
		catalogKey: catalogKey{server: info.Server, audience: info.Audience},
		send:       info.Send,
		closed:     make(chan struct{}),
		hasSession: info.HasSession,
	}
}

// StartSession records that the server assigned a session, so the connection stops sharing a catalog.
func (c *Connection) StartSession() {
	c.injector.mu.Lock()
	defer c.injector.mu.Unlock()
	if !c.hasSession {
		c.hasSession = true
		c.catalog = nil
	}
}

// Suspend releases the connection's catalog. The connection remains usable.
func (c *Connection) Suspend() {
	c.injector.mu.Lock()
	defer c.injector.mu.Unlock()
	c.catalog = nil
}

// Close unblocks the calls that wait for an internal listing. It is idempotent.
func (c *Connection) Close() { c.closeOnce.Do(func() { close(c.closed) }) }
