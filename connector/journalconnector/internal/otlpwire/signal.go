// Package otlpwire holds log records and spans as OTLP protobuf, so that the rest of the connector treats both
// signals alike.
package otlpwire

import (
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// Signal is the kind of the items in a Payload. Its values are stored on disk.
type Signal uint8

// The supported signals.
const (
	Logs Signal = iota
	Traces
	SignalCount
)

// String returns the signal as it appears in a pipeline ID.
func (s Signal) String() string { return [...]string{"logs", "traces"}[s] }

// EncodeLogs returns logs as a Payload.
func EncodeLogs(logs plog.Logs) (Payload, error) {
	data, err := new(plog.ProtoMarshaler).MarshalLogs(logs)
	return Payload{Data: data, ItemCount: logs.LogRecordCount()}, err
}

// EncodeTraces returns traces as a Payload.
func EncodeTraces(traces ptrace.Traces) (Payload, error) {
	data, err := new(ptrace.ProtoMarshaler).MarshalTraces(traces)
	return Payload{Data: data, ItemCount: traces.SpanCount()}, err
}

// DecodeLogs returns the log records of all payloads.
func DecodeLogs(payloads ...Payload) (plog.Logs, error) {
	merged := plog.NewLogs()
	for _, payload := range payloads {
		logs, err := new(plog.ProtoUnmarshaler).UnmarshalLogs(payload.Data)
		if err != nil {
			return merged, err
		}
		logs.ResourceLogs().MoveAndAppendTo(merged.ResourceLogs())
	}
	return merged, nil
}

// DecodeTraces returns the spans of all payloads.
func DecodeTraces(payloads ...Payload) (ptrace.Traces, error) {
	merged := ptrace.NewTraces()
	for _, payload := range payloads {
		traces, err := new(ptrace.ProtoUnmarshaler).UnmarshalTraces(payload.Data)
		if err != nil {
			return merged, err
		}
		traces.ResourceSpans().MoveAndAppendTo(merged.ResourceSpans())
	}
	return merged, nil
}

// FormatJSON returns payload as one line of OTLP/JSON.
func (s Signal) FormatJSON(payload Payload) ([]byte, error) {
	items, err := s.Decode(payload)
	switch {
	case err != nil:
		return nil, err
	case s == Logs:
		return new(plog.JSONMarshaler).MarshalLogs(items.Logs)
	}
	return new(ptrace.JSONMarshaler).MarshalTraces(items.Traces)
}

// ParseJSON is the inverse of FormatJSON.
func (s Signal) ParseJSON(document []byte) (Payload, error) {
	if s == Logs {
		logs, err := new(plog.JSONUnmarshaler).UnmarshalLogs(document)
		if err != nil {
			return Payload{}, err
		}
		return EncodeLogs(logs)
	}
	traces, err := new(ptrace.JSONUnmarshaler).UnmarshalTraces(document)
	if err != nil {
		return Payload{}, err
	}
	return EncodeTraces(traces)
}
