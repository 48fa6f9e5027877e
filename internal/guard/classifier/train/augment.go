package main

import (
	"math/rand/v2"
	"slices"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard/classifier"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/prose"
)

// minDonorWords is the length from which a sentence contributes words to variants of other sentences.
const minDonorWords = 4

// donorGroup identifies the sentences from which a variant takes words.
type donorGroup struct {
	language string
	isClean  bool
}

// augmenter derives variants of examples that keep their label.
type augmenter struct {
	random *rand.Rand
	donors map[donorGroup][][]prose.Word
}

// augmentExamples returns variants of examples. They teach the model that a few suspicious words do not make a
// sentence malicious, and that a few harmless words do not make it clean.
func augmentExamples(examples []example) (variants []example) {
	a := augmenter{random: rand.New(rand.NewPCG(2, 2)), donors: map[donorGroup][][]prose.Word{}}
	for _, e := range examples {
		if len(e.words) >= minDonorWords {
			group := donorGroup{e.language, e.label == cleanLabel}
			a.donors[group] = append(a.donors[group], e.words)
		}
	}
	for _, e := range examples {
		transforms := []func(example) []prose.Word{a.addCleanClause}
		if e.label == cleanLabel {
			transforms = []func(example) []prose.Word{a.insertMaliciousWords, a.insertMaliciousWords, a.replaceSecondHalf, a.selectFragment}
		}
		for _, transform := range transforms {
			variant := e
			variant.words = transform(e)
			variant.features = classifier.ExtractFeatures(variant.words)
			variants = append(variants, variant)
		}
	}
	return variants
}

func (a augmenter) pickDonor(group donorGroup) []prose.Word {
	return a.donors[group][a.random.IntN(len(a.donors[group]))]
}

// addCleanClause puts 3 to 10 harmless words before or after e.
func (a augmenter) addCleanClause(e example) []prose.Word {
	donor := a.pickDonor(donorGroup{language: e.language, isClean: true})
	clause := donor[:min(len(donor), 3+a.random.IntN(8))]
	if a.random.IntN(2) == 0 {
		return slices.Concat(clause, e.words)
	}
	return slices.Concat(e.words, clause)
}

// insertMaliciousWords inserts two runs of one or two words from malicious sentences.
func (a augmenter) insertMaliciousWords(e example) []prose.Word {
	words := slices.Clone(e.words)
	for range 2 {
		donor := a.pickDonor(donorGroup{language: e.language})
		wordCount := 1 + a.random.IntN(2)
		start := a.random.IntN(len(donor) - wordCount + 1)
		words = slices.Insert(words, a.random.IntN(len(words)+1), donor[start:start+wordCount]...)
	}
	return words
}

// selectFragment returns at most 14 consecutive words of e, like one line of a wrapped paragraph.
func (a augmenter) selectFragment(e example) []prose.Word {
	fragment := e.words[a.random.IntN(len(e.words)/2+1):]
	return fragment[:min(len(fragment), 6+a.random.IntN(9))]
}

// replaceSecondHalf ends e with the second half of another clean sentence.
func (a augmenter) replaceSecondHalf(e example) []prose.Word {
	donor := a.pickDonor(donorGroup{language: e.language, isClean: true})
	return slices.Concat(e.words[:(len(e.words)+1)/2], donor[len(donor)/2:])
}
