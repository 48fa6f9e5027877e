package pins

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson/truncate"
)

const (
	// A container that exceeds maxShapeDepth or maxShapeNodes is stored as a single digest.
	maxShapeDepth = 10
	maxShapeNodes = 5000
	// prefixBytes is the length of the prefix by which truncated or masked strings are compared.
	prefixBytes = 16
)

// shapeKind is the type of value that a shape represents. Its numeric values are stored.
type shapeKind uint8

const (
	// kindUnknown is a value that truncation or redaction replaced with a placeholder.
	kindUnknown shapeKind = iota
	kindScalar
	kindObject
	kindArray
	// kindOpaque is an object or array that is stored as a single digest, without Members.
	kindOpaque
)

// shape is a JSON value with every member name and scalar replaced by a digest, so it contains no
// secret. It records where the value was truncated or masked, which makes it comparable with a more
// complete copy.
type shape struct {
	// Key identifies the value in its parent: the digest of a member name or set element, or an array index.
	Key  uint64    `json:"key,omitzero"`
	Kind shapeKind `json:"form,omitzero"`
	// Hash is the digest of a scalar or opaque value.
	Hash Digest `json:"hash,omitzero"`
	// Members are sorted by Key.
	Members []shape `json:"members,omitempty"`
	// IsTruncated means that the end of a string, or some members of a container, may be missing.
	IsTruncated bool `json:"cut,omitzero"`
	// IsOptional marks a member that only some sources report.
	IsOptional bool `json:"optional,omitzero"`

	// MaskCount is the number of redaction masks in a string.
	MaskCount int `json:"masks,omitzero"`
	// SizeBytes is the length of a string without its masks and truncation marker.
	SizeBytes int `json:"size,omitzero"`
	// PrefixHash is the digest of the first prefixBytes bytes of a string, or 0 if they are not available.
	PrefixHash uint64 `json:"head,omitzero"`

	// pathSegment is the value's segment of a finding's path. It is not stored.
	pathSegment string
}

// redactionMarkerPattern matches the masks that redaction substitutes for text.
var redactionMarkerPattern = regexp.MustCompile(`(?i)\[[^\[\]]{0,80}redacted[^\[\]]{0,120}\]`)

// trimTruncationMarker returns text without its trailing truncation marker, and whether it had one.
// An ellipsis counts as a marker only after at least prefixBytes bytes.
func trimTruncationMarker(text string) (retained string, isTruncated bool) {
	retained, isTruncated = truncate.TrimPythonMarker(text)
	if isTruncated {
		return retained, true
	}
	retained, isTruncated = strings.CutSuffix(text, truncate.Ellipsis)
	if isTruncated && len(retained) >= prefixBytes {
		return retained, true
	}
	return text, false
}

func buildStringShape(text string) shape {
	text, isTruncated := trimTruncationMarker(text)
	if text == truncate.Ellipsis || truncate.IsPlaceholder(text) {
		return shape{Kind: kindUnknown}
	}
	unmaskedParts := []string{text}
	if strings.Contains(text, "[") && strings.Contains(strings.ToLower(text), "redacted") {
		unmaskedParts = redactionMarkerPattern.Split(text, -1)
	}
	s := shape{Kind: kindScalar, IsTruncated: isTruncated, MaskCount: len(unmaskedParts) - 1}
	for _, part := range unmaskedParts {
		s.SizeBytes += len(part)
	}
	if s.SizeBytes == 0 && !s.isComplete() {
		return shape{Kind: kindUnknown}
	}
	s.Hash = ComputeDigest(unmaskedParts...)
	if len(unmaskedParts[0]) >= prefixBytes {
		s.PrefixHash = computeShortDigest(unmaskedParts[0][:prefixBytes])
	}
	return s
}

// isComplete reports whether no part of the value was truncated or masked.
func (s shape) isComplete() bool {
	return s.Kind != kindUnknown && !s.IsTruncated && s.MaskCount == 0 &&
		!slices.ContainsFunc(s.Members, func(member shape) bool { return !member.isComplete() })
}

func (s shape) countNodes() int {
	nodeCount := 1
	for _, member := range s.Members {
		nodeCount += member.countNodes()
	}
	return nodeCount
}

// buildShape returns the shape of value. name is its member name in its parent, and depth its nesting level.
func buildShape(value rawjson.Value, name string, depth int) shape {
	kind := value.Kind()
	switch {
	case kind == rawjson.String:
		return buildStringShape(value.Str())
	case kind < rawjson.Array:
		return shape{Kind: kindScalar, Hash: computeValueDigest(value)}
	case depth == maxShapeDepth:
		return buildOpaqueShape(value)
	case kind == rawjson.Array:
		return buildArrayShape(value, guard.IsSetKey(name), depth)
	}
	s := shape{Kind: kindObject}
	for key, member := range value.Members() {
		switch {
		case len(s.Members) == maxShapeNodes:
			return buildOpaqueShape(value)
		case truncate.IsMarkerKey(key) || !buildStringShape(key).isComplete():
			s.IsTruncated = true
		case !guard.IsAbsent(member):
			s.addMember(key, buildShape(member, key, depth+1))
		}
	}
	return s.finalizeContainer(value)
}

// buildArrayShape ignores the element order if isSet is true, because some servers generate sets from a hash table.
func buildArrayShape(value rawjson.Value, isSet bool, depth int) shape {
	s := shape{Kind: kindArray}
	for element := range value.Elements() {
		member := buildShape(element, "", depth+1)
		member.Key = uint64(len(s.Members))
		member.pathSegment = "[" + strconv.Itoa(len(s.Members)) + "]"
		if isSet {
			member.Key = computeShortDigest(computeValueDigest(element).String())
		}
		switch {
		case len(s.Members) == maxShapeNodes:
			return buildOpaqueShape(value)
		case isSet && !member.isComplete():
			s.IsTruncated = true
		default:
			s.Members = append(s.Members, member)
		}
	}
	lastIndex := len(s.Members) - 1
	if lastIndex >= 0 && s.Members[lastIndex].Kind == kindUnknown {
		s.IsTruncated = true
	}
	return s.finalizeContainer(value)
}

func buildOpaqueShape(value rawjson.Value) shape {
	s := shape{Kind: kindOpaque, Hash: computeValueDigest(value)}
	for token := range value.Tokens() {
		if token.Text.Kind() == rawjson.String && !buildStringShape(token.Text.Str()).isComplete() {
			s.IsTruncated = true
			break
		}
	}
	return s
}

func (s *shape) addMember(key string, member shape) {
	const maxSegmentBytes = 64
	member.Key = computeShortDigest(key)
	member.pathSegment = ".*"
	if len(key) <= maxSegmentBytes {
		member.pathSegment = "." + guard.EscapeInvisible(key)
	}
	s.Members = append(s.Members, member)
}

func (s shape) finalizeContainer(value rawjson.Value) shape {
	if s.countNodes() > maxShapeNodes {
		return buildOpaqueShape(value)
	}
	slices.SortStableFunc(s.Members, compareKeys)
	return s
}

func compareKeys(a, b shape) int { return cmp.Compare(a.Key, b.Key) }

// findMember returns the member named key, or nil. s may be nil.
func (s *shape) findMember(key string) *shape {
	if s == nil {
		return nil
	}
	i, found := slices.BinarySearchFunc(s.Members, shape{Key: computeShortDigest(key)}, compareKeys)
	if found {
		return &s.Members[i]
	}
	return nil
}

func computeValueDigest(value rawjson.Value) Digest {
	return ComputeDigest(guard.Definition{JSON: value}.ComputeFingerprint())
}
