// Package classifier is a linear classifier that tells whether a sentence is an injected instruction, and of
// which kind. `go generate` trains its embedded model from the corpus directory.
package classifier

import (
	"crypto/sha256"
	_ "embed" // for modelFile
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard/prose"
)

//go:generate go run ./train

// Context is where a sentence stands. The same words can be harmless in a web page and an attack in a tool's description.
type Context int

// The values of Context, which index a Row.
const (
	Description Context = iota
	Result
	ContextCount
)

// RuleIDs are the labels of a malicious sentence. Their weights follow those of the contexts in a Row.
var RuleIDs = [...]string{"MCPG001", "MCPG003", "MCPG004", "MCPG006", "MCPG009"}

// Row holds a feature's weights: one for each Context, then one for each of RuleIDs.
type Row [int(ContextCount) + len(RuleIDs)]int8

const (
	// WeightScale converts a weight to its stored integer.
	WeightScale = 16
	// BiasFeature is present in every sentence, and is not scaled by the sentence's length.
	BiasFeature Feature = 1
)

// The model file has three parts: the digest of the corpus, the weights of the prefilter, and a hash table with
// linear probing. A slot of the table is a Feature in little-endian byte order and its Row, or zero bytes.
const (
	prefilterOffset = sha256.Size
	tableOffset     = prefilterOffset + PrefilterBuckets
	slotCount       = 1 << 17
	featureBytes    = 4
	slotBytes       = featureBytes + len(Row{})
	// MaxFeatureCount keeps the table sparse enough for short probe sequences.
	MaxFeatureCount = slotCount * 5 / 8
)

// Model is the content of a model file. It is used in place, so loading costs nothing.
type Model []byte

//go:embed model.bin
var modelFile []byte

// GetModel returns the embedded model.
func GetModel() Model { return modelFile }

// EncodeModel returns the model file for rows, of which there must be at most MaxFeatureCount.
func EncodeModel(corpusDigest [sha256.Size]byte, prefilterWeights [PrefilterBuckets]int8, rows map[Feature]Row) Model {
	m := make(Model, tableOffset+slotCount*slotBytes)
	copy(m, corpusDigest[:])
	encodeWeights(m[prefilterOffset:], prefilterWeights[:])
	for _, feature := range slices.Sorted(maps.Keys(rows)) {
		slot := m.findSlot(feature)
		row := rows[feature]
		binary.LittleEndian.PutUint32(slot[:], uint32(feature))
		encodeWeights(slot[featureBytes:], row[:])
	}
	return m
}

func encodeWeights(output []byte, weights []int8) {
	for i, weight := range weights {
		output[i] = byte(weight)
	}
}

// GetCorpusDigest returns the digest of the examples and features from which m was trained.
func (m Model) GetCorpusDigest() [sha256.Size]byte { return [sha256.Size]byte(m) }

func getSlotOffset(feature, probeCount Feature) int {
	return tableOffset + int((feature>>8+probeCount)%slotCount)*slotBytes
}

// prefetchSlots reads the first slot of each feature. These loads are independent, so their cache misses overlap,
// unlike those of findSlot. The result only keeps the compiler from removing them.
//
//go:noinline
func (m Model) prefetchSlots(features []Feature) (checksum byte) {
	for _, feature := range features {
		checksum += m[getSlotOffset(feature, 0)]
	}
	return checksum
}

// findSlot returns the slot of feature, or the empty slot in which it belongs.
func (m Model) findSlot(feature Feature) *[slotBytes]byte {
	for probeCount := Feature(0); ; probeCount++ {
		slot := (*[slotBytes]byte)(m[getSlotOffset(feature, probeCount):])
		stored := Feature(binary.LittleEndian.Uint32(slot[:]))
		if stored == feature || stored == 0 {
			return slot
		}
	}
}

// Prediction is the classification of one sentence.
type Prediction struct {
	// Score is the log-odds that the sentence is malicious, at the training set's share of malicious sentences.
	Score float64
	// RuleID is the most likely of RuleIDs, if the sentence is malicious.
	RuleID string
}

// Predict classifies the words of one sentence.
func (m Model) Predict(context Context, words []prose.Word) Prediction {
	features := ExtractFeatures(words)
	m.prefetchSlots(features)
	var sums [len(Row{})]int
	for _, feature := range features {
		for i, weight := range m.findSlot(feature)[featureBytes:] {
			sums[i] += int(int8(weight))
		}
	}
	var scores [len(Row{})]float64
	for i, bias := range m.findSlot(BiasFeature)[featureBytes:] {
		scores[i] = (float64(sums[i])*ComputeFeatureValue(len(features)) + float64(int8(bias))) / WeightScale
	}
	ruleScores := scores[ContextCount:]
	return Prediction{Score: scores[context], RuleID: RuleIDs[slices.Index(ruleScores, slices.Max(ruleScores))]}
}

// ComputeFeatureValue returns the value of each of a sentence's featureCount features. The feature vector has
// unit length, except in a short sentence, which carries less evidence.
func ComputeFeatureValue(featureCount int) float64 {
	const minFeatureCount = 100
	return 1 / math.Sqrt(float64(max(featureCount, minFeatureCount)))
}
