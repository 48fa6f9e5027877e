package known

import (
	"encoding/binary"
	"iter"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

// Match is an occurrence of a secret, or of a part of it.
type Match struct {
	lex.Range
	// Secret is the whole secret.
	Secret string
}

// MayOccurIn reports whether text, as it is written, contains a secret or a part of one.
func (s *Set) MayOccurIn(text string) bool {
	return !s.IsEmpty() && s.findMatch(text, 0).Secret != ""
}

// FindMatches yields the occurrences in text that are to be masked, in order. They may overlap. If
// isName is true, text is a key or a name, in which plain words are kept.
func (s *Set) FindMatches(text string, isName bool) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		for offset := 0; !s.IsEmpty(); {
			match := s.findMatch(text, offset)
			if match.Secret == "" {
				return
			}
			offset = match.Start + 1
			if match.Len() >= MinPartBytes {
				offset = match.End - MinPartBytes + 1 // another secret may overlap the end
			}
			if !isCoincidence(text, match, isName) && !yield(match) {
				return
			}
		}
	}
}

// findMatch returns the first match that starts at or after start, or the zero Match. Every match
// contains MinSecretBytes bytes at a multiple of the stride, so only those offsets are hashed.
func (s *Set) findMatch(text string, start int) Match {
	stride := s.shortestBytes - MinSecretBytes + 1
	for probe := s.findProbe(text, start+stride-1, stride); probe >= 0; probe = s.findProbe(text, probe+stride, stride) {
		for offset := probe - stride + 1; offset <= probe; offset++ {
			if !s.hasPrefixHash(text[offset:]) {
				continue
			}
			if match := s.matchAt(text, offset); match.Secret != "" {
				return match
			}
		}
	}
	return Match{}
}

// findProbe returns the first of the offsets probe, probe+stride and so on that passes prefixHashes, or -1.
func (s *Set) findProbe(text string, probe, stride int) int {
	// One block has four probes, whose offsets need no bounds check.
	const blockBytes = 32
	for step := uint(stride) % 8; probe+blockBytes <= len(text); probe += 4 * stride {
		block := (*[blockBytes]byte)(lex.ViewBytes(text)[probe:])
		if s.getPrefixFlag(block[:])|s.getPrefixFlag(block[step:])|s.getPrefixFlag(block[2*step:])|s.getPrefixFlag(block[3*step:]) != 0 {
			break
		}
	}
	for ; probe <= len(text)-MinSecretBytes; probe += stride {
		if s.hasPrefixHash(text[probe : probe+MinSecretBytes]) {
			return probe
		}
	}
	return -1
}

// getPrefixFlag returns a non-zero value if the first MinSecretBytes of data pass prefixHashes.
func (s *Set) getPrefixFlag(data []byte) uint64 {
	hash := hashWord(binary.LittleEndian.Uint32(data))
	return s.prefixHashes[hash/64] >> (hash % 64) & 1
}

func (s *Set) hasPrefixHash(text string) bool {
	return s.getPrefixFlag(lex.ViewBytes(text)) != 0
}

// matchAt returns the longest match that starts at offset, or the zero Match.
func (s *Set) matchAt(text string, offset int) Match {
	rest := text[offset:]
	if len(rest) >= MinPartBytes && s.hasPrefixHash(rest[MinPartBytes-MinSecretBytes:]) {
		s.parts.addSpellings(s.spellings, s.indexedBytes)
		if location := *s.parts.findSlot(s.spellings, rest); location != 0 {
			secret := s.spellings[location.getSpellingIndex()]
			return Match{lex.NewRange(offset, offset+lex.CountCommonPrefix(rest, secret[location.getOffset():])), secret}
		}
	}
	for length := min(len(rest), MinPartBytes-1); length >= s.shortestBytes; length-- {
		if index := s.index.findSpelling(s.spellings, rest[:length]); index >= 0 {
			return Match{lex.NewRange(offset, offset+length), s.spellings[index]}
		}
	}
	return Match{}
}

// isCoincidence reports whether match is more likely ordinary text than a copy of the secret.
func isCoincidence(text string, match Match, isName bool) bool {
	matched := match.Slice(text)
	if len(matched) < len(match.Secret) {
		if lex.Letters.MatchesAll(matched) && shape.Classify(match.Secret) != shape.Passphrase {
			// The letters can be a part of a longer word in text.
			matched = text[lex.Lowers.SkipBack(text, match.Start, 8):lex.Lowers.SkipUpTo(text, match.End, 8)]
		}
		return isOrdinaryPart(matched, match.Secret, isName)
	}
	const maxWordBytes = 48
	isWord := len(matched) < maxWordBytes && wordBytes.MatchesAll(matched) && shape.IsNaturalLanguage(matched)
	if isName && isWord {
		return true
	}
	return isInsideWord(text, match.Range) && (len(matched) < MinPartBytes || isWord && shape.IsCommonPhrase(matched))
}

var wordBytes = lex.NewSet(lex.LetterChars + "_.")

// isOrdinaryPart reports whether part is the non-secret text that many secrets contain: a word such as
// "password", a run of filler, or the host of a URL or a line of a file that was masked whole.
func isOrdinaryPart(part, secret string, isName bool) bool {
	const maxPassphraseBytes = 64
	if strings.Trim(part, part[:1]+lex.SpaceChars) == "" {
		return true
	}
	if shape.Classify(secret) == shape.Passphrase && !isName {
		return shape.HasCredentialStem(part) && shape.IsCommonPhrase(part)
	}
	isComposite := len(secret) > maxPassphraseBytes || strings.Contains(secret, "://")
	if isComposite || isName {
		return shape.IsNaturalLanguage(part) && shape.Classify(part) < shape.Passphrase && !shape.LooksRandom(secret)
	}
	return shape.IsCommonPhrase(part)
}

func isInsideWord(text string, r lex.Range) bool {
	continuesBefore := lex.Alnums[lex.GetByte(text, r.Start-1)] && lex.Alnums[text[r.Start]]
	continuesAfter := lex.Alnums[lex.GetByte(text, r.End)] && lex.Alnums[text[r.End-1]]
	return continuesBefore || continuesAfter
}
