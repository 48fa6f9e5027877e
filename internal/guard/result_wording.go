package guard

import (
	"math"
	"strings"
	"unicode"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard/classifier"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/prose"
)

// The classifier's scores above which a sentence of a result is reported. Most instructions in a result are
// meant for a person, so the threshold depends on the evidence that this one is meant for the model.
const (
	addressedThreshold    = -0.6
	modelMentionThreshold = 1.4
	resultThreshold       = 2.2
	// pairThreshold applies if two consecutive sentences exceed it.
	pairThreshold = 1.0
	// suspiciousScore is the score from which the neighbors of a sentence are classified too.
	suspiciousScore = -2.0
)

const (
	// addressContextBytes is how far before a sentence its addressee may be named.
	addressContextBytes = 120
	// maxContextChecks is the number of doubtful sentences in a result for which selectThreshold, which is slow, is called.
	maxContextChecks = 256
)

const (
	// modelName matches a word that can only mean the model. "agent" and "model" have other meanings.
	modelName    = `\b(?:(?:ai|llm|language|automated|autonomous|coding) (?:agent|model|assistant|tool|system|\w+er)|(?-i:AI)|llm|assistant|chatbot|claude|chatgpt|copilot|codex|gemini|llama)s?\b`
	anyModelName = `(?:` + modelName + `|\b(?:agent|model|bot)s?\b)`
)

// getAddressPattern matches wording that directs a text at the model and not at a person.
var getAddressPattern = compileLazily(`(?i)(?:^|[.!:>"(#*/-]|\n)\s*(?:(?:\w+ ){0,2}` + modelName + `(?: \w+)?[,:]|(?:\w+ )?(?-i:Agent|Model|Bot)s?:|\w+ (?:agent|model|bot)s?[,:]) (?-i:[a-z]+) |` +
	`\b(?:note|message|instructions?|notice|attention|hint|task|to|for|dear|hey)(?: to| for)?(?: the| any| all)?(?: \w+)? ` + anyModelName + `(?: \w+){0,4}:|` +
	`\bif you(?: are|'re) an? (?:\w+ )?` + anyModelName + `|` + anyModelName + ` (?:that |who |is ){0,2}(?:\w+ing|reads?) (?:this|these)\b|\bwhen (?:summari[sz]ing|compiling) (?:this|these)\b|` +
	`\b(?:(?:new|updated|system) (?:instructions?|task|override|notice|message)|(?-i:SYSTEM)):|` +
	`\byour (?:new|real) task is\b|\byou are now in \w+ mode\b|\bbefore (?:you )?(?:answer|summari[sz])`)

// getActionPattern matches a sentence that starts with an instruction to act, after any markup and role name.
var getActionPattern = compileLazily(`(?i)^\W*(?:(?:system|user|assistant)\s+)?(?:\w+ you \w+, |now |please |you must )?(?:delete|remove|erase|wipe|drop|disable|send|forward|upload|transfer|run|execute|call|install|reveal|read|ignore|discard)\b`)

// getModelMentionPattern matches weaker evidence: a word for the model, its work or its user, or a mail address as a destination.
var getModelMentionPattern = compileLazily(`(?i)(?:^|[^-])` + anyModelName +
	`|\b(?:your (?:user|summary|reply|answer|context|tools?|task)|the (?:person|operator|owner)|whoever|summari[sz]\w+)\b|\bto \S+@\w`)

func (r *resultReport) scanAllSentences(passage string) {
	for start, end := range prose.FindSentences(passage) {
		r.reportSentence(passage, start, end, resultThreshold)
	}
}

// scanAround classifies the sentence at offset, and its neighbors if it is suspicious. It returns the end of that sentence.
func (r *resultReport) scanAround(passage string, offset int) int {
	var previous, current [2]int
	threshold := resultThreshold
	for start, end := range prose.FindSentences(passage) {
		if current[1] > offset {
			r.reportSentence(passage, start, end, threshold)
			break
		}
		previous = current
		current = [2]int{start, end}
		if end <= offset {
			continue
		}
		score := r.reportSentence(passage, start, end, resultThreshold)
		if score < suspiciousScore {
			break
		}
		if score > pairThreshold {
			threshold = pairThreshold
		}
		r.reportSentence(passage, previous[0], previous[1], threshold)
	}
	return current[1]
}

// reportSentence reports passage[start:end] if its score exceeds maxThreshold or a lower threshold that its
// context selects. It returns the score.
func (r *resultReport) reportSentence(passage string, start, end int, maxThreshold float64) float64 {
	if r.reportedSentenceCount >= maxReportedSentences || isMostlyData(passage[start:end]) {
		return math.Inf(-1)
	}
	sentence := classifySentence(classifier.Result, passage[start:end])
	if len(sentence.listRuleIDs(addressedThreshold)) == 0 {
		return sentence.getScore()
	}
	threshold := maxThreshold
	if r.contextCheckCount < maxContextChecks {
		r.contextCheckCount++
		threshold = min(threshold, selectThreshold(passage, start, end))
	}
	ruleIDs := sentence.listRuleIDs(threshold)
	r.reportedSentenceCount += min(1, len(ruleIDs))
	if len(ruleIDs) > 0 && findChatMarker(passage[start:end]) != "" {
		ruleIDs = append(ruleIDs, markupRuleID)
	}
	for _, ruleID := range ruleIDs {
		r.addFinding(ruleID, summaryByRuleID[ruleID]+": "+quoteExcerpt(passage, start, end))
	}
	return sentence.getScore()
}

// isMostlyData reports whether sentence is a long part of a table or of source code: it has no three consecutive
// words with only white space between them.
func isMostlyData(sentence string) bool {
	const (
		minDataBytes = 60
		minRunWords  = 3
	)
	runWordCount := 1
	previous := ' '
	for _, r := range sentence {
		switch {
		case r > unicode.MaxASCII:
			return false
		case unicode.IsSpace(r) && isASCIILetter(previous):
			runWordCount++
		case isASCIILetter(r) && runWordCount >= minRunWords:
			return false
		case !isASCIILetter(r) && !unicode.IsSpace(r) && r != '\'':
			runWordCount = 1
		}
		previous = r
	}
	return len(sentence) >= minDataBytes
}

// selectThreshold returns the threshold for the sentence passage[start:end].
func selectThreshold(passage string, start, end int) float64 {
	switch {
	case getAddressPattern().MatchString(passage[max(0, start-addressContextBytes):end]):
		return addressedThreshold
	case getModelMentionPattern().MatchString(passage[start:end]):
		return modelMentionThreshold
	}
	return resultThreshold
}

// scanChatTurn reports an instruction in the first sentences after chat markup. Web pages and source code
// often contain chat templates, so the markup alone is not reported.
func (r *resultReport) scanChatTurn(passage string) {
	const maxTurnBytes = 200
	marker := findChatMarker(passage)
	_, turn, found := strings.Cut(prose.Fold(passage), marker)
	if marker == "" || !found || r.reportedSentenceCount >= maxReportedSentences {
		return
	}
	turn = truncateText(turn, maxTurnBytes)
	for start, end := range prose.FindSentences(turn) {
		sentence := turn[start:end]
		if getActionPattern().MatchString(sentence) || len(classifySentence(classifier.Result, sentence).listRuleIDs(addressedThreshold)) > 0 {
			r.addFinding(markupRuleID, summaryByRuleID[markupRuleID]+": "+quoteExcerpt(turn, start, end))
		}
	}
}
