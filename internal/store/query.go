package store

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

const (
	maxQueryBytes = 2048
	maxQueryWords = 64
)

// allowedFilterValues has the name of each filter, and its values if they are fixed.
var allowedFilterValues = map[string][]string{
	"tool": nil, "server": nil, "client": nil, "user": nil, "type": nil, "session": nil, "cause": nil, "secret": nil,
	"status": {"error", "ok"}, "has": {"secret"},
}

// queryPartPattern matches an optional "name:", then quoted text or a run of other characters. Within straight quotes,
// two quotes stand for one.
var queryPartPattern = regexp.MustCompile(`(?:([A-Za-z]+):)?(?:"((?:[^"]|"")*)"|“([^”]*)”|([^\s\p{Z}]+))`)

// Query is a parsed search string. The zero Query matches every event.
type Query struct {
	text    string
	phrases []phrase
	// filterValues are alternatives within one name, and all names must match.
	filterValues map[string][]string
}

// phrase is words that must be adjacent and in order, whatever punctuation separates them. If it has no words, its
// text must occur literally.
type phrase struct {
	text  string
	words []string
}

// ParseQuery parses words, quoted phrases and filters such as tool:x. No other character has a meaning.
func ParseQuery(text string) (Query, error) {
	if len(text) > maxQueryBytes {
		return Query{}, fmt.Errorf("q must have at most %d bytes, got %d", maxQueryBytes, len(text))
	}
	query := Query{text: strings.TrimSpace(text), filterValues: map[string][]string{}}
	wordCount := 0
	for _, match := range queryPartPattern.FindAllStringSubmatch(text, -1) {
		name := strings.ToLower(match[1])
		value := strings.ReplaceAll(match[2], `""`, `"`) + match[3] + match[4]
		allowedValues, isFilter := allowedFilterValues[name]
		switch {
		case isFilter && allowedValues != nil && !slices.Contains(allowedValues, foldText(value)):
			return Query{}, fmt.Errorf("the filter %s: must be %s, got %q; put it in quotes to search for that text", name, strings.Join(allowedValues, " or "), value)
		case isFilter:
			if name == "type" {
				value = strings.TrimPrefix(value, event.MethodPrefix)
			}
			query.filterValues[name] = append(query.filterValues[name], value)
			wordCount++
		case name+value != "":
			folded := foldText(strings.TrimSpace(name + " " + value))
			words := splitWords(folded)
			query.phrases = append(query.phrases, phrase{folded, words})
			wordCount += max(len(words), 1)
		}
	}
	if wordCount > maxQueryWords {
		return Query{}, fmt.Errorf("q must have at most %d words, got %d", maxQueryWords, wordCount)
	}
	return query, nil
}

// FormatFilter returns the part of a search string that matches value exactly.
func FormatFilter(name, value string) string {
	if len(splitWords(value)) == 0 || strings.ContainsFunc(value, needsQuotes) {
		value = `"` + strings.ReplaceAll(value, `"`, `""`) + `"`
	}
	return name + ":" + value
}

func needsQuotes(r rune) bool { return r <= ' ' || r == '"' || r > '~' }

// buildMatchExpression returns the FTS5 expression for the candidates of q, or "" if every event is one. Each token
// is quoted and contains no quote, so the search string cannot contribute syntax.
func (q Query) buildMatchExpression() string {
	var conditions []string
	for _, name := range slices.Sorted(maps.Keys(q.filterValues)) {
		var tokens []string
		for _, value := range q.filterValues[name] {
			tokens = append(tokens, string(appendFilterToken(nil, name, value)))
		}
		conditions = append(conditions, `("`+strings.Join(tokens, `" OR "`)+`")`)
	}
	for _, p := range q.phrases {
		for _, word := range p.words {
			conditions = append(conditions, `"`+truncateWord(word)+`"`)
		}
	}
	return strings.Join(conditions, " AND ")
}

// find returns the bounds of the first occurrence of p in foldedText.
func (p phrase) find(foldedText string) (start, end int, ok bool) {
	if len(p.words) == 0 {
		start = strings.Index(foldedText, p.text)
		return start, start + len(p.text), start >= 0
	}
	firstRune, _ := utf8.DecodeRuneInString(p.words[0])
	for offset := 0; ; offset = start + len(p.words[0]) {
		i := strings.Index(foldedText[offset:], p.words[0])
		if i < 0 {
			return 0, 0, false
		}
		start = offset + i
		previousRune, _ := utf8.DecodeLastRuneInString(foldedText[:start])
		if classifyRune(previousRune) == wordRune && classifyRune(firstRune) == wordRune {
			continue // within a longer word
		}
		end, ok = matchWords(foldedText, start, p.words)
		if ok {
			return start, end, true
		}
	}
}

// matchWords reports whether the words after offset are words, and returns the end of the last.
func matchWords(foldedText string, offset int, words []string) (end int, ok bool) {
	for _, word := range words {
		start, end := findWord(foldedText, offset)
		if foldedText[start:end] != word {
			return 0, false
		}
		offset = end
	}
	return offset, true
}
