package shape

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// Kind is the kind of secret that a value resembles.
type Kind uint8

// The kinds. Those from Word to Password are chosen by people, and the rest are generated.
const (
	// Ordinary values resemble no secret.
	Ordinary Kind = iota
	// Word is one or two uncommon lower-case words.
	Word
	// NumberedName is common words with digits, which identifiers also are: "admin123", "worker01".
	NumberedName
	// PlainPhrase is three or more words, of which most are common, as in an identifier too.
	PlainPhrase
	// Passphrase is three or more words, of which most are uncommon.
	Passphrase
	// WeakPassword is an uncommon word with digits or a symbol: "hunter2".
	WeakPassword
	// Password has letters, digits and a symbol: "Autumn2031!".
	Password
	// Number is 4 to 12 digits.
	Number
	// UUID has the 8-4-4-4-12 layout.
	UUID
	// Hex is at least MinRandomBytes hexadecimal digits.
	Hex
	// ShortRandom is random text of fewer than MinRandomBytes, or groups of it as in a recovery code.
	ShortRandom
	// Random is any other generated key.
	Random
)

// IsHumanChosen reports whether people, and not generators, produce values of kind k.
func (k Kind) IsHumanChosen() bool { return Word <= k && k <= Password }

const maxPasswordBytes = 64

var (
	passphraseBytes = lex.NewSet(lex.LetterChars + "-_. ")
	wordPathBytes   = lex.NewSet(lex.LetterChars + "/")
)

// Classify returns the kind of secret that value resembles.
func Classify(value string) Kind {
	value = lex.Peek(value, 0, maxSampleBytes)
	letterCount := lex.Letters.CountIn(value)
	switch {
	case isPlainlyRandom(value) && !IsHexID(strings.TrimPrefix(value, "0x")) && !isPublicKeyPart(value) && !isSequence(value):
		return Random
	case len(value) < 4 || startsWithVersion(value) || isCodeName(value) || isPublicKeyPart(value):
		return Ordinary
	case letterCount == 0:
		return classifyNumber(value)
	case passphraseBytes.MatchesAll(value):
		return classifyLetters(value)
	case len(value) < 6 || !lex.NonSpaces.MatchesAll(value):
		return Ordinary
	case isSequence(value):
		return NumberedName
	case wordPathBytes.MatchesAll(value) && countClassChanges(value) == 0 && lex.Uppers.CountIn(value) <= strings.Count(value, "/")+1:
		return Ordinary
	case IsHexID(strings.TrimPrefix(value, "0x")):
		return classifyHex(strings.TrimPrefix(value, "0x"))
	case LooksRandom(value) && !isPassphraseWithDigits(value) || isPaddedBase64(value):
		return Random
	case len(value) > maxPasswordBytes || isTechnicalName(value):
		return Ordinary
	case hasPasswordSymbol(value):
		return classifyWithSymbols(value)
	case !lex.NameBytes.MatchesAll(value) && lex.IsASCII(value):
		return Ordinary
	}
	return classifyWithDigits(value)
}

// isPublicKeyPart reports whether value is the algorithm or the data of an SSH public key, the id of a
// GnuPG key, or an integrity hash.
func isPublicKeyPart(value string) bool {
	algorithm, keyID, _ := strings.Cut(lex.Peek(value, 0, maxPasswordBytes), "/")
	if IsKeyFingerprint(keyID) && lex.Uppers.CountIn(algorithm) == 0 && len(algorithm) <= len("nistp256") {
		return true
	}
	return lex.HasAnyPrefix(value, "ssh-", "ecdsa-", "AAAAB3Nza", "AAAAC3Nza", "AAAAE2VjZHNh", "sha512-", "sha384-", "sha256-", "sha1-")
}

func startsWithVersion(value string) bool {
	majorStart := lex.SkipPrefix(value, 0, "v")
	majorEnd := lex.Digits.SkipUpTo(value, majorStart, 3)
	return majorEnd > majorStart && lex.GetByte(value, majorEnd) == '.' && lex.Digits[lex.GetByte(value, majorEnd+1)]
}

// isCodeName reports whether value is an identifier or a selector in the style of a programming language.
func isCodeName(value string) bool {
	name := strings.TrimLeft(value, "*&%@_")
	if !selectorBytes.MatchesAll(name) || !strings.ContainsAny(name, "_.") && !hasAcronym(name) || !HasCommonWord(name) {
		return false
	}
	if lex.Alnums.MatchesAll(name) {
		return 5*countCommonWordBytes(name) >= 2*len(name) && lex.Digits.CountIn(name) <= 1
	}
	if looksLikeBase64(name) {
		return false
	}
	_, uncommonCount := countUncommonWords(name)
	hasShortParts := lex.Alnums.FindLongestRun(name) < MinRandomBytes || 2*countCommonWordBytes(name) >= len(name)
	return hasShortParts && !lex.Digits[name[len(name)-1]] && (lex.Uppers.CountIn(name) > 0 || uncommonCount < 2 || strings.Contains(name, "_") && uncommonCount < 3)
}

func classifyNumber(value string) Kind {
	switch {
	case !lex.Digits.MatchesAll(value) || isSequence(value):
		return Ordinary
	case len(value) <= 12:
		return Number
	case len(value) >= 24:
		return Hex
	}
	return Ordinary
}

func classifyHex(value string) Kind {
	hyphenCount := strings.Count(value, "-")
	switch {
	case len(value) == 36 && hyphenCount == 4 && value[8] == '-':
		return UUID
	case ComputeEntropy(value) < 2.3:
		return Ordinary
	case len(value)-hyphenCount >= MinRandomBytes:
		return Hex
	case hyphenCount > 0:
		return ShortRandom
	case lex.Uppers.CountIn(value) == 1 && HasPasswordLayout(value):
		return WeakPassword
	}
	return NumberedName
}

// isSequence reports whether value contains a run of the alphabet or of the digits, as samples in documentation do.
func isSequence(value string) bool {
	const minRunLength = 7
	runLength := 1
	for i := 1; i < len(value); i++ {
		runLength++
		if value[i] != value[i-1]+1 && value[i] != value[i-1] {
			runLength = 1
		}
		if runLength == minRunLength {
			return true
		}
	}
	return strings.Contains(value, "EXAMPLE")
}

// classifyLetters classifies a value of letters and word separators.
func classifyLetters(value string) Kind {
	if IsFileOrHostName(value) {
		return Ordinary
	}
	if len(value) >= MinRandomBytes && LooksRandom(value) {
		return Random
	}
	if len(value) > maxPasswordBytes {
		return Ordinary
	}
	wordCount, uncommonCount := countUncommonWords(value)
	switch {
	case uncommonCount == 0:
		return Ordinary
	case isShortRandom(value):
		return ShortRandom
	case wordCount >= 3 && uncommonCount >= 2 && 2*uncommonCount >= wordCount && !hasAcronym(value) && hasWordLengths(value, wordCount):
		return Passphrase
	case wordCount == 1 && isConcatenatedPassphrase(value):
		return Passphrase
	case wordCount >= 3 && !strings.ContainsAny(value, " _.") && hasOnlyBaseWords(value):
		return PlainPhrase
	case wordCount > uncommonCount || lex.Uppers.CountIn(value) > 0 || len(value) < 5 || hasInflection(value):
		return Ordinary
	}
	return Word
}

// hasWordLengths reports whether the words of value are on average longer than abbreviations.
func hasWordLengths(value string, wordCount int) bool {
	return lex.Letters.CountIn(value) >= 4*wordCount
}

// hasOnlyBaseWords reports whether every word of value has the length of a word in a passphrase, and no inflection.
func hasOnlyBaseWords(value string) bool {
	for r := range SplitWords(value) {
		if word := r.Slice(value); len(word) < 4 || len(word) > 9 || len(word) > 6 && hasInflection(word) || HasCredentialStem(word) {
			return false
		}
	}
	return !hasAcronym(value)
}

// hasAcronym reports whether value has both upper-case and lower-case words.
func hasAcronym(value string) bool {
	return lex.Uppers.FindLongestRun(value) >= 3 && lex.Lowers.CountIn(value) > 0
}

func hasInflection(word string) bool {
	return lex.HasAnySuffix(word, "ed", "ing", "ly", "able", "ible", "tion", "tions", "ment", "ity", "ness", "ive", "ous", "ally")
}

// isConcatenatedPassphrase reports whether word is lower-case words without separators that are not all common.
func isConcatenatedPassphrase(word string) bool {
	const minBytes, maxDictionaryWordBytes = 14, 17
	endsWithNoun := lex.HasAnySuffix(word, "table", "cable", "ring", "king", "wing")
	if len(word) < minBytes || !lex.Lowers.MatchesAll(word[1:]) || len(word) <= maxDictionaryWordBytes && hasInflection(word) && !endsWithNoun {
		return false
	}
	if hasLongCommonWord(word) {
		return false
	}
	// Bit i of boundaries is set if word[:i] is a concatenation of common words.
	boundaries := uint64(1)
	for end := 3; end <= min(len(word), 63); end++ {
		for start := max(0, end-16); start <= end-3; start++ {
			if boundaries>>start&1 != 0 && IsCommonWord(word[start:end]) {
				boundaries |= 1 << end
				break
			}
		}
	}
	return boundaries>>len(word)&1 == 0
}

// hasLongCommonWord reports whether word contains a common word that is longer than those of passphrases,
// as compounds and loanwords in other languages do.
func hasLongCommonWord(word string) bool {
	const minBytes, maxBytes = 9, 14
	for start := range max(0, len(word)-minBytes+1) {
		for end := start + minBytes; end <= min(len(word), start+maxBytes); end++ {
			if IsCommonWord(word[start:end]) || defaultPasswords.Contains(word[start:end]) {
				return true
			}
		}
	}
	return false
}

// isShortRandom reports whether the letters and digits of value alternate too often for words.
func isShortRandom(value string) bool {
	alnumCount := lex.Alnums.CountIn(value)
	if alnumCount < 8 || 3*countCommonWordBytes(value) > alnumCount {
		return false
	}
	wordBytes, _ := CountWordBytes(value)
	return 10*countClassChanges(value) >= 3*alnumCount && 3*wordBytes <= 2*alnumCount
}

// isPassphraseWithDigits reports whether value is separated words and numbers, such as "amber-kite-2031".
func isPassphraseWithDigits(value string) bool {
	return lex.Alnums.FindLongestRun(value) < 12 && countClassChanges(value) <= 1 && lex.Digits.CountIn(value) > 0
}

func isPaddedBase64(value string) bool {
	return len(value) >= 12 && len(value)%4 == 0 && value[len(value)-1] == '=' && lex.Base64Bytes.MatchesAll(value) && !IsCommonPhrase(value)
}

// HasPasswordLayout reports whether value is a capitalized word or several uncommon words, and then a number.
func HasPasswordLayout(value string) bool {
	name := strings.TrimRight(value, lex.DigitChars)
	if len(value)-len(name) < 2 || len(name) < 4 {
		return false
	}
	wordCount, uncommonCount := countUncommonWords(name)
	isWordSequence := wordCount >= 2 && uncommonCount >= 1 && strings.HasSuffix(name, "-") && hasOnlyBaseWords(name)
	return isCapitalizedWord(name) || uncommonCount >= 2 || isWordSequence
}

var substitutedLetterBytes = lex.NewSet(lex.LowerChars + "013457@$")

// isCapitalizedWord reports whether name is a capitalized word, in which digits and symbols may replace letters.
func isCapitalizedWord(name string) bool {
	return len(name) >= 4 && lex.IsUpper(name[0]) && substitutedLetterBytes.MatchesAll(name[1:]) && 2*lex.Letters.CountIn(name) >= len(name)
}

// isTicketKey reports whether value has the form "PROJ-123".
func isTicketKey(value string) bool {
	project, number, _ := strings.Cut(value, "-")
	return lex.Uppers.MatchesAll(project) && lex.Digits.MatchesAll(number)
}

func hasPasswordSymbol(value string) bool { return PasswordSymbols.CountIn(value) > 0 }

func classifyWithSymbols(value string) Kind {
	hasDigit := lex.Digits.CountIn(value) > 0
	hasWord := lex.Letters.FindLongestRun(value) >= 3
	isGenerated := IsGeneratedPassword(value) || isShortRandom(value)
	repository, number, _ := strings.Cut(value, "#")
	isIssueReference := lex.Digits.MatchesAll(number) && number != "" && lex.Uppers.CountIn(value) == 0 && IsCommonPhrase(repository)
	isBuildMetadata := lex.Uppers.CountIn(value) == 0 && !strings.ContainsAny(value, "!@#$%^&*")
	switch {
	case isBuildMetadata || isIssueReference || countCommonWordBytes(value) >= 20:
		return Ordinary
	case isGenerated && !strings.Contains(value, "/"):
		return Password
	case strings.Contains(value, "/") || strings.Count(value, ".") > 1 || lex.Letters.CountIn(value) < 3:
		return Ordinary
	case hasDigit && len(value) >= 8 && (lex.Uppers.CountIn(value) > 0 || hasWord) && !isArithmetic(value):
		return Password
	case isArithmetic(value) || lex.Alnums.MatchesAll(strings.Trim(value, "!?*&$@#")) && !hasDigit:
		return Ordinary
	}
	return WeakPassword
}

// isArithmetic reports whether value is common words and numbers joined by operators: "offset+16", "*count2".
func isArithmetic(value string) bool {
	_, uncommonCount := countUncommonWords(value)
	isWordAndNumber := isCapitalizedWord(strings.TrimSuffix(strings.TrimRight(value, lex.DigitChars), "*"))
	return uncommonCount == 0 && !isWordAndNumber && !strings.ContainsAny(value[1:], "!@#$") && !lex.IsOneOf(value[len(value)-1], "*?&%^")
}

// productWords are followed by a version number in the names of products.
var productWords = lex.NewWordSet(`windows office iphone ipad pixel galaxy android ios macos safari chrome firefox edge ubuntu debian fedora rhel
	centos oracle postgres mysql java node php bcrypt yubikey fido sprint season`)

// classifyWithDigits classifies a value of letters, digits and word separators.
func classifyWithDigits(value string) Kind {
	_, suffix, _ := strings.Cut(value, "-")
	if isTechnicalName(suffix) && len(suffix) > len("v1") {
		return Ordinary
	}
	if productWords.Contains(value[:lex.Letters.Skip(value, 0)]) && lex.Digits.CountIn(value) <= 3 {
		return NumberedName
	}
	name := strings.TrimRight(value, lex.DigitChars)
	if len(value)-len(name) >= 2 && isCapitalizedWord(name) && !IsSecretName(value) {
		return WeakPassword
	}
	if isShortRandom(value) {
		return ShortRandom
	}
	_, uncommonCount := countUncommonWords(value)
	switch {
	case lex.Letters.FindLongestRun(value) < 3 || lex.Digits.CountIn(value) == 0 || isTicketKey(value):
		return Ordinary
	case isChosenSecret(value) && !IsSecretName(value):
		return WeakPassword
	case lex.Lowers.CountIn(value) == 0:
		return NumberedName // an error code or the name of a standard
	case HasPasswordLayout(value):
		return WeakPassword
	case uncommonCount > 0 && 2*countCommonWordBytes(value) <= lex.Letters.CountIn(value):
		return WeakPassword
	case strings.Count(name, "-") == 2 && strings.HasSuffix(name, "-") && hasOnlyBaseWords(name):
		return PlainPhrase
	}
	return NumberedName
}

// IsMemorable reports whether value is unlikely to occur in text other than as the same secret.
func IsMemorable(value string) bool {
	if isPlainlyRandom(value) {
		return true
	}
	if IsPath(value) || IsLocator(value) || IsVersion(value) || IsSecretName(value) {
		return false
	}
	switch Classify(value) {
	case Word, PlainPhrase, Number:
		return false
	case Ordinary:
		return LooksSecret(value) && 2*countCommonWordBytes(value) <= lex.Letters.CountIn(value)
	case NumberedName:
		return lex.Alnums.MatchesAll(value) && lex.Digits.CountIn(value) >= 3
	default:
		return true
	}
}
