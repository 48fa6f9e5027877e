// Package eventpayload gives the redact processor the payload of the event that a span or a guard finding was derived
// from. Only the payload shows that a value in the span's intent or status, for example, is a secret.
//
// The receiver passes payloads in the context. A batch processor or a queue loses the context, so a payload is also
// retained in memory, within limits of size and age, until every redact processor of a traces pipeline has claimed it.
// A derived record has the attribute event.AttrRedactPending, so that redact can tell when a payload is missing.
package eventpayload

import (
	"context"
	"sync"
	"sync/atomic"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/otelmap"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

// Payload is the unredacted content of one event. It is safe for concurrent use.
type Payload struct {
	// Body is the body of the event's log record.
	Body string
	// UntruncatedResponse is that of the event.
	UntruncatedResponse string
	// Results caches the redaction of the event, keyed by the configuration of a redact processor.
	Results sync.Map

	// attributes are those of the event's log record. They are set for findings only, because a span has its own copy.
	attributes atomic.Pointer[pcommon.Map]
	// guardRules is the value of event.AttrGuardRules for the span, or nil.
	guardRules atomic.Pointer[string]
	// hasSpan is true if the event has a span, which claimCount redact processors have processed.
	hasSpan    bool
	claimCount atomic.Int64
}

// GetAttributes returns the read-only attributes of the event. p must be a result of FindForFinding.
func (p *Payload) GetAttributes() pcommon.Map { return *p.attributes.Load() }

// Set holds the payloads of one request, keyed by event id. The payload of an id that differing events share is nil.
type Set map[string]*Payload

type contextKey struct{}

// NewContext returns a context that carries the payloads of entries.
func NewContext(ctx context.Context, entries []*otelmap.Entry) (context.Context, Set) {
	set := make(Set, len(entries))
	for _, entry := range entries {
		payload := &Payload{Body: string(entry.Body), UntruncatedResponse: string(entry.Event.UntruncatedResponse), hasSpan: entry.Event.HasSpan()}
		if existing, isDuplicate := set[entry.Event.ID]; isDuplicate && !payload.hasSameBody(existing) {
			payload = nil
		}
		set[entry.Event.ID] = payload
	}
	return context.WithValue(ctx, contextKey{}, set), set
}

func (p *Payload) hasSameBody(other *Payload) bool { return other != nil && other.Body == p.Body }

func getSet(ctx context.Context) Set {
	set, _ := ctx.Value(contextKey{}).(Set)
	return set
}

// FindForLogRecord returns the payload in ctx of an event's log record, or nil if there is none or a processor has changed the body.
func FindForLogRecord(ctx context.Context, record plog.LogRecord) *Payload {
	payload := getSet(ctx)[otelmap.GetText(record.Attributes(), event.AttrEventID)]
	if payload == nil || payload.Body != record.Body().Str() {
		return nil
	}
	return payload
}

// SetGuardRules passes the value of event.AttrGuardRules from an event's log record to the receiver, which builds the span later.
func SetGuardRules(ctx context.Context, eventID, ruleIDs string) {
	if payload := getSet(ctx)[eventID]; payload != nil {
		payload.guardRules.Store(&ruleIDs)
	}
}

// GetGuardRules returns the value of SetGuardRules, or "".
func GetGuardRules(ctx context.Context, eventID string) string {
	if payload := getSet(ctx)[eventID]; payload != nil && payload.guardRules.Load() != nil {
		return *payload.guardRules.Load()
	}
	return ""
}

var spanConsumerCount, findingConsumerCount atomic.Int64

// RegisterSpanConsumer announces a redact processor in a traces pipeline. Without one, no payload of a span is retained.
func RegisterSpanConsumer() (unregister func()) { return incrementCount(&spanConsumerCount) }

// RegisterFindingConsumer announces a redact processor in a logs pipeline. Without one, no payload of a finding is retained.
func RegisterFindingConsumer() (unregister func()) { return incrementCount(&findingConsumerCount) }

func incrementCount(count *atomic.Int64) (decrement func()) {
	count.Add(1)
	return sync.OnceFunc(func() { count.Add(-1) })
}

// RetainForSpans makes the payloads available to redact processors that receive the spans without the context.
// Call it before the traces pipeline, which may hand the spans to another goroutine.
func (s Set) RetainForSpans() {
	if spanConsumerCount.Load() == 0 {
		return
	}
	for eventID, payload := range s {
		if payload != nil && payload.hasSpan {
			retained.addPayload(eventID, payload)
		}
	}
}

// ClaimForSpan returns the payload of the event with the given id, or nil.
func ClaimForSpan(ctx context.Context, eventID string) *Payload {
	payload, isInContext := getSet(ctx)[eventID]
	if !isInContext {
		payload = retained.getPayload(eventID)
	}
	if payload != nil && payload.claimCount.Add(1) >= spanConsumerCount.Load() {
		retained.removePayload(eventID, payload)
	}
	return payload
}

// findingKeyPrefix separates the ids of findings from those of events.
const findingKeyPrefix = "\x00finding:"

// RetainForFinding keeps the payload of source, an event's log record, for the finding with the given id.
func RetainForFinding(ctx context.Context, findingID string, source plog.LogRecord) {
	if findingConsumerCount.Load() == 0 {
		return
	}
	payload := FindForLogRecord(ctx, source)
	if payload == nil {
		payload = &Payload{Body: source.Body().AsString()}
	}
	if payload.attributes.Load() == nil {
		attributes := pcommon.NewMap()
		source.Attributes().CopyTo(attributes)
		payload.attributes.Store(&attributes)
	}
	retained.replacePayload(findingKeyPrefix+findingID, payload)
}

// FindForFinding returns the payload of the event in which the finding with the given id was detected, or nil.
func FindForFinding(findingID string) *Payload {
	return retained.getPayload(findingKeyPrefix + findingID)
}
