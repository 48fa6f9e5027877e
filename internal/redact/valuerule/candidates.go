package valuerule

import (
	"math/bits"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/normalize"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
	"github.com/otelcolmcp/otelcol-mcp/internal/swar"
)

const (
	minCandidateBytes = 4
	// minPassphraseBytes is the length of the shortest value of letters only that is a candidate in any position.
	minPassphraseBytes = 12
	// maxWordBytes bounds the search for the start of the word at the beginning of a window.
	maxWordBytes = 256
)

// byteClass is a set of the classes of bytes in a word.
type byteClass uint8

const (
	lowerClass byteClass = 1 << iota
	upperClass
	digitClass
	symbolClass
	// joinerClass bytes join the parts of one value.
	joinerClass
	// delimiterClass bytes separate values, but also occur in generated passwords.
	delimiterClass
)

// byteClasses is 0 for the bytes that end a word. Of the non-ASCII bytes, the Latin letters continue it.
var byteClasses = func() (classes [256]byteClass) {
	for members, class := range map[string]byteClass{
		lex.LowerChars + "\xc3\xc4\xc5": lowerClass,
		lex.UpperChars:                  upperClass,
		lex.DigitChars:                  digitClass,
		"!@#$%^&*+?~":                   symbolClass,
		"-_./":                          joinerClass,
		`()[]{}<>,;:=|\`:                delimiterClass,
	} {
		for i := range len(members) {
			classes[members[i]] = class
		}
	}
	return classes
}()

// MayContainSecret reports whether a short text can contain a secret that needs no keyword: a
// password with a symbol next to a digit, or a key after a separator or a quote.
func MayContainSecret(text string) bool {
	if len(text) > MaxKeywordFreeBytes {
		return false
	}
	for offset := policySymbols.FindMember(text, 0); offset < len(text); offset = policySymbols.FindMember(text, offset+1) {
		if lex.Digits[lex.GetByte(text, offset-1)] || lex.Digits[lex.GetByte(text, offset+1)] {
			return true
		}
	}
	return HasLongValue(text)
}

var (
	policySymbols = lex.NewSet("!@#$*").Vectorize()
	valueLeads    = lex.NewSet(`:="'`)
	tokenBytes    = lex.TokenBytes.Vectorize()
)

// HasLongValue reports whether a long alphanumeric run directly follows a separator or a quote in text.
func HasLongValue(text string) bool {
	const runBytes = 16
	for block := 1; block+runBytes <= len(text); block += swar.BlockBytes - runBytes {
		runs := swar.FindRunsOf16(tokenBytes.MatchBlock(text, block))
		for starts := runs &^ (runs << 1); starts != 0; starts &= starts - 1 {
			offset := block + bits.TrailingZeros64(starts)
			if valueLeads[text[offset-1]] && lex.Lowers.CountIn(text[offset:offset+runBytes]) < runBytes-3 {
				return true
			}
		}
	}
	return false
}

// readWord returns the end of the word at start and the classes of its bytes. The word ends at a byte of stopClass.
func readWord(text string, start int, stopClass byteClass) (end int, classes byteClass) {
	for end = start; end < len(text); end++ {
		class := byteClasses[text[end]]
		if class&^stopClass == 0 {
			isLatinContinuation := text[end]&0xc0 == 0x80 && end > start && text[end-1] >= 0xc3
			if !isLatinContinuation {
				break
			}
		}
		classes |= class &^ stopClass
	}
	return end, classes
}

// scanWindow evaluates the candidates that start in window and end before limit. It returns how far it has read.
func (s *Scanner) scanWindow(window lex.Range, limit int) int {
	text := s.text[:limit]
	offset := window.Start
	for offset < window.End {
		if byteClasses[text[offset]] == 0 {
			offset++
			continue
		}
		end, classes := readWord(text, offset, 0)
		word := lex.NewRange(offset, end)
		isLowerCase := classes&^(delimiterClass|joinerClass) == lowerClass
		switch {
		case s.topic == keyword.PasswordTopic && isLowerCase && lex.GetByte(text, end) == ' ':
			end = max(end, s.scanPhrase(text, word))
			if end == word.End {
				s.scanWord(text, word, classes)
			}
		case word.Len() >= minCandidateBytes:
			s.scanWord(text, word, classes)
		}
		offset = end
	}
	return offset
}

// mayBeCandidate excludes most words of prose and source code by their length and byte classes.
func (s *Scanner) mayBeCandidate(r lex.Range, classes byteClass) bool {
	const minGeneratedBytes = 8
	acceptsHumanChoice := s.topic != keyword.NoTopic && s.topic != keyword.KeyTopic
	switch {
	case r.Len() < minCandidateBytes:
		return false
	case classes&digitClass != 0:
		return r.Len() >= minGeneratedBytes || r.Len() >= 6 && acceptsHumanChoice || s.topic == keyword.PasswordTopic
	case s.topic == keyword.PasswordTopic:
		return r.Len() >= minPassphraseBytes || classes&symbolClass != 0 || classes&upperClass == 0 && s.endsValue(r.End)
	case r.Len() < minPassphraseBytes:
		return false
	}
	isMixedCase := classes&upperClass != 0 && classes&lowerClass != 0
	isLowerCasePhrase := classes&upperClass == 0 && classes&joinerClass != 0 && strings.Count(r.Slice(s.text), "-") >= 2
	return isMixedCase && hasRandomCase(r.Slice(s.text)) || s.topic != keyword.NoTopic && (isLowerCasePhrase || s.endsValue(r.End))
}

func hasRandomCase(value string) bool { return 4*lex.Uppers.CountIn(value) > len(value) }

// endsValue reports whether a quote, the end of a table cell or the end of the line is at offset.
func (s *Scanner) endsValue(offset int) bool {
	next := lex.Blanks.SkipUpTo(s.text, offset, lex.MaxLookBack)
	return lex.Quotes[lex.GetByte(s.text, offset)] || lex.IsOneOf(lex.GetByte(s.text, next), "|\r\n\x00") || lex.Peek(s.text, offset, 2) == "</"
}

// scanWord evaluates the values in a word, which contains no blank and no quote.
func (s *Scanner) scanWord(text string, word lex.Range, classes byteClass) {
	if !s.mayBeCandidate(word, classes) || strings.HasPrefix(word.Slice(text), "arn:") || classes&symbolClass != 0 && isPercentEncoded(word.Slice(text)) {
		return
	}
	const generatedClasses = delimiterClass | upperClass | symbolClass
	if classes&generatedClasses == generatedClasses && s.scanGeneratedPassword(word) {
		return
	}
	for start := word.Start; start < word.End; {
		if byteClasses[text[start]]&^delimiterClass == 0 || text[start] == '&' {
			start = s.skipDelimiter(text, start)
			continue
		}
		end, fieldClasses := readWord(text[:word.End], start, delimiterClass)
		if end-start < minCandidateBytes {
			start = max(end, start+1)
			continue
		}
		field := trimField(text, lex.NewRange(start, end))
		if !s.isShortOperand(field) && s.mayBeCandidate(field, fieldClasses) {
			s.scanField(field)
		}
		start = max(field.End, start+1)
	}
}

// isShortOperand reports whether field is a call, a numeric constant or a short name inside an expression.
func (s *Scanner) isShortOperand(field lex.Range) bool {
	value := field.Slice(s.text)
	next := lex.GetByte(s.text, field.End)
	if next == '(' || strings.HasPrefix(value, "0x") && len(value) < len("0x")+20 && lex.HexDigits[lex.GetByte(value, 2)] {
		return true
	}
	isInExpression := lex.IsOneOf(next, ")[],;{:") || strings.ContainsAny(value, "._") && !s.endsValue(field.End)
	return s.topic < keyword.PasswordTopic && len(value) < shape.MinRandomBytes && isInExpression && !strings.ContainsAny(value, "!@#$")
}

// isPercentEncoded reports whether word is better evaluated after decoding.
func isPercentEncoded(word string) bool {
	return strings.Contains(word, "%") && lex.HasAnySubstring(word, "%20", "%25", "%3A", "%3D", "%2F", "%0A", "%22", "%2C", "%2B", "%40", "%5B")
}

func (s *Scanner) skipDelimiter(text string, offset int) int {
	if markerEnd := s.findings.FindMarkerEnd(text, offset); markerEnd > offset {
		s.lastMaskedEnd = markerEnd
		return markerEnd
	}
	return offset + max(1, normalize.MeasureEscape(text[offset:]))
}

// trimField removes emphasis, sentence punctuation and the name of a following parameter, and adds base64 padding.
func trimField(text string, field lex.Range) lex.Range {
	value := field.Slice(text)
	if lex.IsOneOf(lex.GetByte(text, field.End), "=;") {
		nameStart := lex.WordBytes.SkipBack(value, len(value), 32)
		if nameStart > 1 && nameStart < len(value) && lex.IsOneOf(value[nameStart-1], "&?#") {
			value = value[:nameStart-1]
			field.End = field.Start + len(value)
		}
	}
	paddingEnd := lex.SkipPrefix(text, lex.SkipPrefix(text, field.End, "="), "=")
	isAttributeName := lex.Quotes[lex.GetByte(text, paddingEnd)] && lex.Alnums[lex.GetByte(text, paddingEnd+1)] && lex.GetByte(text, field.Start-1) == ' '
	if len(value) >= minPassphraseBytes-2 && byteClasses[lex.GetByte(text, paddingEnd)]&(lowerClass|upperClass|digitClass) == 0 && !isAttributeName {
		field.End = paddingEnd
	}
	if !strings.HasSuffix(value, "...") {
		field.End -= len(value) - len(strings.TrimRight(value, "."))
	}
	for _, emphasis := range [...]string{"**", "__", "*", "_"} {
		if field.Len() > 2*len(emphasis) && strings.HasPrefix(value, emphasis) && strings.HasSuffix(field.Slice(text), emphasis) {
			return lex.NewRange(field.Start+len(emphasis), field.End-len(emphasis))
		}
	}
	if strings.HasSuffix(value, ".**") {
		field.End -= len(".**")
	}
	return field
}

// scanGeneratedPassword evaluates a word, after any "name=", as one password whose delimiters are not syntax.
func (s *Scanner) scanGeneratedPassword(word lex.Range) bool {
	const maxPasswordBytes = 64
	nameEnd := lex.NameBytes.Skip(s.text[:word.End], word.Start)
	if lex.IsOneOf(lex.GetByte(s.text, nameEnd), "=:") && s.isName(s.text[word.Start:nameEnd]) {
		word.Start = min(nameEnd+1, word.End)
	}
	value := word.Slice(s.text)
	if len(value) > maxPasswordBytes || !strings.ContainsAny(value, "!@#$%^&*?~") || !shape.IsGeneratedPassword(value) {
		return false
	}
	if lex.HasAnySubstring(value, lex.MarkerPrefix, `\n`, `\u`, "://", "&&", "==", "&quot", "&#x", "->", "::", "<", "]{", "](#", `\x`) {
		return false
	}
	// If one field is most of the word, the delimiters are around the password and not inside it.
	for start := word.Start; start < word.End; start++ {
		end, _ := readWord(s.text[:word.End], start, delimiterClass)
		if end-start >= 8 && (end == word.End || !lex.Alnums[lex.GetByte(s.text, end+1)]) && start-word.Start <= 2 {
			return false
		}
		start = end
	}
	if shape.HasCommonWord(value) {
		return false
	}
	word.End = word.Start + len(strings.TrimRight(value, ",;."))
	return s.evaluate(candidate{Range: word, kind: shape.Password})
}

func (s *Scanner) isName(word string) bool {
	return shape.IsNaturalLanguage(word) || s.names.Classify(word).Label > keyword.UnrelatedLabel
}

// scanField evaluates a value without delimiters or, if it is a path or an address, its segments.
func (s *Scanner) scanField(field lex.Range) {
	if s.isInsideSpan(field) {
		return
	}
	value := field.Slice(s.text)
	if !isSegmented(value) {
		s.evaluate(candidate{Range: field, kind: shape.Classify(value)})
		return
	}
	isPath := strings.Count(value, "/") > 1 || value[0] == '/' || strings.Contains(value, ".")
	for start := field.Start; start < field.End; {
		size := strings.IndexByte(s.text[start:field.End], '/')
		if size < 0 {
			size = field.End - start
		}
		segment := lex.NewRange(start, start+size)
		isInPath := isPath
		isLogin := false
		if user, host, hasHost := strings.CutLast(segment.Slice(s.text), "@"); hasHost && (host == "" || isAddress(segment.Slice(s.text))) {
			segment.End = start + len(user)
			isInPath = start == field.Start || strings.Count(s.text[field.Start:start], "/") > 1 // not user/password@host
			isUserPassword := lex.GetByte(s.text, start-1) == ':' && len(user) >= 8 && (shape.MeetsPasswordPolicy(user) || shape.HasPasswordLayout(user))
			isInPath = isInPath && !isUserPassword
			isLogin = !isInPath && !isRevision(host)
		}
		if value := segment.Slice(s.text); len(value) >= 8 && (isLogin || lex.Digits.CountIn(value) > 0 || hasRandomCase(value)) {
			if kind := shape.Classify(value); !kind.IsHumanChosen() || isLogin || !isInPath && lex.IsUpper(value[0]) {
				s.evaluate(candidate{Range: segment, kind: kind, isPathSegment: isInPath})
			}
		}
		start += size + 1
	}
}

func isSegmented(value string) bool {
	if !strings.Contains(value, "/") {
		return isAddress(value)
	}
	if strings.Contains(value, "@/") || shape.HasCommonSegment(value) {
		return true
	}
	return !shape.IsGeneratedPassword(value) && (strings.Contains(value, ".") || !shape.LooksRandom(value))
}

// isAddress reports whether value is an email address, user@host, package@version or object@hash.
func isAddress(value string) bool {
	user, host, hasAtSign := strings.CutLast(value, "@")
	if !hasAtSign || len(host) < 2 || !lex.NameBytes.MatchesAll(host) {
		return false
	}
	isHostName := len(user) >= 3 && lex.Lowers.SkipUpTo(host, 0, 2) == 2 && lex.Uppers.CountIn(value) == 0 && lex.Digits.CountIn(user) == 0
	return strings.Contains(host, ".") || isHostName || isRevision(host)
}

// isRevision reports whether name, after an at sign, is a version, a hash or a branch.
func isRevision(name string) bool {
	isVersion := lex.MatchesLayout(name, "v0") && (len(name) <= 3 || strings.Contains(name, "."))
	isHash := len(name) >= 6 && lex.HexDigits.MatchesAll(name) && lex.Lowers.CountIn(name) > 0
	return isVersion || isHash || name == "main" || name == "master" || name == "latest"
}

// scanPhrase evaluates the lower-case words from the end of word on as one passphrase, and returns
// their end if they are one.
func (s *Scanner) scanPhrase(text string, word lex.Range) int {
	const minWordCount, maxWordCount = 3, 24
	start := lex.Lowers.SkipBack(text, word.End, word.Len())
	if start == word.End || lex.IsOneOf(lex.GetByte(text, start-1), "-_./") || !s.startsValue(start) {
		return 0
	}
	end := start
	wordCount := 0
	for next := start; wordCount < maxWordCount; next = end + 1 {
		wordEnd := lex.Lowers.Skip(text, next)
		continues := byteClasses[lex.GetByte(text, wordEnd)]&^delimiterClass != 0 && !lex.IsOneOf(lex.GetByte(text, wordEnd), ".!?")
		if wordEnd-next < 3 || continues || shape.StopWords[text[next:wordEnd]] {
			break
		}
		end = wordEnd
		wordCount++
		if lex.GetByte(text, end) != ' ' {
			break
		}
	}
	phrase := lex.NewRange(start, end)
	if wordCount < minWordCount || !shape.IsSpacedPassphrase(phrase.Slice(text)) || !s.evaluate(candidate{Range: phrase, kind: shape.Passphrase}) {
		return 0
	}
	return end
}

// startsValue reports whether offset follows punctuation, a linking word, a keyword or the start of a line.
func (s *Scanner) startsValue(offset int) bool {
	previousEnd := lex.Blanks.SkipBack(s.text, offset, lex.MaxLookBack)
	if c := lex.GetByte(s.text, previousEnd-1); !lex.Letters[c] || offset-previousEnd > 1 {
		return !lex.IsOneOf(c, ";,./*")
	}
	previous := s.text[lex.Letters.SkipBack(s.text, previousEnd, 16):previousEnd]
	return linkingWords.Contains(previous) && !strings.EqualFold(previous, "the") || shape.HasCredentialStem(previous)
}
