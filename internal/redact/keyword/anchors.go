package keyword

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// shortWords are frequent inside other words, so in text they count only before a separator.
var shortWords = [...]string{"pw", "sig", "_pat", "pin", "dsn", "psk", "salt", ".sid"}

// frequentTopicWords are too frequent in source code to be anchors by themselves.
var frequentTopicWords = lex.NewWordSet("rand connect hooks license licence seed unlock encrypt encryption signing activation session sensitive encrypted")

// ListAnchors returns the literals of which an English keyword in text contains one.
func ListAnchors() []string {
	anchors := strings.Fields(`pass pwd psw pword secret token key auth cred cookie signature jwt bearer csrf xsrf hmac
		saml assertion otp mnemonic cvv cvc phrase sessid jsessionid ?code= &code= #code= _code -code pincode`)
	anchors = append(anchors, " pin ", " pw ", " psk ", "very code", "kup code", "tion code", "cess code")
	for _, word := range shortWords {
		anchors = appendWithSeparators(anchors, word)
	}
	for word := range topicWords {
		if len(word) > 3 && !lex.HasAnySubstring(word, "key", "auth", "pass") && !frequentTopicWords[word] {
			anchors = append(anchors, word)
		}
	}
	anchors = append(anchors, "ssh ", "wi-fi", "sign in", "log in ", `sensitive"`, "wpa ", "wpa-", "wpa2", "rand -", "connect(", "/hooks/", "/hooks.", "session=", "session:", "unlock ", "unlock-", "is encrypted", "seed:", "seed=")
	anchors = append(anchors, "appid=", "crypt(", "bind_s(", "bind(\"", "pdo(", "pdo->", "sequelize(", "superuser(", "hashpw(", "crypt.hash", "fernet(", "wallet(", "add-mask", "protect(", "accesscode", "appcode", "encrypt =", `encrypt"`)
	for phrase := range phraseTopics {
		anchors = append(anchors, phrase)
	}
	for header := range secretHeaders {
		if !strings.Contains(header, "key") {
			anchors = append(anchors, header, strings.ReplaceAll(header, "-", "_"))
		}
	}
	return anchors
}

// appendWithSeparators appends the anchors of a short word that ends a name.
func appendWithSeparators(anchors []string, word string) []string {
	return append(anchors, word+"=", word+":", word+`"`, word+"'", word+" =", word+">")
}

// HasShortWordSuffix reports whether value ends in a secret word that is too short to be an anchor by itself.
func HasShortWordSuffix(value string) bool {
	for _, word := range shortWords {
		start := len(value) - len(word)
		if start >= 0 && value[start]|0x20 == word[0]|0x20 && lex.HasPrefixFold(value[start:], word) {
			return true
		}
	}
	return false
}
