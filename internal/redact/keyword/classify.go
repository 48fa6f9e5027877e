package keyword

import (
	"maps"
	"strings"
	"unicode"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// MaxNameBytes is the length of the longest name that is classified whole. Of a longer name, the end counts.
const MaxNameBytes = 128

// Canonicalize returns the words of name in lower case, joined by hyphens.
func Canonicalize(name string) string { return string(AppendCanonical(nil, name)) }

// AppendCanonical appends the result of Canonicalize to buffer.
func AppendCanonical(buffer []byte, name string) []byte { return appendWords(buffer, name, true) }

func appendWords(buffer []byte, name string, splitsCamelCase bool) []byte {
	isWordByte := func(c byte) bool { return lex.Alnums[c] || c >= 0x80 }
	for i := range len(name) {
		c := name[i]
		if !isWordByte(c) {
			continue
		}
		previous := lex.GetByte(name, i-1)
		isCamelBoundary := lex.IsUpper(c) && previous < 0x80 && (!lex.IsUpper(previous) || lex.IsLower(lex.GetByte(name, i+1)))
		if len(buffer) > 0 && (!isWordByte(previous) || splitsCamelCase && isCamelBoundary) {
			buffer = append(buffer, '-')
		}
		buffer = append(buffer, lex.ToLower(c))
	}
	return buffer
}

// classifyBuiltin classifies name, whose canonical form is words, by the built-in vocabulary.
func classifyBuiltin(name, words string) Info {
	if strings.HasPrefix(words, "node-modules-") || words == "jsonwebtoken" {
		return Info{Label: SubjectLabel} // a package in a lockfile
	}
	if publicNames[words] {
		return Info{Label: IdentifierLabel}
	}
	words = trimNumber(translate(words))
	info, isFound := classifyWords(words)
	if !isFound && strings.Contains(words, "-") && strings.ContainsFunc(name, unicode.IsUpper) {
		// "PassWord" and "APIkey" are split at the wrong offsets.
		var buffer [2 * MaxNameBytes]byte
		unsplit := lex.ViewString(appendWords(buffer[:0], name, false))
		info, isFound = classifyWords(unsplit)
		if isFound {
			words = strings.Clone(unsplit)
		}
	}
	info.Topic = findTopic(words)
	if name == "PASS" {
		info.Topic = PasswordTopic // the command of FTP and POP3
	}
	if words == "client-token" && !strings.Contains(name, "_") {
		info.Traits |= Idempotency
		info.Topic = KeyTopic
	}
	info.describeUse(words)
	info.Label = classifyLabel(words, info, isFound)
	return info
}

// cutLastWord splits a canonical name before its last word, and removes trailing digits from the word.
func cutLastWord(words string) (rest, word string) {
	hyphen := strings.LastIndexByte(words, '-')
	return words[:max(0, hyphen)], trimNumber(words[hyphen+1:])
}

func getLastWord(words string) string {
	_, word := cutLastWord(words)
	return word
}

var numberSuffixBytes = lex.NewSet(lex.DigitChars + "-")

func trimNumber(words string) string {
	return words[:numberSuffixBytes.SkipBack(words, len(words), len(words))]
}

func isSecretHeader(words string) bool {
	for suffix := words; suffix != ""; {
		if secretHeaders[suffix] {
			return true
		}
		_, suffix, _ = strings.Cut(suffix, "-")
	}
	return false
}

// classifyWords classifies a canonical name by its last secret word, that word's qualifier and its suffixes.
func classifyWords(words string) (info Info, isFound bool) {
	if isSecretHeader(words) {
		return Info{Strength: Certain}, true
	}
	maxStrength := Certain
	for rest := words; rest != ""; {
		isLast := len(rest) == len(words)
		var word string
		rest, word = cutLastWord(rest)
		qualifier := getLastWord(rest)
		info, isFound = classifyWord(word, qualifier, isLast)
		if !isFound {
			if word != "" && !neutralSuffixes[word] {
				maxStrength = Ambiguous
			}
			continue
		}
		if info.Strength <= Weak && !isPublicQualifier(qualifier) {
			// In "password_reset_key", an earlier word is stronger than the last.
			earlier, _ := classifyWords(rest)
			if earlier.Strength > Weak {
				info = Info{Strength: Ambiguous}
			}
		}
		info.applyFirstWord(words)
		if !isLast {
			info.applySuffix(word, getLastWord(words), maxStrength)
		}
		return info, true
	}
	return Info{}, false
}

func (info *Info) applyFirstWord(words string) {
	first, _, _ := strings.Cut(words, "-")
	if countWords[first] {
		info.Traits |= Count
	}
	if strings.HasPrefix(words, "public-key") {
		info.Strength = NotSecret
	}
	if sourceExtensions[getLastWord(words)] || first == "checksum" {
		info.Strength = NotSecret
	}
	if verbs[first] {
		info.Strength = min(info.Strength, Ambiguous)
	}
}

// applySuffix weakens the classification of secretWord according to the last word of the name.
func (info *Info) applySuffix(secretWord, suffix string, maxStrength Strength) {
	switch {
	case secretWord == "secret" && suffix == "id":
		*info = Info{Strength: Weak, Traits: AcceptsHex} // the credential of Vault's AppRole
	case measureSuffixes[suffix] || locatorSuffixes[suffix]:
		*info = Info{}
	case descriptiveSuffixes[suffix] || info.Strength == Weak && maxStrength < Certain:
		*info = Info{Strength: min(info.Strength, Weak)}
	default:
		info.Strength = min(info.Strength, maxStrength)
	}
}

func isPublicQualifier(word string) bool {
	return publicKeyQualifiers[word] || publicTokenQualifiers[word]
}

// qualifiers are the words that change the meaning of a secret word after them, as in "API key".
var qualifiers = func() lex.WordSet {
	words := lex.NewWordSet("seed backup pin mfa otp unlock community")
	for _, set := range []lex.WordSet{secretQualifiers, publicKeyQualifiers, ambiguousKeyQualifiers, publicTokenQualifiers, ordinaryPassQualifiers} {
		maps.Copy(words, set)
	}
	// In prose these words do not qualify the next one.
	for word := range strings.FieldsSeq("to from after before per s change limit request option parameter param setting config must should test tests did all") {
		delete(words, word)
	}
	return words
}()

// IsSecretWord reports whether the lower-case word is one of the words that name a secret.
func IsSecretWord(word string) bool { return secretWords[word].Strength > NotSecret }

// splitSuffixWord splits a word such as "apikey" into its qualifier and its secret word.
func splitSuffixWord(word string) (qualifier, secretWord string, ok bool) {
	for _, suffix := range suffixWords {
		if lex.GetByte(word, len(word)-len(suffix)) != suffix[0] {
			continue
		}
		qualifier, hasSuffix := strings.CutSuffix(word, suffix)
		needsQualifier := suffix == "key" || suffix == "pass" || suffix == "salt"
		if hasSuffix && (!needsQualifier || secretQualifiers[qualifier] || qualifier == "password" && suffix == "salt") {
			return qualifier, suffix, true
		}
	}
	return "", "", false
}

// classifyWord classifies one word of a name. qualifier is the word before it, or empty.
func classifyWord(word, qualifier string, isLast bool) (info Info, isFound bool) {
	info, isFound = secretWords[word]
	if !isFound {
		qualifier, word, isFound = splitSuffixWord(word)
		if !isFound {
			return Info{}, false
		}
		info = secretWords[word]
	}
	if !isLast && lastOnlyWords[word] {
		return Info{}, false
	}
	switch word {
	case "key", "keys":
		info.qualifyKey(word, qualifier)
	case "token", "tokens":
		info.qualifyToken(word, qualifier)
	case "pass", "pw", "pat", "pin":
		if secretQualifiers[qualifier] {
			info.Strength = Certain
		} else if ordinaryPassQualifiers[qualifier] {
			info.Strength = NotSecret
		}
	case "secret", "secrets":
		if referenceQualifiers[qualifier] {
			info.Strength = Weak
		}
	case "pwd":
		if qualifier == "" || qualifier == "old" {
			info.Traits |= WorkingDirectory
		}
	}
	if secretWords[word] != (Info{}) {
		return info, true
	}
	if qualifier == "" && word == "code" {
		return Info{Traits: QueryOnly}, true
	}
	info, isFound = secretPhrases[qualifier+"-"+word]
	return info, isFound
}

func (info *Info) qualifyKey(word, qualifier string) {
	switch {
	case secretQualifiers[qualifier]:
		info.Strength = Certain
	case publicKeyQualifiers[qualifier]:
		info.Strength = NotSecret
	case qualifier != "" && qualifier != "primary" && qualifier != "customer" && word == "key":
		info.Traits |= AcceptsHex
	}
}

func (info *Info) qualifyToken(word, qualifier string) {
	if publicTokenQualifiers[qualifier] {
		info.Strength = NotSecret
	} else if secretQualifiers[qualifier] {
		info.Strength = Certain
	}
	if countWords[qualifier] || word == "tokens" && secretQualifiers[qualifier] {
		info.Traits |= Count
	}
}

// findTopic returns the strongest topic of the words of a canonical name.
func findTopic(words string) (topic Topic) {
	last := getLastWord(words)
	if measureSuffixes[last] && topicPhrases[words] == NoTopic || sourceExtensions[last] || strings.HasPrefix(words, "public-key") {
		return NoTopic
	}
	if stem, _ := cutLastWord(words); stem != "" && dataExtensions[last] {
		words = stem
	}
	topic = topicPhrases[words]
	for rest := words; rest != ""; {
		isLast := len(rest) == len(words)
		var word string
		rest, word = cutLastWord(rest)
		info, _ := classifyWord(word, getLastWord(rest), isLast)
		topic = max(topic, topicWords[word], getWordTopic(word, info))
	}
	isIdentifier := locatorSuffixes[last] || descriptiveSuffixes[last]
	if topic <= KeyTopic && isIdentifier {
		return NoTopic
	}
	if words == "pass" || words == "pat" {
		return KeyTopic // mostly the verb, and a variable for a pattern
	}
	return topic
}

func getWordTopic(word string, info Info) Topic {
	switch {
	case info.Strength == NotSecret || info.Has(Count) && info.Strength < Certain:
		return NoTopic
	case info.Has(Password) || word == "pin" || strings.HasPrefix(word, "cred"):
		return PasswordTopic
	case word == "signature" || word == "signatures" || word == "sig" || word == "assertion" || word == "salt":
		return AccessTopic
	case info.Strength >= Ambiguous || word == "tokens":
		return SecretTopic
	}
	return KeyTopic
}

// classifyLabel returns the label of a canonical name. hasSecretWord is true if it contains one of secretWords.
func classifyLabel(words string, info Info, hasSecretWord bool) Label {
	last := getLastWord(words)
	label := labelsByLastWord[last]
	switch {
	case strings.HasPrefix(words, "checksum-"):
		return IdentifierLabel
	case info.Strength > Weak && info.Topic > NoTopic:
		return CredentialLabel
	case label == IdentifierLabel || label == SubjectLabel:
		return label
	case hasSecretWord && info.Strength == NotSecret && !info.Has(QueryOnly):
		return IdentifierLabel
	case hasSecretWord && descriptiveSuffixes[last]:
		return SubjectLabel
	case info.Topic > NoTopic:
		return CredentialLabel
	case label != NoLabel:
		return label
	}
	return UnrelatedLabel
}

// describeUse sets what a canonical name means apart from secrets.
func (info *Info) describeUse(words string) {
	last := getLastWord(words)
	if accountWords[last] {
		info.Traits |= Account | Descriptive
	}
	if measureSuffixes[last] || locatorSuffixes[last] || descriptiveSuffixes[last] {
		info.Traits |= Descriptive
	}
	qualifier, _ := cutLastWord(words)
	if resourceKinds[last] && (qualifier == "" || storedKinds[getLastWord(qualifier)]) {
		info.Traits |= Resource
	}
	if catalogWords[last] {
		info.Traits |= Catalog
	}
	if recordIDNames[words] {
		info.Traits |= RecordID
	}
	if propertiesKeys[words] {
		info.Traits |= Properties
	}
	info.Schema = schemaKeywords[words]
	info.Role = rolesByName[words]
	if info.Role == NoRole && info.Strength <= Weak {
		info.Role = rolesByLastWord[last]
	}
}
