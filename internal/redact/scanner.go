package redact

import (
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/contextrule"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/normalize"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/valuerule"
)

const (
	// maxLayers is the number of times that text can be nested in other text, by quoting or encoding.
	maxLayers = 40
	// maxReadsPerByte is the number of times that the bytes of a field may be read before it is withheld.
	maxReadsPerByte = 48
	// maxShortTextBytes is the length of the longest string that canSkipScan examines, and whose keywords apply to its siblings.
	maxShortTextBytes = 128
	// minTextBytes is the length of the shortest text in which a built-in rule finds anything.
	minTextBytes = len("pw=1")
)

// scanner is the state of the scan of one record. It keeps its buffers for the next record.
type scanner struct {
	*Redactor
	findings *finding.List
	names    *keyword.Classifier
	// plainTexts, like names, is kept from one record to the next.
	plainTexts *plainTextCache
	// layers[depth] belongs to the text being scanned, and layers[:depth] to the texts that contain it.
	layers []*layer
	depth  int
	// usedLayerCount is the number of layers that the current record has used.
	usedLayerCount int
	// path is the keys above the value being scanned. It is maintained only if a path is allowed.
	path []string
	// exemptKeys are the top-level members of a JSON field that are scanned as an Identity.
	exemptKeys []string
	// budgetBytes is the number of further bytes that may be read for the current field.
	budgetBytes  int
	secretFinder SecretFinder
	// collectKnownRange appends what secretFinder reports to knownRanges.
	collectKnownRange func(start, end int)
	knownRanges       []lex.Range
	// callTopic is the strongest topic in the tool name, the arguments and a prompt for input.
	callTopic keyword.Topic
	// siblingTopic is the strongest topic in the short strings and keys of the current JSON container.
	siblingTopic keyword.Topic
	// messageTopic is that of a sentence in the current element of an array, to which the next can be the response.
	messageTopic keyword.Topic
	// obfuscation is that of the current field.
	obfuscation obfuscation
	// isMatchingSecrets is true while a field is scanned for the secrets of its record.
	isMatchingSecrets bool
	// isExhaustive is true if every string must be scanned, because a rule without anchors is active.
	isExhaustive bool
}

// layer is the state of the scan of one text.
type layer struct {
	decoder      normalize.Decoder
	contextRules *contextrule.Scanner
	valueRules   *valuerule.Scanner
	// resumeOffsets contains, for each anchored rule, base plus the offset before which it need not run.
	// base increases with each text, so the offsets are never cleared.
	resumeOffsets []int
	base          int
	// plainRegions are the parts of the text that are not JSON, and markers those that an earlier pass wrote.
	plainRegions, markers []lex.Range
	// matchedPatterns are the indexes of the patterns whose literal occurs in the text.
	matchedPatterns []int
	strongestTopic  keyword.Topic
	// hasLinePrefix and hasDisplayFormatting are true if the text has that encoding near a keyword.
	hasLinePrefix, hasDisplayFormatting bool
	// displayCheckEnd is the offset up to which checkDisplayFormatting has searched.
	displayCheckEnd int
}

func newScanner(r *Redactor) scanner {
	return scanner{
		Redactor: r, findings: finding.NewList(r.config), names: keyword.NewClassifier(&r.vocabulary),
		plainTexts: new(plainTextCache), isExhaustive: len(r.unanchoredPatterns) > 0,
	}
}

func (s *scanner) resetRecord() {
	s.findings.Reset()
	clear(s.path[:cap(s.path)])
	s.exemptKeys = nil
	s.secretFinder = nil
	s.callTopic = keyword.NoTopic
	s.messageTopic = keyword.NoTopic
	s.isMatchingSecrets = false
	s.isExhaustive = len(s.unanchoredPatterns) > 0
	for _, l := range s.layers[:s.usedLayerCount] {
		l.decoder.Reset()
		l.valueRules.Reset()
		l.contextRules.Reset()
		l.plainRegions = lex.ResetSlice(l.plainRegions)
		l.markers = lex.ResetSlice(l.markers)
	}
	s.usedLayerCount = 0
}

func (s *scanner) getLayer() *layer {
	for len(s.layers) <= s.depth {
		s.layers = append(s.layers, &layer{
			contextRules:  contextrule.NewScanner(s.findings, s.names),
			valueRules:    valuerule.NewScanner(s.findings, s.names),
			resumeOffsets: make([]int, len(s.anchoredRules)),
		})
	}
	s.usedLayerCount = max(s.usedLayerCount, s.depth+1)
	return s.layers[s.depth]
}

func (l *layer) resetText() {
	l.contextRules.Reset()
	l.valueRules.Reset()
	l.plainRegions = l.plainRegions[:0]
	l.markers = l.markers[:0]
	l.matchedPatterns = l.matchedPatterns[:0]
	l.strongestTopic = keyword.NoTopic
	l.hasLinePrefix = false
	l.hasDisplayFormatting = false
	l.displayCheckEnd = 0
}

// scanText runs all stages on a text of any syntax.
func (s *scanner) scanText(text string, parent scope) {
	if len(s.patterns) == 0 && (len(text) < minTextBytes || parent.skipBuiltinRules) {
		return
	}
	s.budgetBytes -= len(text)
	if s.budgetBytes < 0 || s.depth >= maxLayers {
		s.findings.Withhold(0, len(text), finding.TooDeep)
		return
	}
	if s.isMatchingSecrets && s.canSkipMatching(text, &parent) {
		return
	}
	s.depth++
	l := s.getLayer()
	l.resetText()
	firstSpan := s.findings.Len()
	s.runAnchoredRules(text, l, parent)
	if len(text) <= maxShortTextBytes {
		s.siblingTopic = max(s.siblingTopic, l.strongestTopic)
	}
	// The normalized text contains everything that the value rules and the decoders find in this one.
	isNormalized := !parent.isDisplayNormalized && l.needsDisplayNormalization(text)
	if !isNormalized {
		s.runValueRules(text, l, parent, firstSpan)
	}
	s.runUnanchoredRules(text, l, parent)
	s.scanEncodedParts(text, l, parent, isNormalized)
	s.depth--
}

func (s *scanner) runValueRules(text string, l *layer, parent scope, firstSpan int) {
	if parent.skipBuiltinRules || parent.isName || s.config.Rules.IsDisabled(finding.LikelySecret) {
		return
	}
	context := valuerule.Context{
		Label:           parent.label,
		LabelTopic:      parent.labelTopic,
		EnclosingTopic:  parent.enclosingTopic,
		CallTopic:       s.callTopic,
		IsSecretSetFull: s.isMatchingSecrets && s.findings.Secrets.IsFull(),
		HasCandidate:    valuerule.MayContainSecret(text),
	}
	if !l.valueRules.HasMentions() && !context.HasEvidence() {
		return
	}
	l.valueRules.Begin(text, context, firstSpan)
	for _, region := range l.plainRegions {
		s.findings.BeginPlainText()
		l.valueRules.FindSecrets(region)
	}
	s.findings.EndPlainText()
}

// runUnanchoredRules runs the rules that search by themselves on the plain text between the markers.
func (s *scanner) runUnanchoredRules(text string, l *layer, parent scope) {
	if !s.isMatchingSecrets && s.secretFinder == nil && len(s.patterns)+len(s.pii) == 0 {
		return
	}
	markers := l.markers
	for _, region := range l.plainRegions {
		for ; len(markers) > 0 && markers[0].Start < region.End; markers = markers[1:] {
			s.searchRegion(text, lex.NewRange(region.Start, markers[0].Start), l, parent)
			region.Start = max(region.Start, markers[0].End)
		}
		s.searchRegion(text, region, l, parent)
	}
}

func (s *scanner) searchRegion(text string, region lex.Range, l *layer, parent scope) {
	if region.Len() <= 0 {
		return
	}
	s.findings.BeginPlainText()
	defer s.findings.EndPlainText()
	s.maskPatternMatches(text, region, l.matchedPatterns)
	s.maskPatternMatches(text, region, s.unanchoredPatterns)
	if parent.skipBuiltinRules {
		return
	}
	if len(s.pii) > 0 {
		s.pii.MaskMatches(s.findings, text, region)
	}
	if s.secretFinder != nil {
		s.maskKnownSecrets(text, region)
	}
	if s.isMatchingSecrets {
		for match := range s.findings.Secrets.FindMatches(region.Slice(text), parent.isName) {
			s.findings.MaskOccurrence(text, region.Start+match.Start, region.Start+match.End, finding.Echo, match.Secret)
		}
	}
}

// detectCallTopic raises callTopic to the strongest topic in the start of a tool name or of raw arguments.
func (s *scanner) detectCallTopic(call string) {
	const maxCallBytes = 1024
	call = lex.Peek(call, 0, maxCallBytes)
	topic := keyword.NoTopic
	for next := 0; ; {
		offset, id := s.filter.FindNext(call, next)
		if id == 0 {
			break
		}
		next = offset + 1
		for ; id != 0; id = s.filter.GetAnchor(id).Next {
			anchor := s.filter.GetAnchor(id)
			if anchor.RuleIndex == keywordRuleIndex && anchor.MatchesAt(call, offset) {
				name := s.names.ReadName(call, offset-int(anchor.WindowOffset), len(anchor.Literal))
				if keyword.IsCallInput(call, name) {
					name.Info.Topic = min(name.Info.Topic, keyword.AccessTopic)
				}
				topic = max(topic, name.Info.Topic)
				next = max(next, name.End)
			}
		}
	}
	if topic > s.callTopic {
		s.raiseCallTopic(min(topic, s.names.FindTopicLimit(call)))
	}
}

func (s *scanner) raiseCallTopic(topic keyword.Topic) {
	s.callTopic = max(s.callTopic, topic)
	s.isExhaustive = s.isExhaustive || s.callTopic > keyword.NoTopic
}
