package shape

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// This file recognizes values that name a credential, a setting or a widget instead of being a secret.

var (
	symbolicNameBytes = lex.NewSet(lex.LetterChars + "_-.:/#=@[]")
	// credentialWords are the words with which a name says what it refers to.
	credentialWords = lex.NewWordSet(`password passwords passwd passphrase pass pwd pw secret secrets token tokens key keys apikey auth
		credential credentials creds cookie jwt sig signature`)
	// choiceWords are in the weak secrets that developers make of common words: "my_secret_key".
	choiceWords = lex.NewWordSet(`my super top very dev development test local dummy fake admin root default insecure change strong secure some`)
	// widgetWords start the names of icons and style classes, or name a part of a form.
	widgetWords = lex.NewWordSet(`mdi fa bi icon lucide pi bg text btn input field form textbox label`)
)

// IsSymbolicName reports whether value is words that are joined as in an identifier, a selector or a
// namespaced constant, of which one names a credential: "pref_refresh_token", "#login-password".
// Developers choose secrets such as "user_password", "jwt_secret_key" and "acme-api-token", so those do not count.
func IsSymbolicName(value string) bool {
	if strings.ContainsAny(value, ":/#=") {
		return isJoinedName(value, 2)
	}
	return isJoinedName(value, 3) && (strings.Contains(value, ".") || !lex.ContainsFold(value, "secret"))
}

// IsVariableName is IsSymbolicName for a value without quotes, of which two words are enough.
func IsVariableName(value string) bool {
	return isJoinedName(value, 2) && !lex.ContainsFold(value, "secret") || IsSymbolicName(value)
}

func isJoinedName(value string, minWordCount int) bool {
	name := trimVersionSuffix(value)
	if name == "" || len(name) > maxPasswordBytes || !symbolicNameBytes.MatchesAll(name) {
		return false
	}
	var wordCount, uncommonCount int
	var hasCredentialWord, hasWidgetWord bool
	for r := range SplitWords(name) {
		word := r.Slice(name)
		wordCount++
		switch {
		case choiceWords.Contains(word) || defaultPasswords.Contains(word) && wordCount == 1:
			return false
		case credentialWords.Contains(word):
			hasCredentialWord = true
		case widgetWords.Contains(word):
			hasWidgetWord = true
		case !IsCommonWord(word) && !resourceWords.Contains(word) && !StopWords.Contains(word):
			uncommonCount++
		}
	}
	isCamelCase := lex.IsLower(name[0]) && lex.Letters.MatchesAll(name)
	isJoinedAsName := isCamelCase || strings.ContainsAny(name, "_.:/#=") || hasWidgetWord
	isWidgetName := widgetWords[name[:lex.Lowers.Skip(name, 0)]] && strings.Count(name, "-") >= 2
	return wordCount >= minWordCount && (hasCredentialWord && isJoinedAsName || isWidgetName) && 3*uncommonCount <= wordCount
}

// trimVersionSuffix removes "v2", or one digit after a separator, from the end of value.
func trimVersionSuffix(value string) string {
	stem := strings.TrimRight(value, lex.DigitChars)
	switch {
	case stem == value:
		return value
	case len(value)-len(stem) <= 2 && lex.HasAnySuffix(stem, ".v", "-v", "_v", ":v", "sigv"):
		return stem[:len(stem)-1]
	case len(value)-len(stem) == 1 && lex.HasAnySuffix(stem, "-", ":"):
		return stem
	}
	return value
}

// IsStoredSecretName reports whether value is the name of an entry in a secret manager, such as
// "billing-db-password" or "smtp-relay-prod".
func IsStoredSecretName(value string) bool {
	return HasResourceWord(value) && !lex.ContainsFold(value, "secret") && !choiceWords[value[:lex.Lowers.Skip(value, 0)]]
}
