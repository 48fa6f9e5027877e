package guardprocessor

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/processor"
	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/sharedcomponent"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/policy"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson/truncate"
	"github.com/otelcolmcp/otelcol-mcp/processor/guardprocessor/internal/metadata"
	"github.com/otelcolmcp/otelcol-mcp/processor/guardprocessor/internal/pins"
)

// maxCheckedKeys is the capacity of the cache of already checked listings and definitions.
const maxCheckedKeys = 1 << 16

var hashSeed = maphash.MakeSeed()

type guardProcessor struct {
	id                 component.ID
	logger             *zap.Logger
	shouldCheckResults bool
	policy             *policy.Policy
	findingQueue       *findingQueue
	// checked holds the hashes of the listings and definitions whose findings were enqueued.
	checked *lru.Cache[uint64, struct{}]
	catalog guard.Catalog
	// credentialOrigins is nil unless Config.CredentialFlows is set.
	credentialOrigins *credentialOrigins

	// pins and pinsHandle are set by start. shutdown clears pinsHandle.
	pins       *pins.Store
	pinsHandle *sharedcomponent.Handle[*pins.PersistentStore]
}

func newGuardProcessor(set processor.Settings, cfg *Config, next consumer.Logs) (*guardProcessor, error) {
	findingPolicy, err := cfg.buildPolicy()
	if err != nil {
		return nil, err
	}
	telemetry, err := metadata.NewTelemetryBuilder(set.TelemetrySettings)
	if err != nil {
		return nil, err
	}
	p := &guardProcessor{
		id: set.ID, logger: set.Logger, shouldCheckResults: cfg.Results, policy: findingPolicy,
		findingQueue: newFindingQueue(next, telemetry, set.Logger),
		checked:      newLRUSet[uint64](maxCheckedKeys),
	}
	if cfg.CredentialFlows {
		p.credentialOrigins = newCredentialOrigins()
	}
	return p, nil
}

func newLRUSet[K comparable](size int) *lru.Cache[K, struct{}] {
	set, _ := lru.New[K, struct{}](size) // fails only for a size below one
	return set
}

func (p *guardProcessor) start(ctx context.Context, host component.Host) error {
	handle, err := pins.AcquireStore(p.id.String(), p.logger)
	if err != nil {
		return err
	}
	if err := handle.Start(ctx, host); err != nil {
		return err
	}
	p.pinsHandle = handle
	p.pins = handle.Unwrap().Store
	p.findingQueue.start(p.pins)
	return nil
}

func (p *guardProcessor) shutdown(ctx context.Context) error {
	handle := p.pinsHandle
	if handle == nil {
		return nil
	}
	p.pinsHandle = nil
	p.findingQueue.stop(ctx)
	return handle.Shutdown(ctx)
}

func (p *guardProcessor) processLogs(ctx context.Context, logs plog.Logs) (plog.Logs, error) {
	for _, resource := range logs.ResourceLogs().All() {
		for _, scope := range resource.ScopeLogs().All() {
			for _, record := range scope.LogRecords().All() {
				p.inspectEvent(ctx, sourceEvent{resource.Resource(), record})
			}
		}
	}
	return logs, nil
}

func (p *guardProcessor) inspectEvent(ctx context.Context, source sourceEvent) {
	defer func() {
		panicValue := recover()
		if panicValue != nil {
			// The value of a panic may quote the event.
			p.logger.Error("Recovered from a panic; forwarding the event unchecked", zap.String("panic", fmt.Sprintf("%T", panicValue)), zap.Stack("stack"))
		}
	}()
	body := rawjson.Value(source.record.Body().Str())
	method := source.getMethod()
	untruncatedRules := source.takeAttribute(event.AttrUntruncatedGuardRules)
	switch {
	case p.credentialOrigins != nil:
		p.enqueueFindings(ctx, source, p.credentialOrigins.findFlows(source))
	case method == event.TypeServerInfo:
		p.inspectListing(ctx, source, body, true)
	case returnsDefinitions(method):
		p.inspectListing(ctx, source, body.Get("response"), false)
	case p.shouldCheckResults && returnsContent(method):
		p.inspectResult(ctx, source, body, untruncatedRules)
	}
}

func returnsDefinitions(method string) bool {
	_, isListMethod := mcpspec.LookupListing(method)
	return isListMethod || method == mcpspec.MethodInitialize || method == mcpspec.MethodDiscover
}

func returnsContent(method string) bool {
	switch method {
	case mcpspec.MethodCallTool, mcpspec.MethodGetTaskResult, mcpspec.MethodGetTask, mcpspec.MethodReadResource:
		return true
	}
	return false
}

func (p *guardProcessor) inspectListing(ctx context.Context, source sourceEvent, listing rawjson.Value, isServerInfo bool) {
	if listing == "" {
		return
	}
	server := source.getServerName()
	project := source.getAttribute(event.AttrProjectID)
	listingSource := pins.Source{Server: pins.ComputeDigest(project, server), Caller: source.getAttribute(event.AttrUserID), IsServerInfo: isServerInfo}
	if reportedName := source.getAttribute(event.AttrReportedServerName); reportedName != "" {
		p.pins.RenameServer(pins.ComputeDigest(project, reportedName), listingSource.Server)
	}
	commonKey := maphash.Comparable(hashSeed, [...]string{project, server, string(listing)})
	callerKey := commonKey ^ maphash.String(hashSeed, listingSource.Caller)
	isListingChecked := p.isChecked(commonKey) || p.isChecked(callerKey)
	if isListingChecked && p.pins.TouchServer(listingSource.Server) {
		return
	}
	if _, err := rawjson.Parse(string(listing)); err != nil {
		return // an upstream processor truncated the body; a partial definition is not a change
	}
	listingSource.IsUntruncated = source.isUntruncated(listing)
	listingSource.IsCompleteToolList = isCompleteToolList(listing) && !source.isLaterPage()

	var findings []finding
	definitions := guard.ExtractDefinitions(listing)
	checkedKeys := []uint64{callerKey}
	for _, definition := range definitions {
		key := maphash.Comparable(hashSeed, [...]string{project, server, string(definition.Kind), string(definition.JSON)})
		if !p.isChecked(key) {
			checkedKeys = append(checkedKeys, key)
			findings = append(findings, checkDefinition(project, server, definition)...)
		}
	}
	changes, isCommon := p.pins.ObserveListing(listingSource, definitions)
	if isCommon {
		checkedKeys = append(checkedKeys, commonKey)
	}
	for _, change := range changes {
		findings = append(findings, newChangeFinding(project, server, change))
	}
	for _, conflict := range p.catalog.Add(server, definitions) {
		findings = append(findings, newConflictFinding(conflict))
	}
	// If a finding was dropped, the listing is not cached, so its next occurrence is checked again.
	if p.enqueueFindings(ctx, source, findings) {
		for _, key := range checkedKeys {
			p.checked.Add(key, struct{}{})
		}
	}
}

// isLaterPage reports whether the event's request has a cursor. Pages can arrive out of order, so the last
// one does not prove that the others are pinned. The server info that follows them does.
func (s sourceEvent) isLaterPage() bool {
	e := event.Event{Parameters: rawjson.Value(s.record.Body().Str()).Get("parameters")}
	return e.ParseCall().Params.Get("cursor").Text() != ""
}

// isCompleteToolList reports whether listing is server info or a last page, and has every tool that the server listed.
func isCompleteToolList(listing rawjson.Value) bool {
	tools := cmp.Or(listing.Get("tools"), listing.Get("features", "tools"))
	isLastPage := listing.Get("nextCursor").Text() == ""
	return tools.Kind() == rawjson.Array && isLastPage && !strings.HasSuffix(string(tools), truncate.MoreElementsJSON+"]")
}

func (p *guardProcessor) isChecked(key uint64) bool {
	_, checked := p.checked.Get(key)
	return checked
}

// inspectResult scans the recorded result. untruncatedRules is what the observer found before it truncated the result.
func (p *guardProcessor) inspectResult(ctx context.Context, source sourceEvent, body rawjson.Value, untruncatedRules string) {
	var findings []finding
	addFinding := func(field string, ruleFinding guard.Finding) {
		// A resent event has the same ID, so its findings are deduplicated.
		eventKey := cmp.Or(source.getAttribute(event.AttrEventID), source.record.Timestamp().String()+string(body))
		findings = append(findings, newResultFinding(source, eventKey, field, ruleFinding))
	}
	for field, value := range body.Members() {
		if field != "response" && field != "error" {
			continue
		}
		for _, ruleFinding := range guard.CheckResult(value) {
			addFinding(field, ruleFinding)
		}
	}
	for ruleID := range strings.SplitSeq(untruncatedRules, ",") {
		if rule, isRule := guard.LookupRule(ruleID); isRule {
			addFinding("response", guard.Finding{Rule: rule.ID, Severity: rule.Severity})
		}
	}
	p.enqueueFindings(ctx, source, findings)
}

// enqueueFindings applies the policy to findings, and returns false if the queue dropped any.
func (p *guardProcessor) enqueueFindings(ctx context.Context, source sourceEvent, findings []finding) bool {
	isAllEnqueued := true
	for _, f := range findings {
		_, isWaived := p.policy.FindWaiver(f.Rule, f.name, f.hash)
		f.Severity = p.policy.GetSeverity(f.Finding)
		if f.Severity != policy.Off && !isWaived {
			isAllEnqueued = p.findingQueue.enqueueFinding(ctx, source, f) && isAllEnqueued
			source.addViolatedRule(ctx, f.Rule)
		}
	}
	return isAllEnqueued
}
