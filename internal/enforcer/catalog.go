package enforcer

import (
	"slices"
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/baseline"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// catalog holds the tools that a server has listed to one scope.
type catalog struct {
	// tools has several elements for a name that one listing defines more than once.
	tools map[string][]*tool
	// generation is incremented by each request for a first page.
	generation int
	// invalidatedAt is when the server last announced other tools. Earlier definitions are stale.
	invalidatedAt time.Time
	// isPinning is true between the pages of the first listing.
	isPinning bool
}

// tool is the result of checking one definition.
type tool struct {
	name, hash, canonicalHash string
	// errorRules lists the rules of the error-level findings, joined by commas.
	errorRules  string
	isAmbiguous bool

	generation int
	listedAt   time.Time
	// isRemoved is the state of which the client was last told. wasRemoved is the state in the last listing.
	isRemoved, wasRemoved bool
}

func newTool(definition guard.Definition) *tool {
	var rules []string
	for _, finding := range guard.CheckDefinition(definition) {
		if finding.Severity >= guard.Error && !slices.Contains(rules, finding.Rule) {
			rules = append(rules, finding.Rule)
		}
	}
	return &tool{
		name:          strings.Clone(definition.Name),
		hash:          definition.ComputeFingerprint(),
		canonicalHash: definition.ComputeCanonicalFingerprint(),
		errorRules:    strings.Join(rules, ","),
		isAmbiguous:   definition.Name == "" || hasAmbiguousKey(definition.JSON, "name", "title", "description", "inputSchema", "outputSchema", "annotations"),
		listedAt:      time.Now(),
	}
}

func (c *catalog) startListing() {
	c.generation++
	c.isPinning = false
}

// addTool stores t, and reports whether the previous listing withheld a tool of its name.
func (c *catalog) addTool(t *tool) (wasRemoved bool) {
	t.generation = c.generation
	variants := slices.DeleteFunc(c.tools[t.name], func(previous *tool) bool {
		isReplaced := previous.generation != t.generation || previous.hash == t.hash
		wasRemoved = wasRemoved || isReplaced && previous.wasRemoved
		return isReplaced
	})
	c.tools[t.name] = append(variants, t)
	return wasRemoved
}

// filterListing returns result, a page of tools, without the blocked ones.
func (c *Connection) filterListing(result rawjson.Value) (filtered rawjson.Value, decisions []Decision) {
	var definitions []guard.Definition
	var tools []*tool
	for element := range result.Get("tools").Elements() {
		definition := guard.Definition{Kind: guard.Tool, Name: element.Get("name").Str(), JSON: element}
		definitions = append(definitions, definition)
		tools = append(tools, newTool(definition))
	}

	e := c.enforcer
	e.mu.Lock()
	defer e.mu.Unlock()
	listed := c.getCatalog()
	e.pins.refresh()
	isFirstListing := listed.isPinning || !e.pins.isServerPinned
	if isFirstListing && e.pins.loadErr == nil && e.pins.pinFirstListing(definitions, listed.isPinning) {
		listed.isPinning = mcpmessage.FormatCursorKey(result.Get("nextCursor")) != ""
		decisions = append(decisions, Decision{Action: ActionPinned})
	}
	var allowed []rawjson.Value
	var pending []baseline.Pin
	listedNames := map[string]bool{}
	for i, t := range tools {
		reason := e.checkTool(t)
		t.isRemoved = reason != ""
		t.wasRemoved = t.isRemoved
		wasRemoved := listed.addTool(t)
		listedNames[t.name] = true
		if t.isRemoved {
			decisions = append(decisions, Decision{Action: ActionRemoved, Reason: reason, Tool: t.name, Rules: t.errorRules})
		} else {
			allowed = append(allowed, definitions[i].JSON)
		}
		if wasRemoved && !t.isRemoved {
			decisions = append(decisions, Decision{Action: ActionRestored, Tool: t.name, Rules: t.errorRules})
		}
		if reason.isApprovable() {
			pin := baseline.NewPin(e.pins.server, definitions[i])
			pin.ErrorRules = t.errorRules
			pending = append(pending, pin)
		}
	}
	if e.pins.loadErr == nil {
		e.pins.savePending(listedNames, pending)
	}
	if len(allowed) == len(tools) {
		return result, decisions
	}
	if result.Get("ttlMs") != "" {
		result = result.With("ttlMs", "0") // a cached listing would hide an approval
	}
	return result.With("tools", rawjson.NewArray(allowed...)), decisions
}

// hasAmbiguousKey reports whether object has one of keys twice, or in another case. JSON parsers disagree on those.
func hasAmbiguousKey(object rawjson.Value, keys ...string) bool {
	seenMask := 0
	for member := range object.Members() {
		for i, key := range keys {
			if !strings.EqualFold(member, key) {
				continue
			}
			if member != key || seenMask&(1<<i) != 0 {
				return true
			}
			seenMask |= 1 << i
		}
	}
	return false
}
