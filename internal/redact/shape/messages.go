package shape

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// This file recognizes the messages and captions that programs and people write in the position of a secret.

// validationWords occur in the messages that validators attach to a field name.
var validationWords = lex.NewWordSet(`required invalid incorrect wrong missing blank empty short long weak match matches mismatch must
	least expired characters provided allowed valid set unset configured found changed unchanged hidden shown redacted sensitive
	computed unknown optional mandatory common similar contain rotated revoked known`)

// IsStatusMessage reports whether value is a validation or status message, such as "is too short".
func IsStatusMessage(value string) bool {
	if firstWord, _, _ := strings.Cut(lex.Peek(value, 0, maxSampleBytes), " "); IsForeignText(strings.TrimRight(firstWord, ",.")) {
		return true
	}
	if len(value) > maxSampleBytes || strings.IndexByte(value, ' ') < 0 {
		return false
	}
	wordCount, uncommonCount := countUncommonWords(value)
	if 4*uncommonCount > wordCount {
		return false
	}
	hasValidationWord := false
	for word := range strings.FieldsSeq(value) {
		if LooksSecret(word) {
			return false
		}
		hasValidationWord = hasValidationWord || validationWords.Contains(strings.Trim(word, ".,!:;()"))
	}
	return hasValidationWord
}

var conditionWords = lex.NewWordSet(`ok sent present absent saved synced refreshed verified failed passed healthy degraded latest sorry sms enoent eacces eperm etimedout econnrefused econnreset enotfound
	varchar bytea uuid argon2 argon2i argon2id bcrypt scrypt pbkdf2 sha256 sha512`)

// IsStatusWord reports whether word states the condition of a secret, as "configured" and "missing" do.
func IsStatusWord(word string) bool {
	isParticiple := len(word) > len("speed") && strings.HasSuffix(word, "ed") && IsCommonWord(word)
	isErrorName := lex.Letters.MatchesAll(word) && lex.HasAnySuffix(word, "Error", "Exception") && len(word) > len("Exception")
	return isParticiple || isErrorName || validationWords.Contains(word) || absenceWords.Contains(word) || conditionWords.Contains(word)
}

// statusWords say in other languages that a value is required, missing, wrong, expired, forgotten or changed.
var statusWords = lex.NewWordSet(`erforderlich pflichtfeld fehlt falsch abgelaufen vergessen mindestens unbekannt siehe
	obligatoire requis manquant invalide incorrecte inconnu voir obligatorio obligatoria requerida requerido incorrecta caducada
	expirada expirado olvidada cambiada pendiente ninguna incorreta esquecida alterada obbligatoria obbligatorio richiesta errata
	scaduta dimenticata almeno verplicht vereist onjuist ongeldig verlopen vergeten gewijzigd minimaal minstens wymagane brak
	saknas felaktigt minst mangler pakollinen puuttuu gerekli zorunlu wajib minimal minimum minimo wie`)

// statusMorphemes are the negations, requests, verb endings and punctuation of messages in other scripts.
var statusMorphemes = strings.Fields(`未 必 请 請 错 錯 不 无 無 已 至少 过期 過期 忘 以上 です ます ません ください 入力 変更 필수 니다 입력 없 세요 이상 만료 ， 。 、 確認 确认 확인
	απαιτ مطلوب חובה обязат требу`)

// IsForeignText reports whether word is a status or a message in another language.
func IsForeignText(word string) bool {
	if statusWords.Contains(word) || hasStatusStem(word) {
		return true
	}
	if lex.IsASCII(word) {
		return false
	}
	return lex.Alnums.FindLongestRun(word) <= 2 && lex.HasAnySubstring(word, statusMorphemes...)
}

// statusStems start the inflected words for forgotten, expired, changed, unchanged, reset, sent and wrong.
var statusStems = strings.Fields(`oubli expir modifi inchang réinitial envoy défini olvid caduc cambiad modificad restablec enviad esquecid alterad
	redefinid dimenticat scadut invariat reimpostat inviat geändert unverändert zurückges gesperrt ungültig onveranderd ongewijzigd
	zapomn zapomen wygas zmienion niezmienion nieprawid zresetow změněn vypršel nezměněn glömt bortglömt utgång ändrat oförändrat glemt utløpt
	udløbet unoht vanhent vaihdettu elfelejt lejárt unutul değiştiril geçersiz uitat schimbat kedaluwarsa diubah забы истек истёк измен сброш невер`)

func hasStatusStem(word string) bool {
	const maxWordBytes, maxEndingBytes = 28, 6
	if len(word) < 5 || len(word) > maxWordBytes || strings.ContainsFunc(word, isNotLetter) {
		return false
	}
	return slices.ContainsFunc(statusStems, func(stem string) bool { return lex.HasPrefixFold(word, stem) && len(word) <= len(stem)+maxEndingBytes })
}

// IsIdeographic reports whether word is in a script that needs an input method, which password fields turn off.
func IsIdeographic(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return first >= utf8.RuneSelf && unicode.In(first, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul) && lex.Alnums.FindLongestRun(word) <= 2
}

// IsCaptionWord reports whether value is one capitalized word in any language, or is in a script without case.
func IsCaptionWord(value string) bool {
	first, size := utf8.DecodeRuneInString(value)
	return !unicode.IsLower(first) && len(value) <= 36 && !strings.ContainsFunc(value, isNotLetter) && !strings.ContainsFunc(value[size:], unicode.IsUpper)
}

func isNotLetter(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }

// IsTitleList reports whether value is a comma-separated list of capitalized words, such as a person's qualifications.
func IsTitleList(value string) bool {
	if len(value) > maxSampleBytes || !strings.Contains(value, ", ") {
		return false
	}
	for item := range strings.SplitSeq(value, ", ") {
		if !lex.IsUpper(lex.GetByte(item, 0)) || lex.Alnums.FindLongestRun(item) >= MinRandomBytes || hasPasswordSymbol(item) || Classify(item) >= Passphrase {
			return false
		}
	}
	return true
}
