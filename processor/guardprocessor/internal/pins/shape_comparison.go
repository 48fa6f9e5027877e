package pins

import "iter"

// joinMembers is a full outer join by Key of two sorted member lists. It yields nil for a missing side.
func joinMembers(a, b []shape) iter.Seq2[*shape, *shape] {
	return func(yield func(*shape, *shape) bool) {
		for len(a)+len(b) > 0 {
			var left, right *shape
			if hasLowestKey(a, b) {
				left = &a[0]
			}
			if hasLowestKey(b, a) {
				right = &b[0]
			}
			if left != nil {
				a = a[1:]
			}
			if right != nil {
				b = b[1:]
			}
			if !yield(left, right) {
				return
			}
		}
	}
}

// hasLowestKey reports whether members has a first element, and no key in others is less than its Key.
func hasLowestKey(members, others []shape) bool {
	return len(members) > 0 && (len(others) == 0 || members[0].Key <= others[0].Key)
}

// findDifference returns the path of a difference that neither truncation nor masking explains.
func findDifference(pinned, observed *shape) (path string, isDifferent bool) {
	switch {
	case pinned.Kind == kindUnknown || observed.Kind == kindUnknown:
		return "", false
	case pinned.Kind == kindScalar || observed.Kind == kindScalar:
		return "", pinned.Kind != observed.Kind || areScalarsDifferent(pinned, observed)
	case pinned.Kind == kindOpaque || observed.Kind == kindOpaque:
		return "", pinned.Hash != observed.Hash && pinned.isComplete() && observed.isComplete()
	case pinned.Kind != observed.Kind:
		return "", true
	}
	hasRemovedMember := false
	for pinnedMember, observedMember := range joinMembers(pinned.Members, observed.Members) {
		switch {
		case observedMember == nil:
			if !observed.IsTruncated && !pinnedMember.IsOptional {
				hasRemovedMember = true
			}
		case pinnedMember == nil:
			if !pinned.IsTruncated && !observedMember.IsOptional {
				return observedMember.pathSegment, true
			}
		default:
			memberPath, isMemberDifferent := findDifference(pinnedMember, observedMember)
			if isMemberDifferent {
				return observedMember.pathSegment + memberPath, true
			}
		}
	}
	return "", hasRemovedMember
}

func areScalarsDifferent(a, b *shape) bool {
	if b.isComplete() {
		a, b = b, a
	}
	switch {
	case a.Hash == b.Hash:
		return false
	case b.isComplete(), arePrefixesDifferent(a, b):
		return true
	case a.isComplete():
		return b.SizeBytes > a.SizeBytes // truncation and masking only remove bytes
	}
	// The hashes of two partial copies are comparable only if both lack the same parts.
	return a.MaskCount == b.MaskCount && a.IsTruncated == b.IsTruncated && (!a.IsTruncated || a.SizeBytes == b.SizeBytes)
}

func arePrefixesDifferent(a, b *shape) bool {
	return a.PrefixHash != 0 && b.PrefixHash != 0 && a.PrefixHash != b.PrefixHash
}

// mergeShape copies into s the parts that s lacks and observed has, and reports whether it modified s.
// findDifference must have found no difference between the two.
func (s *shape) mergeShape(observed *shape) (isModified bool) {
	if s.Kind != observed.Kind || !s.isContainer() {
		if !s.isLessCompleteThan(observed) {
			return false
		}
		*s = *observed
		return true
	}
	members := make([]shape, 0, len(s.Members))
	for member, observedMember := range joinMembers(s.Members, observed.Members) {
		switch {
		case member == nil:
			member = observedMember
			isModified = true
		case observedMember != nil:
			isModified = member.mergeShape(observedMember) || isModified
		}
		members = append(members, *member)
	}
	s.Members = members
	if s.IsTruncated && !observed.IsTruncated {
		s.IsTruncated = false
		isModified = true
	}
	return isModified
}

func (s *shape) isContainer() bool { return s.Kind == kindObject || s.Kind == kindArray }

func (s *shape) isLessCompleteThan(other *shape) bool {
	if s.Kind == kindUnknown && other.Kind != kindUnknown {
		return true
	}
	return !s.isComplete() && (other.isComplete() || other.SizeBytes > s.SizeBytes)
}
