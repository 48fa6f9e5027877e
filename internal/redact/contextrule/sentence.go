package contextrule

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/known"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

// This file reads values that only a blank separates from their name: in flags, directives,
// declarations and sentences. The value rules find the values that look like a secret by themselves.

var (
	stringTypes = lex.NewWordSet(`string str text varchar nvarchar`)
	// linkingWords can be between the name of a secret and the secret in a sentence.
	linkingWords = lex.NewWordSet(`is was to of as be been has now set reset changed updated value default defaults currently still
		provided used given -`)
)

// readAfterBlank reads what follows the name and a blank, at start.
func (a *assignment) readAfterBlank(start int) int {
	a.separator = ' '
	if a.isFlag() && !a.isQuotedName {
		return a.readFlagValue(start)
	}
	firstWord := a.text[start:lex.Letters.SkipUpTo(a.text, start, 12)]
	isBlockHeader := strings.HasPrefix(a.text[lex.NonSpaces.SkipUpTo(a.text, start, keyword.MaxNameBytes):], " {")
	if a.isQuotedName && (isBlockHeader || findOpeningQuote(a.text, start) < 0 && !linkingWords.Contains(firstWord)) {
		return 0
	}
	typeStart := lex.SkipPrefix(a.text, start, "As ")
	typeEnd := lex.NonSpaces.SkipUpTo(a.text, typeStart, 16)
	if strings.HasPrefix(a.text[typeEnd:], " = ") && stringTypes.Contains(a.text[typeStart:lex.Letters.Skip(a.text[:typeEnd], typeStart)]) {
		return a.readAfterSeparator('=', typeEnd, typeEnd+len(" ="))
	}
	if a.key.Strength < keyword.Likely && !lex.ContainsFold(a.getName(), "pin") {
		return 0
	}
	if a.isDirective() {
		if end := a.readValue(start); end > 0 {
			return end
		}
	}
	return a.readSentence(start)
}

func (a *assignment) readFlagValue(start int) int {
	isHelpText := strings.HasPrefix(a.text[a.name.End:], "  ")
	if isHelpText || lex.IsOneOf(a.getByte(start), "-[|=<") {
		return 0
	}
	if a.getByte(start) == '\\' && lex.IsAtLineEnd(a.text, start+1) {
		start = lex.Spaces.SkipUpTo(a.text, start+1, lex.MaxLookBack)
	}
	return a.readValue(start)
}

// isDirective reports whether the name is a setting in a syntax without separators, such as .netrc,
// redis.conf or a Dockerfile.
func (a *assignment) isDirective() bool {
	before := lex.PeekBack(a.text, a.name.Start, keyword.MaxNameBytes)
	switch a.getName() {
	case "requirepass", "masterauth":
		return true
	case "password":
		return strings.Contains(before, "login ") && strings.Contains(before, "machine ")
	}
	return lex.HasAnySuffix(before, "ENV ", "setenv ", "setx ", "config set ", "configure set ")
}

// readSentence reads the value in "the password for bob is …" and similar sentences.
func (a *assignment) readSentence(start int) int {
	const maxWordCount, maxSubjectWordCount = 7, 3
	isStated := false
	subjectWordsLeft := 0
	for range maxWordCount {
		end := lex.NonSpaces.SkipUpTo(a.text, start, maxConstructBytes)
		word, hasColon := strings.CutSuffix(a.text[start:end], ":")
		switch {
		case start == end:
			return 0
		case word == "" || word == "=" || linkingWords.Contains(word):
			isStated = isStated || word == "is" || word == "=" || hasColon
			subjectWordsLeft = 0
		case strings.EqualFold(word, "for") || word == "on":
			subjectWordsLeft = maxSubjectWordCount
		case subjectWordsLeft == 0:
			return a.readStatedValue(start, isStated)
		case hasColon:
			subjectWordsLeft = 0
		default:
			subjectWordsLeft--
			if subjectWordsLeft == 0 && !strings.HasPrefix(a.text[end:], " is ") {
				return 0
			}
		}
		start = lex.Blanks.SkipUpTo(a.text, end, 4)
	}
	return 0
}

// readStatedValue reads a literal, a number or a plain word at start. isStated is true after "is" or a separator.
func (a *assignment) readStatedValue(start int, isStated bool) int {
	if strings.EqualFold(a.getName(), "pass") && !isStated {
		return 0 // the verb
	}
	if open := findOpeningQuote(a.text, start); open >= 0 {
		isCodeSpan := a.text[open] == '`'
		if isCodeSpan && strings.Contains(a.text[open:lex.NonSpaces.SkipUpTo(a.text, open, keyword.MaxNameBytes)], `:"`) {
			return 0 // a struct tag
		}
		isUnambiguousName := a.key.Strength == keyword.Certain && (a.key.Has(keyword.Password) || lex.ConstantBytes.MatchesAll(a.getName()))
		a.needsEvidence = !isUnambiguousName || isCodeSpan && !isStated
		return a.readLiteral(start)
	}
	end := a.findWordEnd(start, start+maxSampleBytes)
	if !a.isStatedSecret(a.text[start:end], end, isStated) {
		return 0
	}
	return a.maskValue(start, a.extendPastSample(start, end))
}

func (a *assignment) isStatedSecret(word string, end int, isStated bool) bool {
	switch {
	case len(word) < known.MinSecretBytes:
		return false
	case lex.Digits.MatchesAll(word):
		isCode := isStated || len(word) >= 6 && a.key.Strength == keyword.Certain
		return a.isPIN(word) || isCode && a.key.Strength >= keyword.Likely && !a.key.Has(keyword.Count)
	case a.key.Has(keyword.Configured):
		return lex.Digits.CountIn(word) >= known.MinSecretBytes && !shape.IsSubstitute(word)
	case !isStated || !a.key.Has(keyword.Password) || a.key.Strength < keyword.Certain || shape.IsSubstitute(word):
		return false
	}
	endsSentence := lex.IsAtLineEnd(a.text, end) || lex.IsOneOf(a.text[end], ".,\"'")
	return endsSentence && shape.Classify(word) == shape.Word || shape.LooksSecret(word) && !shape.IsExpression(word)
}
