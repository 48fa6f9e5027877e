package guardprocessor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/eventpayload"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/otelmap"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/processor/guardprocessor/internal/metadata"
)

const findingEventName = "mcp_guard.finding"

// inheritedAttributes and the tags are copied from the event to the finding, for drop rules and search. They may
// repeat a secret in the event's payload, which the redact processor gets from package eventpayload.
var inheritedAttributes = []string{
	event.AttrMethod, event.AttrToolName, event.AttrPromptName, event.AttrClientName, event.AttrClientVersion,
	event.AttrProjectID, event.AttrSessionID, event.AttrMCPSessionID, event.AttrUserID, event.AttrUserName,
}

var severityNumbers = map[guard.Severity]plog.SeverityNumber{
	guard.Info: plog.SeverityNumberInfo, guard.Warning: plog.SeverityNumberWarn, guard.Error: plog.SeverityNumberError,
}

// sourceEvent is the log record in which a finding was detected, with its resource.
type sourceEvent struct {
	resource pcommon.Resource
	record   plog.LogRecord
}

func (e sourceEvent) getAttribute(key string) string {
	return otelmap.GetText(e.record.Attributes(), key)
}

// takeAttribute removes an attribute and returns its value.
func (e sourceEvent) takeAttribute(key string) string {
	value := e.getAttribute(key)
	if value != "" {
		e.record.Attributes().Remove(key)
	}
	return value
}

// addViolatedRule lists ruleID on the event's log record, and on its span if the receiver has yet to build that.
func (e sourceEvent) addViolatedRule(ctx context.Context, ruleID string) {
	ruleIDs := append(splitList(e.getAttribute(event.AttrGuardRules)), ruleID)
	slices.Sort(ruleIDs)
	list := strings.Join(slices.Compact(ruleIDs), ",")
	e.record.Attributes().PutStr(event.AttrGuardRules, list)
	eventpayload.SetGuardRules(ctx, e.getAttribute(event.AttrEventID), list)
}

// isUntruncated reports whether no string of listing can have been truncated. An SDK truncates only above
// minTruncatedBytes, and the observer only a listing whose size it then records.
func (e sourceEvent) isUntruncated(listing rawjson.Value) bool {
	const minTruncatedBytes = 32 << 10
	isObserved := e.getAttribute(event.AttrSDKLanguage) == event.ObserverLanguage && e.getAttribute(event.AttrResponseSize) == ""
	return len(listing) < minTruncatedBytes || isObserved && e.getMethod() != event.TypeServerInfo
}

func (e sourceEvent) getServerName() string {
	return otelmap.GetText(e.resource.Attributes(), event.AttrServerName)
}

// getMethod returns the MCP method of the event, or else its type.
func (e sourceEvent) getMethod() string {
	return cmp.Or(strings.TrimPrefix(e.getAttribute(event.AttrEventType), event.MethodPrefix), e.getAttribute(event.AttrMethod))
}

// formatLabel escapes name for printing. A name longer than maxLabelBytes is replaced with its size,
// because truncation could leave part of a secret that redaction does not recognize.
func formatLabel(name string) string {
	const maxLabelBytes = 512
	if len(name) > maxLabelBytes {
		return fmt.Sprintf("(%d bytes)", len(name))
	}
	return guard.EscapeInvisible(name)
}

// appendLogRecord adds the finding's record, which shares no memory with the event's body.
func (f finding) appendLogRecord(logs plog.Logs, source sourceEvent) {
	resource := logs.ResourceLogs().AppendEmpty()
	source.resource.CopyTo(resource.Resource())
	scope := resource.ScopeLogs().AppendEmpty()
	scope.Scope().SetName(metadata.ScopeName)
	record := scope.LogRecords().AppendEmpty()

	record.SetEventName(findingEventName)
	record.SetObservedTimestamp(pcommon.NewTimestampFromTime(time.Now()))
	record.SetTimestamp(cmp.Or(source.record.Timestamp(), record.ObservedTimestamp()))
	record.SetTraceID(source.record.TraceID())
	record.SetSpanID(source.record.SpanID())
	record.SetFlags(source.record.Flags())
	record.SetSeverityNumber(severityNumbers[f.Severity])
	record.SetSeverityText(strings.ToUpper(record.SeverityNumber().String()))
	record.Body().SetStr(f.formatBody())

	putAttribute := func(key, value string) {
		if value != "" {
			record.Attributes().PutStr(key, strings.Clone(value))
		}
	}
	for _, key := range inheritedAttributes {
		putAttribute(key, source.getAttribute(key))
	}
	for key, value := range source.record.Attributes().All() {
		if strings.HasPrefix(key, event.AttrTagPrefix) {
			putAttribute(key, value.AsString())
		}
	}
	if f.kind != argumentsKind { // a credential flow is found after redaction
		record.Attributes().PutBool(event.AttrRedactPending, true)
	}
	putAttribute(event.AttrFindingID, f.key.String())
	putAttribute("mcp_guard.rule", f.Rule)
	putAttribute("mcp_guard.severity", f.Severity.String())
	putAttribute("mcp_guard.server", formatLabel(f.server))
	putAttribute("mcp_guard.kind", string(f.kind))
	putAttribute("mcp_guard.name", formatLabel(f.name))
	putAttribute("mcp_guard.path", formatLabel(f.Path))
	putAttribute("mcp_guard.hash", f.hash)
}

func (f finding) formatBody() string {
	subject := fmt.Sprintf("%s %s", f.kind, formatLabel(f.name))
	switch f.kind {
	case resultKind:
		subject = "a result of " + formatLabel(f.name)
	case argumentsKind:
		subject = "the arguments of " + formatLabel(f.name)
	case guard.Instructions:
		subject = "the instructions"
	}
	if f.server != "" {
		subject += " on server " + formatLabel(f.server)
	}
	if f.Path != "" {
		subject += ", at " + formatLabel(f.Path)
	}
	return fmt.Sprintf("%s in %s: %s", f.Rule, subject, f.Message)
}
