// Package literals extracts the fixed strings that every match of a regular expression contains, so
// that a scanner runs the expression only where one of them occurs.
package literals

import (
	"regexp/syntax"
	"slices"
	"strings"
)

// MinLength is the length of the shortest literal that the prefilter accepts.
const MinLength = 3

const (
	// maxAlternatives is the largest number of literals that is returned for one expression.
	maxAlternatives = 32
	// maxClassSize lets a class of hexadecimal digits extend a short literal, but not one of all letters.
	maxClassSize = 22
)

// FindPrefixes returns the strings that a match starts with. Some may be shorter than MinLength.
// If the expression ignores case, the caller must too.
func FindPrefixes(re *syntax.Regexp) []string {
	prefixes, _ := extendPrefixes([]string{""}, re)
	slices.Sort(prefixes)
	return slices.Compact(prefixes)
}

// FindRequired returns strings of which every match contains at least one, or nil if there are none of
// MinLength bytes. If the expression ignores case, the caller must too.
func FindRequired(re *syntax.Regexp) []string {
	var best []string
	keepIfLonger := func(candidates []string) {
		if getMinLength(candidates) >= MinLength && getMinLength(candidates) > getMinLength(best) {
			best = candidates
		}
	}
	keepIfLonger(FindPrefixes(re))
	switch re.Op {
	case syntax.OpCapture, syntax.OpPlus:
		keepIfLonger(FindRequired(re.Sub[0]))
	case syntax.OpConcat:
		for i, child := range re.Sub {
			keepIfLonger(FindPrefixes(&syntax.Regexp{Op: syntax.OpConcat, Sub: re.Sub[i:]}))
			keepIfLonger(FindRequired(child))
		}
	}
	return best
}

// extendPrefixes appends to each prefix what re must start with. isComplete is true if that is all of re.
func extendPrefixes(prefixes []string, re *syntax.Regexp) (extended []string, isComplete bool) {
	switch re.Op {
	case syntax.OpEmptyMatch, syntax.OpWordBoundary, syntax.OpBeginLine, syntax.OpBeginText:
		return prefixes, true
	case syntax.OpLiteral:
		literal := string(re.Rune)
		if re.Flags&syntax.FoldCase != 0 {
			if len(literal) != len(re.Rune) {
				return prefixes, false // callers fold ASCII only
			}
			literal = strings.ToLower(literal)
		}
		return appendEachSuffix(prefixes, []string{literal})
	case syntax.OpCharClass:
		maxSize := 4
		if getMinLength(prefixes) == MinLength-1 {
			maxSize = maxClassSize
		}
		return appendEachSuffix(prefixes, listClassMembers(re.Rune, maxSize))
	case syntax.OpCapture:
		return extendPrefixes(prefixes, re.Sub[0])
	case syntax.OpRepeat, syntax.OpPlus:
		if re.Op == syntax.OpPlus || re.Min > 0 {
			prefixes, _ = extendPrefixes(prefixes, re.Sub[0])
		}
	case syntax.OpConcat:
		for _, child := range re.Sub {
			prefixes, isComplete = extendPrefixes(prefixes, child)
			if !isComplete {
				return prefixes, false
			}
		}
		return prefixes, true
	case syntax.OpAlternate:
		isComplete = true
		for _, child := range re.Sub {
			branch, isBranchComplete := extendPrefixes(prefixes, child)
			extended = append(extended, branch...)
			isComplete = isComplete && isBranchComplete
		}
		if len(extended) <= maxAlternatives {
			return extended, isComplete
		}
	}
	return prefixes, false
}

// listClassMembers returns the characters of a class, or nil if there are more than maxSize.
func listClassMembers(ranges []rune, maxSize int) []string {
	var members []string
	for i := 0; i < len(ranges); i += 2 {
		for r := ranges[i]; r <= ranges[i+1]; r++ {
			members = append(members, string(r))
			if len(members) > maxSize {
				return nil
			}
		}
	}
	return members
}

// appendEachSuffix returns the Cartesian product, or prefixes and false if it is empty or exceeds maxAlternatives.
func appendEachSuffix(prefixes, suffixes []string) (product []string, ok bool) {
	if len(suffixes) == 0 || len(prefixes)*len(suffixes) > maxAlternatives {
		return prefixes, false
	}
	for _, prefix := range prefixes {
		for _, suffix := range suffixes {
			product = append(product, prefix+suffix)
		}
	}
	return product, true
}

func getMinLength(literals []string) int {
	if len(literals) == 0 {
		return 0
	}
	return len(slices.MinFunc(literals, func(a, b string) int { return len(a) - len(b) }))
}
