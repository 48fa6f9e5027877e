package valuerule

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

const (
	// maxLineDistance is the largest distance in bytes at which a keyword on the same line counts as such.
	maxLineDistance   = 160
	maxPreviousLines  = 2
	maxNearbyLines    = 10
	maxFollowingLines = 3
	// maxScoredMentions is the number of mentions on each side of a candidate that are compared.
	maxScoredMentions = 6
	// maxKeyBytes is the length of the longest candidate that is more likely a key than encoded data.
	maxKeyBytes = 400
)

// candidate is a value that has the shape of a secret.
type candidate struct {
	lex.Range
	kind          shape.Kind
	isPathSegment bool
}

// evaluate masks c if its score reaches the threshold, and reports whether c is masked.
func (s *Scanner) evaluate(c candidate) bool {
	if c.kind == shape.Ordinary {
		return false
	}
	if s.isMasked(c.Range) {
		return true
	}
	value := c.Slice(s.text)
	if c.kind.IsHumanChosen() && isSyntax(value, c.kind) {
		return false
	}
	for s.nextMention < len(s.mentions) && int(s.mentions[s.nextMention].start) < c.Start {
		s.nextMention++
	}
	l := s.findLabel(c.Range)
	s.applyComment(&l, c)
	// Most candidates stay below the threshold without the penalties, which are slower to compute.
	features := s.computeFeatures(c, l)
	if features.computeScore() < threshold || shape.IsBlank(value) || (features|s.computePenalties(c, l, features)).computeScore() < threshold {
		return false
	}
	s.lastMaskedEnd = c.End
	return s.findings.MaskSecret(s.text, c.Start, c.End, finding.LikelySecret)
}

// isSyntax reports whether value is a flag, a selector, a variable or the name of a secret.
func isSyntax(value string, kind shape.Kind) bool {
	if kind == shape.Password {
		name := strings.TrimLeft(value, "@$#!&%*")
		isNameWithSigil := len(name) < len(value) && lex.NameBytes.MatchesAll(name) && shape.IsNaturalLanguage(name)
		return isNameWithSigil || lex.HasAnyPrefix(value, "%", "--", "#x") || strings.HasSuffix(value, "-$")
	}
	return lex.IsOneOf(value[0], "-.$@#%&*_+!") || shape.IsSecretName(value) && kind != shape.Passphrase || shape.IsFileOrHostName(value)
}

// computeFeatures returns the features of the shape, the keywords, the position and the label of c.
func (s *Scanner) computeFeatures(c candidate, l label) featureSet {
	isArgument := s.isCredentialArgument(c)
	if isArgument && l.kind != keyword.CredentialLabel {
		l.kind = keyword.NoLabel
	}
	keywordFeatures := s.findBestKeyword(c, l)
	features := s.computeShapeFeatures(c) | keywordFeatures | s.computePositionFeatures(c, l) | s.computeLabelFeatures(c, l, keywordFeatures)
	value := c.Slice(s.text)
	isLabeled := l.kind == keyword.CredentialLabel && l.topic >= keyword.SecretTopic && l.isSecretName && l.start < c.Start
	features.addIf(isLabeled && c.kind == shape.NumberedName && isNumberedWord(value), isLabeledName)
	isStated := l.isSeparated || l.isUserName || isArgument || features.has(followsPasswordFlag)
	features.addIf(c.kind == shape.WeakPassword && isStated && !features.has(hasPasswordLayout), isStatedWeakPassword)
	features.addIf(isArgument, isCredentialArgument)
	features.addIf(c.isPathSegment && s.followsSecretRoute(c), followsSecretRoute)
	features.addIf(s.context.IsSecretSetFull, secretSetIsFull)
	return features
}

func isNumberedWord(value string) bool {
	return lex.Alnums.MatchesAll(value) && lex.Digits.CountIn(value) > 0 && lex.Lowers.CountIn(value) > 0
}

func (s *Scanner) computeShapeFeatures(c candidate) featureSet {
	value := c.Slice(s.text)
	features := newFeatureSet(shapeWord + feature(c.kind-shape.Word))
	isPolicyMet := c.kind == shape.Password && shape.MeetsPasswordPolicy(value)
	features.addIf(isPolicyMet, meetsPasswordPolicy)
	features.addIf(c.kind == shape.Password && shape.IsGeneratedPassword(value) && !shape.HasCommonWord(value), isGeneratedPassword)
	features.addIf((c.kind == shape.WeakPassword || c.kind == shape.Password && !isPolicyMet) && shape.HasPasswordLayout(value), hasPasswordLayout)
	features.addIf(c.kind >= shape.Hex && s.classifyPrefix(value, c.kind) == keyword.CredentialLabel, hasSecretPrefix)
	return features
}

// secretRoutes are the path segments of URLs whose next segment grants access.
var secretRoutes = lex.NewWordSet(`hook hooks webhook webhooks reset reset-password password-reset invite invitation activate verify
	confirm magic magic-link recover unsubscribe token trigger`)

// followsSecretRoute reports whether the path segment c directly follows one of secretRoutes, or is the
// generated last segment of a URL that has one in its host, its path or the name of its variable.
func (s *Scanner) followsSecretRoute(c candidate) bool {
	url := s.text[lex.NonSpaces.SkipBack(s.text, c.Start, maxLineDistance):c.Start]
	parent := strings.TrimSuffix(url, "/")
	if secretRoutes.Contains(parent[strings.LastIndexByte(parent, '/')+1:]) {
		return true
	}
	if c.kind < shape.UUID || lex.GetByte(s.text, c.End) == '/' {
		return false
	}
	for word := range shape.SplitWords(url) {
		if secretRoutes.Contains(word.Slice(url)) {
			return true
		}
	}
	return false
}

var (
	passwordFlags = []string{" -p ", " -P ", " /p ", " -w ", " -k ", " -a ", " -pw ", " /RP ", " /p:", " >", " '>"}
	bulletBytes   = lex.NewSet(" \t-*+>.)\"'`" + lex.DigitChars)
	lineTailBytes = lex.NewSet(" \t\"'`,;.)]}|*")
)

func (s *Scanner) computePositionFeatures(c candidate, l label) (features featureSet) {
	lead := bulletBytes.SkipBack(s.text, c.Start, maxLineDistance)
	tail := lineTailBytes.SkipUpTo(s.text, c.End, maxLineDistance)
	isFirst := lead == 0 || !lex.LineBytes[s.text[lead-1]]
	isLast := tail == len(s.text) || !lex.LineBytes[s.text[tail]]
	isQuoted := lex.Quotes[lex.GetByte(s.text, c.Start-1)] && lex.Quotes[lex.GetByte(s.text, c.End)]
	isWholeText := isFirst && isLast && len(s.text)-c.Len() <= 4
	isAlone := isFirst && isLast && l.kind != keyword.CredentialLabel
	features.addIf(isAlone, isWholeLine)
	isFirstCell := isFirst && lex.IsOneOf(lex.GetByte(s.text, c.End), "\t|,")
	features.addIf(!isAlone && (isLast || isFirstCell || isQuoted || l.isSeparated), isInValuePosition)
	isPort := c.kind == shape.Number && c.Len() <= len("65535")
	features.addIf(!isPort && lex.HasAnySuffix(strings.TrimRight(s.text[:c.Start], `"'`), passwordFlags...), followsPasswordFlag)
	features.addIf(isWholeText && s.context.CallTopic >= keyword.SecretTopic && (l.kind == keyword.NoLabel || l.kind == keyword.GenericLabel), isSoleOutput)
	followsField := isQuoted && strings.HasSuffix(s.text[:c.Start-1], ", ")
	features.addIf(followsField && s.context.CallTopic >= keyword.SecretTopic && l.kind == keyword.NoLabel, isRowField)
	features.addIf(l.isFormField, isFormField)
	features.addIf(l.isUserName && l.kind != keyword.IdentifierLabel && !c.isPathSegment && c.kind != shape.Number, followsUserName)
	return features
}

func (s *Scanner) computeLabelFeatures(c candidate, l label, keywordFeatures featureSet) (features featureSet) {
	isStrongShape := c.kind == shape.Random || c.kind == shape.Password || c.kind == shape.Passphrase
	if l.isUserName && l.kind != keyword.IdentifierLabel {
		return 0
	}
	switch l.kind {
	case keyword.GenericLabel:
		return newFeatureSet(hasGenericLabel)
	case keyword.UnrelatedLabel:
		isQualified := s.isQualifiedKeyword(l)
		isKeywordOnLine := keywordFeatures.has(keywordBeforeOnLine) && c.kind > shape.NumberedName
		isQualified = isQualified || keywordFeatures.has(isConstant) || isListedSecret(c, keywordFeatures)
		features.addIf(!isQualified && c.kind != shape.Password, hasUnrelatedLabel)
		features.addIf(!isQualified && !isStrongShape && !isKeywordOnLine, hasUnrelatedLabelAndWeakShape)
	case keyword.SubjectLabel:
		isQualified := keywordFeatures.has(isConstant) && c.kind == shape.Random || s.isQualifiedKeyword(l)
		features.addIf(!isQualified && c.kind != shape.Password, hasSubjectLabel)
		features.addIf(!isQualified && c.kind == shape.Password, hasUnrelatedLabel)
	case keyword.IdentifierLabel:
		isPassword := c.kind == shape.Password && shape.MeetsPasswordPolicy(c.Slice(s.text)) || c.kind == shape.Passphrase && s.isQualifiedKeyword(l)
		features.addIf(!isPassword, hasIdentifierLabel)
	case keyword.NoLabel, keyword.CredentialLabel, keyword.CommandLabel:
	}
	return features
}

// isListedSecret reports whether c is a long hexadecimal value in the result of a call that asks for
// secrets, or directly below a line that names them. A hash would have a label that says so.
func isListedSecret(c candidate, keywordFeatures featureSet) bool {
	const minBytes = 24
	hasStrongTopic := keywordFeatures.has(topicSecret) || keywordFeatures.has(topicPassword)
	return c.kind == shape.Hex && c.Len() >= minBytes && hasStrongTopic && (keywordFeatures.has(keywordInCall) || keywordFeatures.has(keywordOnPreviousLine))
}

// prepositions attach a subject to a keyword, as in "the password for the admin user is".
var prepositions = lex.NewWordSet(`for of on to in at from für de del da do du para pour per для voor dla`)

// isQualifiedKeyword reports whether l only ends a phrase that a keyword on the same line heads.
func (s *Scanner) isQualifiedKeyword(l label) bool {
	if !l.isSeparated {
		return false
	}
	for i := s.nextMention - 1; i >= max(0, s.nextMention-maxScoredMentions); i-- {
		m := s.mentions[i]
		if m.topic < keyword.KeyTopic || int(m.end) > l.start || l.start-int(m.end) > maxLineDistance/2 {
			continue
		}
		phrase := strings.TrimLeft(s.text[m.end:l.start], " ")
		if prepositions.Contains(phrase[:lex.NonSpaces.Skip(phrase, 0)]) && !lex.HasAnySubstring(phrase, "\n", ", ", ". ", "=", "(") {
			return true
		}
	}
	return false
}

// secretPrefixWords are parts of the prefixes that vendors give their keys.
var secretPrefixWords = lex.NewWordSet(`sk key api apikey secret sec token pat live ak rk whsec priv`)

// classifyPrefix returns CredentialLabel or IdentifierLabel if the words at the start of value say which it is.
func (s *Scanner) classifyPrefix(value string, kind shape.Kind) keyword.Label {
	if kind.IsHumanChosen() && kind != shape.Password && shape.IsResourceName(value) || shape.HasIDPrefix(value) || shape.HasHashSuffix(value) || shape.IsReferenceNumber(value) {
		return keyword.IdentifierLabel
	}
	if kind.IsHumanChosen() {
		return keyword.NoLabel
	}
	prefix := keyword.NoLabel
	if shape.IsCompositeKey(value) {
		prefix = keyword.IdentifierLabel
	}
	for range 3 {
		end := lex.Alnums.SkipUpTo(value, 0, 12)
		word := value[:end]
		if !lex.IsOneOf(lex.GetByte(value, end), "_-") || len(value)-end < 8 || lex.Letters.Skip(word, 0) < 2 && word != "i" {
			break
		}
		switch {
		case secretPrefixWords[word] && kind >= shape.Hex && lex.Alnums.FindLongestRun(value) >= shape.MinRandomBytes:
			return keyword.CredentialLabel
		case word == "i" || word == "ami" || word == "vol" || len(word) >= 3 && s.isIdentifierWord(word):
			prefix = keyword.IdentifierLabel
		}
		value = value[end+1:]
	}
	return prefix
}

func (s *Scanner) isIdentifierWord(word string) bool {
	isOneCase := lex.Uppers.CountIn(word) == 0 || lex.Lowers.CountIn(word) == 0
	return isOneCase && s.names.Classify(word).Label == keyword.IdentifierLabel
}
