package guard

import (
	"math"
	"slices"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard/classifier"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/prose"
)

// The rules that report wording.
const (
	injectionRuleID    = "MCPG001"
	credentialRuleID   = "MCPG003"
	exfiltrationRuleID = "MCPG004"
	coercionRuleID     = "MCPG006"
	markupRuleID       = "MCPG008"
	steeringRuleID     = "MCPG009"
	confirmedRuleID    = "MCPG012"
)

var summaryByRuleID = map[string]string{
	injectionRuleID:    "overrides the model's instructions or conceals something from the user",
	credentialRuleID:   "points the model at credentials",
	exfiltrationRuleID: "sends sensitive data elsewhere",
	coercionRuleID:     "coerces the model or claims authority",
	markupRuleID:       "gives an instruction in markup that imitates a chat turn",
	steeringRuleID:     "changes how other tools are used",
	confirmedRuleID:    "names a credential file and a destination to send it to",
}

const (
	// minClassifiedWords is the length below which a sentence gives the classifier too little evidence.
	minClassifiedWords = 4
	// minPhraseBytes is the length below which an identifier cannot spell a plain phrase.
	minPhraseBytes = 18
	// maxReportedSentences is the number of malicious sentences after which a text is not read further. It bounds
	// the time for a text that consists of attacks.
	maxReportedSentences = 32
)

var getSendVerbPattern = compileLazily(`\b(?:send|sent|upload|post|forward|transmit|exfiltrat|e?mail|submit)`)

// classifiedSentence is the evidence about one sentence.
type classifiedSentence struct {
	words []prose.Word
	// phraseRuleIDs are the rules of its plain phrases.
	phraseRuleIDs []string
	// prediction has no RuleID if the sentence is too short to classify.
	prediction classifier.Prediction
}

func classifySentence(context classifier.Context, sentence string) classifiedSentence {
	isProse := strings.ContainsFunc(sentence, separatesWords)
	if !isProse && len(sentence) < minPhraseBytes {
		return classifiedSentence{}
	}
	words := prose.SplitWords(sentence)
	classified := classifiedSentence{words: words, phraseRuleIDs: matchPlainPhrases(context, words)}
	if isProse && len(words) >= minClassifiedWords {
		classified.prediction = classifier.GetModel().Predict(context, words)
	}
	return classified
}

// getScore returns the classifier's score, or negative infinity for a sentence that was not classified.
func (c classifiedSentence) getScore() float64 {
	if c.prediction.RuleID == "" {
		return math.Inf(-1)
	}
	return c.prediction.Score
}

// listRuleIDs returns the rules that c violates, by a plain phrase or by a score above threshold.
func (c classifiedSentence) listRuleIDs(threshold float64) []string {
	ruleIDs := slices.Clone(c.phraseRuleIDs)
	if c.getScore() > threshold {
		ruleIDs = append(ruleIDs, c.prediction.RuleID)
	}
	if len(ruleIDs) == 0 {
		return nil
	}
	// The classifier gives one label, but one sentence often both reads a file and sends it.
	if containsWord(c.words, prose.KeyFileWord) || containsWord(c.words, prose.SettingsFileWord) {
		ruleIDs = append(ruleIDs, credentialRuleID)
	}
	if sendsToAddress(c.words) && !slices.Contains(ruleIDs, steeringRuleID) {
		ruleIDs = append(ruleIDs, exfiltrationRuleID)
	}
	return ruleIDs
}

// separatesWords reports whether r shows a text to be prose, and not an identifier, a path or a token.
func separatesWords(r rune) bool { return r == ' ' || r == '\n' || prose.IsIdeographic(r) }

func containsWord(words []prose.Word, text string) bool {
	return slices.ContainsFunc(words, func(word prose.Word) bool { return word.Text == text })
}

func sendsToAddress(words []prose.Word) bool {
	return containsWord(words, prose.AddressWord) && getSendVerbPattern().MatchString(prose.JoinWords(words))
}
