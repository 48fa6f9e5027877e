// Package known stores the secrets that were found in one record, and finds their other occurrences,
// whole or in part.
package known

import (
	"net/url"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

const (
	// MinSecretBytes is the length of the shortest secret that is matched, as a whole word.
	MinSecretBytes = 4
	// MinPartBytes is the length of the shortest part of a secret that is matched, and of the shortest
	// secret that is matched inside a longer word.
	MinPartBytes = 8
	// maxIndexedBytes bounds the index of a Set.
	maxIndexedBytes = 256 << 10
	// maxIndexedBytesPerSecret is the length of the prefix of a secret in which a match can start.
	maxIndexedBytesPerSecret = 8 << 10
	prefixHashBits           = 15
)

// structuralWords are not stored, because masking them elsewhere would destroy the structure of a record.
var structuralWords = lex.NewWordSet(`text image audio resource object array number error password passphrase secret token basic
	tools/call`)

var escapableBytes = lex.NameBytes.Complement().Vectorize()

// Set is the secrets of one record. The zero value is empty.
type Set struct {
	// spellings contains each secret, and the other forms that its occurrences may have.
	spellings []string
	index     spellingIndex
	// prefixHashes has a bit for the hash of every MinSecretBytes bytes of each spelling.
	prefixHashes [1 << prefixHashBits / 64]uint64
	// parts is built on demand.
	parts        partIndex
	indexedBytes int
	// shortestBytes is the length of the shortest possible match.
	shortestBytes int
	// hasEscapableBytes is true if an encoder would escape a byte of some spelling.
	hasEscapableBytes bool
	isFull            bool
}

// Reset empties the set.
func (s *Set) Reset() {
	if len(s.spellings) == 0 {
		return
	}
	const maxRetainedBytes = 4 << 10
	if s.indexedBytes > maxRetainedBytes {
		*s = Set{}
		return
	}
	for _, spelling := range s.spellings {
		for i := range len(spelling) - MinSecretBytes + 1 {
			s.prefixHashes[hashPrefix(spelling[i:])/64] = 0
		}
	}
	clear(s.spellings)
	s.spellings = s.spellings[:0]
	s.index = nil
	s.parts.reset()
	s.indexedBytes = 0
	s.hasEscapableBytes = false
	s.isFull = false
}

// List returns all spellings. The slice is valid until the next call of Add or Reset.
func (s *Set) List() []string { return s.spellings }

// IsEmpty reports whether the set contains no secret.
func (s *Set) IsEmpty() bool { return len(s.spellings) == 0 }

// IsFull reports whether a secret was discarded because the index reached its size limit.
func (s *Set) IsFull() bool { return s.isFull }

// MarkFull declares that a secret was discarded before it reached s, which must not be empty.
func (s *Set) MarkFull() { s.isFull = true }

// Add stores secret, which must not refer to a reused buffer, and its other spellings.
func (s *Set) Add(secret string) {
	if !escapableBytes.OccursIn(secret) {
		s.addSpelling(secret)
		return
	}
	secret = strings.TrimSpace(secret)
	s.addSpelling(secret)
	if len(secret) > maxIndexedBytesPerSecret {
		return
	}
	if strings.Contains(secret, "%") {
		decoded, _ := url.PathUnescape(secret) // an error leaves decoded empty
		s.addSpelling(decoded)
	}
	s.addSpelling(rawjson.Unescape(secret))
	s.addSpelling(strings.ReplaceAll(secret, " ", "+"))
	if delimiters.OccursIn(secret) {
		s.addSpelling(delimiterUnescaper.Replace(secret))
	}
}

var delimiters = lex.NewSet(`'"}`).Vectorize()

var delimiterUnescaper = strings.NewReplacer(lex.ShellQuoteEscapes[0], "'", lex.ShellQuoteEscapes[1], "'", "''", "'", `""`, `"`, "}}", "}")

func (s *Set) addSpelling(spelling string) {
	if len(spelling) < MinSecretBytes || len(spelling) < 12 && structuralWords.Contains(spelling) {
		return
	}
	if s.index.findSpelling(s.spellings, spelling) >= 0 {
		return
	}
	indexed := lex.Peek(spelling, 0, maxIndexedBytesPerSecret)
	if s.indexedBytes+len(indexed) > maxIndexedBytes {
		s.isFull = true
		return
	}
	matchBytes := min(len(spelling), MinPartBytes)
	if s.IsEmpty() || matchBytes < s.shortestBytes {
		s.shortestBytes = matchBytes
	}
	s.spellings = lex.AppendDoubling(s.spellings, spelling)
	s.index = s.index.addLast(s.spellings)
	s.indexedBytes += len(indexed)
	s.hasEscapableBytes = s.hasEscapableBytes || escapableBytes.OccursIn(indexed)
	for i := 0; i+MinSecretBytes <= len(indexed); i++ {
		hash := hashPrefix(indexed[i:])
		s.prefixHashes[hash/64] |= 1 << (hash % 64)
	}
}

func hashPrefix(text string) uint32 { return hashWord(lex.Load32(text)) }

func hashWord(word uint32) uint32 { return word * 0x9e3779b1 >> (32 - prefixHashBits) }

// HasEscapableBytes reports whether an encoding can hide an occurrence from MayOccurIn.
func (s *Set) HasEscapableBytes() bool { return s.hasEscapableBytes }
