package valuerule

import (
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/table"
)

// MaxKeywordFreeBytes is the length of the longest text that is searched without a keyword in or around it.
const MaxKeywordFreeBytes = 1024

// Context is the evidence from outside a text.
type Context struct {
	// Label and LabelTopic classify the key under which the text is stored.
	Label      keyword.Label
	LabelTopic keyword.Topic
	// EnclosingTopic is that of a JSON sibling or ancestor, or of the text around an encoded part.
	EnclosingTopic keyword.Topic
	// CallTopic is that of the tool name and the arguments.
	CallTopic keyword.Topic
	// IsSecretSetFull is true if the record has more secrets than can be searched for.
	IsSecretSetFull bool
	// HasCandidate is the result of MayContainSecret.
	HasCandidate bool
}

// HasEvidence reports whether c can make a value anywhere in the text a secret.
func (c Context) HasEvidence() bool {
	return c.LabelTopic|c.EnclosingTopic|c.CallTopic != keyword.NoTopic || c.IsSecretSetFull || c.HasCandidate || c.Label == keyword.CommandLabel
}

// mention is an occurrence of a keyword.
type mention struct {
	start, end int32
	topic      keyword.Topic
}

// Scanner is the state of the value rules for one text.
type Scanner struct {
	findings *finding.List
	names    *keyword.Classifier
	// mentions are ordered by offset. mentions[:nextMention] start before the current candidate.
	mentions    []mention
	nextMention int
	// nextWindow is the first mention whose window may reach the next region.
	nextWindow int
	// The spans with indexes in [nextSpan, endSpan) are the ordered findings of the context rules
	// that do not end before the current candidate. lastMaskedEnd is the end of the one before them.
	nextSpan, endSpan int
	lastMaskedEnd     int
	text              string
	context           Context
	// topic is the strongest topic that can apply in the current window.
	topic keyword.Topic
	table table.Table
	// tableRows is the lines that are known to be rows of table. headerSearchEnd is the end of the
	// lines that are known to have no header above them.
	tableRows       lex.Range
	headerSearchEnd int
}

// NewScanner returns a Scanner that adds to findings.
func NewScanner(findings *finding.List, names *keyword.Classifier) *Scanner {
	return &Scanner{findings: findings, names: names}
}

// Reset prepares the Scanner for the next text.
func (s *Scanner) Reset() {
	s.mentions = lex.ResetSlice(s.mentions)
	s.text = ""
}

// AddMention records a keyword. Calls must be in the order of the text.
func (s *Scanner) AddMention(name keyword.Name) {
	// Past maxSeparateMentions, close mentions are joined, which bounds the memory.
	const maxSeparateMentions, maxJoinDistance = 1 << 14, 256
	if len(s.mentions) >= maxSeparateMentions {
		if last := &s.mentions[len(s.mentions)-1]; name.Start-int(last.end) < maxJoinDistance {
			last.end = max(last.end, int32(name.End))
			last.topic = max(last.topic, name.Info.Topic)
			return
		}
	}
	s.mentions = append(s.mentions, mention{int32(name.LabelStart), int32(name.End), name.Info.Topic})
}

// HasMentions reports whether the text contains a keyword.
func (s *Scanner) HasMentions() bool { return len(s.mentions) > 0 }

// FindRecentTopic returns the topic of the last mention that was added, if it is close before offset.
func (s *Scanner) FindRecentTopic(offset int) keyword.Topic {
	if len(s.mentions) == 0 || offset-int(s.mentions[len(s.mentions)-1].end) > maxLineDistance {
		return keyword.NoTopic
	}
	return s.mentions[len(s.mentions)-1].topic
}

// Begin starts the search of text. The findings from index firstSpan on are those of the other rules in it.
func (s *Scanner) Begin(text string, context Context, firstSpan int) {
	s.findings.MergeSpans(firstSpan)
	s.text = text
	s.context = context
	s.nextSpan = firstSpan
	s.endSpan = s.findings.Len()
	s.nextMention = 0
	s.nextWindow = 0
	s.lastMaskedEnd = 0
	s.tableRows = lex.Range{}
	s.headerSearchEnd = 0
}

// windowBytes is the distance before and after a mention of each topic in which candidates are extracted.
var windowBytes = [...]struct{ before, after int }{
	keyword.AccessTopic:   {0, 96},
	keyword.KeyTopic:      {48, 128},
	keyword.SecretTopic:   {160, 480},
	keyword.PasswordTopic: {200, 640},
}

func (m mention) getWindow() lex.Range {
	return lex.NewRange(int(m.start)-windowBytes[m.topic].before, int(m.end)+windowBytes[m.topic].after)
}

// FindSecrets masks the secrets in region. Calls after Begin must be in the order of the text.
func (s *Scanner) FindSecrets(region lex.Range) {
	if s.context.HasEvidence() {
		s.topic = max(s.context.LabelTopic, s.context.EnclosingTopic, s.context.CallTopic)
		for i := 0; i < len(s.mentions) && s.topic < keyword.PasswordTopic && i < maxScoredMentions; i++ {
			s.topic = max(s.topic, s.mentions[i].topic)
		}
		if len(s.mentions) > maxScoredMentions || s.context.Label == keyword.CommandLabel {
			s.topic = keyword.PasswordTopic
		}
		s.scanWindow(region, region.End)
		return
	}
	for s.nextWindow < len(s.mentions) && s.mentions[s.nextWindow].getWindow().End <= region.Start {
		s.nextWindow++
	}
	scanned := region.Start
	for i := s.nextWindow; i < len(s.mentions) && scanned < region.End; i++ {
		window := s.mentions[i].getWindow()
		if window.Start >= region.End {
			break
		}
		s.topic = s.mentions[i].topic
		for next := i + 1; next < len(s.mentions) && next <= i+maxScoredMentions; next++ {
			if s.mentions[next].getWindow().Start < window.End {
				s.topic = max(s.topic, s.mentions[next].topic)
			}
		}
		if window.End > scanned {
			start := max(window.Start, scanned)
			start = lex.NonSpaces.SkipBack(s.text, start, min(start-scanned, maxWordBytes))
			scanned = s.scanWindow(lex.NewRange(start, min(window.End, region.End)), region.End)
		}
	}
}

// isMasked reports whether another rule has masked a part of r. Calls must be in the order of the text.
func (s *Scanner) isMasked(r lex.Range) bool {
	for _, span := range s.findings.GetSpans(s.nextSpan, s.endSpan) {
		if int(span.End) > r.Start {
			return int(span.Start) < r.End
		}
		s.nextSpan++
		s.lastMaskedEnd = max(s.lastMaskedEnd, int(span.End))
	}
	return false
}

// isInsideSpan reports whether one finding of another rule covers all of r. Calls must be in the order of the text.
func (s *Scanner) isInsideSpan(r lex.Range) bool {
	if !s.isMasked(r) {
		return false
	}
	span := s.findings.GetSpans(s.nextSpan, s.endSpan)[0]
	return int(span.Start) <= r.Start && r.End <= int(span.End)
}
