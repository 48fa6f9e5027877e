package otelmap

import (
	"cmp"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// severityByLevel maps MCP's log levels, which are those of syslog, to OpenTelemetry severities.
var severityByLevel = map[string]plog.SeverityNumber{
	"debug": plog.SeverityNumberDebug, "info": plog.SeverityNumberInfo, "notice": plog.SeverityNumberInfo2,
	"warning": plog.SeverityNumberWarn, "error": plog.SeverityNumberError, "critical": plog.SeverityNumberError2,
	"alert": plog.SeverityNumberError3, "emergency": plog.SeverityNumberFatal,
}

// BuildLogs returns one log record for each entry.
func BuildLogs(entries []*Entry, observedTime time.Time) plog.Logs {
	logs := plog.NewLogs()
	var records plog.LogRecordSlice
	var previous *Entry
	for _, entry := range entries {
		if !entry.hasSameResource(previous) {
			resource := logs.ResourceLogs().AppendEmpty()
			scope := resource.ScopeLogs().AppendEmpty()
			entry.fillResourceAndScope(resource.Resource(), scope.Scope())
			records = scope.LogRecords()
		}
		record := records.AppendEmpty()
		record.SetObservedTimestamp(pcommon.NewTimestampFromTime(observedTime))
		entry.fillLogRecord(record)
		previous = entry
	}
	return logs
}

func (entry *Entry) fillLogRecord(record plog.LogRecord) {
	e := entry.Event
	record.SetTimestamp(pcommon.NewTimestampFromTime(e.Time))
	record.SetEventName(e.Type)
	if e.Type != event.TypeServerInfo {
		record.SetTraceID(entry.ids.traceID)
	}
	if e.HasSpan() {
		record.SetSpanID(entry.ids.spanID)
		record.SetFlags(plog.DefaultLogRecordFlags.WithIsSampled(true))
	}
	severity := plog.SeverityNumberInfo
	severityText := "INFO"
	if level, ok := severityByLevel[e.Hints.Level]; ok {
		severity = level
		severityText = e.Hints.Level
	} else if e.HasFailed() {
		severity = plog.SeverityNumberError
		severityText = "ERROR"
	}
	record.SetSeverityNumber(severity)
	record.SetSeverityText(severityText)
	record.Body().SetStr(string(entry.Body))
	entry.putAttributes(record.Attributes())
}

// DecodeLogRecord reconstructs an event from its log record only, so data that a processor removed is not restored. It
// returns false for a record that is not an event.
func DecodeLogRecord(resource pcommon.Resource, record plog.LogRecord) (*event.Event, bool) {
	if !IsEvent(record.Attributes()) {
		return nil, false
	}
	e := decodeAttributes(resource, record.Attributes())
	if timestamp := cmp.Or(record.Timestamp(), record.ObservedTimestamp()); timestamp != 0 {
		e.Time = timestamp.AsTime()
	}
	if body := convertToJSON(record.Body()); body.Kind() == rawjson.Object {
		e.Merge(body)
	} else if body != "" {
		// A processor replaced the body or made it invalid JSON.
		e.Properties = new(rawjson.Builder).AddRaw("body", body).Build()
	}
	return e, true
}

// IsEvent reports whether a span or log record with these attributes was built from an event.
func IsEvent(attributes pcommon.Map) bool {
	_, hasID := attributes.Get(event.AttrEventID)
	_, hasType := attributes.Get(event.AttrEventType)
	return hasID || hasType
}

// DecodeServerName returns the server name of an event whose resource has the given service.name.
func DecodeServerName(serviceName string) string {
	if serviceName == unknownServerName {
		return ""
	}
	return serviceName
}

func decodeAttributes(resource pcommon.Resource, attributes pcommon.Map) *event.Event {
	e := &event.Event{
		ServerName:    DecodeServerName(GetText(resource.Attributes(), event.AttrServerName)),
		ServerVersion: GetText(resource.Attributes(), event.AttrServerVersion),
	}
	for key, value := range attributes.All() {
		setAttribute(e, key, value)
	}
	if method := GetText(attributes, event.AttrMethod); e.Type == "" && method != "" {
		e.Type = event.MethodPrefix + method
	}
	e.ResourceName = GetText(attributes, getTargetAttribute(e.GetMethod()))
	return e
}

func setAttribute(e *event.Event, key string, value pcommon.Value) {
	isInt := value.Type() == pcommon.ValueTypeInt
	isBool := value.Type() == pcommon.ValueTypeBool
	switch {
	case key == event.AttrDuration && isInt:
		e.DurationMS = new(float64(value.Int()))
	case key == event.AttrDuration && isFiniteDouble(value):
		e.DurationMS = new(value.Double())
	case key == event.AttrInputTokens && isInt:
		e.InputTokens = new(value.Int())
	case key == event.AttrOutputTokens && isInt:
		e.OutputTokens = new(value.Int())
	case key == event.AttrIsError && isBool:
		e.IsError = new(value.Bool())
	case key == event.AttrOTLPOnly && isBool:
		e.Hints.OTLPOnly = value.Bool()
	case strings.HasPrefix(key, event.AttrTagPrefix):
		e.Tags = append(e.Tags, event.Pair{Key: key[len(event.AttrTagPrefix):], Value: value.AsString()})
	case key != "":
		for i := range event.TextFields {
			if textField := &event.TextFields[i]; textField.Attribute == key {
				*textField.GetPointer(e) = value.AsString()
				return
			}
		}
	}
}
