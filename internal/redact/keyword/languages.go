package keyword

import (
	"strings"
	"sync"
	"unicode"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// language lists the credential terms of one language, separated by commas and in lower case.
// A term in an inflected language is its stem.
type language struct {
	name string
	// password, secret, token, apiKey and key are translated to the English word of the same meaning.
	password, secret, token, apiKey, key string
}

//nolint:gosec // names of credentials, and no values
var languages = []language{
	{name: "Arabic", password: "كلمة المرور,كلمة السر,كلمة مرور,كلمة سر,الرقم السري", secret: "المفتاح السري,مفتاح سري", token: "رمز الوصول,رمز الدخول,الرمز المميز", key: "مفتاح"},
	{name: "Bengali", password: "পাসওয়ার্ড,পাসওয়ার্ড", token: "টোকেন"},
	{name: "Chinese", password: "密码,密碼,口令", secret: "密钥,秘钥,密鑰,金鑰,私钥,私鑰,凭证,凭据,憑證,授权码", token: "令牌,權杖"},
	{name: "Czech and Slovak", password: "heslo,hesla", secret: "tajný klíč", apiKey: "api klíč", key: "klíč,kľúč"},
	{name: "Danish and Norwegian", password: "adgangskode,adgangskoden,kodeord,kodeordet,passord,passordet", secret: "hemmelighed,hemmelighet", key: "nøgle,nøkkel"},
	{name: "Dutch", password: "wachtwoord,paswoord", secret: "geheim,inloggegevens", apiKey: "api sleutel,toegangssleutel", key: "sleutel"},
	{name: "Finnish", password: "salasana", secret: "salaisuus", apiKey: "api avain", key: "avain"},
	{name: "French", password: "mot de passe,mots de passe,mdp,phrase secrète,phrase de passe,code secret", secret: "clé secrète,cle secrete,clé privée,identifiants", token: "jeton", apiKey: "clé api,cle api,clé d'api,clé d'accès", key: "clé,clef"},
	{name: "German", password: "passwort,passwörter,kennwort", secret: "geheimnis,zugangsdaten,zugangscode", apiKey: "api schlüssel,api schluessel,zugangsschlüssel,zugriffsschlüssel,geheimschlüssel", key: "schlüssel,schluessel"},
	{name: "Greek", password: "κωδικός πρόσβασης,κωδικό πρόσβασης,συνθηματικό,κωδικός", secret: "μυστικό", key: "κλειδί"},
	{name: "Hebrew", password: "סיסמה,סיסמא,סיסמת", token: "אסימון", key: "מפתח"},
	{name: "Hindi", password: "पासवर्ड,कूटशब्द", secret: "गुप्त कुंजी", token: "टोकन", key: "कुंजी"},
	{name: "Hungarian", password: "jelszó,jelszo,jelszav", secret: "titkos kulcs", apiKey: "api kulcs", key: "kulcs"},
	{name: "Indonesian and Malay", password: "kata sandi,kata laluan,sandi", secret: "rahasia", apiKey: "kunci api", key: "kunci"},
	{name: "Italian", password: "parola d'ordine,parola chiave,frase segreta", secret: "segreto,chiave segreta,credenziali", apiKey: "chiave api", key: "chiave"},
	{name: "Japanese", password: "パスワード,パスフレーズ,暗証番号,合言葉", secret: "シークレット,秘密鍵,認証情報,認証キー", token: "トークン", apiKey: "apiキー,api キー,アクセスキー"},
	{name: "Korean", password: "비밀번호,비밀 번호,패스워드,암호,비번", secret: "시크릿,비밀키,비밀 키,인증키,인증 키", token: "토큰", apiKey: "api 키,api키,액세스 키"},
	{name: "Persian", password: "رمز عبور,گذرواژه,کلمه عبور,پسورد", token: "توکن", key: "کلید"},
	{name: "Polish", password: "hasło,hasła,haslo", secret: "sekret", apiKey: "klucz api", key: "klucz"},
	{name: "Portuguese", password: "senha,senhas,palavra passe", secret: "segredo,chave secreta,credenciais", apiKey: "chave de api,chave da api,chave api,chave de acesso", key: "chave"},
	{name: "Romanian", password: "parola,parolă", apiKey: "cheie api,cheia api", key: "cheie,cheia"},
	{name: "Russian, Ukrainian and Bulgarian", password: "парол", secret: "секрет,учетные данные,учётные данные", token: "токен", apiKey: "api ключ,ключ api,ключ доступ", key: "ключ"},
	{name: "Serbian, Croatian and Slovene", password: "lozinka,лозинка,zaporka,geslo", key: "ključ"},
	{name: "Spanish", password: "contraseña,contrasena,contrasenya,clave de acceso,clave,frase secreta,frase de paso", secret: "secreto,clave secreta,credenciales", apiKey: "clave api,clave de api", key: "llave"},
	{name: "Swahili", password: "nenosiri,nywila"},
	{name: "Swedish", password: "lösenord,lösenordet,losenord", secret: "hemlighet", apiKey: "api nyckel", key: "nyckel"},
	{name: "Thai", password: "รหัสผ่าน,รหัสลับ", token: "โทเค็น,โทเคน", key: "คีย์"},
	{name: "Turkish", password: "şifre,şifresi,şifreniz,sifre,parolası,parolanız", secret: "gizli anahtar", apiKey: "api anahtarı,api anahtari", key: "anahtar,anahtarı"},
	{name: "Vietnamese", password: "mật khẩu,mat khau", secret: "bí mật", token: "mã thông báo,mã truy cập", apiKey: "khóa api,khoá api", key: "khóa,khoá"},
}

// translatedSuffixes are the translations of the most frequent measureSuffixes and descriptiveSuffixes.
var translatedSuffixes = map[string]string{
	"length": "长度,長度,長さ,길이,länge,longitud,longueur,длина,数量",
	"policy": "策略,规则,强度,提示,错误,类型,ポリシー,정책,richtlinie,política,politique,политика,vergessen,ändern,oublié",
}

// term is one spelling of a word in another language.
type term struct {
	text, english string
	// isWholeWord is set for short terms in Latin script, which also occur inside unrelated words.
	isWholeWord bool
}

// minCompoundBytes is the length of the shortest term in Latin script that is recognized inside a compound word.
const minCompoundBytes = 8

// A termIndex groups terms by the low five bits of their first two bytes.
type termIndex [32][32][]term

func (x *termIndex) getBucket(text string) *[]term { return &x[text[0]%32][text[1]%32] }

// getTerms returns the terms of all languages.
var getTerms = sync.OnceValue(func() *termIndex {
	terms := new(termIndex)
	addTerms := func(list, english string) {
		for text := range strings.SplitSeq(list, ",") {
			for _, spelling := range spellTerm(text, "-", "") {
				isShortLatin := len(spelling) < minCompoundBytes && lex.Letters[spelling[0]]
				bucket := terms.getBucket(spelling)
				*bucket = append(*bucket, term{spelling, english, isShortLatin})
			}
		}
	}
	for _, language := range languages {
		addTerms(language.password, "password")
		addTerms(language.secret, "secret")
		addTerms(language.token, "token")
		addTerms(language.apiKey, "api-key")
		addTerms(language.key, "key")
	}
	for english, list := range translatedSuffixes {
		addTerms(list, english)
	}
	return terms
})

// spellTerm returns text with its words joined by each of separators, or nothing if text is empty.
func spellTerm(text string, separators ...string) (spellings []string) {
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == '\'' })
	if len(words) <= 1 {
		return words
	}
	for _, separator := range separators {
		spellings = append(spellings, strings.Join(words, separator))
	}
	return spellings
}

// translate replaces the terms of other languages in a canonical name with English words.
func translate(name string) string {
	if !lex.IsASCII(name) {
		name = strings.ToLower(name)
	}
	var translated []byte
	copied := 0
	for i := 0; i+2 <= len(name); i++ {
		match := findLongestTerm(name, i)
		if match.text == "" {
			continue
		}
		translated = append(translated, name[copied:i]...)
		translated = append(translated, "-"+match.english+"-"...)
		copied = skipInflection(name, i+len(match.text))
		i = copied - 1
	}
	if copied == 0 {
		return name
	}
	return Canonicalize(string(translated) + name[copied:])
}

func findLongestTerm(name string, start int) (longest term) {
	for _, candidate := range *getTerms().getBucket(name[start:]) {
		if len(candidate.text) <= len(longest.text) || !strings.HasPrefix(name[start:], candidate.text) {
			continue
		}
		isInsideWord := lex.Letters[lex.GetByte(name, start-1)] || lex.Letters[lex.GetByte(name, start+len(candidate.text))]
		if !candidate.isWholeWord || !isInsideWord {
			longest = candidate
		}
	}
	return longest
}

// skipInflection returns the offset after a word ending of at most two Latin or Cyrillic letters.
func skipInflection(name string, offset int) int {
	ending, _, _ := strings.Cut(name[offset:], "-")
	isAlphabetic := !strings.ContainsFunc(ending, func(r rune) bool { return !unicode.In(r, unicode.Latin, unicode.Cyrillic) })
	if isAlphabetic && len([]rune(ending)) <= 2 && ending != "id" {
		return offset + len(ending)
	}
	return offset
}

// ListTranslatedAnchors returns the spellings that the terms of other languages have in text.
func ListTranslatedAnchors() (anchors []string) {
	for _, language := range languages {
		lists := strings.Join([]string{language.password, language.secret, language.token, language.apiKey, language.key}, ",")
		for text := range strings.SplitSeq(lists, ",") {
			if text == "" {
				continue
			}
			for _, spelling := range append(spellTerm(text, "_", "-", ""), text) {
				runes := []rune(spelling)
				capitalized := string(unicode.ToUpper(runes[0])) + string(runes[1:])
				anchors = append(anchors, spelling, capitalized, strings.ToUpper(spelling))
			}
		}
	}
	return anchors
}
