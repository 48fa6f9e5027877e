// Package delivery sends queued events to the AgentCat API, and retries or dead-letters those that fail.
package delivery

import (
	"encoding/binary"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// Kind is the type of an Item. Its values are part of the stored format.
type Kind byte

const (
	// Event is an event from a log record or a replay file. The first release also used it for spans.
	Event Kind = 'e'
	// ServerInfo is the body of a request to the server-info endpoint.
	ServerInfo Kind = 's'
	// SpanEvent is a complete event from one or two spans.
	SpanEvent Kind = 't'
	// Provisional is an event from one span of a call. It is delayed, because the other span may complete it.
	Provisional Kind = 'p'
)

// An encoded item has this layout. The time is in Unix milliseconds, big-endian.
//
//	offset  0         1      2             10
//	        | version | kind | queued time | body ...
const (
	itemVersion     = 1
	kindOffset      = 1
	timeOffset      = 2
	itemHeaderBytes = 10
)

// Item is the body of one POST. No metadata of the request that contained the event is stored.
type Item struct {
	Kind       Kind
	QueuedTime time.Time
	Body       []byte
}

// EncodeItem returns the queue record of a new item.
func EncodeItem(kind Kind, body rawjson.Value) []byte {
	record := append(make([]byte, 0, itemHeaderBytes+len(body)), itemVersion, byte(kind))
	record = binary.BigEndian.AppendUint64(record, uint64(time.Now().UnixMilli()))
	return append(record, body...)
}

// DecodeItem returns the item in record. If the header is invalid, the item's Body is all of record.
func DecodeItem(record []byte) (item Item, isValid bool) {
	if len(record) < itemHeaderBytes || record[0] != itemVersion {
		return Item{Body: record}, false
	}
	queuedTime := time.UnixMilli(int64(binary.BigEndian.Uint64(record[timeOffset:])))
	return Item{Kind: Kind(record[kindOffset]), QueuedTime: queuedTime, Body: record[itemHeaderBytes:]}, true
}

// IsFromSpan reports whether the item came from a traces pipeline.
func (item Item) IsFromSpan() bool { return item.Kind == SpanEvent || item.Kind == Provisional }

// GetEventID returns the id member of the body.
func (item Item) GetEventID() string { return rawjson.Value(item.Body).Get("id").Str() }

// decodeEvent returns the event in the body. A body that is not JSON becomes a property of an empty event.
func (item Item) decodeEvent() *event.Event {
	e := &event.Event{}
	body, err := rawjson.Parse(string(item.Body))
	if err == nil {
		e.Merge(body)
	} else {
		e.Properties = new(rawjson.Builder).AddString("damaged_record", string(item.Body)).Build()
	}
	if item.Kind == ServerInfo {
		e.Type = event.TypeServerInfo
	}
	return e
}
