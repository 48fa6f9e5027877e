package shape

import (
	"math"
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

var (
	versionBytes = lex.NewSet(lex.DigitChars + ".")
	hexIDBytes   = lex.NewSet(lex.HexChars + "-")
)

// IsVersion reports whether value is a semantic version or a range, such as that of a package named "cookie".
func IsVersion(value string) bool {
	version := strings.TrimLeft(value, "^~<>=v ")
	number, _, _ := strings.Cut(version, "-")
	if len(version) > 24 || !versionBytes.MatchesAll(number) || lex.Digits.Skip(number, 0) > 4 {
		return false
	}
	dotCount := strings.Count(number, ".")
	return dotCount >= 2 || dotCount == 1 && (len(version) < len(value) || len(version) <= 4)
}

// IsPath reports whether value is a file path.
func IsPath(value string) bool {
	isWindowsPath := lex.Peek(value, 1, 2) == `:\`
	if isWindowsPath || value == "/" || lex.HasAnyPrefix(value, "./", "../", "~/") {
		return true
	}
	if root, _, hasChild := strings.Cut(lex.Peek(value, 1, 16), "/"); hasChild && value[0] == '/' && isDirectoryName(root) {
		return true
	}
	hasSegments := strings.HasPrefix(value, "/") || strings.Count(value, "/") >= 3
	return hasSegments && IsNaturalLanguage(value) && !strings.Contains(value, "://") && !looksLikeBase64(value)
}

func isDirectoryName(name string) bool {
	return len(name) >= 3 && lex.Lowers.MatchesAll(name[1:]) && (IsCommonWord(name) || name == "srv" || name == "mnt")
}

// IsTimestamp reports whether value is a date or a time in the layout of RFC 3339.
func IsTimestamp(value string) bool {
	return lex.MatchesLayout(value, "0000-00-00") && timestampBytes.MatchesAll(value) && len(value) <= len(time.RFC3339Nano)
}

var timestampBytes = lex.NewSet(lex.DigitChars + "-:.+TZ ")

// indirectionPrefixes start a value that tells a program where to read the secret from.
var indirectionPrefixes = []string{"env:", "env(", "ENV[", "os.environ/", "file:", "keyring:", "keychain:", "ssm:", "sm://", "secret://", "secrets://", "secretref:", "cmd:", "exec:"}

// IsIndirection reports whether value names the variable, file or store that contains a secret.
func IsIndirection(value string) bool {
	return lex.HasAnyPrefix(value, indirectionPrefixes...) && !strings.Contains(value, "@") && IsNaturalLanguage(value) && strings.ContainsAny(value, "_/")
}

// IsLocator reports whether value is a web address, or the address of a secret in a secret manager.
func IsLocator(value string) bool {
	return IsIndirection(value) || lex.HasAnyPrefix(value, "https://", "http://", "arn:", "op://", "vault:", "ref+", "file://", "projects/", "@Microsoft.KeyVault(")
}

// IsPattern reports whether value is a regular expression, a repetition in ABNF or an alphabet.
func IsPattern(value string) bool {
	const minAlphabetBytes = 30
	if len(value) >= minAlphabetBytes && len(value) < maxSampleBytes && isSequence(value) && ComputeEntropy(value) >= math.Log2(float64(len(value))) {
		return true // no byte is repeated
	}
	return strings.HasPrefix(value, "1*") && lex.Digits.CountIn(value) == 1 || strings.Contains(value, "[") && lex.HasAnySubstring(value, "a-z", "A-Z", "0-9")
}

// IsDeclaration reports whether value is code, such as a function signature.
func IsDeclaration(value string) bool {
	return strings.ContainsAny(value, " (") && IsNaturalLanguage(value)
}

// IsChainAddress reports whether value is the address of an account or a contract on Ethereum.
func IsChainAddress(value string) bool {
	return len(value) == len("0x")+40 && strings.HasPrefix(value, "0x") && lex.HexDigits.MatchesAll(value[2:])
}

// IsHexID reports whether value could be a hash or a UUID.
func IsHexID(value string) bool { return hexIDBytes.MatchesAll(value) }

// idPrefixes precede the underscore in the object ids and public keys of AgentCat and widely used APIs.
var idPrefixes = lex.NewWordSet(`ses evt proj req msg cus sub pi ch in price prod pm acct txn org user usr run file call toolu thread asst
	resp batch job ord inv pk tok card re seti si dpl prj team ws wrk id trace span task doc pr app client conn inst img`)

// HasIDPrefix reports whether value starts like an object id, such as "req_…".
func HasIDPrefix(value string) bool {
	prefix, _, hasPrefix := strings.Cut(lex.Peek(value, 0, 8), "_")
	return hasPrefix && idPrefixes[prefix]
}

var (
	selectorBytes = lex.NewSet(lex.AlnumChars + "_.")
	typeBytes     = lex.NewSet(lex.AlnumChars + "_.&*[]()")
	// receivers start a field selector.
	receivers = lex.NewWordSet(`self this process os env args config cfg conf settings opts options params req request ctx data
		user var local`)
)

// HasReceiver reports whether word starts with a variable that usually holds settings, as in "config.x".
func HasReceiver(word string) bool {
	head, _, _ := strings.Cut(word, ".")
	return receivers.Contains(head)
}

// IsExpression reports whether word is a call, an index expression, a composite literal or a field selector.
func IsExpression(word string) bool {
	if isCompositeLiteral(word) {
		return true
	}
	if IsGeneratedPassword(word) {
		return false
	}
	word = strings.TrimLeft(word, "&*!-$@(")
	word = strings.TrimPrefix(word, "[]")
	selector := word[:selectorBytes.Skip(word, 0)]
	rest := word[len(selector):]
	switch {
	case selector == "" || lex.Digits[selector[0]]:
		return false
	case rest == "":
		return isFieldSelector(selector)
	case !isIdentifier(selector) || hasPasswordPunctuation(rest):
		return false
	case lex.IsOneOf(rest[0], "([{<"):
		return isOperand(rest)
	case lex.IsOneOf(rest[0], ",;)}|"):
		return lex.Digits.CountIn(selector) == 0 && IsNaturalLanguage(rest)
	}
	return rest == "?" || lex.HasAnyPrefix(rest, "?.", "->", "::", "!(")
}

func isCompositeLiteral(word string) bool {
	return len(word) < 48 && lex.HasAnySuffix(word, "{", "{}") && typeBytes.MatchesAll(strings.TrimRight(word, "{}"))
}

func hasPasswordPunctuation(text string) bool {
	return strings.ContainsAny(text, "#@^~") && !strings.ContainsAny(text, `"'`)
}

func isDotted(selector string) bool {
	return strings.Contains(selector, ".") && !strings.HasSuffix(selector, ".")
}

func isShortSelector(selector string) bool {
	return isDotted(selector) && len(selector) < 16 && lex.Digits.CountIn(selector) == 0
}

func isIdentifier(selector string) bool {
	isShortName := len(selector) <= 3 && lex.IsLower(selector[0])
	isMethod := isDotted(selector) && lex.IsLower(selector[0]) && HasCommonWord(selector)
	return isShortName || isMethod || IsNaturalLanguage(selector) || isShortSelector(selector)
}

func isFieldSelector(selector string) bool {
	if !isDotted(selector) {
		return false
	}
	hasShortReceiver := strings.IndexByte(selector, '.') <= 2 && lex.IsLower(selector[0])
	if hasShortReceiver && isShortSelector(selector) {
		return true
	}
	endsInDigit := lex.Digits[selector[len(selector)-1]] && !lex.HasAnySuffix(selector, ".password1", ".password2")
	return IsNaturalLanguage(selector) && (!endsInDigit || HasReceiver(selector))
}

// isOperand reports whether text, which starts with a bracket, can follow an identifier in code: its
// brackets match, and only a selector or a separator follows them.
func isOperand(text string) bool {
	depth := 0
	for i := range len(text) {
		switch c := text[i]; {
		case lex.Quotes[c]:
			return true
		case lex.IsOneOf(c, "([{<"):
			depth++
		case lex.IsOneOf(c, ")]}>"):
			depth--
			if depth == 0 && i+1 < len(text) && !lex.IsOneOf(text[i+1], ".,;:?([{)]}|&") {
				return false
			}
		case lex.IsOneOf(c, "!%") && depth > 0:
			return false
		}
	}
	wordBytes, alnumBytes := CountWordBytes(text)
	return alnumBytes-wordBytes <= 4 || 2*wordBytes >= alnumBytes
}

// IsSnakeCaseIdentifier reports whether text starts with an identifier of at least three parts, each of
// which is an abbreviation or words.
func IsSnakeCaseIdentifier(text string) bool {
	identifier := text[:lex.WordBytes.Skip(text, 0)]
	if strings.Count(identifier, "_") < 2 || isChosenSecret(identifier) && lex.Uppers.CountIn(identifier) == 0 || lex.IsOneOf(lex.GetByte(text, len(identifier)), "-.=+/") {
		return false
	}
	for part := range strings.SplitSeq(identifier, "_") {
		isAbbreviation := len(part) <= 8 && (lex.Uppers.CountIn(part) == 0 || lex.Lowers.CountIn(part) == 0)
		if !isAbbreviation && 2*countCommonWordBytes(part) < len(part) && (countClassChanges(part) > 1 || !IsNaturalLanguage(part)) {
			return false
		}
	}
	return true
}

// nameSuffixes are file extensions and top-level domains.
var nameSuffixes = lex.NewWordSet(`com org net io dev app internal local example test cloud co ai de uk js mjs ts tsx jsx css html json yaml yml
	toml xml txt md go py rb rs java c h so jar zip gz parquet tgz tar png jpg svg pdf csv log sql pem crt key p12 jks pfx env conf cfg ini sh bak db`)

// IsFileOrHostName reports whether value ends with a file extension or a top-level domain.
func IsFileOrHostName(value string) bool {
	_, suffix, hasSuffix := strings.CutLast(value, ".")
	return hasSuffix && nameSuffixes[suffix]
}

var keyFileExtensions = lex.NewWordSet(`pem key pub crt p8 p12 pfx jks json txt yaml yml env enc gpg asc`)

// IsKeyFileName reports whether value is the name of a file that can contain a key.
func IsKeyFileName(value string) bool {
	stem, extension, _ := strings.CutLast(value, ".")
	return keyFileExtensions[extension] && lex.Alnums.FindLongestRun(stem) < MinRandomBytes || lex.HasAnyPrefix(value, "id_rsa", "id_ed25519", "id_ecdsa")
}

// IsResourceName reports whether value is a lower-case name with a generated suffix, such as that of a pod.
func IsResourceName(value string) bool {
	name, suffix, _ := strings.CutLast(value, "-")
	isGenerated := len(suffix) >= 5 && countClassChanges(suffix) >= 2 || countClassChanges(name) >= 3
	return name != "" && isGenerated && lex.Uppers.CountIn(value) == 0
}

// HasHashSuffix reports whether value is lower-case words and a short hash, as generated names are: "fk_rails_7c1e90b4d2".
func HasHashSuffix(value string) bool {
	separator := strings.LastIndexAny(value, "_-")
	suffix := value[separator+1:]
	isShortHash := len(suffix) >= 6 && len(suffix) <= 12 && lex.HexDigits.MatchesAll(suffix) && countClassChanges(suffix) >= 2
	name := value[:max(0, separator)]
	return isShortHash && lex.Letters.FindLongestRun(name) >= 4 && lex.Digits.CountIn(name) <= 1 && lex.Uppers.CountIn(name) == 0
}

// referencePrefixes start the generated names of advisories and computers.
var referencePrefixes = lex.NewWordSet(`cve ghsa rustsec pysec desktop laptop win ec2amaz`)

// IsReferenceNumber reports whether value is a short upper-case prefix, a hyphen and a number, as orders
// and tickets have, or starts with one of referencePrefixes or an entity type, as "ORDER#…" does.
func IsReferenceNumber(value string) bool {
	const maxPrefixBytes = 4
	prefix, number, _ := strings.Cut(value, "-")
	if entity, _, isItemKey := strings.Cut(value, "#"); isItemKey && lex.Uppers.MatchesAll(entity) && IsCommonWord(entity) {
		return true
	}
	if prefix == "" || number == "" || !lex.Uppers.MatchesAll(prefix) {
		return false
	}
	return len(prefix) <= maxPrefixBytes && lex.Digits.MatchesAll(number) || referencePrefixes.Contains(prefix)
}

// IsCompositeKey reports whether value starts with two words before its random part, as the keys of
// caches and objects do: "linux-cargo-…", "exports/june/…".
func IsCompositeKey(value string) bool {
	for range 2 {
		letterEnd := lex.Letters.Skip(value, 0)
		word := value[:letterEnd]
		end := lex.Digits.SkipUpTo(value, letterEnd, 2)
		isPlatform := resourceWords.Contains(word) && (letterEnd >= 3 || end > letterEnd)
		isWord := isPlatform || letterEnd >= 3 && FindWordEnd(value, 0) == letterEnd && (IsCommonWord(word) || letterEnd >= 5 && IsPronounceable(word))
		if !isWord || !lex.IsOneOf(lex.GetByte(value, end), "-/:.") || HasCredentialStem(value[:end]) {
			return false
		}
		value = strings.TrimLeft(value[end+1:], lex.DigitChars+"/")
	}
	return true
}

// resourceWords are the environments, regions, platforms and services that are parts of the names of resources.
var resourceWords = lex.NewWordSet(`prod production stage staging stg dev qa uat sandbox live preview canary eu us emea apac east west central
	v x db api svc app web tls ssl ci smtp sftp ldap oidc sso vpn dns cdn sql pg kv aws gcp azure gke eks aks node worker relay cluster backend
	frontend gateway ingress registry creds cert deploy bot service platform team ops infra linux windows macos ubuntu npm pnpm yarn pip gradle
	maven cargo deps postgres mysql redis kafka grafana github gitlab stripe slack datadog sentry`)

// HasResourceWord reports whether value is lower-case words with separators, of which one is typical of the name of a resource.
func HasResourceWord(value string) bool {
	if len(value) > maxPasswordBytes || !strings.ContainsAny(value, "-_/") || lex.Uppers.CountIn(value) > 0 || hasPasswordSymbol(value) {
		return false
	}
	for word := range SplitWords(value) {
		isWholePart := !lex.Digits[lex.GetByte(value, word.Start-1)] && lex.Alnums.Skip(value, word.End) == lex.Digits.Skip(value, word.End)
		if isWholePart && resourceWords[word.Slice(value)] {
			return Classify(value).IsHumanChosen() || IsCommonPhrase(value)
		}
	}
	return false
}

// IsNumberedResource reports whether value is common words and numbers with separators, such as "ingress-tls-2031".
func IsNumberedResource(value string) bool {
	return strings.ContainsAny(value, "-_./") && Classify(value) <= NumberedName && PasswordSymbols.CountIn(value) == 0 &&
		HasCommonWord(value) && !isChosenSecret(value)
}

var identifierBytes = lex.NewSet(lex.AlnumChars + "_.-#$")

// IsTechnicalIdentifier reports whether value is common words and abbreviations that are joined as in
// source code, and has a part that passphrases lack: "NewBlockStorageV2", "nettle_serpent_set_key".
func IsTechnicalIdentifier(value string) bool {
	if len(value) > maxPasswordBytes || !identifierBytes.MatchesAll(value) || isChosenSecret(value) && lex.Uppers.CountIn(value) <= 3 {
		return false
	}
	name := strings.TrimRight(value, lex.DigitChars+"#$")
	if name == "" || len(value)-len(name) >= 2 && !lex.IsUpper(name[len(name)-1]) {
		return false // the layout of a password
	}
	wordCount, uncommonCount := countUncommonWords(value)
	hasInnerDigit := lex.Digits.CountIn(value) > 0 && lex.Alnums.MatchesAll(value) || strings.ContainsAny(name, lex.DigitChars) && strings.ContainsAny(value, "._")
	isSelector := strings.Contains(value, ".") && lex.Uppers.CountIn(value) > 0
	isTechnical := hasAcronym(value) || hasInnerDigit || isSelector || HasCredentialStem(value) || IsConstantName(value)
	commonBytes := countCommonWordBytes(value)
	return isTechnical && wordCount >= 3 && wordCount-uncommonCount >= 2 && commonBytes >= 8 && 3*commonBytes >= lex.Alnums.CountIn(value)
}

// IsConstantName reports whether value is upper-case words that underscores join.
func IsConstantName(value string) bool {
	return lex.ConstantBytes.MatchesAll(value) && strings.Contains(value, "_")
}

// IsKeyFingerprint reports whether value has the form in which GnuPG prints the id of a key.
func IsKeyFingerprint(value string) bool {
	return (len(value) == 16 || len(value) == 40) && lex.HexDigits.MatchesAll(value) && lex.Lowers.CountIn(value) == 0
}
