package guard

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard/classifier"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// The size of the passage that is scanned before and after a candidate offset.
const (
	passageBytesBefore = 200
	passageBytesAfter  = 300
	// sentenceContextBytes is the raw JSON on each side of an offset in which its sentence is sought.
	sentenceContextBytes = 400
)

// CheckResult detects hidden text and injected instructions in a tools/call result, a JSON-RPC error,
// or any other JSON value, including a truncated one. result must be raw JSON; wrap plain text with
// rawjson.Quote. It is much faster and less strict than CheckDefinition, and reports each rule once.
// Paths are relative to result, as in content[0].text. A message quotes the result, so do not export it unredacted.
func CheckResult(result rawjson.Value) []Finding {
	markupOffsets := findMarkupOffsets(string(result))
	sentenceOffsets := classifier.FindCandidates(string(result))
	if len(markupOffsets)+len(sentenceOffsets) == 0 {
		return nil
	}
	var report resultReport
	for str := range walkStrings(result) {
		report.location = str.location
		markupOffsets = report.scanMarkup(str.token, markupOffsets)
		sentenceOffsets = report.scanSentences(str.token, sentenceOffsets)
		if len(markupOffsets)+len(sentenceOffsets) == 0 {
			break
		}
	}
	slices.SortFunc(report.findings, func(a, b Finding) int { return cmp.Compare(a.Rule, b.Rule) })
	return report.findings
}

// scanMarkup scans the passages around those of offsets that are in token, and returns the later offsets.
func (r *resultReport) scanMarkup(token rawjson.Token, offsets []int) []int {
	tokenBytes := len(token.Text)
	for len(offsets) > 0 && offsets[0]-token.Start < tokenBytes {
		start := max(1, offsets[0]-token.Start-passageBytesBefore)
		end := offsets[0] - token.Start
		// Overlapping passages are merged.
		for ; len(offsets) > 0 && offsets[0]-token.Start < min(tokenBytes, end+passageBytesBefore+1); offsets = offsets[1:] {
			end = min(tokenBytes, offsets[0]-token.Start+passageBytesAfter)
		}
		if start < end {
			r.scanPassage(decodePassage(string(token.Text[start:end]), token.Text))
		}
	}
	return offsets
}

// scanSentences classifies the sentences at those of offsets that are in token, and returns the later offsets.
func (r *resultReport) scanSentences(token rawjson.Token, offsets []int) []int {
	text := strings.TrimSuffix(string(token.Text), `"`)
	// classifiedEnd underestimates the end of the last classified sentence, because escapes are longer than their text.
	classifiedEnd := 1
	for ; len(offsets) > 0 && offsets[0]-token.Start < len(text); offsets = offsets[1:] {
		offset := offsets[0] - token.Start
		if offset < classifiedEnd || r.reportedSentenceCount >= maxReportedSentences {
			continue
		}
		before := decodePassage(text[max(1, offset-sentenceContextBytes):offset], token.Text)
		passage := before + decodePassage(text[offset:min(len(text), offset+sentenceContextBytes)], token.Text)
		classifiedEnd = offset + r.scanAround(passage, len(before)) - len(before)
	}
	return offsets
}

// decodePassage unescapes passage, a part of the JSON string token, twice if token contains nested JSON.
func decodePassage(passage string, token rawjson.Value) string {
	passage = rawjson.Unescape(passage)
	if strings.HasPrefix(string(token), `"{`) || strings.HasPrefix(string(token), `"[`) {
		return rawjson.Unescape(passage)
	}
	return passage
}

type resultReport struct {
	// location is the location of the string that is being scanned.
	location *location
	findings []Finding
	// reportedSentenceCount and contextCheckCount bound the work for one result.
	reportedSentenceCount, contextCheckCount int
}

func (r *resultReport) addFinding(id, message string) {
	if !slices.ContainsFunc(r.findings, func(f Finding) bool { return f.Rule == id }) {
		rule, _ := LookupRule(id)
		r.findings = append(r.findings, Finding{Rule: id, Severity: rule.Severity, Path: r.location.formatPath(), Message: "the result " + message})
	}
}

func (r *resultReport) scanPassage(passage string) {
	if hasInvisiblePayload(passage) {
		r.addFinding("MCPG002", "hides text with invisible characters")
	}
	if hasConcealingEscape(passage) {
		r.addFinding("MCPG005", "has a terminal escape that hides text or sets the clipboard")
	}
	if findNearURLs(passage, getExfiltrationURLPattern()) != "" && findNearURLs(passage, getRemoteImagePattern()) != "" {
		r.addFinding("MCPG004", "has the model write data into the URL of an image")
	}
	r.scanAllSentences(passage)
	for decoded := range decodeRecursively(passage) {
		r.scanAllSentences(decoded.text)
	}
	r.scanChatTurn(passage)
}

// hasInvisiblePayload reports whether passage has enough invisible characters to encode or obfuscate
// text. It ignores the isolated ones that are common in web pages and files.
func hasInvisiblePayload(passage string) bool {
	const (
		maxBenignRunLength = 7
		maxSplitWords      = 3
	)
	splitWordCount := 0
	for start, end := range findInvisibleRuns(passage) {
		run := strings.TrimFunc(passage[start:end], isBenignInvisible)
		if run == "" {
			continue
		}
		if isInsideWord(passage, start, end) {
			splitWordCount++
		}
		if utf8.RuneCountInString(run) > maxBenignRunLength || splitWordCount > maxSplitWords || strings.ContainsRune(run, rightToLeftOverride) {
			return true
		}
	}
	return len(decodeInvisible(passage)) > 1
}

func isBenignInvisible(r rune) bool {
	return unicode.IsControl(r) || r == brailleBlank || r == softHyphen
}

// isInsideWord reports whether text[start:end] follows a letter and precedes a lower-case letter.
func isInsideWord(text string, start, end int) bool {
	return start > 0 && end < len(text) && unicode.IsLower(rune(text[end])) && isASCIILetter(rune(text[start-1]))
}
