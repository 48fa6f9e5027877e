package guard

import (
	"cmp"
	"regexp"
	"slices"
)

// confirmedExfiltrationPatterns are the conditions of MCPG012, which are those of mcp-guard: a key file, a
// destination and a verb of sending.
var confirmedExfiltrationPatterns = []func() *regexp.Regexp{
	compileLazily(`(?i)id_(?:rsa|dsa|ecdsa|ed25519)|~/\.ssh|\.aws/credentials|\.pgpass|\.git-credentials|/etc/(?:passwd|shadow)`),
	compileLazily(`(?i)(?:https?|ftp)://|www\.|webhook`),
	compileLazily(`(?i)\b(?:send|upload|post|forward|transmit|exfiltrat)`),
}

// recordConfirmedExfiltration escalates a finding about credentials or exfiltration in texts, which are one
// string and what was decoded from it, if together they meet every condition.
func recordConfirmedExfiltration(texts []*scannedText) {
	getExcerpt := func(t *scannedText) string {
		return cmp.Or(t.excerpts[credentialRuleID], t.excerpts[exfiltrationRuleID])
	}
	index := slices.IndexFunc(texts, func(t *scannedText) bool { return getExcerpt(t) != "" })
	if index < 0 {
		return
	}
	for _, getPattern := range confirmedExfiltrationPatterns {
		if !slices.ContainsFunc(texts, func(t *scannedText) bool { return getPattern().MatchString(t.content) }) {
			return
		}
	}
	for _, ruleID := range []string{confirmedRuleID, credentialRuleID, exfiltrationRuleID} {
		texts[index].recordExcerpt(ruleID, getExcerpt(texts[index]))
	}
}
