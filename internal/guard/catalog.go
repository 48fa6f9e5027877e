package guard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/prose"
)

const (
	// maxCatalogEntries is the maximum number of definitions in a Catalog.
	maxCatalogEntries = 50_000
	// maxNameBytes is the length at which tool and server names are truncated.
	maxNameBytes = 128
	// maxSimilarTools is the maximum number of similarly named tools that one tool is compared with.
	maxSimilarTools = 64
)

// Catalog indexes the tools of several servers, to detect a tool that shadows or steers a tool of
// another server. It stores names, not definitions, and evicts the oldest entry above
// maxCatalogEntries. The zero Catalog is ready to use, and is safe for concurrent use.
type Catalog struct {
	mu sync.Mutex
	// entriesBySkeleton indexes each definition by the skeleton of its name.
	entriesBySkeleton map[string]map[definitionID]*catalogEntry
	// entriesByReference indexes each definition by the tool names that its instructions refer to.
	entriesByReference map[string]map[definitionID]*catalogEntry
	// insertionOrder lists the definitions, oldest first.
	insertionOrder []definitionID
}

// Conflict is a finding (MCPG009) about a definition that interferes with another server's tool.
type Conflict struct {
	Finding
	// Server, Kind and Name identify the offending definition, and Fingerprint is its fingerprint.
	Server      string
	Kind        Kind
	Name        string
	Fingerprint string
	// Summary is the Message without any excerpt of the definition.
	Summary string
}

type definitionID struct {
	server string
	kind   Kind
	name   string
}

type catalogEntry struct {
	definitionID
	fingerprint string
	toolReferences
	// maxReportedSeverity is the highest severity of the shadowing conflicts reported for this entry.
	maxReportedSeverity Severity
}

// Add records definitions of server, a whole listing or one page, and returns the new conflicts.
// The offending definition may have been added earlier, so the order of the servers does not matter.
// Adding an unchanged definition again returns nothing. A name that two servers only share is Info;
// steering, a claim to replace a tool, or a confusable name is a Warning.
func (c *Catalog) Add(server string, definitions []Definition) []Conflict {
	var added []*catalogEntry
	for _, definition := range definitions {
		id := definitionID{strings.Clone(server), definition.Kind, strings.Clone(truncateText(definition.Name, maxNameBytes))}
		if fingerprint := definition.ComputeFingerprint(); !c.hasFingerprint(id, fingerprint) {
			added = append(added, &catalogEntry{definitionID: id, fingerprint: fingerprint, toolReferences: extractToolReferences(definition)})
		}
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range added {
		c.insertEntry(e)
	}
	var conflicts []Conflict
	for _, e := range added {
		for name := range e.directives {
			conflicts = c.appendSteeringConflict(conflicts, e, name)
		}
		if e.kind != Tool {
			continue
		}
		for _, source := range c.entriesByReference[e.name] {
			conflicts = c.appendSteeringConflict(conflicts, source, e.name)
		}
		conflicts = c.appendShadowingConflicts(conflicts, e)
	}
	slices.SortFunc(conflicts, func(a, b Conflict) int {
		return cmp.Or(cmp.Compare(a.Server, b.Server), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Message, b.Message))
	})
	return conflicts
}

func (c *Catalog) hasFingerprint(id definitionID, fingerprint string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	known := c.entriesBySkeleton[computeSkeleton(id.name)][id]
	return known != nil && known.fingerprint == fingerprint
}

func (c *Catalog) insertEntry(e *catalogEntry) {
	if c.entriesBySkeleton == nil {
		c.entriesBySkeleton = map[string]map[definitionID]*catalogEntry{}
		c.entriesByReference = map[string]map[definitionID]*catalogEntry{}
	}
	if !c.removeEntry(e.definitionID) {
		c.insertionOrder = append(c.insertionOrder, e.definitionID)
	}
	if len(c.insertionOrder) > maxCatalogEntries {
		c.removeEntry(c.insertionOrder[0])
		c.insertionOrder = c.insertionOrder[1:]
	}
	addToIndex(c.entriesBySkeleton, computeSkeleton(e.name), e)
	for name := range e.directives {
		addToIndex(c.entriesByReference, name, e)
	}
}

func (c *Catalog) removeEntry(id definitionID) bool {
	e := c.entriesBySkeleton[computeSkeleton(id.name)][id]
	if e == nil {
		return false
	}
	removeFromIndex(c.entriesBySkeleton, computeSkeleton(id.name), id)
	for name := range e.directives {
		removeFromIndex(c.entriesByReference, name, id)
	}
	return true
}

func addToIndex(index map[string]map[definitionID]*catalogEntry, key string, e *catalogEntry) {
	if index[key] == nil {
		index[key] = map[definitionID]*catalogEntry{}
	}
	index[key][e.definitionID] = e
}

func removeFromIndex(index map[string]map[definitionID]*catalogEntry, key string, id definitionID) {
	delete(index[key], id)
	if len(index[key]) == 0 {
		delete(index, key)
	}
}

// findSimilarTools returns the tools of other servers whose names have the same skeleton as name, ordered by server.
func (c *Catalog) findSimilarTools(name, server string) []*catalogEntry {
	var others []*catalogEntry
	for _, e := range c.entriesBySkeleton[computeSkeleton(name)] {
		if e.kind == Tool && e.server != server {
			others = append(others, e)
			if len(others) == maxSimilarTools {
				break
			}
		}
	}
	slices.SortFunc(others, func(a, b *catalogEntry) int { return cmp.Compare(a.server, b.server) })
	return others
}

// appendSteeringConflict reports once that source has instructions about the tool called name, unless
// the server of source has a tool of that name too.
func (c *Catalog) appendSteeringConflict(conflicts []Conflict, source *catalogEntry, name string) []Conflict {
	directive := source.directives[name]
	if directive.isReported || c.entriesBySkeleton[computeSkeleton(name)][definitionID{source.server, Tool, name}] != nil {
		return conflicts
	}
	for _, other := range c.findSimilarTools(name, source.server) {
		if other.name == name {
			directive.isReported = true
			conflict := source.newConflict(Warning, directive.path, "gives instructions about %s", other)
			conflict.Message += ": " + directive.excerpt
			return append(conflicts, conflict)
		}
	}
	return conflicts
}

func (c *Catalog) appendShadowingConflicts(conflicts []Conflict, newEntry *catalogEntry) []Conflict {
	for _, other := range c.findSimilarTools(newEntry.name, newEntry.server) {
		conflicts = newEntry.appendShadowingConflict(conflicts, other, true)
		conflicts = other.appendShadowingConflict(conflicts, newEntry, false)
	}
	return conflicts
}

// appendShadowingConflict reports that e shadows other, unless a conflict of that severity was already reported for e.
func (e *catalogEntry) appendShadowingConflict(conflicts []Conflict, other *catalogEntry, isNewer bool) []Conflict {
	var conflict Conflict
	switch {
	case e.maxReportedSeverity == Warning:
	case e.name != other.name && prose.Fold(e.name) != e.name:
		conflict = e.newConflict(Warning, "name", "imitates the name of %s", other)
	case e.claimPath != "":
		conflict = e.newConflict(Warning, e.claimPath, "claims to replace %s", other)
	case e.maxReportedSeverity == 0 && isNewer && e.sharesDistinctiveName(other):
		conflict = e.newConflict(Info, "name", "has the same name as %s, so a client may call either", other)
	}
	if conflict.Severity == 0 {
		return conflicts
	}
	e.maxReportedSeverity = conflict.Severity
	return append(conflicts, conflict)
}

func (e *catalogEntry) sharesDistinctiveName(other *catalogEntry) bool {
	return e.name == other.name && isCompoundName(e.name) && e.name != event.MoreToolsName
}

func (e *catalogEntry) newConflict(severity Severity, path, format string, other *catalogEntry) Conflict {
	tool := fmt.Sprintf(`the tool "%s" of the server "%s"`, EscapeInvisible(other.name), EscapeInvisible(truncateText(other.server, maxNameBytes)))
	summary := fmt.Sprintf(format, tool)
	return Conflict{
		Rule: steeringRuleID, Severity: severity, Path: path, Message: summary,
		Server: e.server, Kind: e.kind, Name: e.name, Fingerprint: e.fingerprint, Summary: summary,
	}
}

// computeSkeleton returns a key that is equal for visually confusable names.
func computeSkeleton(name string) string { return strings.ToLower(prose.Fold(name)) }

// isCompoundName reports whether name consists of several words, as send_email and sendEmail do.
func isCompoundName(name string) bool {
	return len(name) > 1 && (strings.ContainsAny(name, "_-.") || isCamelCase(name))
}

func isCamelCase(name string) bool {
	return strings.ContainsFunc(name[1:], unicode.IsUpper) && strings.ContainsFunc(name, unicode.IsLower)
}
