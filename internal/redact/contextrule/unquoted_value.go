package contextrule

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/known"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

// unquotedValue is the first word after the separator of an assignment. Its methods are the features
// that distinguish a secret from source code and prose.
type unquotedValue struct {
	*assignment
	word string
	end  int
}

// syntaxWords follow the name of a secret in source code, help texts and error messages.
var syntaxWords = lex.NewWordSet(`str string int bool boolean number bytes byte any object text char varchar float void error
	err value val values data input arg args argv config cfg conf opts options params env self this new await async
	function func lambda return type typeof make ref mut let var const def not list dict map array set get read write
	name id user username ctx req res resp request response result body header headers line item other default auto
	invalid expired missing incorrect wrong failed failure unknown unexpected denied bad ok success valid enabled
	disabled given provided supplied found too flag option argument parameter field file path stdin prompt reset
	changed updated created deleted saved stored sent here below above see check note example basic digest oauth
	oauth2 plain always never unchanged weak strong short long blank correct safe secure case-sensitive pending
	write-only read-only unsupported unauthorized forbidden illegal malformed unable could no inherit hash hashed
	convertto-securestring`)

func (v unquotedValue) isSecret() bool {
	switch {
	case v.isSyntaxWord() && !v.isInDataPosition():
		return false
	case v.isSubstitute() || v.isPublicValue() || v.isExpression():
		return false
	case v.key.Strength == keyword.Weak:
		return v.isSecretOfWeakName(v.word)
	case lex.Digits.MatchesAll(v.word):
		return v.isSecretNumber()
	case v.isInDataPosition():
		return v.isSecretData()
	case v.key.Has(keyword.Configured) && lex.Digits.CountIn(v.word) >= known.MinSecretBytes:
		return true
	case v.isHexConstant() || v.isVariable() || v.isOtherSetting() || v.isResourceName():
		return false
	case v.hasSecretShape():
		return v.key.Strength > keyword.Ambiguous || len(v.word) >= 12 && HasSecretShape(v.word) && !shape.IsDeclaration(v.word)
	case v.key.Strength == keyword.Ambiguous || v.needsEvidence || v.isOrdinaryWord():
		return false
	case !lex.TokenBytes.MatchesAll(v.word):
		return v.isSecretWithPunctuation()
	}
	return v.isPlainSecret()
}

// deliveryWords say in many languages that a password is sent by another channel.
var deliveryWords = []string{" separ", " sépar", " SMS", " sms", " e-mail"}

// isMessage reports whether the word is a caption, or starts a message in another language.
func (v unquotedValue) isMessage() bool {
	if v.key.Has(keyword.Configured) || v.isInDataPosition() {
		return false
	}
	isPlainWord := len(v.word) <= 10 && lex.Lowers.MatchesAll(v.word) && v.getByte(v.end) == ' '
	remark := v.text[v.end:lex.LineBytes.SkipUpTo(v.text, v.end, 24)]
	if isPlainWord && lex.HasAnySubstring(remark, deliveryWords...) || v.separator == ':' && shape.IsIdeographic(v.word) {
		return true
	}
	return v.names.IsTranslatedCaption(v.word, v.key) || shape.IsForeignText(strings.TrimRight(v.word, ",."))
}

// isTypeAnnotation reports whether the word is the type in "name: type = value". next is the offset of the byte after it.
func (v unquotedValue) isTypeAnnotation(next int) bool {
	return v.separator == ':' && next > v.end && v.getByte(next) == '=' && shape.IsNaturalLanguage(v.word)
}

// isYAMLProperty reports whether the word is a tag or an anchor before the value.
func (v unquotedValue) isYAMLProperty() bool {
	precedesValue := v.getByte(v.end) == ' ' && !lex.IsAtLineEnd(v.text, v.end)
	return lex.IsOneOf(v.word[0], "!&") && v.separator == ':' && precedesValue && shape.IsNaturalLanguage(v.word)
}

func (v unquotedValue) isSubstitute() bool {
	isSlotWithSpaces := lex.IsOneOf(v.word[0], "<{[$") && shape.IsReference(v.getBracketedText(v.end-len(v.word)))
	isCommandSubstitution := strings.HasPrefix(v.word, "$(") && shape.IsNaturalLanguage(v.word)
	isOperator := len(v.word) < 6 && lex.Alnums.CountIn(v.word) == 0 && lex.IsASCII(v.word)
	return isSlotWithSpaces || isCommandSubstitution || isOperator || shape.IsSubstitute(v.word) || shape.IsPattern(v.word)
}

// isPublicValue reports whether the word is a location or a version.
func (v unquotedValue) isPublicValue() bool {
	if v.key.Has(keyword.Password) {
		return shape.IsLocator(v.word) || !shape.IsVersion(v.word) && IsPublicValue(v.word, v.key)
	}
	return shape.IsLocator(v.word) || shape.IsPath(v.word) || IsPublicValue(v.word, v.key)
}

func (v unquotedValue) isExpression() bool {
	switch {
	case !shape.IsExpression(v.word):
		return false
	case shape.HasReceiver(v.word) && !strings.ContainsAny(v.word, "([{<"):
		return true
	case v.isInDataPosition() || v.separator == ' ':
		return !v.isInQuery() && strings.ContainsAny(v.word, "([") && lex.HasAnySuffix(v.word, ")", "]", ",")
	}
	return !v.isDottedPassphrase()
}

// isDottedPassphrase reports whether the word is uncommon lower-case words joined by dots, and not a field selector.
func (v unquotedValue) isDottedPassphrase() bool {
	return v.key.Strength == keyword.Certain && lex.IsAtLineEnd(v.text, v.end) && lex.Uppers.CountIn(v.word) == 0 &&
		!strings.Contains(v.word, "_") && shape.Classify(v.word) == shape.Passphrase
}

func (v unquotedValue) isSecretNumber() bool {
	if v.key.Has(keyword.Configured) || v.isPIN(v.word) {
		return true
	}
	if v.word == "0" || v.word == "1" || lex.HasAnyPrefix(v.text[v.end:], " bytes", " bits", " char", " tokens", " days", " seconds") {
		return false // a switch or a measurement
	}
	isLongEnough := v.key.Strength >= keyword.Likely && len(v.word) >= 4
	return v.key.AcceptsNumber(v.word) && !v.needsEvidence && (isLongEnough || v.isInDataPosition())
}

// isSecretData classifies a word in a data position, where anything but the name of a secret is a secret.
func (v unquotedValue) isSecretData() bool {
	if (v.isFlag() || strings.Contains(v.word, ":")) && shape.IsSymbolicName(v.word) {
		return false
	}
	if !shape.IsSecretName(v.word) {
		isOpaque := v.isInQuery() && shape.LooksSecret(v.word) || shape.Classify(v.word) > shape.NumberedName
		return v.key.Strength > keyword.Ambiguous || len(v.word) >= known.MinPartBytes && isOpaque
	}
	return v.key.Strength > keyword.Ambiguous && !lex.ConstantBytes.MatchesAll(v.word) && !v.isOwnName(v.word)
}

// isOtherSetting reports whether the word is itself an assignment, as in "token: timeout=3s".
func (v unquotedValue) isOtherSetting() bool {
	name, value, _ := strings.Cut(v.word, "=")
	return v.separator != '=' && strings.Trim(value, "=") != "" && lex.Lowers.MatchesAll(name) && (name == "id" || shape.IsCommonWord(name))
}

// isResourceName reports whether the word names a stored secret, as in "secret: ingress-tls".
func (v unquotedValue) isResourceName() bool {
	isReferenceName := v.key.Strength < keyword.Certain && !v.key.Has(keyword.Password) || v.key.Has(keyword.Resource)
	isKebabCase := strings.Contains(v.word, "-") && (shape.IsCommonPhrase(v.word) || shape.IsNumberedResource(v.word) || shape.HasResourceWord(v.word))
	return isReferenceName && isKebabCase
}

func (v unquotedValue) isHexConstant() bool {
	digits, hasPrefix := strings.CutPrefix(strings.TrimRight(v.word, "uUlL"), "0x")
	return hasPrefix && len(digits) <= 16 && lex.HexDigits.MatchesAll(digits)
}

// isVariable reports whether the word is a variable or a type that is named after a secret, as opposed
// to a weak password such as "supersecret".
func (v unquotedValue) isVariable() bool {
	switch {
	case shape.IsVariableName(v.word) && !lex.ConstantBytes.MatchesAll(v.getName()):
		return true
	case !shape.IsSecretName(v.word):
		return false
	case v.word == "secret" && v.key.Has(keyword.Password) && v.isAlone(v.end):
		return false
	case keyword.IsSecretWord(v.word) || v.isOwnName(v.word):
		return true
	case strings.Contains(v.word, "-"):
		return false
	case !v.isStrongName() || v.precedesCodePunctuation() || lex.ConstantBytes.MatchesAll(v.word):
		return true
	case lex.IsUpper(v.word[0]):
		return !lex.HasAnySuffix(v.word, "Secret", "Password", "Pass")
	}
	isYAMLValue := v.separator != '=' && v.isAlone(v.end)
	return lex.Uppers.CountIn(v.word) > 0 || strings.Contains(v.word, "_") && !isYAMLValue
}

func (a *assignment) isStrongName() bool {
	return a.key.Strength == keyword.Certain || a.key.Has(keyword.Password)
}

func (v unquotedValue) precedesCodePunctuation() bool { return lex.IsOneOf(v.getByte(v.end), ",;)") }

// hasSecretShape reports whether the word looks like a secret, and not like an identifier that contains a digit.
func (v unquotedValue) hasSecretShape() bool {
	if !shape.LooksSecret(v.word) || shape.IsSnakeCaseIdentifier(v.word) && v.precedesCodePunctuation() {
		return false
	}
	isIdentifier := lex.WordBytes.MatchesAll(v.word) && shape.IsNaturalLanguage(v.word)
	return !isIdentifier || v.isStrongName() || v.isAlone(v.end)
}

func (v unquotedValue) isSyntaxWord() bool {
	return shape.StopWords.Contains(v.word) || syntaxWords.Contains(strings.TrimRight(v.word, "!?")) && !v.startsPassphrase()
}

// isOrdinaryWord reports whether the word is more likely a part of a message, a type or a variable than a secret.
func (v unquotedValue) isOrdinaryWord() bool {
	if len(v.word) < 3 || (shape.IsStatusWord(v.word) || v.continuesSentence()) && !v.startsPassphrase() {
		return true
	}
	isCredentialPosition := v.isStrongName() && (v.isAlone(v.end) || v.isTight || v.separator == ' ')
	return !isCredentialPosition && !v.key.Has(keyword.Configured) && shape.IsCommonPhrase(v.word) && !v.startsPassphrase()
}

// continuesSentence reports whether the word is a common one that a word such as "an" or "to" follows.
func (v unquotedValue) continuesSentence() bool {
	next := lex.Peek(v.text, v.end+1, 8)
	return v.getByte(v.end) == ' ' && shape.IsCommonPhrase(v.word) && shape.StopWords[next[:lex.NonSpaces.Skip(next, 0)]]
}

// startsPassphrase reports whether the rest of the line, from the word on, is a passphrase with spaces.
func (v unquotedValue) startsPassphrase() bool {
	start := v.end - len(v.word)
	return v.getByte(v.end) == ' ' && shape.Classify(v.text[start:v.findPhraseEnd(start, v.end)]) == shape.Passphrase
}

// isSecretWithPunctuation classifies a word that has no digit, and bytes that no identifier has.
func (v unquotedValue) isSecretWithPunctuation() bool {
	isDelimited := v.isAlone(v.end) || v.separator == ' '
	if lex.WordBytes.MatchesAll(strings.TrimLeft(v.word, "&*!-$@")) { // an operator or a sigil, and an identifier
		return v.key.Has(keyword.Password) && isDelimited && v.separator != '=' && lex.IsOneOf(v.word[0], "$@!")
	}
	if !lex.IsASCII(v.word) && !v.key.Has(keyword.Password) {
		return false
	}
	return v.key.Strength == keyword.Certain && (isDelimited || lex.IsASCII(v.word) && !strings.ContainsAny(v.word, "()[]{}<>|,/"))
}

// isCompoundIdentifier reports whether the word is in snake case or camel case.
func (v unquotedValue) isCompoundIdentifier() bool {
	if strings.Contains(v.word, "-") {
		return false
	}
	isCamelCase := shape.FindWordEnd(v.word, 0) < len(v.word) && lex.Digits.CountIn(v.word) == 0 && shape.IsNaturalLanguage(v.word)
	return isCamelCase || strings.Contains(v.word, "_")
}

// isPlainSecret classifies a word that can also be a variable or the next word of a sentence.
func (v unquotedValue) isPlainSecret() bool {
	switch {
	case v.isCodeStatement():
		return false
	case v.separator == ' ':
		return !lex.ConstantBytes.MatchesAll(v.word) && (v.key.Strength == keyword.Certain || v.getByte(v.end) != ' ')
	case v.isAlone(v.end):
		return v.isPlainSettingValue()
	case v.hasTightEquals():
		return !v.isKeywordArgument(v.end) && (v.key.Has(keyword.Password) || !v.isCompoundIdentifier())
	case !v.acceptsInlineWord():
		return false
	case v.isFirstOnLine() && v.getByte(v.end) == ' ':
		return lex.IsLower(v.word[0]) && !lex.IsOneOf(v.getByte(v.end+1), "|=+?:&{(<*/-")
	}
	return v.isInlineMemberValue()
}

// isPlainSettingValue classifies the word in an assignment that is a whole line.
func (v unquotedValue) isPlainSettingValue() bool {
	isFieldAssignment := v.separator == '=' && !v.isTight && strings.Contains(v.getName(), ".")
	if v.key.Has(keyword.Password) {
		isVariableCopy := v.separator == '=' && !v.isTight && v.isCompoundIdentifier() && shape.IsCommonPhrase(v.word)
		return !isFieldAssignment && !isVariableCopy
	}
	isYAMLWord := v.separator == ':' && lex.IsLower(v.word[0])
	return !v.isCompoundIdentifier() && !isFieldAssignment && (v.isTight || isYAMLWord || v.key.Strength == keyword.Certain)
}

// acceptsInlineWord reports whether a plain word can be a secret although it shares its line with other text.
func (v unquotedValue) acceptsInlineWord() bool {
	acceptsAnyText := v.key.Has(keyword.Password) || v.key.Has(keyword.Configured)
	return !v.isCompoundIdentifier() && (acceptsAnyText || v.key.Strength == keyword.Certain && lex.IsAtLineEnd(v.text, v.end))
}

// isInlineMemberValue reports whether the word is the whole value in "{name: word, …}" or "… name: word".
func (v unquotedValue) isInlineMemberValue() bool {
	if v.separator != ':' || lex.IsUpper(v.text[v.name.End-1]) {
		return false
	}
	switch v.getByte(v.end) {
	case ';', ')':
		return false
	case ' ':
		return lex.IsOneOf(v.getByte(v.end+1), "}#") || isPairStart(v.text, v.end+1) || lex.IsAtLineEnd(v.text, v.end)
	}
	return !v.endsLineWithComma(v.end)
}

// getBracketedText returns the text from open to the bracket that closes it, as in "<your token>".
func (a *assignment) getBracketedText(open int) string {
	rest := lex.Peek(a.text, open, keyword.MaxNameBytes)
	return rest[:strings.IndexAny(rest, ">}]")+1]
}
