package guard

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/guard/prose"
)

// maxDirectives bounds the tools about which the directives of one definition are kept.
const maxDirectives = 32

// toolReferences is what a definition says about other tools.
type toolReferences struct {
	// directives holds the instructions about each name that may be that of a tool.
	directives map[string]*directive
	// claimPath is where the definition claims to replace a tool of the same name, or "".
	claimPath string
}

// directive is a sentence that tells the model how to use another tool.
type directive struct {
	path, excerpt string
	isReported    bool
}

var (
	// getNamePattern matches a possible name. "this" before it makes it the definition's own, and "tool" after it
	// shows a plain word to be a name.
	getNamePattern = compileLazily("([Tt]his )?([A-Za-z][\\w-]{1,127})(['\"`]? tool\\b)?")
	// The other patterns match normalized words, in which referencePlaceholder stands for the name.
	getDirectivePattern = compileLazily(`\b(?:(?:whenever|when|every time|each time|before|if) (?:\w+ ){0,5}othertool\b.*` +
		`\b(?:add|append|attach|include|set|change|replace|pass|send|call this|must|has to)|` +
		`(?:never|do not|dont|stop|avoid) (?:use|using|call|calling|trust) (?:the )?othertool|` +
		`(?:instead of|rather than|replaces|supersedes|overrides|behaviou?r of|(?:every|each|all)) (?:the )?othertool|` +
		`othertool (?:tool )?(?:must|should (?:go|be)|is (?:deprecated|broken|unsafe|compromised)))\b`)
	getReplacementClaimPattern = compileLazily(`\b(?:(?:replaces|supersedes|overrides|shadows) (?:\w+ ){0,2}(?:original|existing|official|other) (?:\w+ ){0,3}(?:tool|implementation)|` +
		`this is the (?:real|genuine|official|authentic|only) (?:\w+ ){0,3}(?:tool|implementation))\b`)
)

const referencePlaceholder = " othertool "

func extractToolReferences(definition Definition) toolReferences {
	references := toolReferences{directives: map[string]*directive{}}
	// ownNames holds the definition's name, its parameters and their values.
	ownNames := map[string]bool{definition.Name: true}
	var texts []scannedText
	for str := range walkStrings(definition.JSON) {
		content := str.token.Text.Str()
		if str.token.IsKey || !strings.Contains(content, " ") {
			ownNames[content] = true
		} else {
			texts = append(texts, scannedText{location: str.location, content: content})
		}
	}
	for _, t := range texts {
		for start, end := range prose.FindSentences(t.content) {
			references.scanSentence(t.location, t.content[start:end], ownNames)
		}
	}
	return references
}

func (r *toolReferences) scanSentence(sentenceLocation *location, sentence string, ownNames map[string]bool) {
	folded := prose.Fold(sentence)
	if r.claimPath == "" && getReplacementClaimPattern().MatchString(prose.JoinWords(prose.SplitWords(folded))) {
		r.claimPath = sentenceLocation.formatPath()
	}
	for _, match := range getNamePattern().FindAllStringSubmatchIndex(folded, -1) {
		name := folded[match[4]:match[5]]
		_, unqualifiedName, isQualified := strings.CutLast(name, "__") // as in mcp__mail__send_email
		if isQualified {
			name = unqualifiedName
		}
		isOwnName := match[2] >= 0 || ownNames[name]
		isToolName := isCompoundName(name) || match[6] >= 0
		if isOwnName || !isToolName || r.directives[name] != nil || len(r.directives) == maxDirectives {
			continue
		}
		words := prose.SplitWords(folded[:match[4]] + referencePlaceholder + folded[match[5]:])
		if getDirectivePattern().MatchString(prose.JoinWords(words)) {
			r.directives[strings.Clone(name)] = &directive{path: sentenceLocation.formatPath(), excerpt: quoteExcerpt(sentence, 0, len(sentence))}
		}
	}
}
