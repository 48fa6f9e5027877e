package redactprocessor

import (
	"context"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/eventpayload"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/otelmap"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
)

// An event's span and its guard findings are derived records: they repeat parts of the event, but lack the payload
// that shows what is secret. They get the result of the event's log record.

const ruleWithheldFailure = "withheld-failure"

// claimSourcePayload returns the payload of the event that it was derived from, or nil.
func (it logOrSpan) claimSourcePayload(ctx context.Context) *eventpayload.Payload {
	attributes := it.getAttributes()
	switch {
	case it.isSpan && otelmap.IsEvent(attributes):
		return eventpayload.ClaimForSpan(ctx, otelmap.GetText(attributes, event.AttrEventID))
	case it.isFinding():
		return eventpayload.FindForFinding(otelmap.GetText(attributes, event.AttrFindingID))
	}
	return nil
}

// getEventResult returns the result of the log record of the event that it was derived from. If this component has not
// redacted that record, or other drop rules matched it than match, it redacts a reconstruction of the record.
func (g *resourceGroup) getEventResult(
	ctx context.Context, it logOrSpan, payload *eventpayload.Payload, match dropMatch, incoming annotations,
) *recordResult {
	cached, isCached := payload.Results.Load(g.config)
	if isCached && (!it.isSpan || cached.(*recordResult).match.isEqual(match)) {
		return cached.(*recordResult)
	}
	record := plog.NewLogRecord()
	record.Body().SetStr(payload.Body)
	if it.isSpan {
		it.span.Attributes().CopyTo(record.Attributes())
		record.Attributes().RemoveIf(func(key string, _ pcommon.Value) bool { return slices.Contains(payloadAttributes, key) })
		g.countSourceMarkers(ctx, incoming)
	} else {
		payload.GetAttributes().CopyTo(record.Attributes())
		match = matchDropRules(g.dropRules, g.resource.Attributes(), record.Attributes())
		takeAnnotations(record.Attributes())
	}
	result := &recordResult{match: match}
	g.redactRecord(ctx, wrapLogRecord(record), result)
	g.storeEventResult(wrapLogRecord(record), payload, result)
	return result
}

// redactDerivedRecord applies source, the result for payload, to it, and then masks what only it contains.
func (g *resourceGroup) redactDerivedRecord(ctx context.Context, it logOrSpan, payload *eventpayload.Payload, source, result *recordResult) {
	if !it.isSpan {
		result.match = result.match.merge(source.match)
	}
	if result.match.dropsRecord() {
		return
	}
	record := g.startCallRecord(it, source.secrets)
	defer record.Release()
	if it.isSpan {
		result.rules = slices.Concat(source.rules, source.appliedDropRules)
		result.fingerprints = source.fingerprints
		g.recordWalker.maskedCopies = findPayloadCopies(it.span, payload.Body)
	}
	dropFields(it, record, result)
	if it.isSpan {
		replacePayloadCopies(it.span, g.recordWalker.maskedCopies, source.body)
	}
	for _, change := range source.changes {
		value, exists := it.getAttributes().Get(change.key)
		if exists && value.Str() == change.original {
			value.SetStr(change.masked)
		}
	}
	if g.scanRecord(it.walk) {
		g.writeRecord(ctx, it, result)
	}
	result.secrets = source.secrets
}

// withholdFreeText replaces the text that may repeat a secret of a payload that is not available.
func (g *resourceGroup) withholdFreeText(ctx context.Context, it logOrSpan, result *recordResult) {
	marker := redact.FormatMarker(ruleWithheldFailure)
	for key, value := range it.getAttributes().All() {
		if isFreeText(key) {
			value.SetStr(marker)
		}
	}
	maskErrorType(it.getAttributes())
	if it.isSpan && it.span.Status().Message() != "" {
		it.span.Status().SetMessage(marker)
	}
	result.rules = append(result.rules, ruleWithheldFailure)
	g.telemetry.countMissingPayload(ctx)
}

func isFreeText(key string) bool {
	switch key {
	case event.AttrUserIntent, event.AttrUserID, event.AttrUserName, event.AttrResourceURI, event.AttrResourceName,
		event.AttrClientVersion, event.AttrReportedServerName:
		return true
	}
	tag, isTag := strings.CutPrefix(key, event.AttrTagPrefix)
	if !isTag {
		return slices.Contains(payloadAttributes, key)
	}
	// The SDKs' tags have fixed values, except agentcat_agent_id, which the agent chooses.
	return !strings.HasPrefix(tag, "agentcat_") || tag == "agentcat_agent_id"
}
