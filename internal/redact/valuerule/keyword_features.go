package valuerule

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

// This file selects the keyword that applies to a candidate, and defines the features of its topic and distance.

func newKeywordFeatures(topic keyword.Topic, distance feature, kind shape.Kind) featureSet {
	if topic == keyword.NoTopic {
		return 0
	}
	features := newFeatureSet(topicAccess+feature(topic-keyword.AccessTopic), distance)
	isChosenForPassword := kind.IsHumanChosen() && kind != shape.Password || kind == shape.Number
	features.addIf(isChosenForPassword && (topic == keyword.SecretTopic || topic == keyword.KeyTopic), topicMismatch)
	isPlausibleID := isChosenForPassword && kind != shape.Passphrase || kind == shape.UUID
	features.addIf(isPlausibleID && topic == keyword.KeyTopic, weakTopicMismatch)
	return features
}

func selectBetter(a, b featureSet) featureSet {
	if b.computeScore() > a.computeScore() {
		return b
	}
	return a
}

// findBestKeyword returns the topic and the distance of the keyword that scores highest for c.
func (s *Scanner) findBestKeyword(c candidate, l label) featureSet {
	var inText featureSet
	if l.kind == keyword.CredentialLabel {
		inText = newKeywordFeatures(l.topic, keywordIsLabel, c.kind)
	}
	for _, m := range s.mentions[max(0, s.nextMention-maxScoredMentions):min(len(s.mentions), s.nextMention+maxScoredMentions)] {
		inText = selectBetter(inText, s.computeMentionFeatures(c, m))
	}
	outside := selectBetter(
		newKeywordFeatures(s.context.EnclosingTopic, keywordInEnclosingValue, c.kind),
		newKeywordFeatures(s.context.CallTopic, keywordInCall, c.kind),
	)
	if l.kind != keyword.CredentialLabel {
		outside = selectBetter(outside, newKeywordFeatures(s.context.LabelTopic, keywordInEnclosingValue, c.kind))
	}
	best := selectBetter(inText, outside)
	best.addIf(inText != 0 && s.context.CallTopic >= keyword.SecretTopic && c.kind > shape.NumberedName, secondKeyword)
	if (c.kind == shape.Random || c.kind == shape.Hex) && s.context.HasCandidate && s.isConstant(c, l) {
		best = selectBetter(best, newFeatureSet(isConstant))
	}
	// Commands take hashes and ids without a label too.
	isDistinctiveShape := c.kind.IsHumanChosen() && c.kind >= shape.Passphrase && lex.NonSpaces.MatchesAll(c.Slice(s.text)) || c.kind == shape.Random
	if s.context.Label == keyword.CommandLabel && isDistinctiveShape {
		return selectBetter(best, newFeatureSet(isInCommand))
	}
	return best
}

// isConstant reports whether c is the value of an environment variable, a literal argument of a
// constructor, or a random last argument of any call.
func (s *Scanner) isConstant(c candidate, l label) bool {
	name, isAssigned := strings.CutSuffix(strings.TrimRight(s.text[l.start:c.Start], `"'`), "=")
	if isAssigned && lex.ConstantBytes.MatchesAll(name) {
		return true
	}
	callee, isFirstArgument := s.findCallee(c)
	if callee == "" || s.names.Classify(callee).Label == keyword.IdentifierLabel {
		return false
	}
	isConstructor := lex.IsUpper(lex.GetByte(callee, strings.LastIndexByte(callee, '.')+1))
	isLastArgument := !isFirstArgument && lex.GetByte(s.text, c.End+1) == ')'
	return isConstructor && (c.kind == shape.Random || lex.HasSuffixFold(callee, "client")) || isLastArgument && c.kind == shape.Random
}

func (s *Scanner) computeMentionFeatures(c candidate, m mention) featureSet {
	if !m.getWindow().Contains(c.Start) && !m.getWindow().Contains(c.End) {
		return 0
	}
	if int(m.start) >= c.End {
		switch lineCount := countLineBreaks(s.text[c.End:m.start]); {
		case lineCount == 0 && c.kind <= shape.WeakPassword && s.isSentenceSubject(c):
			return newKeywordFeatures(m.topic, keywordNearby, c.kind)
		case lineCount == 0:
			return newKeywordFeatures(m.topic, keywordAfterOnLine, c.kind)
		case lineCount <= maxFollowingLines:
			return newKeywordFeatures(m.topic, keywordNearby, c.kind)
		}
		return 0
	}
	if int(m.end) > c.Start {
		return 0 // the keyword is a part of the candidate
	}
	between := s.text[m.end:c.Start]
	var features featureSet
	switch lineCount := countLineBreaks(between); {
	case lineCount == 0 && len(between) <= maxLineDistance:
		features = newKeywordFeatures(m.topic, keywordBeforeOnLine, c.kind)
		isNameOrID := c.kind <= shape.PlainPhrase || c.kind == shape.UUID || c.kind == shape.ShortRandom
		features.addIf(isNameOrID && strings.Contains(between, ". "), keywordInOtherSentence)
	case lineCount <= maxPreviousLines && len(between) <= 2*maxLineDistance:
		features = newKeywordFeatures(m.topic, keywordOnPreviousLine, c.kind)
	case lineCount <= maxNearbyLines:
		features = newKeywordFeatures(m.topic, keywordNearby, c.kind)
	default:
		return 0
	}
	if s.lastMaskedEnd > int(m.end) && s.lastMaskedEnd <= c.Start {
		// A list, or an old and a new value, continues after the first secret.
		features.addIf(lex.Letters.CountIn(s.text[s.lastMaskedEnd:c.Start]) > len("and new"), keywordHasOtherValue)
	}
	return features
}

// isSentenceSubject reports whether a common word follows c that does not link it to a later keyword.
func (s *Scanner) isSentenceSubject(c candidate) bool {
	next := s.text[min(c.End+1, len(s.text)):lex.Lowers.SkipUpTo(s.text, min(c.End+1, len(s.text)), 16)]
	return lex.GetByte(s.text, c.End) == ' ' && len(next) > len("for") && !linkingWords[next] && !shape.HasCredentialStem(next) && shape.IsCommonWord(next)
}

// countLineBreaks counts the non-empty lines that end in text, including those with an escaped line feed.
func countLineBreaks(text string) int {
	return strings.Count(text, "\n") - strings.Count(text, "\n\n") - strings.Count(text, "\n\r\n") + strings.Count(text, `\n`)
}
