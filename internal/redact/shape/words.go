// Package shape classifies a value by its own bytes, without its context: natural language, source
// code, a placeholder, or something that looks like a secret.
package shape

import (
	_ "embed"
	"iter"
	"strings"
	"sync"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// maxSampleBytes is the length of the prefix by which a long value is classified.
const maxSampleBytes = 256

// commonWordList contains the words that occur in the most files of a sample of Go, Python and C
// source, Markdown and YAML, plus product names. Identifiers and messages consist of such words;
// passphrases mostly do not.
//
//go:embed common_words.txt
var commonWordList string

var getCommonWords = sync.OnceValue(func() lex.WordSet { return lex.NewWordSet(commonWordList) })

// IsCommonWord reports whether word is frequent in source code and technical text.
func IsCommonWord(word string) bool { return getCommonWords().Contains(word) }

// StopWords are frequent in prose, in English and other languages of the Latin script, and rare in a passphrase.
var StopWords = lex.NewWordSet(`the a an to for of is are was be if or and not with in on by from that this it must should
	will can cannot has have your you when used use as at no please enter but then now
	ist der die das und nicht muss ein eine wird wurde mit für est les des une pas doit pour votre sont au
	que los las del debe una para con por não deve uma com che non per het een niet moet jest nie yang dan tidak harus
	von vom zum zur bei bitte sind oder auf par avec dans sur aux moins por pelo pela della dalla di da de du le la el en il van voor door och att
	inte ikke og av för przez się na ve bir için olmalı`)

// defaultPasswords are common words that products ship as passwords, and that people choose.
var defaultPasswords = lex.NewWordSet(`admin administrator root test testing guest postgres mysql redis mongo oracle master welcome
	demo manager system docker elastic grafana ubuntu rabbitmq keycloak jenkins tomcat`)

// isChosenSecret reports whether value is a default password, or calls itself a secret: "my-secret-key", "test_token_1".
func isChosenSecret(value string) bool {
	hasDigit := lex.Digits.CountIn(value) > 0
	if !hasDigit && !strings.Contains(value, "-") {
		return defaultPasswords.Contains(value)
	}
	sample := lex.Peek(value, 0, maxPasswordBytes)
	endsInNumber := lex.Digits[value[len(value)-1]]
	return lex.ContainsFold(sample, "secret") || lex.ContainsFold(sample, "s3cr") || lex.HasSuffixFold(sample, "pass") ||
		endsInNumber && (lex.ContainsFold(sample, "pass") || lex.ContainsFold(sample, "tok"))
}

// IsCommonPhrase reports whether value consists of common words and separators only, and is not a
// secret that people make of such words.
func IsCommonPhrase(value string) bool {
	if len(value) > maxSampleBytes || lex.Digits.CountIn(value) > 0 || !lex.IsASCII(value) || isChosenSecret(value) {
		return false
	}
	wordCount, uncommonCount := countUncommonWords(value)
	return wordCount > 0 && uncommonCount == 0
}

// countUncommonWords counts the words of at least three letters in value, and those that are not common.
func countUncommonWords(value string) (wordCount, uncommonCount int) {
	for word := range SplitWords(value) {
		if word.Len() < 3 {
			continue
		}
		wordCount++
		if !IsCommonWord(word.Slice(value)) {
			uncommonCount++
		}
	}
	return wordCount, uncommonCount
}

// countCommonWordBytes returns the number of bytes of value that are in common words.
func countCommonWordBytes(value string) (byteCount int) {
	for word := range SplitWords(value) {
		if word.Len() >= 3 && IsCommonWord(word.Slice(value)) {
			byteCount += word.Len()
		}
	}
	return byteCount
}

// SplitWords yields the runs of ASCII letters in text, split at camel-case boundaries.
func SplitWords(text string) iter.Seq[lex.Range] {
	return func(yield func(lex.Range) bool) {
		for i := 0; i < len(text); {
			if !lex.Letters[text[i]] {
				i++
				continue
			}
			end := FindWordEnd(text, i)
			if !yield(lex.NewRange(i, end)) {
				return
			}
			i = end
		}
	}
}

// FindWordEnd returns the end of the word at start, in any case style.
func FindWordEnd(text string, start int) int {
	end := start + 1
	if lex.IsUpper(text[start]) && lex.IsUpper(lex.GetByte(text, end)) {
		for lex.IsUpper(lex.GetByte(text, end)) && !lex.IsLower(lex.GetByte(text, end+1)) {
			end++
		}
		return end
	}
	return lex.Lowers.Skip(text, end)
}

// commonBigrams has, for each letter, a bit for each letter that usually follows it in English and
// in programs. It covers nearly all bigrams of words, and fewer than half of those of random text.
var commonBigrams = func() (followers [32]uint32) {
	for entry := range strings.FieldsSeq(`a:bcdfgiklmnprstuvy b:aceilorsuy c:acehiklorstuy d:adeilorsu e:abcdefgilmnopqrstvwxy
		f:aefilorstuy g:aeghilnorsu h:aeiortu i:abcdefglmnoprstvxz j:e k:aeis l:adefilopstuy m:abeilmopsu
		n:acdefgiklnostuvy o:abcdefgiklmnoprstuvw p:aehiloprstuy q:u r:acdefgiklmnorstuvy s:acehiklmnopstuwy
		t:acdefhiloprstuwy u:abcdefgilmnprst v:aeio w:aehinors x:aceipt y:imnopst z:e`) {
		for _, c := range []byte(entry[len("a:"):]) {
			followers[entry[0]&31] |= 1 << (c & 31)
		}
	}
	return followers
}()

func countRareBigrams(word string) (count int) {
	for i := 1; i < len(word); i++ {
		count += int(^commonBigrams[word[i-1]&31] >> (word[i] & 31) & 1)
	}
	return count
}

// IsPronounceable reports whether word has at least three letters, and fewer than one rare bigram in five.
func IsPronounceable(word string) bool { return len(word) >= 3 && 5*countRareBigrams(word) < len(word) }

// CountWordBytes returns the number of letters of text that are in pronounceable words, and the
// number of all its letters and digits.
func CountWordBytes(text string) (wordBytes, alnumBytes int) {
	for word := range SplitWords(text) {
		isDelimited := !lex.Alnums[lex.GetByte(text, word.Start-1)] && !lex.Alnums[lex.GetByte(text, word.End)]
		if isDelimited && word.Len() <= 4 || IsPronounceable(word.Slice(text)) {
			wordBytes += word.Len()
		}
	}
	return wordBytes, lex.Alnums.CountIn(text)
}

// IsNaturalLanguage reports whether text is mostly words, as identifiers and prose are.
func IsNaturalLanguage(text string) bool {
	text = lex.Peek(text, 0, maxSampleBytes)
	wordBytes, alnumBytes := CountWordBytes(text)
	if alnumBytes <= 3 && lex.Digits.CountIn(text) == 0 {
		return true
	}
	return 10*wordBytes >= 6*alnumBytes
}

// falseStems are the ends of everyday words that contain a stem by coincidence.
var falseStems = lex.NewWordSet(`monkey donkey turkey hockey jockey hiskey compass`)

// credentialStems are the stems of the English credential keywords, by their first letter.
var credentialStems = [256][]string{'p': {"pass", "pwd"}, 's': {"secret", "sig"}, 't': {"token"}, 'k': {"key"}, 'a': {"auth"}, 'c': {"cred", "cookie"}, 'j': {"jwt"}}

// HasCredentialStem reports whether text contains the stem of an English credential keyword.
func HasCredentialStem(text string) bool {
	for i := range len(text) {
		for _, stem := range credentialStems[lex.ToLower(text[i])] {
			if lex.HasPrefixFold(text[i:], stem) && !falseStems.Contains(text[max(0, i-3):i+len(stem)]) {
				return true
			}
		}
	}
	return false
}

// IsSecretName reports whether value is the name of a secret, such as "db_password", and not a secret.
func IsSecretName(value string) bool {
	const maxNameBytes = 64
	if len(value) > maxNameBytes || !lex.NameBytes.MatchesAll(value) || !HasCredentialStem(value) {
		return false
	}
	for i := range len(value) {
		next := lex.GetByte(value, i+1)
		if lex.Digits[value[i]] && (next == 0 || lex.IsLower(next)) {
			return false // as in Passw0rd, but not oauth2Token
		}
	}
	return IsNaturalLanguage(value)
}

// IsProse reports whether value is a sentence or a label.
func IsProse(value string) bool {
	value = lex.Peek(value, 0, maxSampleBytes)
	if strings.IndexByte(value, ' ') < 0 {
		return false
	}
	var wordCount, stopWordCount int
	for word := range strings.FieldsSeq(value) {
		wordCount++
		if StopWords.Contains(word) {
			stopWordCount++
		} else if LooksSecret(word) {
			return false
		}
	}
	isLabel := wordCount >= 2 && lex.IsUpper(value[0]) && IsNaturalLanguage(value) && HasCredentialStem(value)
	isPunctuated := strings.Contains(value, ", ") && strings.HasSuffix(value, ".")
	return isLabel || wordCount >= 3 && (stopWordCount > 0 || isPunctuated)
}

// IsOrdinaryTerm reports whether value is an enumeration member, a ticker symbol or another short technical term.
func IsOrdinaryTerm(value string) bool {
	const maxSymbolBytes = 5
	isSymbol := len(value) <= maxSymbolBytes && lex.Uppers.MatchesAll(value)
	isHyphenatedSecret := strings.Contains(value, "-") && HasCredentialStem(value) || lex.ContainsFold(value, "secret")
	return isSymbol || isTechnicalName(value) || !isHyphenatedSecret && (IsCommonPhrase(value) || isCodeName(value))
}

// HasCommonWord reports whether value contains a common word of at least four letters.
func HasCommonWord(value string) bool {
	for word := range SplitWords(value) {
		if word.Len() >= 4 && IsCommonWord(word.Slice(value)) {
			return true
		}
	}
	return false
}

// HasCommonSegment reports whether a slash-separated segment of value is common words only.
func HasCommonSegment(value string) bool {
	for segment := range strings.SplitSeq(lex.Peek(value, 0, maxSampleBytes), "/") {
		isWords := lex.Letters.CountIn(segment) >= max(3, len(segment)-2) && lex.Uppers.CountIn(segment[1:]) == 0
		if isWords && IsCommonPhrase(segment) {
			return true
		}
	}
	return false
}

// IsSpacedPassphrase reports whether at least half of the space-separated words of phrase are uncommon and uninflected.
func IsSpacedPassphrase(phrase string) bool {
	var wordCount, rareCount int
	for word := range strings.FieldsSeq(phrase) {
		wordCount++
		if !HasCredentialStem(word) && !IsCommonWord(word) && !IsCommonWord(strings.TrimSuffix(word, "s")) && !hasInflection(word) {
			rareCount++
		}
	}
	return rareCount >= 2 && 2*rareCount >= wordCount
}
