package redact

import (
	"slices"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/contextrule"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/format"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/prefilter"
)

// anchoredRule runs where the prefilter finds one of its anchors.
type anchoredRule struct {
	id finding.RuleID
	// find masks the secrets around the anchor at offset, and returns the offset before which it need not run again.
	find func(s *scanner, l *layer, text string, offset int) int
	// isPattern is true for the operator's patterns, which also apply to an Identity.
	isPattern bool
}

// The scanner itself handles the anchors with these rule indexes.
const (
	jsonRuleIndex = iota
	markerRuleIndex
	keywordRuleIndex
)

func (r *Redactor) addBuiltinRules(configuredKeyAnchors []string) {
	for index, literals := range [][]string{jsonRuleIndex: jsonAnchors, markerRuleIndex: {lex.MarkerPrefix}} {
		for _, literal := range literals {
			r.filter.Add(prefilter.Anchor{Literal: literal, RuleIndex: uint16(index)})
		}
		r.anchoredRules = append(r.anchoredRules, anchoredRule{})
	}
	r.addAnchoredRule(anchoredRule{}, slices.Concat(keyword.ListAnchors(), keyword.ListTranslatedAnchors(), configuredKeyAnchors), true)
	for _, rule := range contextrule.ListRules() {
		find := func(_ *scanner, l *layer, text string, offset int) int {
			if rule.IsMultiline {
				l.checkLinePrefix(text, offset)
			}
			return rule.Find(l.contextRules, text, offset)
		}
		r.addAnchoredRule(anchoredRule{id: rule.ID, find: find}, rule.Anchors, true)
	}
	for _, rule := range format.ListRules() {
		id := r.config.Rules.Register(rule.Name)
		find := func(s *scanner, _ *layer, text string, offset int) int {
			return rule.Find(s.findings, id, text, offset)
		}
		r.addAnchoredRule(anchoredRule{id: id, find: find}, rule.Anchors, rule.IgnoreCase)
	}
}

func (r *Redactor) addAnchoredRule(rule anchoredRule, literals []string, ignoreCase bool) {
	for _, literal := range literals {
		r.filter.Add(prefilter.Anchor{
			Literal:      literal,
			IgnoreCase:   ignoreCase,
			WindowOffset: prefilter.FindRarestWindow(literal),
			RuleIndex:    uint16(len(r.anchoredRules)),
		})
	}
	r.anchoredRules = append(r.anchoredRules, rule)
}

// runAnchoredRules runs each rule at its anchors, passes embedded JSON to the walker, and records the
// plain regions between in l.
func (s *scanner) runAnchoredRules(text string, l *layer, parent scope) {
	base := l.base
	l.base += len(text) + 1
	plainStart := 0
	if first := lex.Spaces.Skip(text, 0); isDocumentStart(text, first) {
		resumeOffset, jsonEnd := s.walkEmbeddedJSON(text, first, parent)
		if resumeOffset > first {
			plainStart = resumeOffset
		}
		l.resumeOffsets[jsonRuleIndex] = base + jsonEnd
	}
	s.findings.BeginPlainText()
	for next := plainStart; ; {
		offset, id := s.filter.FindNext(text, next)
		if id == 0 {
			break
		}
		for next = offset + 1; id != 0 && next == offset+1; id = s.filter.GetAnchor(id).Next {
			anchor := s.filter.GetAnchor(id)
			start := offset - int(anchor.WindowOffset)
			resumeOffset := l.resumeOffsets[anchor.RuleIndex] - base
			// A keyword of several words can start inside the name that was read last.
			extendsName := anchor.RuleIndex == keywordRuleIndex && start+len(anchor.Literal) > resumeOffset+2
			if start < resumeOffset && !extendsName || !anchor.MatchesAt(text, offset) {
				continue
			}
			switch rule := &s.anchoredRules[anchor.RuleIndex]; {
			case anchor.RuleIndex == markerRuleIndex:
				if end := s.findings.FindMarkerEnd(text, offset); end > offset {
					l.markers = append(l.markers, lex.NewRange(offset, end))
					next = end
				}
			case anchor.RuleIndex == jsonRuleIndex:
				start = findJSONStart(text, offset)
				if start < plainStart {
					continue
				}
				s.findings.EndPlainText()
				parent.enclosingTopic = l.valueRules.FindRecentTopic(start)
				resumeOffset, jsonEnd := s.walkEmbeddedJSON(text, start, parent)
				s.findings.BeginPlainText()
				l.resumeOffsets[jsonRuleIndex] = base + jsonEnd
				if resumeOffset > offset {
					l.plainRegions = append(l.plainRegions, lex.NewRange(plainStart, start))
					plainStart = resumeOffset
					next = resumeOffset
				}
			case parent.skipBuiltinRules && !rule.isPattern:
			case anchor.RuleIndex == keywordRuleIndex:
				l.resumeOffsets[keywordRuleIndex] = base + s.handleKeyword(l, text, start, len(anchor.Literal))
			case !s.config.Rules.IsDisabled(rule.id):
				l.resumeOffsets[anchor.RuleIndex] = base + min(rule.find(s, l, text, start), len(text))
			}
		}
	}
	s.findings.EndPlainText()
	l.plainRegions = append(l.plainRegions, lex.NewRange(plainStart, len(text)))
}

// handleKeyword passes the name around an anchor to the context rules and the value rules. It returns the
// offset before which no further name is to be read.
func (s *scanner) handleKeyword(l *layer, text string, offset, anchorBytes int) int {
	name := s.names.ReadName(text, offset, anchorBytes)
	if name.Info.Topic > keyword.NoTopic {
		l.valueRules.AddMention(name)
		l.strongestTopic = max(l.strongestTopic, name.Info.Topic)
	}
	if name.Info.Topic == keyword.PasswordTopic && isInPrompt(text, name.End) {
		// The call's arguments can hold the response to the prompt.
		s.raiseCallTopic(keyword.PasswordTopic)
	}
	if name.Info.Topic >= keyword.SecretTopic {
		s.messageTopic = max(s.messageTopic, findMessageTopic(text, name))
	}
	if name.Info.Strength >= keyword.Likely {
		l.checkLinePrefix(text, offset)
	}
	if name.Info.Topic >= keyword.KeyTopic || name.Info.Strength > keyword.NotSecret {
		l.checkDisplayFormatting(text, offset)
	}
	if s.config.Rules.IsDisabled(finding.Assignment) {
		return name.End
	}
	return min(l.contextRules.FindAssignment(text, name), len(text))
}

// isInPrompt reports whether the line ends with a colon and a space shortly after offset, as "Password for ada: " does.
func isInPrompt(text string, offset int) bool {
	const maxPromptBytes = 80
	lineEnd := lex.LineBytes.SkipUpTo(text, offset, maxPromptBytes)
	return strings.HasSuffix(text[offset:lineEnd], ": ") && lex.IsOneOf(lex.GetByte(text, lineEnd), "\r\n\x00")
}

// findMessageTopic returns the topic that name gives to the message after text: its own if it is in a
// final question or heading, and KeyTopic if it is in any other final sentence.
func findMessageTopic(text string, name keyword.Name) keyword.Topic {
	const maxSentenceBytes = 80
	end := sentenceBytes.SkipUpTo(text, name.End, maxSentenceBytes)
	switch terminator := lex.GetByte(text, end); {
	case terminator == '?' && lex.GetByte(text, end+1) <= ' ', terminator == ':' && end == len(text)-1:
		return name.Info.Topic
	case end >= len(text)-1 && strings.Count(lex.PeekBack(text, name.LabelStart, maxSentenceBytes), " ") >= 3:
		return keyword.KeyTopic
	}
	return keyword.NoTopic
}

var sentenceBytes = lex.NewSet(lex.AlnumChars+" ,'-").AddRange(0x80, 0xff)
