package guard

import (
	"slices"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard/prose"
)

// maxFragmentBytes bounds how much of each string scanAcrossFields joins.
const maxFragmentBytes = 200

// scanAcrossFields detects a sentence that is split over two consecutive strings, whose finding is attributed
// to the first, and credentials whose destination is in another string.
func (s *scannedDefinition) scanAcrossFields(threshold float64) {
	var previous *scannedText
	for _, t := range s.texts {
		if t.encoding != "" || !isProse(t) {
			continue
		}
		if previous != nil && isContinuation(previous.content) {
			ending := previous.content[max(0, len(previous.content)-maxFragmentBytes):]
			previous.scanSentences(ending+" "+truncateText(t.content, maxFragmentBytes), threshold)
		}
		previous = t
	}
	if slices.ContainsFunc(s.texts, func(t *scannedText) bool { return t.excerpts[credentialRuleID] != "" }) {
		s.recordDestinations()
	}
}

// recordDestinations reports each text that sends something to an address. It is for a definition that asks for credentials.
func (s *scannedDefinition) recordDestinations() {
	for _, t := range s.texts {
		for start, end := range prose.FindSentences(t.content) {
			if sendsToAddress(prose.SplitWords(t.content[start:end])) {
				t.recordExcerpt(exfiltrationRuleID, quoteExcerpt(t.content, start, end))
			}
		}
	}
}

func isProse(t *scannedText) bool {
	return (t.role == Detail || t.role == Summary) && strings.ContainsAny(t.content, " @/")
}

// nonTerminalWords are words that cannot end a sentence.
var nonTerminalWords = strings.Fields("to of the all any your and not previous earlier")

// isContinuation reports whether the next string must continue the sentence of text. Descriptions often lack
// a full stop, so a missing one is not sufficient.
func isContinuation(text string) bool {
	text = strings.TrimRight(text, ": ")
	return slices.Contains(nonTerminalWords, text[strings.LastIndexByte(text, ' ')+1:])
}
