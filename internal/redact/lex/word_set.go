package lex

import "strings"

// WordSet is a set of lower-case words.
type WordSet map[string]bool

// NewWordSet returns the set of the whitespace-separated words.
func NewWordSet(words string) WordSet {
	set := WordSet{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// Contains reports whether set contains word, ignoring ASCII case.
func (set WordSet) Contains(word string) bool {
	var lower [24]byte
	if len(word) > len(lower) {
		return false
	}
	for i := range len(word) {
		lower[i] = ToLower(word[i])
	}
	return set[string(lower[:len(word)])]
}
