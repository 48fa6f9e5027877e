// Package pins records the definitions that servers have listed, in order to detect changes, and the
// keys of delivered findings. It stores only digests, in bounded tables and on disk.
package pins

import (
	"cmp"
	"slices"
	"strconv"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
)

// A node is one JSON value of a shape. A typical tool has 25 nodes.
const (
	maxServers     = 4096
	maxServerNodes = 100_000
	maxTotalNodes  = 500_000
	// MaxReportedFindings is the number of delivered finding keys that a Store retains.
	MaxReportedFindings = 1 << 16
)

// Store is safe for concurrent use.
type Store struct {
	mu      sync.Mutex
	servers *simplelru.LRU[Digest, *serverPins]
	// nodeCount is the sum of nodeCount over servers.
	nodeCount int
	// reported holds the keys of delivered findings.
	reported *simplelru.LRU[Digest, struct{}]
	// dirty holds the IDs of the files to save: server digests and reportedFileID.
	dirty map[Digest]bool
	// dirtySignal notifies the save loop of an addition to dirty.
	dirtySignal chan struct{}
}

type serverPins struct {
	// definitions is keyed by the digest of a definition's kind and name.
	definitions map[Digest]history
	nodeCount   int
}

func newStore() *Store {
	s := &Store{dirty: map[Digest]bool{}, dirtySignal: make(chan struct{}, 1)}
	s.reported, _ = simplelru.NewLRU[Digest, struct{}](MaxReportedFindings, nil)
	s.servers, _ = simplelru.NewLRU(maxServers, func(id Digest, evicted *serverPins) {
		s.nodeCount -= evicted.nodeCount
		s.markDirty(id)
	})
	return s
}

func (s *Store) markDirty(id Digest) {
	s.dirty[id] = true
	select {
	case s.dirtySignal <- struct{}{}:
	default:
	}
}

// Source identifies the origin of a listing.
type Source struct {
	Server Digest
	// Caller is the ID of the user who received the listing, or empty if unknown.
	Caller string
	// IsServerInfo marks a server-info body, which is built for one caller but does not identify it.
	IsServerInfo bool
	// IsUntruncated means that no string of the listing was truncated, whatever it ends in.
	IsUntruncated bool
	// IsCompleteToolList marks a listing from which no tool is missing.
	IsCompleteToolList bool
}

// Change is a definition that a caller received after receiving another version of it.
type Change struct {
	Definition guard.Definition
	// Version is the same for every copy of the new version, regardless of truncation.
	Version string
	// Path locates the difference in the definition. It may be empty.
	Path string
	// IsNew means that the definition is a tool that a complete listing lacked.
	IsNew bool
}

// TouchServer marks server as recently used, and reports whether it is in the store.
func (s *Store) TouchServer(server Digest) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, ok := s.servers.Get(server)
	return ok
}

// ObserveListing pins the definitions of a listing or page. It returns those that are a changed version,
// on every call that includes them. A tool that appears after the caller's first complete
// listing is a change; a removed definition is not. isCommon reports
// whether every pinned version has maxCallers callers, so that another caller cannot modify the store.
func (s *Store) ObserveListing(source Source, definitions []guard.Definition) (changes []Change, isCommon bool) {
	isCommon = true
	s.mu.Lock()
	s.getOrCreateServer(source.Server)
	s.mu.Unlock()
	occurrenceCounts := map[Digest]int{}
	for _, definition := range definitions {
		name := definition.Name
		if definition.Kind == guard.Resource {
			name = cmp.Or(definition.JSON.Get("uri").Str(), name)
		}
		if name == event.MoreToolsName || !buildStringShape(name).isComplete() {
			continue
		}
		key := ComputeDigest(string(definition.Kind), name)
		occurrenceCounts[key]++
		if occurrenceCounts[key] > 1 {
			key = ComputeDigest(string(definition.Kind), name, strconv.Itoa(occurrenceCounts[key]))
		}
		normalized := definition
		if source.IsUntruncated {
			normalized.JSON = protectEllipses(definition.JSON)
		}
		matched, isPinned := s.observeDefinition(source, key, definition, buildDefinitionShape(normalized, source.IsServerInfo))
		if matched.IsChange {
			changes = append(changes, Change{Definition: definition, Version: matched.ID, Path: matched.path, IsNew: matched.IsNew})
		}
		isCommon = isCommon && (!isPinned || matched.isCommon())
	}
	if source.IsCompleteToolList {
		s.observeDefinition(source, toolListKey, guard.Definition{Kind: guard.Tool}, shape{})
	}
	return changes, isCommon
}

// toolListKey holds a pseudo-definition, whose callers are those who have received a complete list of tools.
var toolListKey = ComputeDigest("complete tool list")

// hasSeenToolList reports whether the caller of source has received a complete list of tools. Server info does
// not identify its caller, so it counts only while no caller has had an ID.
func (s *serverPins) hasSeenToolList(source Source) bool {
	lists := s.definitions[toolListKey]
	isAmbiguous := source.IsServerInfo && lists.hasNamedCallers()
	return len(lists) > 0 && !isAmbiguous && lists[0].isSeenBy(computeShortDigest(source.Caller))
}

// RenameServer moves the pins of previous to current, unless current has pins. They were stored under the name
// that the server gave itself, and the operator has named it since.
func (s *Store) RenameServer(previous, current Digest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	server, found := s.servers.Peek(previous)
	if !found || s.servers.Contains(current) {
		return
	}
	s.servers.Remove(previous)
	// Several servers may have shared that name, so their lists say nothing about this one's.
	server.nodeCount -= server.definitions[toolListKey].countNodes()
	delete(server.definitions, toolListKey)
	s.servers.Add(current, server)
	s.nodeCount += server.nodeCount
	s.markDirty(current)
}

func (s *Store) getOrCreateServer(id Digest) *serverPins {
	server, ok := s.servers.Get(id)
	if !ok {
		server = &serverPins{definitions: map[Digest]history{}}
		s.servers.Add(id, server)
	}
	return server
}

// observeDefinition returns a copy of the version that definition matches, and whether definition is pinned.
func (s *Store) observeDefinition(source Source, key Digest, definition guard.Definition, observed shape) (version, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	server := s.getOrCreateServer(source.Server)
	versions := server.definitions[key]
	if versions == nil && !server.hasCapacityFor(definition.Kind) {
		return version{}, false
	}
	if source.IsServerInfo && versions.hasNamedCallers() {
		return version{}, false
	}
	caller := computeShortDigest(source.Caller)
	previousNodeCount := versions.countNodes()
	isMerged := false
	index := versions.findVersion(&observed, caller)
	if index < 0 {
		index = len(versions)
		isNew := index == 0 && definition.Kind == guard.Tool && server.hasSeenToolList(source)
		versions = append(versions, &version{ID: definition.ComputeFingerprint(), Shape: observed, IsChange: isNew, IsNew: isNew})
	} else if versions[index].Shape.countNodes() <= maxShapeNodes {
		isMerged = versions[index].Shape.mergeShape(&observed)
	}
	current := versions[index]
	isCallerRecorded := versions.recordCaller(index, &observed, caller)
	if isMerged || isCallerRecorded {
		if server.shouldEvictVersion(versions, current) {
			versions = slices.Delete(versions, 1, 2)
		}
		server.definitions[key] = versions
		s.markDirty(source.Server)
		s.addNodes(server, versions.countNodes()-previousNodeCount)
	}
	return *current, true
}

// shouldEvictVersion reports whether to delete versions[1]. The first version and current are retained.
func (s *serverPins) shouldEvictVersion(versions history, current *version) bool {
	isEvictable := len(versions) > 2 && versions[1] != current
	return len(versions) > maxVersions || isEvictable && s.nodeCount > maxServerNodes
}

// hasCapacityFor limits resources to half of maxServerNodes, which reserves capacity for tools on a
// server that lists an unbounded number of resources.
func (s *serverPins) hasCapacityFor(kind guard.Kind) bool {
	return s.nodeCount < maxServerNodes/2 || kind != guard.Resource && s.nodeCount < maxServerNodes
}

// addNodes adds delta to the node counts, and evicts the least recently used servers above maxTotalNodes.
func (s *Store) addNodes(server *serverPins, delta int) {
	server.nodeCount += delta
	s.nodeCount += delta
	for s.nodeCount > maxTotalNodes {
		s.servers.RemoveOldest()
	}
}

// ListReportedKeys returns the keys of the delivered findings, oldest first.
func (s *Store) ListReportedKeys() []Digest {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.reported.Keys()
}

// MarkReported records that a finding was delivered.
func (s *Store) MarkReported(key Digest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reported.Add(key, struct{}{})
	s.markDirty(reportedFileID)
}
