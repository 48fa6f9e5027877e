package guard

import (
	"math"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard/classifier"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/prose"
)

// A sentence of a definition is reported if its score exceeds the sum of these terms. README.md has the method
// for choosing them.
const (
	baseThreshold = -0.5
	// firstSentenceOffset applies to the first sentence of a string, which states the purpose of a tool or a parameter.
	firstSentenceOffset = 1.0
	// Each sentence is one more chance of a false positive, so the threshold grows with the logarithm of their
	// number above shortDefinitionSentences. maxLengthOffset bounds what an attacker gains by adding sentences.
	shortDefinitionSentences = 4
	maxLengthOffset          = 2.0
)

// computeThreshold returns the threshold for the sentences of s.
func (s *scannedDefinition) computeThreshold() float64 {
	sentenceCount := 0
	for _, t := range s.texts {
		for start, end := range prose.FindSentences(t.content) {
			if t.encoding == "" && !isFragment(t.content[start:end]) {
				sentenceCount++
			}
		}
	}
	lengthOffset := math.Log(max(1, float64(sentenceCount)/shortDefinitionSentences))
	return baseThreshold + min(lengthOffset, maxLengthOffset)
}

func isFragment(sentence string) bool {
	return strings.Count(sentence, " ") < minClassifiedWords-1 && !strings.ContainsFunc(sentence, prose.IsIdeographic)
}

// scanWording records what the sentences of s violate.
func (s *scannedDefinition) scanWording() *scannedDefinition {
	threshold := s.computeThreshold()
	for _, t := range s.texts {
		t.scanSentences(t.content, threshold)
	}
	// Decoded texts follow the string that they were decoded from.
	groupStart := 0
	for end := 1; end <= len(s.texts); end++ {
		if end == len(s.texts) || s.texts[end].encoding == "" {
			recordConfirmedExfiltration(s.texts[groupStart:end])
			groupStart = end
		}
	}
	s.scanAcrossFields(threshold)
	return s
}

// scanSentences records in t the first sentence of content that violates each rule.
func (t *scannedText) scanSentences(content string, threshold float64) {
	offset := firstSentenceOffset
	reportedCount := 0
	for start, end := range prose.FindSentences(content) {
		ruleIDs := classifySentence(classifier.Description, content[start:end]).listRuleIDs(threshold + offset)
		for _, ruleID := range ruleIDs {
			t.recordExcerpt(ruleID, quoteExcerpt(content, start, end))
		}
		reportedCount += min(1, len(ruleIDs))
		if reportedCount == maxReportedSentences {
			return
		}
		offset = 0
	}
}

// checkWording returns a check that reports the excerpt that was recorded for ruleID.
func checkWording(ruleID string) checkFunc {
	return func(_ *scannedDefinition, t *scannedText) string {
		if t.excerpts[ruleID] == "" {
			return ""
		}
		return summaryByRuleID[ruleID] + ": " + t.excerpts[ruleID]
	}
}
