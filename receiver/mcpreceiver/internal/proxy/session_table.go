package proxy

import (
	"crypto/sha256"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/otelcolmcp/otelcol-mcp/internal/observer"
)

const (
	maxSessions = 20_000
	// resumeTimeout is how long the pending calls of a session wait for the client to resume a stream.
	resumeTimeout = 10 * time.Minute
	// sessionIdleTimeout is how long an idle session, and so its client info, is retained.
	sessionIdleTimeout = 24 * time.Hour
)

var (
	closeReasonShutdown     = observer.CloseReason{Type: "shutdown", Message: "The collector shut down before the response"}
	closeReasonSessionEnded = observer.CloseReason{Type: "session_ended", Message: "The session ended before the response"}
	closeReasonNotResumed   = observer.CloseReason{Type: "disconnected", Message: "The stream ended before the response and was not resumed"}
)

// sessionKey contains a hash, because clients control the length of session ids.
type sessionKey struct {
	hash [sha256.Size]byte
	// isHTTPSSE is false for Streamable HTTP.
	isHTTPSSE bool
}

func newStreamableKey(path, id string) sessionKey {
	return sessionKey{hash: sha256.Sum256([]byte(path + " " + id))}
}

// newEndpointKey returns the key of an HTTP+SSE session from its normalized message endpoint.
func newEndpointKey(endpoint *url.URL) sessionKey {
	uri := strings.TrimSuffix(endpoint.Path, "/") + "?" + endpoint.Query().Encode()
	return sessionKey{hash: sha256.Sum256([]byte(uri)), isHTTPSSE: true}
}

type session struct {
	key        sessionKey
	connection *observer.Connection
	// path is the server path of the request that opened the session.
	path string
	// exchangeCount is the number of open exchanges.
	exchangeCount int
	// idleSince is the end time of the last exchange. It is meaningful only while exchangeCount is 0.
	idleSince time.Time
}

// sessionTable holds the connections that span several exchanges. Removing an entry closes its connection.
type sessionTable struct {
	dispatcher *dispatcher

	mu      sync.Mutex
	entries *simplelru.LRU[sessionKey, *session]
	// closeReason is recorded for the pending calls of removed sessions.
	closeReason observer.CloseReason
}

func newSessionTable(dispatcher *dispatcher) *sessionTable {
	s := &sessionTable{dispatcher: dispatcher, closeReason: closeReasonSessionEnded}
	s.entries, _ = simplelru.NewLRU(maxSessions, func(_ sessionKey, evicted *session) { // fails only for a size below one
		reason := s.closeReason
		reason.At = time.Now()
		dispatcher.dispatchEvents(func() { evicted.connection.Close(reason) })
	})
	return s
}

// acquireSession increments the exchangeCount of the session for key. If there is none, it adds the result of
// open, or returns nil if open is nil.
func (s *sessionTable) acquireSession(key sessionKey, open func() *session) (acquired *session, isNew bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	acquired, exists := s.entries.Get(key)
	if !exists {
		if open == nil {
			return nil, false
		}
		acquired = open()
		acquired.key = key
		s.entries.Add(key, acquired)
	}
	acquired.exchangeCount++
	return acquired, !exists
}

// releaseSession decrements the exchangeCount of released, and removes the session if shouldRemove is true.
func (s *sessionTable) releaseSession(released *session, shouldRemove bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	released.exchangeCount--
	released.idleSince = time.Now()
	if current, _ := s.entries.Peek(released.key); shouldRemove && current == released {
		s.entries.Remove(released.key)
	}
}

func (s *sessionTable) removeSession(key sessionKey) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.entries.Remove(key)
}

func (s *sessionTable) expireSessions(now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, entry := range s.entries.Values() {
		idleDuration := now.Sub(entry.idleSince)
		switch {
		case entry.exchangeCount > 0:
		case idleDuration > sessionIdleTimeout:
			s.entries.Remove(entry.key)
		case idleDuration > resumeTimeout && idleDuration < 2*resumeTimeout:
			reason := closeReasonNotResumed
			reason.At = entry.idleSince
			s.dispatcher.dispatchEvents(func() { entry.connection.Suspend(reason) })
		}
	}
}

func (s *sessionTable) closeAll(reason observer.CloseReason) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closeReason = reason
	s.entries.Purge()
}
