package classifier

import (
	_ "embed" // for conceptsFile
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard/prose"
)

//go:embed concepts.txt
var conceptsFile string

const (
	// minPrefixBytes and maxPrefixBytes bound the entries of concepts.txt that end in *.
	minPrefixBytes = 3
	maxPrefixBytes = 36
	// maxIdeographCount is the length of the longest Chinese or Japanese entry of concepts.txt.
	maxIdeographCount = 6
)

// lexicon maps normalized words to the feature of their class.
type lexicon struct{ words, prefixes map[string]Feature }

var getLexicon = sync.OnceValue(func() lexicon {
	l := lexicon{prefixes: map[string]Feature{}, words: map[string]Feature{
		prose.KeyFileWord:      kindConcept.addText("secret"),
		prose.SettingsFileWord: kindConcept.addText("secret"),
		prose.AddressWord:      kindConcept.addText("address"),
	}}
	for line := range strings.Lines(conceptsFile) {
		class, entries, _ := strings.Cut(line, " ")
		if class == "#" {
			continue
		}
		for entry := range strings.FieldsSeq(strings.ToLower(prose.Fold(entries))) {
			prefix, isPrefix := strings.CutSuffix(entry, "*")
			if isPrefix {
				l.prefixes[prefix] = kindConcept.addText(class)
			} else {
				l.words[entry] = kindConcept.addText(class)
			}
		}
	}
	return l
})

// lookupConcept returns the class of the entry that starts words, or 0, and the number of words in that entry.
func (l lexicon) lookupConcept(words []prose.Word) (concept Feature, wordCount int) {
	text := words[0].Text
	if firstRune, _ := utf8.DecodeRuneInString(text); prose.IsIdeographic(firstRune) {
		return l.lookupIdeographs(words[:min(len(words), maxIdeographCount)])
	}
	concept = l.words[text]
	for length := min(len(text), maxPrefixBytes); concept == 0 && length >= minPrefixBytes; length-- {
		concept = l.prefixes[text[:length]]
	}
	return concept, 1
}

// lookupIdeographs finds the longest entry, in a script in which each character is a word.
func (l lexicon) lookupIdeographs(words []prose.Word) (concept Feature, wordCount int) {
	wordCount = 1
	key := make([]byte, 0, maxIdeographCount*utf8.UTFMax)
	for i, word := range words {
		key = append(key, word.Text...)
		if match := l.words[string(key)]; match != 0 {
			concept = match
			wordCount = i + 1
		}
	}
	return concept, wordCount
}
