package redactprocessor

import (
	"cmp"
	"context"
	"slices"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/eventpayload"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/otelmap"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/fingerprint"
)

// A recordResult describes the redaction of one record. That of an event's log record is applied to its span and findings.
type recordResult struct {
	match dropMatch
	// appliedDropRules names the drop rules that removed a field.
	appliedDropRules []string
	// rules names the rules that wrote a marker.
	rules []string
	// secrets are the values that are masked wherever they occur in the record.
	secrets      []string
	fingerprints fingerprint.Lists
	// body is the redacted body of a log record.
	body string
	// changes lists the string attributes that were masked.
	changes []attributeChange
}

type attributeChange struct{ key, original, masked string }

// processRecord applies the drop rules to a span or log record and masks it. It returns false if the record is dropped.
func (g *resourceGroup) processRecord(ctx context.Context, it logOrSpan) bool {
	attributes := it.getAttributes()
	g.knownSecrets.SetProject(cmp.Or(otelmap.GetText(attributes, event.AttrProjectID), g.resourceProject))
	result := &recordResult{match: matchDropRules(g.dropRules, g.resource.Attributes(), attributes)}
	incoming := takeAnnotations(attributes)
	if payload := it.claimSourcePayload(ctx); payload != nil {
		source := g.getEventResult(ctx, it, payload, result.match, incoming)
		g.redactDerivedRecord(ctx, it, payload, source, result)
	} else {
		g.redactOwnContent(ctx, it, incoming, result)
	}

	if result.match.dropsRecord() {
		g.telemetry.countDrop(ctx, result.match.recordRule)
		return false
	}
	for _, rule := range result.appliedDropRules {
		g.telemetry.countDrop(ctx, rule)
	}
	g.putAnnotations(it, incoming, result)
	return true
}

// redactOwnContent redacts a record for which no other payload is available.
func (g *resourceGroup) redactOwnContent(ctx context.Context, it logOrSpan, incoming annotations, result *recordResult) {
	var payload *eventpayload.Payload
	if it.isEventLog() {
		payload = eventpayload.FindForLogRecord(ctx, it.log)
	} else if incoming.isPending && !result.match.dropsRecord() {
		g.withholdFreeText(ctx, it, result)
	}
	g.countSourceMarkers(ctx, incoming)
	g.redactRecord(ctx, it, result)
	if payload != nil {
		g.storeEventResult(it, payload, result)
	}
}

// storeEventResult adds the secrets that truncation removed from the event's log record it to result, and caches result.
func (g *resourceGroup) storeEventResult(it logOrSpan, payload *eventpayload.Payload, result *recordResult) {
	if payload.UntruncatedResponse != "" {
		parameters := string(rawjson.Value(payload.Body).Get("parameters"))
		unrecorded, err := g.knownSecrets.RememberResult(g.redactor, it.getToolName(), parameters, payload.UntruncatedResponse)
		if err != nil {
			g.telemetry.warnUnsharedSecrets(err)
		}
		result.fingerprints.Result.Add(unrecorded...)
	}
	payload.Results.Store(g.config, result)
}

// redactRecord drops fields and masks it, and remembers its secrets. It fills result, whose match must be set.
func (g *resourceGroup) redactRecord(ctx context.Context, it logOrSpan, result *recordResult) {
	if !it.isMCP() {
		if !result.match.dropsRecord() {
			g.maskRecord(ctx, it, result, nil)
		}
		return
	}
	sessionIDs := it.listRawSessionIDs()
	result.secrets = sessionIDs
	var found foundSecrets
	if result.match.isEmpty() {
		g.maskRecord(ctx, it, result, &found)
	} else {
		// The secrets in what is dropped must still be masked in the rest of the record, and in later events.
		record := g.startCallRecord(it, result.secrets)
		g.scanRecord(it.walk)
		found = g.recordWalker.listSecrets()
		result.secrets = slices.Clone(record.GetSecrets())
		record.Release()
		if !result.match.dropsRecord() {
			g.maskRecord(ctx, it, result, nil)
		}
	}
	// Every event has its own copy of a session id, so remembering one would only evict secrets.
	found.secrets = slices.DeleteFunc(found.secrets, func(secret redact.Secret) bool { return slices.Contains(sessionIDs, secret.Value) })
	found.locateResult(it)
	var err error
	result.fingerprints, err = g.knownSecrets.RememberSecrets(found.secrets, found.isInResult)
	if err != nil {
		g.telemetry.warnUnsharedSecrets(err)
	}
}

func (g *resourceGroup) startCallRecord(it logOrSpan, secrets []string) *redact.Record {
	record := g.startRecord(otelmap.IsEvent(it.getAttributes()), secrets)
	record.SetToolName(it.getToolName())
	return record
}

// maskRecord removes the fields of result.match from it, and masks the rest. It lists the secrets in found, unless that is nil.
func (g *resourceGroup) maskRecord(ctx context.Context, it logOrSpan, result *recordResult, found *foundSecrets) {
	record := g.startCallRecord(it, result.secrets)
	defer record.Release()
	if it.isMCP() {
		dropFields(it, record, result)
	}
	if g.scanRecord(it.walk) {
		if found != nil {
			*found = g.recordWalker.listSecrets()
		}
		g.writeRecord(ctx, it, result)
	}
	result.secrets = slices.Clone(record.GetSecrets())
	if !it.isSpan {
		result.body = it.log.Body().Str()
	}
}

func dropFields(it logOrSpan, record *redact.Record, result *recordResult) {
	for _, field := range result.match.fields {
		if field.removeFrom(it, record) && !slices.Contains(result.appliedDropRules, field.rule) {
			result.appliedDropRules = append(result.appliedDropRules, field.rule)
		}
	}
}

// writeRecord masks what scanRecord found in it, and adds the rules and the changed attributes to result.
func (g *resourceGroup) writeRecord(ctx context.Context, it logOrSpan, result *recordResult) {
	attributes := it.getAttributes()
	originals := g.attributeBuffer[:0]
	walk := it.walk
	if g.recordWalker.isOnlyBodyChanged() {
		g.recordWalker.nextIndex = g.recordWalker.layout.bodyIndex
		walk = func(w *walker) { walkEventBody(w, it.log) }
	} else if it.isEventLog() {
		for key, value := range attributes.All() {
			originals = append(originals, attributeChange{key: key, original: value.Str()})
		}
	}
	for _, hit := range g.writeMarkers(ctx, walk) {
		result.rules = append(result.rules, hit.Rule)
	}
	result.changes = listChanges(originals, attributes)
	clear(originals)
	g.attributeBuffer = originals
}

// listChanges compares attributes with originals by position. It skips an attribute that was renamed or has moved.
func listChanges(originals []attributeChange, attributes pcommon.Map) (changes []attributeChange) {
	for key, value := range attributes.All() {
		if len(originals) == 0 {
			break
		}
		change := originals[0]
		originals = originals[1:]
		change.masked = value.Str()
		if change.key == key && change.original != "" && change.masked != change.original {
			changes = append(changes, change)
		}
	}
	return changes
}
