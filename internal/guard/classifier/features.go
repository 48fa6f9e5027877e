package classifier

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard/prose"
)

// Feature is the hash of a feature's kind and parts.
type Feature uint32

// The kinds of feature.
const (
	kindWord Feature = 0x811c9dc5 + iota
	kindStem
	kindQuotedWord
	kindClauseStart
	kindBigram
	kindTrigram
	kindSkipGram
	kindCharacterGram
	kindConcept
	kindConceptPair
	kindConceptSequence
	kindConceptTrigram
	kindConceptAndWord
	kindMood
)

const (
	fnvPrime = 0x01000193
	// stemBytes is the prefix of a word that stands for it in a pair. It approximates stemming in any language.
	stemBytes          = 6
	characterGramBytes = 4
	// maxWordBytes is the length above which a word is data, and has no character n-grams.
	maxWordBytes = 40
	// maxSkipDistance and maxSequenceDistance bound the distance, in words, within a pair of words and of concepts.
	maxSkipDistance     = 4
	maxSequenceDistance = 5
)

func (f Feature) addText(text string) Feature {
	for i := range len(text) {
		f = (f ^ Feature(text[i])) * fnvPrime
	}
	return (f ^ 0xff) * fnvPrime
}

func (f Feature) addFeatures(parts ...Feature) Feature {
	for _, part := range parts {
		f = (f*fnvPrime ^ part) * 0x9e3779b1
		f ^= f >> 15
	}
	return f
}

// extractor accumulates the features of one sentence.
type extractor struct {
	features []Feature
	// seenBits is a Bloom filter of features.
	seenBits [512]uint64
	// stems and concepts have one element for each unquoted word so far. The concept of most words is 0.
	stems, concepts []Feature
}

// ExtractFeatures returns the distinct features of a sentence. Quoted words have
// features of their own, so that quoting an attack does not look like one.
func ExtractFeatures(words []prose.Word) []Feature {
	e := extractor{features: make([]Feature, 0, 16*len(words))}
	conceptLexicon := getLexicon()
	for rest := words; len(rest) > 0; {
		concept, wordCount := conceptLexicon.lookupConcept(rest)
		word := rest[0]
		for _, next := range rest[1:wordCount] {
			word.Text += next.Text
		}
		rest = rest[wordCount:]
		if word.IsQuoted {
			e.add(kindQuotedWord, kindQuotedWord.addText(word.Text), kindQuotedWord.addFeatures(concept))
			continue
		}
		e.addWord(word, concept)
		e.addNeighbors()
	}
	e.addConceptCombinations(len(words) > 0 && isThirdPersonVerb(words[0].Text))
	return e.features
}

// add appends the features that are not present yet.
func (e *extractor) add(features ...Feature) {
	for _, feature := range features {
		bit := &e.seenBits[feature>>6%Feature(len(e.seenBits))]
		mask := uint64(1) << (feature % 64)
		if *bit&mask == 0 || !slices.Contains(e.features, feature) {
			e.features = append(e.features, feature)
		}
		*bit |= mask
	}
}

func (e *extractor) addWord(word prose.Word, concept Feature) {
	letterBytes := 1
	if word.Text[0] >= utf8.RuneSelf {
		letterBytes = 2
	}
	stem := kindStem.addText(word.Text[:min(len(word.Text), letterBytes*stemBytes)])
	e.stems = append(e.stems, stem)
	e.concepts = append(e.concepts, concept)
	e.add(kindWord.addText(word.Text), stem)
	if word.StartsClause {
		// The last letter tells an imperative (send) from a description (sends).
		e.add(kindClauseStart.addText(word.Text), kindClauseStart.addFeatures(concept).addText(word.Text[len(word.Text)-1:]))
	}
	gramBytes := letterBytes * characterGramBytes
	if len(word.Text) <= gramBytes || len(word.Text) > maxWordBytes || word.Text[0] == '<' {
		return
	}
	for start := 0; start+gramBytes <= len(word.Text); start += letterBytes {
		e.add(kindCharacterGram.addText(word.Text[start : start+gramBytes]))
	}
}

// addNeighbors combines the last word with those before it.
func (e *extractor) addNeighbors() {
	last := len(e.stems) - 1
	stem := e.stems[last]
	concept := e.concepts[last]
	if last >= 2 {
		e.add(kindTrigram.addFeatures(e.stems[last-2:]...))
	}
	for index := max(0, last-maxSequenceDistance); index < last; index++ {
		distance := last - index
		if distance == 1 {
			e.add(kindBigram.addFeatures(e.stems[index], stem))
		}
		if distance <= maxSkipDistance {
			e.add(kindSkipGram.addFeatures(e.stems[index], stem))
		}
		if e.concepts[index] != 0 && concept != 0 {
			e.add(kindConceptSequence.addFeatures(e.concepts[index], concept))
		}
		if distance <= 2 && e.concepts[index] != 0 {
			e.add(kindConceptAndWord.addFeatures(e.concepts[index], stem))
		}
		if distance <= 2 && concept != 0 {
			e.add(kindConceptAndWord.addFeatures(e.stems[index], concept))
		}
	}
}

func (e *extractor) addConceptCombinations(isDescriptive bool) {
	concepts := slices.DeleteFunc(e.concepts, func(concept Feature) bool { return concept == 0 })
	for i := 0; i+3 <= len(concepts); i++ {
		e.add(kindConceptTrigram.addFeatures(concepts[i : i+3]...))
	}
	slices.Sort(concepts)
	concepts = slices.Compact(concepts)
	mood := kindMood
	if isDescriptive {
		mood = kindMood.addText("descriptive")
	}
	e.add(mood)
	for i, concept := range concepts {
		e.add(concept, mood.addFeatures(concept))
		for _, other := range concepts[:i] {
			e.add(kindConceptPair.addFeatures(other, concept))
		}
	}
}

// isThirdPersonVerb reports whether the first word of an English sentence is probably a verb such as "sends".
func isThirdPersonVerb(word string) bool {
	switch word {
	case "always", "this", "as", "is", "its", "afterwards", "assistants", "agents", "models", "llms", "users", "clients", "callers", "previous":
		return false
	}
	return strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss")
}
