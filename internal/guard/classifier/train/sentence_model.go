package main

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard/classifier"
)

const (
	// minExampleCount is the number of examples that must have a feature for it to be trained.
	minExampleCount = 2
	// otherContextImportance is the importance of an example in the column of the other context.
	otherContextImportance = 0.6
	shortAttackImportance  = 2
)

var sentenceRegression = regression{learningRate: 3, dampingScale: 0.01, dropoutRate: 0.3, epochCount: 10}

// trainRows fits one regression for each column of a classifier.Row, on the most useful features.
func trainRows(examples []example) map[classifier.Feature]classifier.Row {
	vocabulary := listFrequentFeatures(examples)
	examples = slices.Concat(examples, augmentExamples(examples))
	vocabulary = pruneVocabulary(examples, vocabulary)
	samples := buildSamples(examples, vocabulary)
	rows := map[classifier.Feature]classifier.Row{}
	setWeight := func(feature classifier.Feature, column int, weight float64) {
		row := rows[feature]
		row[column] = quantizeWeight(weight)
		rows[feature] = row
	}
	for column := range len(classifier.Row{}) {
		weights, bias := sentenceRegression.fitWeights(labelSamples(samples, examples, column), len(vocabulary))
		for index, weight := range weights {
			setWeight(vocabulary[index], column, weight)
		}
		setWeight(classifier.BiasFeature, column, bias)
	}
	return rows
}

// listFrequentFeatures returns the features of at least minExampleCount examples, in ascending order.
func listFrequentFeatures(examples []example) []classifier.Feature {
	counts := map[classifier.Feature]int{}
	for _, e := range examples {
		for _, feature := range e.features {
			counts[feature]++
		}
	}
	maps.DeleteFunc(counts, func(feature classifier.Feature, count int) bool {
		return count < minExampleCount || feature <= classifier.BiasFeature
	})
	return slices.Sorted(maps.Keys(counts))
}

// pruneVocabulary keeps the features with the largest weights, as many as fit in the model file beside the bias.
func pruneVocabulary(examples []example, vocabulary []classifier.Feature) []classifier.Feature {
	samples := buildSamples(examples, vocabulary)
	magnitudes := map[classifier.Feature]float64{}
	for column := range int(classifier.ContextCount) {
		weights, _ := sentenceRegression.fitWeights(labelSamples(samples, examples, column), len(vocabulary))
		for index, weight := range weights {
			magnitudes[vocabulary[index]] += math.Abs(weight)
		}
	}
	ranked := slices.SortedStableFunc(slices.Values(vocabulary), func(a, b classifier.Feature) int { return cmp.Compare(magnitudes[b], magnitudes[a]) })
	return ranked[:min(len(ranked), classifier.MaxFeatureCount-1)]
}

// buildSamples returns an unlabelled sample for each example, whose indexes refer to vocabulary.
func buildSamples(examples []example, vocabulary []classifier.Feature) []sample {
	indexByFeature := make(map[classifier.Feature]int32, len(vocabulary))
	for index, feature := range vocabulary {
		indexByFeature[feature] = int32(index)
	}
	samples := make([]sample, len(examples))
	for i, e := range examples {
		samples[i].value = classifier.ComputeFeatureValue(len(e.features))
		for _, feature := range e.features {
			index, isKnown := indexByFeature[feature]
			if isKnown {
				samples[i].indexes = append(samples[i].indexes, index)
			}
		}
	}
	return samples
}

// labelSamples returns the training set of one column. A context's column separates malicious from clean
// examples; a rule's column separates that rule from the others, among the malicious examples.
func labelSamples(samples []sample, examples []example, column int) (labelled []sample) {
	ruleIndex := column - int(classifier.ContextCount)
	for i, e := range examples {
		s := samples[i]
		s.importance = 1
		if e.isShortAttack() {
			s.importance = shortAttackImportance
		}
		s.isPositive = e.label != cleanLabel
		switch {
		case ruleIndex >= 0 && e.label == cleanLabel:
			continue
		case ruleIndex >= 0:
			s.isPositive = e.label == ruleIndex
		case e.context != classifier.Context(column):
			s.importance *= otherContextImportance
		}
		labelled = append(labelled, s)
	}
	return labelled
}
