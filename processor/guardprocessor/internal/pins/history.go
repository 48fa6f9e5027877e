package pins

import (
	"slices"
	"strings"
)

const (
	maxVersions = 32
	// maxCallers is the number of callers after which a version counts as seen by all callers.
	maxCallers = 32
)

// anonymousCaller represents all callers without an ID.
var anonymousCaller = computeShortDigest("")

// history is the versions of one definition, oldest first.
type history []*version

type version struct {
	// ID is the fingerprint of the first observed copy.
	ID    string `json:"id"`
	Shape shape  `json:"shape"`
	// Callers holds the ID digests of up to maxCallers callers that received this version.
	Callers []uint64 `json:"callers"`
	// IsChange means that a caller received this version after another one. It is stored, so that a
	// finding that was not delivered before a restart is generated again.
	IsChange bool `json:"changed,omitzero"`
	// IsNew means that the change is the appearance of the definition.
	IsNew bool `json:"new,omitzero"`
	// path locates the difference from that other version. It is not stored.
	path string
}

func (v *version) isSeenBy(caller uint64) bool { return slices.Contains(v.Callers, caller) }

func (v *version) isCommon() bool { return len(v.Callers) == maxCallers }

func (h history) countNodes() (nodeCount int) {
	for _, v := range h {
		nodeCount += v.Shape.countNodes()
	}
	return nodeCount
}

func (h history) hasNamedCallers() bool {
	return slices.ContainsFunc(h, func(v *version) bool { return len(v.Callers) > 1 || !v.isSeenBy(anonymousCaller) })
}

// findVersion returns the index of a version that observed may be a copy of, or -1. A truncated copy
// may match several versions; one that caller has already received takes precedence.
func (h history) findVersion(observed *shape, caller uint64) int {
	matchIndex := -1
	for i, v := range h {
		_, isDifferent := findDifference(&v.Shape, observed)
		if !isDifferent && (matchIndex < 0 || v.isSeenBy(caller)) {
			matchIndex = i
		}
	}
	return matchIndex
}

// findPreviousVersion returns the newest version other than h[index] that caller has received, or nil.
// An older version with maxCallers callers counts as received.
func (h history) findPreviousVersion(index int, caller uint64) *version {
	for i, v := range slices.Backward(h) {
		isOlderCommonVersion := i < index && v.isCommon()
		if i != index && (v.isSeenBy(caller) || isOlderCommonVersion) {
			return v
		}
	}
	return nil
}

// recordCaller records that caller received h[index], and reports whether it modified that version.
func (h history) recordCaller(index int, observed *shape, caller uint64) (isModified bool) {
	current := h[index]
	if current.isSeenBy(caller) {
		return false
	}
	if !current.IsChange {
		previous := h.findPreviousVersion(index, caller)
		if previous != nil {
			path, _ := findDifference(&previous.Shape, observed)
			current.IsChange = true
			current.path = strings.TrimPrefix(path, ".")
			isModified = true
		}
	}
	if len(current.Callers) < maxCallers {
		current.Callers = append(current.Callers, caller)
		isModified = true
	}
	return isModified
}
