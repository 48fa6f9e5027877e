package redact

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/normalize"
)

// This file scans the decoded form of a text, and maps the findings back to the text as it is written.

// checkLinePrefix sets hasLinePrefix if the line that contains offset has a prefix.
func (l *layer) checkLinePrefix(text string, offset int) {
	l.hasLinePrefix = l.hasLinePrefix || normalize.HasLinePrefix(text, offset)
}

// checkDisplayFormatting sets hasDisplayFormatting if there is Unicode punctuation close to offset.
func (l *layer) checkDisplayFormatting(text string, offset int) {
	window := text[max(l.displayCheckEnd, offset-lex.MaxLookBack):max(l.displayCheckEnd, min(len(text), offset+lex.MaxLookBack))]
	l.displayCheckEnd = max(l.displayCheckEnd, min(len(text), offset+lex.MaxLookBack))
	if !l.hasDisplayFormatting && !lex.IsASCII(window) {
		_, l.hasDisplayFormatting = normalize.Display.FindRegion(window)
	}
}

func (l *layer) needsDisplayNormalization(text string) bool {
	if len(text) <= maxShortTextBytes {
		l.checkDisplayFormatting(text, 0)
	}
	return l.hasDisplayFormatting || strings.IndexByte(text, normalize.TerminalEscape) >= 0
}

func (s *scanner) scanEncodedParts(text string, l *layer, parent scope, needsDisplayNormalization bool) {
	decoded := parent
	decoded.isDisplayNormalized = true
	if needsDisplayNormalization {
		for _, region := range l.plainRegions {
			s.scanDecoded(text, region, normalize.Display, decoded)
		}
		return
	}
	if l.hasLinePrefix && !parent.isWithoutLinePrefix && strings.IndexByte(text, '\n') >= 0 {
		decoded.isWithoutLinePrefix = true
		s.scanDecoded(text, lex.NewRange(0, len(text)), normalize.LinePrefix, decoded)
	}
	decoded.isDisplayNormalized = false
	decoded.isWithoutLinePrefix = false
	for _, region := range l.plainRegions {
		if normalize.MayHaveEscape(region.Slice(text)) {
			s.scanEscapedParts(text, region, normalize.Escapes, decoded)
		}
		s.scanBase64(text, region, decoded)
	}
}

// scanEscapedParts decodes and scans the parts of region that contain an escape of one of encodings.
func (s *scanner) scanEscapedParts(text string, region lex.Range, encodings []*normalize.Encoding, parent scope) {
	if len(encodings) == 0 {
		return
	}
	for {
		part, isFound := encodings[0].FindRegion(region.Slice(text))
		if !isFound {
			break
		}
		part = lex.NewRange(region.Start+part.Start, region.Start+part.End)
		s.scanEscapedParts(text, lex.NewRange(region.Start, part.Start), encodings[1:], parent)
		s.scanDecoded(text, part, encodings[0], s.getPartScope(text, part, parent))
		region.Start = part.End
	}
	s.scanEscapedParts(text, region, encodings[1:], parent)
}

// getPartScope returns the scope of an encoded part of text, whose label is the name before it.
func (s *scanner) getPartScope(text string, part lex.Range, parent scope) scope {
	if part.Len() < len(text) {
		parent.enclosingTopic = max(parent.enclosingTopic, parent.labelTopic)
		parent.label, parent.labelTopic = s.getLayer().valueRules.FindLabelBefore(text, part.Start)
	}
	return parent
}

func (s *scanner) scanDecoded(text string, region lex.Range, encoding *normalize.Encoding, parent scope) {
	firstSpan := s.findings.Len()
	decoded := s.getLayer().decoder.Decode(text, region, encoding)
	s.checkObfuscation(decoded)
	s.scanText(decoded, parent)
	s.mapSpansToEncoded(firstSpan, region.Slice(text), region.Start, encoding)
}

// mapSpansToEncoded maps the spans from index firstSpan on, which were found in the decoded form of
// encoded, to the text that contains encoded at offset.
func (s *scanner) mapSpansToEncoded(firstSpan int, encoded string, offset int, encoding *normalize.Encoding) {
	if firstSpan == s.findings.Len() {
		return
	}
	s.findings.MergeSpans(firstSpan)
	offsets := encoding.NewOffsetMap(encoded)
	spans := s.findings.GetSpans(firstSpan, s.findings.Len())
	for i := range spans {
		spans[i].Start = int32(offset + offsets.MapStart(int(spans[i].Start)))
		spans[i].End = int32(offset + offsets.MapEnd(int(spans[i].End)))
	}
	s.findings.EncodeQuotes(firstSpan, encoding.QuoteEncoder)
}

// scanBase64 masks each run of base64 in region whose decoded text contains a finding. The run is
// masked whole, because a marker inside it would leave invalid base64.
func (s *scanner) scanBase64(text string, region lex.Range, parent scope) {
	text = text[:region.End]
	for run := normalize.FindBase64(text, region.Start); run.Len() > 0; run = normalize.FindBase64(text, run.End) {
		decoded, isText := s.getLayer().decoder.DecodeBase64(run.Slice(text))
		if !isText {
			continue
		}
		s.checkObfuscation(decoded)
		firstSpan := s.findings.Len()
		s.scanText(decoded, s.getPartScope(text, run, parent))
		if s.findings.Len() > firstSpan {
			s.findings.CollapseSpans(firstSpan, run.Start, run.End)
		}
	}
}
