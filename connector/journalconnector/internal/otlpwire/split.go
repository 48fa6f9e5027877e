package otlpwire

import (
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// LogsData and TracesData nest their items under the same field numbers:
//
//	LogsData   { 1: ResourceLogs  { 2: ScopeLogs  { 2: LogRecord } } }
//	TracesData { 1: ResourceSpans { 2: ScopeSpans { 2: Span      } } }
const (
	resourceField protowire.Number = 1
	scopeField    protowire.Number = 2
	itemField     protowire.Number = 2
	// maxNestingBytes bounds the tags and lengths that enclose a scope.
	maxNestingBytes = 12
)

// Payload is an encoded LogsData or TracesData message. An item is a log record or a span.
type Payload struct {
	Data      []byte
	ItemCount int
}

// Split divides the items at the indexes [start, end) into payloads of at most maxBytes, without decoding them.
// Each item keeps its resource and scope. An item that exceeds maxBytes is alone in its payload.
func (p Payload) Split(start, end, maxBytes int) iter.Seq[Payload] {
	return func(yield func(Payload) bool) {
		var builder payloadBuilder
		index := 0
		for group := range iterateScopes(p.Data) {
			for _, item := range group.items {
				isSelected := start <= index && index < end
				index++
				if !isSelected {
					continue
				}
				isFull := builder.payload.ItemCount > 0 && builder.measureWith(group, item) > maxBytes
				if isFull && !yield(builder.takePayload(group)) {
					return
				}
				builder.addItem(item)
			}
			builder.closeScope(group)
			if index >= end {
				break
			}
		}
		if builder.payload.ItemCount > 0 {
			yield(builder.payload)
		}
	}
}

// scopeGroup is the items of one scope, with the encoded other fields of the two messages that enclose them.
type scopeGroup struct {
	resourceFields, scopeFields []byte
	items                       [][]byte
}

func iterateScopes(data []byte) iter.Seq[scopeGroup] {
	return func(yield func(scopeGroup) bool) {
		resources, _ := partitionFields(data, resourceField)
		for _, resource := range resources {
			scopes, resourceFields := partitionFields(resource, scopeField)
			for _, scope := range scopes {
				items, scopeFields := partitionFields(scope, itemField)
				if !yield(scopeGroup{resourceFields: resourceFields, scopeFields: scopeFields, items: items}) {
					return
				}
			}
		}
	}
}

// partitionFields returns the values of the repeated field childField, and the encoding of all other fields.
// It stops at a malformed field.
func partitionFields(message []byte, childField protowire.Number) (children [][]byte, otherFields []byte) {
	for len(message) > 0 {
		number, wireType, fieldBytes := protowire.ConsumeField(message)
		if fieldBytes < 0 {
			break
		}
		if number == childField && wireType == protowire.BytesType {
			_, _, tagBytes := protowire.ConsumeTag(message)
			child, _ := protowire.ConsumeBytes(message[tagBytes:])
			children = append(children, child)
		} else {
			otherFields = append(otherFields, message[:fieldBytes]...)
		}
		message = message[fieldBytes:]
	}
	return children, otherFields
}

type payloadBuilder struct {
	payload Payload
	// openItems are the items of the current scope, which closeScope encodes into payload.
	openItems     [][]byte
	openItemBytes int
}

func measureField(valueBytes int) int { return 1 + protowire.SizeBytes(valueBytes) }

// measureWith returns an upper bound of the payload's size after item is added.
func (b *payloadBuilder) measureWith(group scopeGroup, item []byte) int {
	enclosingBytes := maxNestingBytes + len(group.resourceFields) + len(group.scopeFields)
	return len(b.payload.Data) + enclosingBytes + b.openItemBytes + measureField(len(item))
}

func (b *payloadBuilder) addItem(item []byte) {
	b.openItems = append(b.openItems, item)
	b.openItemBytes += measureField(len(item))
	b.payload.ItemCount++
}

func (b *payloadBuilder) closeScope(group scopeGroup) {
	if len(b.openItems) == 0 {
		return
	}
	scopeBytes := len(group.scopeFields) + b.openItemBytes
	data := appendFieldHeader(b.payload.Data, resourceField, len(group.resourceFields)+measureField(scopeBytes))
	data = append(data, group.resourceFields...)
	data = appendFieldHeader(data, scopeField, scopeBytes)
	data = append(data, group.scopeFields...)
	for _, item := range b.openItems {
		data = appendFieldHeader(data, itemField, len(item))
		data = append(data, item...)
	}
	b.payload.Data = data
	b.openItems = b.openItems[:0]
	b.openItemBytes = 0
}

func (b *payloadBuilder) takePayload(group scopeGroup) Payload {
	b.closeScope(group)
	payload := b.payload
	b.payload = Payload{}
	return payload
}

func appendFieldHeader(data []byte, number protowire.Number, valueBytes int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(data, number, protowire.BytesType), uint64(valueBytes))
}
