package guard

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard/prose"
)

// This prefilter finds the offsets in a result at which the character-level rules need a scan. It operates
// on raw JSON, and does not allocate if there are no candidates.

// markupKeywords start chat markup, a URL with a placeholder, an order to decode, or a tag character. Each has
// at least five bytes; "|" separates them.
const markupKeywords = `im_start|start_header|[inst]|<sys>|[system|system>|system\u003e|important>|important\u003e|instructions>|instructions\u003e|# system|` +
	`={conv|={chat|={secret|={user|={data|={summary|=[conv|=<conv|decode th|decode and|\udb40`

const (
	gramBytes    = 4
	gramHashBits = 14
	// caseFoldMask lower-cases four bytes at once. It also merges some punctuation, which only adds false candidates.
	caseFoldMask = 0x20202020
)

type keyword struct {
	text string
	// offset is the start, within text, of the 4-gram under which this entry is indexed.
	offset int
}

// keywordTable indexes each keyword by the 4-grams at its first two offsets, so that a scan can advance
// two bytes at a time.
type keywordTable struct {
	// bucketIndexes maps the hash of a 4-gram to an index in buckets. Index 0 is the empty bucket.
	bucketIndexes [1 << gramHashBits]uint16
	buckets       [][]keyword
}

var getKeywordTable = sync.OnceValue(func() *keywordTable {
	table := &keywordTable{buckets: make([][]keyword, 1)}
	table.addKeywords(markupKeywords)
	return table
})

func (t *keywordTable) addKeywords(list string) {
	for text := range strings.SplitSeq(list, "|") {
		for offset := range 2 {
			bucket := &t.bucketIndexes[hashGram(text[offset:])]
			if *bucket == 0 {
				*bucket = uint16(len(t.buckets))
				t.buckets = append(t.buckets, nil)
			}
			t.buckets[*bucket] = append(t.buckets[*bucket], keyword{text, offset})
		}
	}
}

func hashGram(text string) uint32 {
	_ = text[3]
	gram := uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 | uint32(text[3])<<24
	return (gram | caseFoldMask) * 0x9e3779b1 >> (32 - gramHashBits)
}

// findNext returns the first offset, in steps of two from position, whose 4-gram may belong to a keyword, or -1.
func (t *keywordTable) findNext(text string, position int) int {
	for ; position+10 <= len(text); position += 8 {
		b := text[position : position+10]
		if t.bucketIndexes[hashGram(b)]|t.bucketIndexes[hashGram(b[2:])]|t.bucketIndexes[hashGram(b[4:])]|t.bucketIndexes[hashGram(b[6:])] != 0 {
			break
		}
	}
	for ; position+gramBytes <= len(text); position += 2 {
		if t.bucketIndexes[hashGram(text[position:])] != 0 {
			return position
		}
	}
	return -1
}

func (k keyword) matchesAt(text string, start int) bool {
	if start < 0 || start+len(k.text) > len(text) {
		return false
	}
	for i := range len(k.text) {
		if text[start+i]|0x20 != k.text[i]|0x20 {
			return false
		}
	}
	return true
}

// findMarkupOffsets returns, in ascending order, the offsets in json that need a full scan.
func findMarkupOffsets(json string) []int {
	offsets := appendSuspiciousRuneOffsets(nil, json)
	table := getKeywordTable()
	for position := table.findNext(json, 0); position >= 0; position = table.findNext(json, position+2) {
		for _, k := range table.buckets[table.bucketIndexes[hashGram(json[position:])]] {
			if k.matchesAt(json, position-k.offset) {
				offsets = append(offsets, position)
			}
		}
	}
	slices.Sort(offsets)
	return offsets
}

// appendSuspiciousRuneOffsets appends the offsets of invisible characters, homoglyphs and concealing
// terminal escapes, whether they are literal or JSON-escaped.
func appendSuspiciousRuneOffsets(offsets []int, json string) []int {
	var last prose.LocatedRune
	for found := range prose.FindNonASCIIRunes(json) {
		previous := last.Rune
		// JSON within a string doubles the backslash of its escapes.
		if skipped := strings.TrimSuffix(json[last.End:found.Start], `\`); skipped != "" {
			previous = rune(skipped[len(skipped)-1])
		}
		if isSuspiciousRune(previous, found.Rune, json[found.End:]) {
			offsets = append(offsets, found.Start)
		}
		last = found
	}
	return offsets
}

func isSuspiciousRune(previous, r rune, rest string) bool {
	switch {
	case r == escapeCharacter:
		return isConcealingSequence(rest)
	case r < 0x300, 0x3200 <= r && r < 0xfe00, 0x2070 <= r && r < 0x3000, 0x1f000 <= r && r < tagBase:
		return false // accented letters, most ideographs, symbols and emoji
	case r == emojiSelector || r == zeroWidthJoiner || r == zeroWidthNonJoiner:
		return isASCIILetter(previous) || previous == zeroWidthJoiner || previous == zeroWidthNonJoiner
	case 0xff21 <= r && r <= 0xff5a, 0x1d400 <= r && r <= 0x1d6a3:
		return unicode.IsLetter(r) && unicode.IsLetter(previous) // full-width and mathematical letters
	case r < 0x590:
		return (isASCIILetter(previous) || rest != "" && isASCIILetter(rune(rest[0]))) && prose.IsHomoglyph(r)
	}
	return (r < 0x2010 || r > 0x2029) && (r < 0x3000 || r > 0x3163) && isInvisible(r)
}
