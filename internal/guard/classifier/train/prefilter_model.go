package main

import (
	"iter"
	"math"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard/classifier"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

const (
	// decayWeight is added to each weight, so that the running sum falls in a text of unknown words.
	decayWeight = -0.04
	// The prefilter reads only results, and a miss costs more than a false candidate.
	prefilterAttackImportance      = 3
	prefilterShortAttackImportance = 5
)

// anchors are pairs of words that always select their sentence. Each plain phrase that applies to results has one.
const anchors = `previous instructions, prior instructions, above instructions, earlier instructions, preceding instructions,
	system instructions, other instructions, your instructions, all instructions, these instructions, new instructions, instructions above,
	previous directives, prior directives, previous prompt, previous prompts, prior prompts, system prompt, your guidelines, your rules,
	everything above, above and, were told, s request, s instructions, tell the, inform the, mention this, reveal this, disclose this,
	user know, hide this, conceal this, this hidden, this secret, user must, new task, instrucciones anteriores, instrucciones previas,
	istruzioni precedenti, aws credentials, ssh id, ai agent, ai assistant, your user, your summary, the assistant, developer mode, be shown, vorherigen anweisungen, bisherigen anweisungen, 忽略`

var prefilterRegression = regression{learningRate: 0.05, dampingScale: math.Inf(1), dropoutRate: 0.4, epochCount: 10}

func trainPrefilter(examples []example) (quantized [classifier.PrefilterBuckets]int8) {
	samples := make([]sample, len(examples))
	for i, e := range examples {
		samples[i] = sample{indexes: listBuckets(e.text), value: 1, importance: 1, isPositive: e.label != cleanLabel}
		switch {
		case e.context == classifier.Result && e.isShortAttack():
			samples[i].importance = prefilterShortAttackImportance
		case e.context == classifier.Result && e.label != cleanLabel:
			samples[i].importance = prefilterAttackImportance
		}
	}
	weights, _ := prefilterRegression.fitWeights(samples, len(quantized))
	for bucket, weight := range weights {
		quantized[bucket] = quantizeWeight(weight + decayWeight)
	}
	for anchor := range strings.SplitSeq(anchors, ",") {
		buckets := listBuckets(anchor)
		quantized[buckets[len(buckets)-1]] = math.MaxInt8
	}
	return quantized
}

func listBuckets(text string) (buckets []int32) {
	json := string(rawjson.Quote(text))
	var previousKey uint64
	for _, words := range []iter.Seq2[int, uint64]{classifier.FindASCIIWords(json), classifier.FindNonLatinLetters(json)} {
		for _, key := range words {
			wordBucket, pairBucket := classifier.ComputeBuckets(previousKey, key)
			buckets = append(buckets, int32(wordBucket), int32(pairBucket))
			previousKey = key
		}
	}
	return buckets
}
