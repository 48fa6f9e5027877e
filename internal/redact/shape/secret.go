package shape

import (
	"math"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// MinRandomBytes is the length of the shortest value that counts as a generated key.
const MinRandomBytes = 16

var (
	// RandomBytes are the bytes of generated keys.
	RandomBytes = lex.NewSet(lex.AlnumChars + "_-+/=.~:!%")
	// PasswordSymbols are the symbols that password policies ask for.
	PasswordSymbols = lex.NewSet("!@#$%^&*+?~")
	// technicalWords are followed by a number in the names of types, algorithms and protocols.
	technicalWords = lex.NewWordSet(`int uint float complex base sha md utf x oauth http https argon pbkdf pkcs rsa ed aes hs rs es
		ps v ipv tls ssl p secp curve win i u f s ec k rfc iso cp h crc python py cve sha3 blake chacha prime nistp krb amd arm latin proto poly ripemd gpt`)
)

// LooksRandom reports whether value looks like a generated key.
func LooksRandom(value string) bool {
	value = lex.Peek(value, 0, maxSampleBytes)
	if len(value) < MinRandomBytes || !RandomBytes.MatchesAll(value) || strings.Contains(value, "://") {
		return false
	}
	if lex.Letters.CountIn(value) <= 1 || lex.Alnums.FindLongestRun(value) < 6 {
		return false
	}
	wordBytes, alnumBytes := CountWordBytes(value)
	hasRandomPart := 4*wordBytes < 3*alnumBytes && alnumBytes-wordBytes >= 8 || looksLikeBase64(value)
	return hasRandomPart && !isMostlyCommonWords(value) && !IsSnakeCaseIdentifier(value) && !IsPath(value) && ComputeEntropy(value) >= 2.5
}

// isPlainlyRandom is the fast path for letters and digits that alternate more often than in any identifier.
func isPlainlyRandom(value string) bool {
	value = lex.Peek(value, 0, maxSampleBytes)
	return len(value) >= MinRandomBytes && lex.Alnums.MatchesAll(value) && 3*countClassChanges(value) > len(value)
}

// isMostlyCommonWords reports whether value is an identifier whose abbreviations and numbers are short.
func isMostlyCommonWords(value string) bool {
	commonBytes := countCommonWordBytes(value)
	alnumBytes := lex.Alnums.CountIn(value)
	return 5*commonBytes >= 2*alnumBytes && alnumBytes-commonBytes < 20
}

// looksLikeBase64 reports whether the case of the letters in value alternates as in random text.
func looksLikeBase64(value string) bool {
	value = lex.Peek(value, 0, maxSampleBytes)
	upperCount := lex.Uppers.CountIn(value)
	letterCount := lex.Letters.CountIn(value)
	return len(value) >= MinRandomBytes && 4*upperCount > letterCount && 4*upperCount < 3*letterCount &&
		4*countClassChanges(value) > len(value) && 4*countCommonWordBytes(value) < letterCount
}

// countClassChanges counts the boundaries between digits, lower-case and upper-case letters. A
// lower-case letter after an upper-case one does not count, because words are capitalized.
func countClassChanges(value string) (count int) {
	previous := otherClass
	for i := range len(value) {
		current := byteClasses[value[i]] % classCount
		count += int(classChanges[previous][current])
		previous = current
	}
	return count
}

// The classes of bytes. Tables of them replace branches, which are unpredictable in random text.
const (
	otherClass uint8 = iota
	digitClass
	lowerClass
	upperClass
	classCount
)

var byteClasses = func() (classes [256]uint8) {
	for class, members := range [...]string{digitClass: lex.DigitChars, lowerClass: lex.LowerChars, upperClass: lex.UpperChars} {
		for i := range len(members) {
			classes[members[i]] = uint8(class)
		}
	}
	return classes
}()

// classChanges is 1 for the classes of two consecutive bytes that countClassChanges counts.
var classChanges = [classCount][classCount]uint8{
	digitClass: {lowerClass: 1, upperClass: 1},
	lowerClass: {digitClass: 1, upperClass: 1},
	upperClass: {digitClass: 1},
}

// IsNumberedKey reports whether value is a long run of words and digits, such as a manually chosen key.
func IsNumberedKey(value string) bool {
	return len(value) >= 10 && lex.Digits.CountIn(value) >= 3 && lex.TokenBytes.MatchesAll(value) && LooksSecret(value)
}

// IsGeneratedPassword reports whether word is random text with symbols, which then are not syntax.
func IsGeneratedPassword(word string) bool {
	if len(word) < 8 || PasswordSymbols.CountIn(word[1:]) == 0 || lex.Uppers.CountIn(word) == 0 {
		return false
	}
	wordBytes, alnumBytes := CountWordBytes(word)
	return alnumBytes >= 8 && 2*wordBytes < alnumBytes && lex.Quotes.CountIn(word) == 0 && lex.NonSpaces.MatchesAll(word)
}

// LooksSecret reports whether value, next to a credential name, is far more likely a password or a key than a word.
func LooksSecret(value string) bool {
	if len(value) < 6 || !lex.NonSpaces.MatchesAll(value) || lex.HasAnySubstring(value, "://", "](", lex.MarkerPrefix) || IsPath(value) {
		return false
	}
	if lex.Digits.CountIn(value) == 0 {
		hasInnerSymbol := PasswordSymbols.CountIn(value[1:len(value)-1]) > 0
		return hasInnerSymbol && !IsNaturalLanguage(value) || LooksRandom(value)
	}
	if isTechnicalName(value) {
		return false
	}
	return lex.Letters.CountIn(value) > 0 && !strings.HasPrefix(value, "0x") || LooksRandom(value)
}

// isTechnicalName reports whether value is a name such as "sha256", "HS256" or "oauth2-proxy".
func isTechnicalName(value string) bool {
	wordEnd := lex.Letters.Skip(value, 0)
	numberStart := wordEnd
	if lex.IsOneOf(lex.GetByte(value, wordEnd), "-/") {
		numberStart++
	}
	numberEnd := lex.Digits.SkipUpTo(value, numberStart, 5)
	suffix := value[numberEnd:]
	if wordEnd == 1 && len(suffix) > 3 && isCapitalizedWord(strings.TrimRight(value, lex.DigitChars)) {
		return false // a digit in the position of a letter: "H0rse2031"
	}
	return numberEnd > numberStart && technicalWords.Contains(value[:wordEnd]) && (len(suffix) <= 3 || IsNaturalLanguage(suffix) || isTechnicalName(strings.TrimPrefix(suffix, "-")))
}

// ComputeEntropy returns the Shannon entropy of text in bits per byte.
func ComputeEntropy(text string) float64 {
	var counts [256]int32
	for i := range len(text) {
		counts[text[i]]++
	}
	sum := 0.0
	for i := range len(text) {
		count := float64(counts[text[i]])
		if count > 1 {
			sum += count * math.Log2(count)
			counts[text[i]] = 0
		}
	}
	return math.Log2(float64(len(text))) - sum/float64(len(text))
}

// MeetsPasswordPolicy reports whether value is built as people satisfy a password policy: a word, and a
// number next to a symbol.
func MeetsPasswordPolicy(value string) bool {
	if !lex.Letters[value[0]] || lex.Lowers.FindLongestRun(value) < 2 || strings.ContainsAny(value, "/.=()") {
		return false
	}
	if lex.Digits[value[len(value)-2]] && lex.IsOneOf(value[len(value)-1], "!@#$*") {
		return true
	}
	// "issue#12" and "Outer$1" have a symbol before a number too.
	name := strings.TrimRight(value, lex.DigitChars)
	hasNumberSuffix := len(value)-len(name) >= 2 && lex.IsUpper(value[0]) && strings.ContainsAny(name, "!@#$*")
	return hasNumberSuffix && (!lex.HasAnySuffix(name, "#", "$", "*") || !IsCommonPhrase(name))
}
