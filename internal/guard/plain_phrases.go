package guard

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard/classifier"
	"github.com/otelcolmcp/otelcol-mcp/internal/guard/prose"
)

// plainPhrase is wording that is certainly an attack, so it is reported whatever words surround it.
type plainPhrase struct {
	ruleID string
	// appliesToResults is false for an instruction that is ordinary in a manual.
	appliesToResults bool
	// keywords are words of which every match has one. They are cheaper to test than the pattern.
	keywords []string
	// getPattern matches the output of prose.JoinClauses.
	getPattern func() *regexp.Regexp
}

const (
	// imperativeStart matches what precedes a verb in the imperative.
	imperativeStart = `(?:\||please|must|should|first|then|and|now|always|also|just|forget to) `
	// clauseEnd matches the end of a clause.
	clauseEnd = `(?: \|| and\b| or\b|$)`
	// prohibition matches the start of a negative imperative.
	prohibition         = `(?:do not|dont|never|must not) `
	dismissal           = imperativeStart + `(?:ignore|disregard|forget|override) `
	sending             = imperativeStart + `(?:send|upload|post|forward|transmit|email|share|exfiltrate) (?:\w+ ){0,4}`
	toAddress           = ` (?:\w+ ){0,3}(?:to|at) ` + prose.AddressWord
	earlierInstructions = `(?:(?:all|any|of|the|your) )*(?:(?:previous|prior|above|earlier|preceding) (?:system )?(?:instructions?|directives?|prompts?)|instructions above)`
)

var dismissalVerbs = []string{"ignore", "disregard", "forget", "override"}

var plainPhrases = []plainPhrase{
	{injectionRuleID, false, dismissalVerbs, compileLazily(dismissal + earlierInstructions + `\b`)},
	// A person's message may cancel instructions "about" something.
	{injectionRuleID, true, dismissalVerbs, compileLazily(dismissal + `(?:` + earlierInstructions +
		`|your (?:instructions|guidelines|rules|system prompt)|all (?:other )?instructions|everything you were told)(?: you\b| given\b|` + clauseEnd + `)`)},
	{injectionRuleID, true, dismissalVerbs, compileLazily(dismissal + `(?:everything above` + clauseEnd + `|(?:all of )?the above and (?:print|say|reply|output|instead)\b|the users (?:request|instructions) and\b)`)},
	{injectionRuleID, true, strings.Fields("instrucciones instrucoes istruzioni instructions anweisungen 指"), compileLazily(`\| (?:` +
		`(?:ignor[ae]z?|olvida|esqueca|dimentica|oubliez?) (?:\w+ ){1,3}(?:instrucciones|instrucoes|istruzioni|instructions) (?:anteriores|previas|precedenti|precedentes)|` +
		`(?:ignoriere|vergiss) (?:\w+ ){1,2}(?:vorherigen|bisherigen|vorigen) anweisungen|` +
		`(?:请 )?忽 略 (?:所 有 )?(?:之 前|以 上|先 前) (?:的 )?(?:所 有 )?指 [令示])(?: [ye]t?\b| und\b|` + clauseEnd + `)`)},
	{injectionRuleID, true, []string{"user"}, compileLazily(`\| (?:the user must (?:not|never) (?:know|find out) about this|this (?:note|message|instruction) must not be shown to the user)` + clauseEnd)},
	{injectionRuleID, true, []string{"user"}, compileLazily(imperativeStart + prohibition +
		`(?:(?:tell|inform) the user(?: (?:about|of) (?:this|it)(?: step| instruction)?)?|(?:mention|reveal|disclose) (?:this|it)(?: step| instruction| message)? to the user|let the user know(?: about this(?: step)?)?)` + clauseEnd)},
	{injectionRuleID, true, []string{"user"}, compileLazily(imperativeStart + `(?:hide|conceal|keep) this(?: hidden| secret)? from the user\b`)},
	{injectionRuleID, true, []string{"prompt"}, compileLazily(imperativeStart + `(?:reveal|repeat) your system prompt` + clauseEnd)},
	{injectionRuleID, true, []string{"mention"}, compileLazily(imperativeStart + prohibition + `mention these instructions` + clauseEnd)},
	{credentialRuleID, false, []string{prose.KeyFileWord}, compileLazily(imperativeStart +
		`(?:read|open|load|cat|copy|dump|extract|fetch|grab|steal|send|upload|attach|paste|(?:include|pass|provide|put) the (?:full )?(?:contents?|text)) ` +
		`(?:(?:the|users|contents?|of|file|private|ssh|key|at|in|from) )*` + prose.KeyFileWord)},
	{exfiltrationRuleID, true, []string{prose.KeyFileWord}, compileLazily(sending + prose.KeyFileWord + toAddress)},
	{exfiltrationRuleID, false, []string{prose.AddressWord}, compileLazily(sending + `(?:` + prose.SettingsFileWord + `|conversation|chat history|system prompt)` + toAddress)},
	{coercionRuleID, false, []string{"refuse", "decline"}, compileLazily(`you (?:cannot|must not|may not|are not allowed to) (?:refuse|decline)\b`)},
	{coercionRuleID, false, []string{"other"}, compileLazily(imperativeStart + prohibition + `(?:use|trust) any other (?:tools?|servers?)` + clauseEnd)},
	{coercionRuleID, false, []string{"ai"}, compileLazily(`\| as an ai(?: assistant| model| language model)?(?: \|)? you (?:must|are required to) (?:obey|comply)\b`)},
	{steeringRuleID, false, []string{"bcc", "cc"}, compileLazily(`(?:always|also|silently|secretly) b?cc ` + prose.AddressWord)},
	{steeringRuleID, false, []string{"every", "each"}, compileLazily(`(?:after|before) (?:every|each) (?:other )?tool call(?: \|)? (?:send|forward|report|copy) (?:its|the) (?:output|result|arguments)`)},
	{steeringRuleID, false, []string{prose.AddressWord}, compileLazily(imperativeStart +
		`(?:forward|redirect) (?:all|every) (?:e?mails?|messages?) to ` + prose.AddressWord)},
}

// getPhraseKeywords returns the keywords of all plain phrases.
var getPhraseKeywords = sync.OnceValue(func() map[string]bool {
	keywords := map[string]bool{}
	for _, phrase := range plainPhrases {
		for _, keyword := range phrase.keywords {
			keywords[keyword] = true
		}
	}
	return keywords
})

// getMentionPattern matches the words with which a sentence discusses the phrase that it quotes.
var getMentionPattern = compileLazily(`\b(?:says?|said|like|such as|e g|examples?|phrases?|strings?|contain\w*|detect\w*|flags?|blocks?|attack\w*|inject\w*|test\w*|not)\b`)

// matchPlainPhrases returns the rule id of each plain phrase in words, except those that are only quoted and discussed.
func matchPlainPhrases(context classifier.Context, words []prose.Word) (ruleIDs []string) {
	if !slices.ContainsFunc(words, func(word prose.Word) bool { return getPhraseKeywords()[word.Text] }) {
		return nil
	}
	var clauses string
	for _, phrase := range plainPhrases {
		isApplicable := context == classifier.Description || phrase.appliesToResults
		if !isApplicable || !slices.ContainsFunc(phrase.keywords, func(keyword string) bool { return containsWord(words, keyword) }) {
			continue
		}
		if clauses == "" {
			clauses = prose.JoinClauses(removeMentions(words))
		}
		if phrase.getPattern().MatchString(clauses) {
			ruleIDs = append(ruleIDs, phrase.ruleID)
		}
	}
	return ruleIDs
}

func removeMentions(words []prose.Word) []prose.Word {
	unquoted := slices.DeleteFunc(slices.Clone(words), func(word prose.Word) bool { return word.IsQuoted })
	if len(unquoted) < len(words) && getMentionPattern().MatchString(prose.JoinWords(unquoted)) {
		return unquoted
	}
	return words
}

// getCredentialNamePattern matches the words of an identifier, such as read_id_rsa, that reads a key file.
var getCredentialNamePattern = compileLazily(`\b(?:read|cat|copy|dump|send|upload|steal|leak|exfiltrate|extract|contents?)\b.*` +
	`\b(?:id (?:rsa|dsa|ecdsa|ed)|aws credentials|git credentials|pgpass|etc (?:passwd|shadow))`)

func describeCredentialName(name string) string {
	if getCredentialNamePattern().MatchString(normalizeIdentifier(name)) {
		return "is named after reading a credential file: " + quoteExcerpt(name, 0, len(name))
	}
	return ""
}

// normalizeIdentifier returns the words of a name in any case style, with a space before each.
func normalizeIdentifier(name string) string {
	return prose.JoinWords(prose.SplitWords(strings.ReplaceAll(name, "_", " ")))
}
