// Package observer turns the messages of MCP connections into events. It knows no transport and
// imports nothing from the Collector.
//
// A transport creates one [Observer], opens a [Connection] for each scope in which request IDs are
// unique, and passes it every message. A message goes through two stages:
//
//   - [Connection.Edit] runs in line, before the message is forwarded. It applies the injector.
//   - [Connection.Observe] emits the events. It may run later, on another goroutine, and takes a lock
//     only after [Connection.PrepareMessage].
//
// [Connection.HandleMessage] runs both stages.
//
// All methods are safe for concurrent use. A panic in either stage, or in Config.Emit, is recovered:
// the event is dropped and the message is forwarded unchanged. With an enforcer, a panic in Edit drops the message.
package observer

import (
	"container/list"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/otelcolmcp/otelcol-mcp/internal/enforcer"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/injector"
	"github.com/otelcolmcp/otelcol-mcp/internal/version"
)

// ErrUnreadable reports a message that is not JSON-RPC, such as a server's startup banner.
var ErrUnreadable = errors.New("a message is not JSON-RPC, so it was relayed but not recorded")

const (
	// MaxObservedBytes is the value of [Observer.GetMaxMessageBytes] when injection is disabled.
	MaxObservedBytes = 4 << 20
	// maxEditedBytes is its value with injection or enforcement, because only a complete message can be edited.
	maxEditedBytes = 128 << 20
)

// Config configures an Observer. Only Emit is required.
type Config struct {
	ProjectID string
	// Name is the operator's name for the server. It takes precedence over the name that the server reports.
	Name string
	// ServerName is recorded if Name is empty, until the server reports its own name.
	ServerName string
	// IdentityStore, if not nil, supplies the name that a server reported to an earlier Observer.
	IdentityStore IdentityStore
	// SDKReports overrides the detection of an AgentCat SDK that reports the server's calls.
	SDKReports SDKReports
	Inject     injector.Options
	// Exempt names the tools that are excluded from injection.
	Exempt []string
	// Enforcer, if not nil, checks every message in Edit. A message that it cannot check is not forwarded.
	Enforcer *enforcer.Enforcer
	// Emit receives each event, serially, before the method that caused it returns. It owns the event,
	// which is not redacted yet, and must not call the Observer.
	Emit func(*event.Event)
	// OnPending, if not nil, receives the incomplete event of each request that awaits its response, serially with Emit,
	// which receives the same pointer later. It must neither modify the event nor call the Observer.
	OnPending func(*event.Event)
	// MasksUntruncatedResponse states that Emit scans UntruncatedResponse and, if that has a secret, replaces Response with
	// TruncateMaskedResult of the masked text. Response is then truncated without a scan, possibly inside a secret.
	MasksUntruncatedResponse bool
	// OnError receives ErrUnreadable and recovered panics. The error contains no payload.
	OnError func(error)
}

// Observer observes the connections to one server, or to the servers behind one address.
type Observer struct {
	config  Config
	version string
	// injector is nil if injection is disabled.
	injector *injector.Injector

	// mu guards the fields below and the mutable fields of every Connection.
	mu sync.Mutex
	// pendingCalls holds every *call without a response, oldest first.
	pendingCalls list.List
	// pendingBytes is the total size of the recorded parameters of pendingCalls.
	pendingBytes    int
	servers         *simplelru.LRU[string, *serverState]
	partialListings *simplelru.LRU[listingKey, partialListing]
	tasks           *simplelru.LRU[taskKey, *taskState]
}

// New returns an Observer. It starts no goroutine.
func New(config Config) *Observer {
	o := &Observer{
		config:          config,
		version:         version.String(),
		servers:         newLRU[string, *serverState](maxServers),
		partialListings: newLRU[listingKey, partialListing](maxPartialListings),
		tasks:           newLRU[taskKey, *taskState](maxTasks),
	}
	if config.Inject.IsEnabled() {
		o.injector = injector.New(config.Inject, config.Exempt)
	}
	return o
}

// GetMaxMessageBytes returns the size up to which a transport should buffer a message. It relays a
// larger message as it arrives, and copies it to a [StreamTruncator].
func (o *Observer) GetMaxMessageBytes() int {
	if o.injector != nil || o.config.Enforcer != nil {
		return maxEditedBytes
	}
	return MaxObservedBytes
}

// emitEvent passes e to Config.Emit after replacing invalid UTF-8, for which an OTLP backend would
// reject the whole batch.
func (o *Observer) emitEvent(e *event.Event) {
	for i := range event.TextFields {
		replaceInvalidUTF8(event.TextFields[i].GetPointer(e))
	}
	for i := range event.PayloadFields {
		replaceInvalidUTF8(event.PayloadFields[i].GetPointer(e))
	}
	for i := range e.UnknownFields {
		replaceInvalidUTF8(&e.UnknownFields[i].Value)
	}
	for _, pairs := range [...][]event.Pair{e.Tags, e.Hints.Attributes} {
		for i := range pairs {
			replaceInvalidUTF8(&pairs[i].Value)
		}
	}
	replaceInvalidUTF8(&e.Hints.Level)
	o.config.Emit(e)
}

func replaceInvalidUTF8[T ~string](text *T) {
	if !utf8.ValidString(string(*text)) {
		*text = T(strings.ToValidUTF8(string(*text), "\uFFFD"))
	}
}

// runLocked calls operation with o.mu held, and recovers its panic.
func (o *Observer) runLocked(operation func()) {
	defer o.recoverPanic()
	o.mu.Lock()
	defer o.mu.Unlock()
	operation()
}

func (o *Observer) recoverPanic() {
	cause := recover()
	if cause != nil {
		o.reportError(fmt.Errorf("a message was relayed but not recorded: panic: %v", cause))
	}
}

func (o *Observer) reportError(err error) {
	if o.config.OnError != nil {
		o.config.OnError(err)
	}
}

func newLRU[K comparable, V any](capacity int) *simplelru.LRU[K, V] {
	cache, _ := simplelru.NewLRU[K, V](capacity, nil) // fails only if capacity is not positive
	return cache
}
