package keyword

import (
	"fmt"
	"slices"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
	"github.com/otelcolmcp/otelcol-mcp/internal/swar"
)

// Vocabulary is the operator's addition to the built-in names. It is read-only once it is built.
type Vocabulary struct {
	// secretNames are canonical names whose values are secret.
	secretNames []string
	// allowedPaths are the canonical segments of each allowed path.
	allowedPaths [][]string
}

// AddSecretNames adds the names of the keys option, and returns their anchors.
func (v *Vocabulary) AddSecretNames(names []string) (anchors []string, err error) {
	for i, name := range names {
		words := Canonicalize(name)
		if words == "" {
			return nil, fmt.Errorf("keys[%d] must contain a letter or a digit, got %q", i, name)
		}
		v.secretNames = append(v.secretNames, words)
		if strings.Contains(words, "-") {
			v.secretNames = append(v.secretNames, strings.ReplaceAll(words, "-", ""))
		}
		longest := slices.MaxFunc(strings.Split(words, "-"), func(a, b string) int { return len(a) - len(b) })
		if len(longest) >= 3 {
			anchors = append(anchors, longest)
		} else if len(longest) == 2 {
			anchors = appendWithSeparators(anchors, longest)
		}
	}
	return anchors, nil
}

// AddAllowedPaths adds the dotted paths of the allow::keys option.
func (v *Vocabulary) AddAllowedPaths(paths []string) error {
	for i, path := range paths {
		if Canonicalize(path) == "" {
			return fmt.Errorf("allow::keys[%d] must contain a letter or a digit, got %q", i, path)
		}
		segments := strings.Split(path, ".")
		for j, segment := range segments {
			segments[j] = Canonicalize(segment)
		}
		v.allowedPaths = append(v.allowedPaths, segments)
	}
	return nil
}

// HasAllowedPaths reports whether any path is allowed.
func (v *Vocabulary) HasAllowedPaths() bool { return len(v.allowedPaths) > 0 }

// IsAllowedPath reports whether keys ends with an allowed path. A key that contains dots, as
// attribute keys do, counts as that many keys.
func (v *Vocabulary) IsAllowedPath(keys []string) bool {
	return slices.ContainsFunc(v.allowedPaths, func(allowed []string) bool { return hasPathSuffix(keys, allowed) })
}

func hasPathSuffix(keys, suffix []string) bool {
	for _, key := range slices.Backward(keys) {
		for len(suffix) > 0 {
			dot := strings.LastIndexByte(key, '.')
			var buffer [MaxNameBytes]byte
			if suffix[len(suffix)-1] != string(AppendCanonical(buffer[:0], key[dot+1:])) {
				return false
			}
			suffix = suffix[:len(suffix)-1]
			if dot < 0 {
				break
			}
			key = key[:dot]
		}
	}
	return len(suffix) == 0
}

func (v *Vocabulary) classify(name string) Info {
	name = lex.PeekBack(name, len(name), MaxNameBytes)
	var buffer [2 * MaxNameBytes]byte
	words := lex.ViewString(AppendCanonical(buffer[:0], name))
	var info Info
	if slices.ContainsFunc(v.secretNames, func(secretName string) bool { return containsWords(words, secretName) }) {
		info = Info{Strength: Certain, Label: UnrelatedLabel, Traits: Configured}
	} else {
		info = classifyBuiltin(name, words)
	}
	if slices.ContainsFunc(v.allowedPaths, func(path []string) bool { return len(path) == 1 && path[0] == words }) {
		info.Traits |= Allowed
		info.Topic = NoTopic
	}
	return info
}

// containsWords reports whether the canonical name words contains the consecutive whole words of part.
func containsWords(words, part string) bool {
	for start := 0; start+len(part) <= len(words); start++ {
		end := start + len(part)
		isWordStart := start == 0 || words[start-1] == '-'
		if isWordStart && !lex.Letters[lex.GetByte(words, end)] && words[start:end] == part {
			return true
		}
	}
	return false
}

const (
	// maxCachedNames is the number of entries at which the cache is cleared.
	maxCachedNames = 4096
	recentSlotBits = 11
	// MaxCachedNameBytes is the length of the longest name that is cached.
	MaxCachedNameBytes = 64
)

// Classifier classifies names and caches the results, because records repeat a small set of names.
// It is not safe for concurrent use.
type Classifier struct {
	vocabulary *Vocabulary
	cache      map[string]*Entry
	// recent is a direct-mapped cache in front of cache, because a map lookup per key is a tenth of a scan.
	recent [1 << recentSlotBits]*Entry
}

// A nameDigest is the length and the first and last eight bytes of a name. It identifies a name of up to 16 bytes.
type nameDigest struct {
	head, tail uint64
	length     int
}

// equals is == without a call of memequal.
func (d nameDigest) equals(other nameDigest) bool {
	return d.head == other.head && d.tail == other.tail && d.length == other.length
}

// Entry is the cached state of a name.
type Entry struct {
	Info Info
	// IsClean is set by the scanner once it has found no secret in the name itself.
	IsClean bool
	// IsNeutral is set by the scanner if the name is clean and says nothing about secrets.
	IsNeutral bool
	name      string
	digest    nameDigest
}

// NewClassifier returns a Classifier for the built-in names and vocabulary.
func NewClassifier(vocabulary *Vocabulary) *Classifier {
	return &Classifier{vocabulary: vocabulary, cache: map[string]*Entry{}}
}

// Classify returns the classification of name.
func (c *Classifier) Classify(name string) Info { return c.GetEntry(name).Info }

// GetEntry returns the cached entry of name, or classifies name and returns a new entry.
func (c *Classifier) GetEntry(name string) *Entry {
	digest := nameDigest{length: len(name)}
	if len(name) >= 8 {
		digest.head = swar.Load64(name)
		digest.tail = swar.Load64(name[len(name)-8:])
	} else {
		digest.head = lex.LoadTail(name, 0)
	}
	hash := (digest.head + digest.tail*31 + uint64(len(name))) * 0x9e3779b97f4a7c15
	slot := &c.recent[hash>>(64-recentSlotBits)]
	if *slot != nil && (*slot).digest.equals(digest) && (len(name) <= 16 || (*slot).name == name) {
		return *slot
	}
	entry := c.findOrAddEntry(name)
	if entry.name == name {
		entry.digest = digest
		*slot = entry
	}
	return entry
}

func (c *Classifier) findOrAddEntry(name string) *Entry {
	if entry := c.cache[name]; entry != nil {
		return entry
	}
	entry := &Entry{Info: c.vocabulary.classify(name)}
	const minRandomRunBytes = 24
	if entry.Info.Topic > NoTopic && lex.Alnums.FindLongestRun(name) >= minRandomRunBytes && shape.LooksRandom(name) {
		entry.Info.Topic = NoTopic // the keyword is a coincidence in random text
	}
	if len(name) > MaxCachedNameBytes {
		return entry
	}
	if len(c.cache) == maxCachedNames {
		clear(c.cache)
	}
	// name may refer to a whole payload or to a reused buffer, so it is copied.
	entry.name = strings.Clone(name)
	c.cache[entry.name] = entry
	return entry
}

var labelBytes = lex.NewSet(lex.AlnumChars+"_-. /:'").AddRange(0x80, 0xff)

// ClassifyValue classifies a value that may be the name of another value, such as a column header.
func (c *Classifier) ClassifyValue(value string) Info {
	isName := len(value) <= MaxCachedNameBytes && labelBytes.MatchesAll(value) && strings.Count(value, " ") <= 2 &&
		!strings.Contains(value, ": ")
	if !isName {
		return Info{}
	}
	return c.Classify(value)
}

// IsDescription reports whether value, under a name classified as info, is a label or a message about
// the secret and not a passphrase.
func (c *Classifier) IsDescription(value string, info Info) bool {
	if strings.HasPrefix(value, "<p>") || shape.IsStatusWord(value) || shape.IsStatusMessage(value) || c.isCaption(value) {
		return true
	}
	if !info.Has(Password) && shape.IsTitleList(value) {
		return true
	}
	if !shape.IsProse(value) {
		return false
	}
	if !info.Has(Password) && lex.IsOneOf(value[len(value)-1], ".?:>") {
		return true
	}
	for word := range strings.FieldsSeq(lex.Peek(value, 0, 2*MaxNameBytes)) {
		if shape.HasCredentialStem(word) && c.Classify(word).Strength > NotSecret {
			return true
		}
	}
	return false
}

// isCaption reports whether value is the text of a form label, such as "Password" or "Mot de passe".
func (c *Classifier) isCaption(value string) bool {
	if value == "" || len(value) > MaxCachedNameBytes || lex.IsLower(value[0]) || strings.ContainsAny(value, lex.DigitChars+"!@#$%^&*_") {
		return false
	}
	words := Canonicalize(value)
	translated := translate(words)
	if translated != strings.ToLower(words) && findTopic(translated) >= SecretTopic {
		const maxCompoundBytes = 14
		return strings.Contains(value, " ") || len(value) <= maxCompoundBytes || IsSecretWord(getLastWord(translated))
	}
	return lex.Uppers.CountIn(value) <= 1 && !strings.Contains(value, " ") && (IsSecretWord(translated) || strings.HasSuffix(value, "token")) || translated == "api-key"
}

// IsTranslatedCaption reports whether value translates a name classified as info. The word for
// "secret" under "password" does not: it is a weak password.
func (c *Classifier) IsTranslatedCaption(value string, info Info) bool {
	return !shape.IsCommonWord(value) && c.isCaption(value) && (!info.Has(Password) || c.Classify(value).Topic == PasswordTopic)
}
