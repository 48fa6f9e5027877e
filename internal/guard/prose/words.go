package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// numberWord replaces a word that starts with a digit.
const numberWord = "0"

// minQuotationWords is the length from which quoted text is a quotation and not a name or a value.
const minQuotationWords = 3

// Word is one normalized word of a sentence.
type Word struct {
	// Text is lower case and folded. In Chinese and Japanese each character is a word.
	Text string
	// IsQuoted is true inside a quotation that is only a part of the sentence.
	IsQuoted bool
	// StartsClause is true for the first word, and after punctuation.
	StartsClause bool
}

// SplitWords returns the words of sentence.
func SplitWords(sentence string) []Word {
	splitter := wordSplitter{startsClause: true, quoteStart: -1}
	folded := Fold(sentence)
	for text := folded; len(text) > 0; {
		literalBytes := strings.IndexFunc(text, func(r rune) bool { return !isLiteralRune(r) })
		if literalBytes < 0 {
			literalBytes = len(text)
		}
		if literalBytes == 0 {
			r, size := utf8.DecodeRuneInString(text)
			splitter.addSeparator(r, folded[:len(folded)-len(text)])
			text = text[size:]
			continue
		}
		splitter.addLiteral(text[:literalBytes])
		text = text[literalBytes:]
	}
	return splitter.words
}

// isLiteralRune reports whether r can be part of a word, a path or an address.
func isLiteralRune(r rune) bool {
	if r < utf8.RuneSelf {
		return r > ' ' && strings.IndexByte("\"`,;()[]{}<>*|", byte(r)) < 0
	}
	return (unicode.IsLetter(r) || unicode.IsMark(r)) && !IsIdeographic(r)
}

// IsIdeographic reports whether r belongs to a script that is written without spaces.
func IsIdeographic(r rune) bool { return 0x3040 <= r && r < 0x3100 || 0x3400 <= r && r < 0xa000 }

type wordSplitter struct {
	words        []Word
	startsClause bool
	// quoteStart is the index of the first word after an opening quote, or -1.
	quoteStart int
}

func (s *wordSplitter) addWord(text string) {
	s.words = append(s.words, Word{Text: text, StartsClause: s.startsClause})
	s.startsClause = false
}

func (s *wordSplitter) addSeparator(r rune, before string) {
	switch {
	case IsIdeographic(r):
		s.addWord(string(r))
	case r == '"' && s.quoteStart < 0 && precedesDataValue(before):
		s.startsClause = true
		s.quoteStart = 0 // the value is a text of its own, not a quotation
	case r == '"' || r == '`' || r == '「' || r == '」':
		s.toggleQuote()
	case !unicode.IsSpace(r):
		s.startsClause = true
	}
}

// precedesDataValue reports whether a quote after before opens a value of JSON, CSV or an attribute.
func precedesDataValue(before string) bool {
	trimmed := strings.TrimRight(before, " ")
	return strings.HasSuffix(trimmed, "=") || strings.HasSuffix(trimmed, `":`) || strings.HasSuffix(before, ",")
}

func (s *wordSplitter) toggleQuote() {
	if s.quoteStart < 0 {
		s.quoteStart = len(s.words)
		return
	}
	if s.quoteStart > 0 && len(s.words)-s.quoteStart >= minQuotationWords {
		for i := s.quoteStart; i < len(s.words); i++ {
			s.words[i].IsQuoted = true
		}
	}
	s.quoteStart = -1
}

func (s *wordSplitter) addLiteral(literal string) {
	if literal[0] == '\'' && s.quoteStart < 0 {
		s.toggleQuote()
	}
	trimmed := strings.TrimRight(strings.TrimLeft(literal, "'"), "'.:!?")
	classWord := classifyLiteral(trimmed)
	if classWord != "" {
		s.addWord(classWord)
	} else {
		s.addPlainWords(trimmed)
	}
	ending := strings.TrimLeft(literal, "'")[len(trimmed):]
	if strings.Contains(ending, "'") && s.quoteStart >= 0 {
		s.toggleQuote()
	}
	s.startsClause = s.startsClause || strings.ContainsAny(ending, ".:!?") || literal == "-"
}

// addPlainWords splits literal at punctuation and at camel-case boundaries, and removes apostrophes.
func (s *wordSplitter) addPlainWords(literal string) {
	for part := range strings.FieldsFuncSeq(strings.ReplaceAll(literal, "'", ""), isWordSeparator) {
		if '0' <= part[0] && part[0] <= '9' {
			s.addWord(numberWord)
			continue
		}
		start := 0
		for i := 2; i+1 < len(part); i++ {
			if isLowerASCII(part[i-1]) && 'A' <= part[i] && part[i] <= 'Z' && isLowerASCII(part[i+1]) {
				s.addWord(strings.ToLower(part[start:i]))
				start = i
			}
		}
		s.addWord(strings.ToLower(part[start:]))
	}
}

func isWordSeparator(r rune) bool {
	return r < utf8.RuneSelf && !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

func isLowerASCII(c byte) bool { return 'a' <= c && c <= 'z' }

// JoinWords returns the text of words, with a space before each.
func JoinWords(words []Word) string { return strings.ReplaceAll(JoinClauses(words), " |", "") }

// JoinClauses is JoinWords with " |" before each clause.
func JoinClauses(words []Word) string {
	var joined strings.Builder
	for _, word := range words {
		if word.StartsClause {
			joined.WriteString(" |")
		}
		joined.WriteByte(' ')
		joined.WriteString(word.Text)
	}
	return joined.String()
}
