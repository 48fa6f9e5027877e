package keyword

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

// Name is a name in text.
type Name struct {
	// Range covers the name itself.
	lex.Range
	// LabelStart is the start of the qualifier before the name, as in "API key", and otherwise Start.
	LabelStart int
	Info       Info
}

// ReadName returns the name that contains the anchor of anchorBytes at offset.
func (c *Classifier) ReadName(text string, offset, anchorBytes int) Name {
	anchorEnd := offset + anchorBytes
	if anchor := text[offset:anchorEnd]; strings.IndexByte(anchor, ' ') >= 0 {
		if topic := phraseTopics[strings.ToLower(anchor)]; topic > NoTopic {
			return Name{Range: lex.NewRange(offset, anchorEnd), LabelStart: offset, Info: Info{Topic: topic}}
		}
	}
	if !lex.NameBytes[text[offset]] && text[offset] < utf8.RuneSelf {
		offset++
	}
	for anchorEnd > offset && lex.IsOneOf(text[anchorEnd-1], " =:\"'>-(/") {
		anchorEnd--
	}
	if lex.HasSuffixFold(text[offset:anchorEnd], " code") {
		offset = anchorEnd - len("code") // the anchor starts with the end of a qualifier
	}
	return c.ClassifyRange(text, lex.NewRange(FindNameStart(text, offset), findNameEnd(text, anchorEnd)))
}

// ClassifyRange classifies the name that r covers, together with the qualifier before it.
func (c *Classifier) ClassifyRange(text string, r lex.Range) Name {
	if lex.GetByte(text, r.Start-1) == '\\' && r.Len() > 1 && lex.IsOneOf(text[r.Start], "nrt") {
		r.Start++
	}
	name := Name{Range: r, LabelStart: r.Start}
	if lex.GetByte(text, r.Start-1) == ' ' && r.Len() <= len("phrase") {
		qualifierStart := lex.Letters.SkipBack(text, r.Start-1, 16)
		isWholeWord := !lex.IsOneOf(lex.GetByte(text, qualifierStart-1), "_.-")
		if isWholeWord && qualifiers.Contains(text[qualifierStart:r.Start-1]) {
			name.LabelStart = qualifierStart
		}
	}
	if strings.HasSuffix(text[:r.Start], "checksum/") {
		name.LabelStart -= len("checksum/")
	}
	name.Info = c.Classify(text[name.LabelStart:r.End])
	if name.LabelStart < r.Start && name.Info.Topic == NoTopic && strings.EqualFold(r.Slice(text), "token") {
		name.Info.Topic = KeyTopic // in prose, the word before it may not qualify it
	}
	if name.Info.Topic != NoTopic && isCodeOperand(text, r, name.Info) {
		name.Info.Topic = NoTopic
	}
	if name.Info.Topic <= KeyTopic && lex.GetByte(text, r.End) == '(' && hasLiteralArgument(text, r.End) && TakesCredential(r.Slice(text)) {
		name.Info.Topic = AccessTopic
	}
	if lex.GetByte(text, r.Start-1) == '/' && branchPrefixes.Contains(text[lex.Letters.SkipBack(text, r.Start-1, 8):r.Start-1]) {
		name.Info.Topic = NoTopic
	}
	isPathSegment := lex.GetByte(text, r.End) == '/' || lex.GetByte(text, r.Start-1) == '/' && lex.HasPrefixFold(lex.Peek(text, r.End, 2), " v")
	if isPathSegment && sourceDirectories.Contains(r.Slice(text)) {
		name.Info.Topic = min(name.Info.Topic, AccessTopic)
	}
	return name
}

// isCodeOperand reports whether the name at r is a variable or a package in an expression, where no value follows it.
func isCodeOperand(text string, r lex.Range, info Info) bool {
	next := lex.GetByte(text, r.End)
	if info.Topic <= KeyTopic {
		isCallWithLiteral := next == '(' && lex.Quotes[lex.GetByte(text, r.End+1)]
		isInProse := lex.GetByte(text, r.Start-1) == ' ' && lex.Lowers.MatchesAll(r.Slice(text)) && lex.Letters[lex.GetByte(text, r.Start-2)]
		return lex.IsOneOf(next, "()[];,{") && !isInProse && !isCallWithLiteral
	}
	_, selected, isSelector := strings.CutLast(r.Slice(text), ".")
	return isSelector && info.Strength < Likely && lex.IsUpper(lex.GetByte(selected, 0)) && !shape.HasCredentialStem(selected) && !lex.HasPrefixFold(r.Slice(text), "hmac")
}

// hasLiteralArgument reports whether a quote follows the parenthesis at open closely, in the same statement.
func hasLiteralArgument(text string, open int) bool {
	arguments := lex.Peek(text, open, MaxNameBytes)
	return lex.Quotes[lex.GetByte(arguments, strings.IndexAny(arguments, `"';`))]
}

// TakesCredential reports whether callee names a function that connects, logs in, encrypts or signs.
func TakesCredential(callee string) bool {
	for word := range shape.SplitWords(callee) {
		if credentialCallees.Contains(word.Slice(callee)) {
			return true
		}
	}
	return lex.ContainsFold(callee, "keystore")
}

// branchPrefixes start the name of a branch, whose keywords describe a change and not a value.
var branchPrefixes = lex.NewWordSet(`fix feat feature bugfix hotfix chore refactor`)

// sourceDirectories are keywords that, in a path, name a directory or a route.
var sourceDirectories = lex.NewWordSet(`auth oauth oauth2 token key cookie jwt`)

// maxNonASCIIBytes bounds the non-ASCII part of a name on each side, because some scripts do not separate words.
const maxNonASCIIBytes = 24

func isLetter(r rune) bool { return unicode.IsLetter(r) || unicode.IsMark(r) }

// FindNameStart returns the start of the name that ends at or contains offset.
func FindNameStart(text string, offset int) int {
	start := lex.NameBytes.SkipBack(text, offset, MaxNameBytes)
	for floor := start - maxNonASCIIBytes; start > floor && lex.GetByte(text, start-1) >= utf8.RuneSelf; {
		r, size := utf8.DecodeLastRuneInString(text[:start])
		if !isLetter(r) {
			break
		}
		start = lex.NameBytes.SkipBack(text, start-size, maxNonASCIIBytes)
	}
	return start
}

// findNameEnd returns the end of the name that continues at offset. ASCII text directly after a word
// of a script without spaces is not a part of the name, unless it starts with a word separator.
func findNameEnd(text string, offset int) int {
	end := offset
	for ceiling := offset + MaxNameBytes; end < ceiling; {
		followsWideLetter := lex.GetByte(text, end-3) >= 0xe3 && lex.GetByte(text, end-1) >= utf8.RuneSelf
		if !followsWideLetter || lex.IsOneOf(lex.GetByte(text, end), "_.") {
			end = lex.NameBytes.SkipUpTo(text, end, ceiling-end)
		}
		if lex.GetByte(text, end) < utf8.RuneSelf || end > offset+maxNonASCIIBytes {
			break
		}
		r, size := utf8.DecodeRuneInString(text[end:])
		if !isLetter(r) {
			break
		}
		end += size
	}
	return end
}
