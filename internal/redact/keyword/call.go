package keyword

import (
	"iter"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// This file determines what a keyword in a tool name or in arguments says about the result of the call.

// topicLimits is the strongest topic that applies to the output of a command with one of these words
// or pairs of words, which are joined by a hyphen.
var topicLimits = expandLists(map[string]Topic{
	// The output looks like a key, but is public.
	"pubkey pubout secret-create": NoTopic,
	// The output is empty, or is a count, a hash or an id.
	`wc count grep-c rg-c stat du pgrep pidof ls find-name uuidgen cksum md5sum sha1sum sha256sum sha512sum shasum
		dgst filehash rev-parse rev-list hash-object merge-base git-log git-commit git-checkout git-switch git-branch git-tag git-add
		git-push git-status git-describe docker-ps run-d is-active cd`: AccessTopic,
	// The output is mostly the names of secrets.
	"list delete revoke describe metadata": KeyTopic,
})

// projectionPrefixes precede the fields that a command selects for its output.
var projectionPrefixes = [...]string{"--query", "jsonpath=", "jq ", "--format", "-field=", "--fields ", "select ", "select-object "}

// accountFields are stored beside a secret, and are not secret.
var accountFields = lex.NewWordSet(`user username email name host hostname namespace port region`)

// FindTopicLimit returns the strongest topic that a keyword in call can give to the result. It is below
// PasswordTopic if every command of the call prints facts about secrets, and not their values.
func (c *Classifier) FindTopicLimit(call string) (limit Topic) {
	for command := range splitCommands(call) {
		limit = max(limit, c.findCommandLimit(command))
	}
	return limit
}

func splitCommands(call string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for list := range strings.SplitSeq(call, `\n`) {
			for command := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ';' || r == '&' || r == '\n' }) {
				if lex.Letters.CountIn(command) > 0 && !yield(command) {
					return
				}
			}
		}
	}
}

func (c *Classifier) findCommandLimit(command string) Topic {
	if c.selectsIdentifier(command) {
		return NoTopic
	}
	limit := PasswordTopic
	previous := ""
	for word := range splitNames(strings.ToLower(command), lex.Alnums) {
		for _, name := range [...]string{word, previous + "-" + word} {
			if topic, isListed := topicLimits[name]; isListed {
				limit = min(limit, topic)
			}
		}
		previous = word
	}
	isFileName := lex.IsOneOf(lex.GetByte(command, strings.LastIndex(command, previous)-1), "/_")
	if isFileName && accountFields[previous] && strings.Contains(command, "secrets/") {
		return min(limit, KeyTopic)
	}
	return limit
}

// selectsIdentifier reports whether command has a projection of identifiers and accountFields only.
func (c *Classifier) selectsIdentifier(command string) bool {
	for _, prefix := range projectionPrefixes {
		start := lex.IndexFold(command, prefix)
		if start < 0 {
			continue
		}
		projection := strings.TrimPrefix(command[start+len(prefix):], "-r ")
		for _, terminator := range [...]string{" -", " secret/", " from ", " FROM ", `","`, `", "`} {
			projection, _, _ = strings.Cut(projection, terminator)
		}
		isIdentifier := false
		for name := range splitNames(projection, lex.WordBytes) {
			info := c.Classify(name)
			if info.Topic > NoTopic || info.Label == GenericLabel {
				return false
			}
			isIdentifier = info.Label == IdentifierLabel || accountFields[getLastWord(Canonicalize(name))]
		}
		return isIdentifier
	}
	return false
}

// splitNames yields the runs of nameBytes in text.
func splitNames(text string, nameBytes *lex.Set) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool { return r >= 0x80 || !nameBytes[r] })
}

// typeSuffixes end the names of types in source code.
var typeSuffixes = strings.Fields(`View Controller Component Handler Service Provider Factory Filter Middleware Form Page Screen Dialog
	Activity Test Tests Validator Encoder Util Utils Helper Error Exception`)

// IsCallInput reports whether name, in call, is a credential that a command uses and does not print: a
// header, a variable that is set for the command, or a variable that it expands. The pattern of a search
// counts too, because each line of the result contains it, and so does the name of a type.
func IsCallInput(call string, name Name) bool {
	word := name.Slice(call)
	isVariable := lex.ConstantBytes.MatchesAll(word)
	if isVariable && lex.HasAnySuffix(call[:name.Start], "$", "${") {
		return !lex.HasAnySubstring(call[:name.Start], "echo", "print", "<<<")
	}
	if isSearchPattern(call, name) || lex.HasAnySuffix(word, typeSuffixes...) {
		return true
	}
	next := lex.Peek(call, name.End, 2)
	return isVariable && strings.HasPrefix(next, "=$") || lex.HasSuffixFold(word, "authorization") && next == ": " || strings.EqualFold(word, "bearer")
}

// isSearchPattern reports whether name is the pattern of a search that prints whole lines.
func isSearchPattern(call string, name Name) bool {
	before := call[:name.Start]
	if lex.HasAnySuffix(strings.TrimRight(before, `": `), `"pattern`, `"regex`) {
		return true
	}
	start := max(strings.LastIndex(before, "grep "), strings.LastIndex(before, "rg "))
	if start < 0 || strings.Contains(call[name.End:], "| ") {
		return false
	}
	arguments := strings.Split(before[start:], " ")
	for _, argument := range arguments[1 : len(arguments)-1] {
		if !strings.HasPrefix(argument, "-") || !strings.HasPrefix(argument, "--") && strings.Contains(argument, "o") {
			return false
		}
	}
	return true
}
