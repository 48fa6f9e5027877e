package otlpwire

import (
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/pdata/xpdata/pref"
)

// Items is decoded payloads. Only the field of their signal is set.
type Items struct {
	Logs   plog.Logs
	Traces ptrace.Traces
	signal Signal
}

// Decode returns the items of all payloads.
func (s Signal) Decode(payloads ...Payload) (items Items, err error) {
	items.signal = s
	if s == Logs {
		items.Logs, err = DecodeLogs(payloads...)
	} else {
		items.Traces, err = DecodeTraces(payloads...)
	}
	return items, err
}

// MarkShared lets several pipelines use the items concurrently. The connector's router then clones them for a
// pipeline that mutates data, and no pipeline takes ownership and returns them to pdata's pools.
func (i Items) MarkShared() {
	if i.signal == Logs {
		pref.MarkPipelineOwnedLogs(i.Logs)
		i.Logs.MarkReadOnly()
	} else {
		pref.MarkPipelineOwnedTraces(i.Traces)
		i.Traces.MarkReadOnly()
	}
}
