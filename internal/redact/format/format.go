// Package format finds the secrets that have a recognizable format of their own: vendors' tokens,
// JSON Web Tokens and private keys.
package format

//go:generate go run ../../../test/bench/redact/genformats formats_generated.go

import (
	"regexp"
	"strings"
	"sync"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

// Rule finds one format.
type Rule struct {
	// Name is the rule name in the marker.
	Name string
	// Pattern is the regular expression of a vendor's token, and empty for other rules.
	Pattern string
	// Anchors are the literals at which Find runs.
	Anchors    []string
	IgnoreCase bool
	// Find masks the secrets around the anchor at offset, and returns the offset before which it need not run again.
	Find func(findings *finding.List, id finding.RuleID, text string, offset int) int
}

// ListRules returns all rules. A pattern is compiled when a text first needs it.
func ListRules() []Rule {
	rules := []Rule{
		{Name: "private-key", Anchors: []string{"private key", puttyHeader}, IgnoreCase: true, Find: findPrivateKey},
		{Name: "jwt", Anchors: []string{"eyJ", "eyAi", "ewog"}, Find: findJWT},
	}
	for _, formats := range [][]format{vendorFormats, ownFormats} {
		for i := range formats {
			finder := newTokenFinder(&formats[i])
			rules = append(rules, Rule{finder.name, finder.pattern, strings.Fields(finder.anchors), finder.foldCase, finder.findTokens})
		}
	}
	return rules
}

// format is the syntax of one kind of token.
type format struct {
	name string
	// anchors are space-separated literals, of which a token contains one.
	anchors  string
	position anchorPosition
	foldCase bool
	// minLength is the length of the shortest match of pattern.
	minLength int
	// entropy is the usual minimum for a real token, in bits per byte.
	entropy float64
	pattern string
}

type anchorPosition uint8

const (
	// atStart is a prefix that other words have too, so only a match of the pattern counts.
	atStart anchorPosition = iota
	// distinctive is a prefix that counts before any random text, as in a token that is truncated or
	// has become longer since the pattern was written.
	distinctive
	// inside is an anchor that is not a prefix.
	inside
)

const (
	// maxWindowBytes bounds one search. A token that continues past it is still masked to its end.
	maxWindowBytes = 4096
	// maxHeadBytes is the length of the longest text before an anchor of position inside.
	maxHeadBytes = 80
	// minLooseBodyBytes is the length of the shortest random text that counts after a distinctive prefix.
	minLooseBodyBytes = 12
	// maxSampleBytes is the length of the prefix by which a long token is classified.
	maxSampleBytes = 128
)

var (
	formatBytes    = lex.NewSet(lex.AlnumChars + "_-+/=.~:!$,|%")
	looseBodyBytes = lex.NewSet(lex.AlnumChars + "_-+=")
	colorCodeBytes = lex.NewSet(lex.DigitChars + ";")
)

type tokenFinder struct {
	*format
	getRegexp func() *regexp.Regexp
}

func newTokenFinder(f *format) *tokenFinder {
	return &tokenFinder{f, sync.OnceValue(func() *regexp.Regexp {
		compiled := regexp.MustCompile(f.pattern)
		compiled.Longest()
		return compiled
	})}
}

func (f *tokenFinder) findTokens(findings *finding.List, id finding.RuleID, text string, offset int) int {
	start := offset
	if f.position == inside {
		start = formatBytes.SkipBack(text, offset, maxHeadBytes)
	} else if !f.isTokenStart(text, offset) {
		return offset
	}
	end := formatBytes.SkipUpTo(text, offset, maxWindowBytes)
	// A token can have one space, directly after its prefix, as in "FlyV1 fm2_…".
	if lex.GetByte(text, end) == ' ' && end-offset == len(f.anchors) {
		end = formatBytes.SkipUpTo(text, end+1, maxWindowBytes)
	}
	if end-start < min(f.minLength, minLooseBodyBytes+4) {
		return end
	}
	resumeOffset := min(end, offset+maxWindowBytes/2)
	if end-start >= f.minLength && (f.position == inside || HasRandomPart(text[offset:resumeOffset])) {
		f.maskMatches(findings, id, text, lex.NewRange(start, end))
	}
	if f.position == distinctive {
		f.maskLooseMatches(findings, id, text, lex.NewRange(offset, resumeOffset))
	}
	return resumeOffset
}

// HasRandomPart distinguishes text that can contain a token from an identifier such as sk_X509_NAME_pop_free.
func HasRandomPart(text string) bool {
	wordBytes, alnumBytes := shape.CountWordBytes(text)
	return (alnumBytes-wordBytes >= 5 || lex.Alnums.FindLongestRun(text) >= 20) && !shape.IsSnakeCaseIdentifier(text)
}

// isTokenStart reports whether a token can start at offset. A distinctive prefix may follow anything
// except a word. Other prefixes need a boundary, which a color code is and the inside of base64 is not.
func (f *tokenFinder) isTokenStart(text string, offset int) bool {
	previous := lex.GetByte(text, offset-1)
	switch {
	case previous == 'm' && lex.GetByte(text, colorCodeBytes.SkipBack(text, offset-1, 16)-1) == '[':
		return true
	case lex.Alnums[previous]:
		return f.position == distinctive && !isWordSuffix(text, offset)
	case f.position == distinctive || !lex.IsOneOf(previous, "+/") || !lex.Alnums.MatchesAll(lex.Peek(text, offset, 5)):
		return true
	}
	const minBlobBytes = 64
	blobStart := lex.Base64Bytes.SkipBack(text, offset, minBlobBytes)
	return offset-blobStart < minBlobBytes || shape.IsNaturalLanguage(text[blobStart:offset])
}

// isWordSuffix reports whether the prefix at offset is the end of a longer word, as "ion_" is in "session_".
func isWordSuffix(text string, offset int) bool {
	isShort := lex.Letters.SkipUpTo(text, offset, 8)-offset <= 4
	return isShort && shape.IsPronounceable(lex.Peek(text, offset-1, 4)) || shape.LooksRandom(text[lex.TokenBytes.SkipBack(text, offset, 32):offset])
}

func (f *tokenFinder) maskMatches(findings *finding.List, id finding.RuleID, text string, window lex.Range) {
	compiled := f.getRegexp()
	group := 2 * max(0, compiled.SubexpIndex("secret"))
	for _, match := range compiled.FindAllStringSubmatchIndex(window.Slice(text), -1) {
		start := window.Start + match[group]
		end := window.Start + match[group+1]
		// A short match that continues is the start of something else, such as a hash.
		continues := f.position != distinctive && end-start < maxSampleBytes/2 && lex.Alnums[lex.GetByte(text, end)]
		isDelimited := !continues && (f.position == inside || f.isTokenStart(text, start))
		if isDelimited && f.isPlausibleToken(text[start:end]) && !isInsideBlob(text, start, end) {
			findings.MaskSecret(text, start, lex.TokenBytes.Skip(text, end), id)
		}
	}
}

// isInsideBlob reports whether alphanumeric text continues on both sides of text[start:end].
func isInsideBlob(text string, start, end int) bool {
	return start-lex.Base64Bytes.SkipBack(text, start, 8) == 8 && lex.Base64Bytes.SkipUpTo(text, end, 8)-end == 8 &&
		lex.Base64Bytes.MatchesAll(text[start:end]) && lex.Alnums[text[start-1]]
}

// isPlausibleToken requires one bit less than the usual entropy, because some random tokens fall below that.
func (f *tokenFinder) isPlausibleToken(token string) bool {
	return shape.ComputeEntropy(token) >= max(f.entropy-1, 2) && HasRandomPart(token) && !shape.IsPlaceholder(token)
}

// maskLooseMatches masks each of the format's prefixes in window that random text follows.
func (f *tokenFinder) maskLooseMatches(findings *finding.List, id finding.RuleID, text string, window lex.Range) {
	for prefix := range strings.FieldsSeq(f.anchors) {
		for start := window.Start; start < window.End; start++ {
			hasPrefix := text[start]|0x20 == prefix[0]|0x20 && strings.EqualFold(lex.Peek(text, start, len(prefix)), prefix)
			if !hasPrefix || lex.Alnums[lex.GetByte(text, start-1)] {
				continue
			}
			bodyStart := start + len(prefix)
			end := looseBodyBytes.SkipUpTo(text, bodyStart, maxSampleBytes)
			if end-bodyStart >= minLooseBodyBytes && shape.LooksRandom(text[start:end]) && !shape.IsNaturalLanguage(text[bodyStart:end]) {
				end = looseBodyBytes.Skip(text, end)
				findings.MaskSecret(text, start, end, id)
			}
			start = end
		}
	}
}
