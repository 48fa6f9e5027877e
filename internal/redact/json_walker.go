package redact

import (
	"slices"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/contextrule"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/normalize"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

const (
	// maxJSONDepth allows for the levels that an event adds around the deepest accepted payload.
	maxJSONDepth = rawjson.MaxDepth + 24
	// maxRescanBytes bounds the JSON that is read a second time, which keeps deep nesting linear.
	maxRescanBytes = 4096
)

// walker scans JSON for as long as it is well formed or only truncated. Its walk methods return the
// end of what they read and true, or the offset of a syntax error and false.
type walker struct {
	*scanner
	text      string
	jsonDepth int
	// resumeOffset is where the text rules continue after a syntax error.
	resumeOffset int
	// program is the last command that a value named. An argument list may follow it.
	program *contextrule.Program
	// secretColumns has a bit for each secret column of the table whose rows are being read.
	secretColumns uint64
	// isRescanning is true while a container is read again with the topic of its members.
	isRescanning bool
	// childTopic is the sibling topic of the containers directly inside the current one.
	childTopic keyword.Topic
}

// jsonAnchors end the first string of an object or an array. The opening bracket is too frequent to be an anchor.
var jsonAnchors = []string{`":"`, `": `, `":{`, `":[`, `":t`, `":f`, `":n`, `":0`, `":1`, `":2`, `":3`, `":4`, `","`, `", "`}

var (
	unescapedStringBytes = lex.NewSet("\"\\\n").Complement()
	numberBytes          = lex.NewSet(lex.DigitChars + "+-.eE")
)

// findJSONStart returns the offset of the bracket before the string that ends at closingQuote, or -1.
func findJSONStart(text string, closingQuote int) int {
	openingQuote := unescapedStringBytes.SkipBack(text, closingQuote, keyword.MaxNameBytes) - 1
	if lex.GetByte(text, openingQuote) != '"' {
		return -1
	}
	bracket := lex.Spaces.SkipBack(text, openingQuote, lex.MaxLookBack) - 1
	if text[closingQuote+1] == ':' && lex.GetByte(text, bracket) == '{' {
		return bracket
	}
	if text[closingQuote+1] != ',' || lex.GetByte(text, bracket) != '[' {
		return -1
	}
	if outer := lex.Spaces.SkipBack(text, bracket, lex.MaxLookBack) - 1; lex.GetByte(text, outer) == '[' {
		return outer
	}
	return bracket
}

// isDocumentStart reports whether the whole text, whose first non-space byte is at start, looks like JSON.
func isDocumentStart(text string, start int) bool {
	second := lex.GetByte(text, lex.Spaces.Skip(text, start+1))
	last := lex.GetByte(text, lex.Spaces.SkipBack(text, len(text), len(text))-1)
	switch lex.GetByte(text, start) {
	case '{':
		return second == '"'
	case '[':
		return lex.IsOneOf(second, "[{") || last == ']'
	case '"':
		return last == '"' && lex.Spaces.Skip(text, rawjson.FindStringEnd(text, start)) == len(text)
	}
	return false
}

// scanDocument scans a text that is expected to be one JSON value.
func (s *scanner) scanDocument(text string, parent scope) {
	parent.isDocument = true
	w := walker{scanner: s, text: text}
	firstSpan := s.findings.Len()
	if end, ok := w.walkValue(lex.Spaces.Skip(text, 0), &parent); !ok || lex.Spaces.Skip(text, end) < len(text) {
		s.findings.Truncate(firstSpan)
		s.scanText(text, scope{})
	}
}

// walkEmbeddedJSON scans the JSON at start. It returns the offset at which the text rules continue, and
// that of the end of the JSON or of its syntax error.
func (s *scanner) walkEmbeddedJSON(text string, start int, parent scope) (resumeOffset, end int) {
	w := walker{scanner: s, text: text, resumeOffset: start}
	siblingTopic := s.siblingTopic
	root := scope{skipBuiltinRules: parent.skipBuiltinRules, enclosingTopic: max(parent.enclosingTopic, parent.labelTopic)}
	if text[start] == '"' && parent.label == keyword.IdentifierLabel {
		root.label = parent.label // a quoted value, such as an entity tag
	}
	end, ok := w.walkValue(start, &root)
	s.siblingTopic = siblingTopic
	if ok {
		return end, end
	}
	if w.resumeOffset <= lex.Spaces.Skip(text, start+1) {
		return start, end
	}
	return w.resumeOffset, end
}

func (w *walker) walkValue(start int, parent *scope) (end int, ok bool) {
	if start >= len(w.text) {
		return start, true
	}
	switch w.text[start] {
	case '"':
		str, ok := w.readString(start)
		if ok && (parent.hasEvidence() || !w.canSkipScan(str.decoded)) {
			w.scanJSONString(str, *parent)
		}
		return str.end, ok
	case '{', '[':
		return w.walkContainer(start, parent)
	}
	return w.walkScalar(start, parent)
}

// walkContainer scans an object or an array. If one of its members or of theirs contains a keyword, it
// scans the container again with that topic, so that the value rules can apply it to the siblings.
func (w *walker) walkContainer(start int, parent *scope) (end int, ok bool) {
	if w.jsonDepth >= maxJSONDepth {
		end = rawjson.FindValueEnd(w.text, start)
		w.findings.Withhold(start, end, finding.TooDeep)
		w.findings.QuoteLastSpan()
		return end, true
	}
	outerSiblingTopic := w.siblingTopic
	outerChildTopic := w.childTopic
	w.siblingTopic = keyword.NoTopic
	w.childTopic = keyword.NoTopic
	firstSpan := w.findings.Len()
	end, ok = w.walkItems(start, parent)
	ownTopic := w.siblingTopic
	if topic := max(ownTopic, w.childTopic); ok && topic > parent.enclosingTopic && w.canRescan(end-start) {
		w.findings.Truncate(firstSpan)
		withTopic := *parent
		withTopic.enclosingTopic = topic
		w.isRescanning = true
		w.walkItems(start, &withTopic)
		w.isRescanning = false
	}
	w.siblingTopic = outerSiblingTopic
	w.childTopic = outerChildTopic
	// The objects of an array are separate records.
	if !parent.isArrayElement || w.text[start] == '[' {
		w.childTopic = max(outerChildTopic, ownTopic)
	}
	return end, ok
}

// canRescan reports whether a container of sizeBytes may be read again, and if so charges the budget.
func (w *walker) canRescan(sizeBytes int) bool {
	if w.isRescanning || sizeBytes > maxRescanBytes || w.budgetBytes < 16*sizeBytes {
		return false
	}
	w.budgetBytes -= sizeBytes
	return true
}

func (w *walker) walkItems(start int, parent *scope) (end int, ok bool) {
	w.jsonDepth++
	if w.text[start] == '{' {
		end, ok = w.walkObject(start, *parent)
	} else {
		end, ok = w.walkArray(start, *parent)
	}
	w.jsonDepth--
	return end, ok
}

func (w *walker) walkScalar(start int, parent *scope) (end int, ok bool) {
	text := w.text
	if !lex.Digits[lex.GetByte(text, lex.SkipPrefix(text, start, "-"))] {
		end = lex.Letters.Skip(text, start)
		word := text[start:end]
		return end, word == "true" || word == "false" || word == "null"
	}
	end = numberBytes.Skip(text, start)
	if next := lex.GetByte(text, end); next > ' ' && next != ',' && next != '}' && next != ']' {
		return start, false
	}
	firstSpan := w.findings.Len()
	if !parent.skipAllRules && w.scanNumber(text[start:end], *parent) {
		w.findings.CollapseSpans(firstSpan, start, end)
		w.findings.QuoteLastSpan()
	}
	return end, true
}

// jsonString is a string in the walker's text.
type jsonString struct {
	// decoded is valid until the next string is read.
	decoded string
	// encoded is the content as it is written, which begins at contentStart.
	encoded           string
	contentStart, end int
}

// readString decodes the string whose quote is at open. A truncated string ends with the text.
func (w *walker) readString(open int) (str jsonString, ok bool) {
	text := w.text
	start := open + 1
	end := rawjson.FindSpecialByte(text, start)
	decoded := text[start:end]
	if end < len(text) && text[end] != '"' {
		decoded, end = w.getLayer().decoder.DecodeJSONString(text, start)
		w.checkObfuscation(decoded)
		if end < len(text) && text[end] != '"' {
			return jsonString{end: end}, false
		}
	}
	return jsonString{decoded, text[start:end], start, min(end+1, len(text))}, true
}

func (w *walker) scanJSONString(str jsonString, parent scope) {
	firstSpan := w.findings.Len()
	w.scanString(str.decoded, parent)
	w.mapStringSpans(firstSpan, str)
}

// mapStringSpans maps the spans from index firstSpan on from str to the walker's text.
func (w *walker) mapStringSpans(firstSpan int, str jsonString) {
	if len(str.encoded) == len(str.decoded) {
		w.findings.ShiftSpans(firstSpan, str.contentStart)
	} else {
		w.mapSpansToEncoded(firstSpan, str.encoded, str.contentStart, normalize.Backslash)
	}
}

func (w *walker) walkObject(open int, object scope) (end int, ok bool) {
	text := w.text
	mayBeSchema := object.key.Strength > keyword.NotSecret && (object.isSchema || !object.isInherited)
	object.isSchema = mayBeSchema && contextrule.IsSchema(text, open, object.isProperty)
	var pairs pairState
	outerColumns := w.secretColumns
	// Most members have a neutral key in a neutral object, and share one scope.
	hasExemptKeys := object.isDocument && len(w.exemptKeys) > 0
	isNeutral := !object.hasEvidence() && !w.isMatchingSecrets && !w.vocabulary.HasAllowedPaths() && !hasExemptKeys
	neutral := scope{skipBuiltinRules: object.skipBuiltinRules, skipAllRules: object.skipAllRules}
	offset := lex.Spaces.Skip(text, open+1)
	for hasMore := lex.GetByte(text, offset) != '}'; hasMore && offset < len(text); {
		memberStart := offset
		w.resumeOffset = offset
		if text[offset] != '"' {
			return offset, false
		}
		name, ok := w.readString(offset)
		offset = lex.Spaces.Skip(text, name.end)
		if !ok || lex.GetByte(text, offset) != ':' {
			return offset, false
		}
		offset = lex.Spaces.Skip(text, offset+1)
		entry := w.names.GetEntry(name.decoded)
		neutral.label = entry.Info.Label
		switch {
		case !isNeutral || !entry.IsNeutral:
			offset, ok = w.walkMember(name, offset, object, &pairs)
		case entry.Info.Role == keyword.NoRole:
			offset, ok = w.walkValue(offset, &neutral)
		default:
			offset, ok = w.walkPairMember(offset, entry.Info.Role, neutral, &pairs)
		}
		if ok {
			w.resumeOffset = memberStart
			offset, hasMore, ok = w.readItemSeparator(offset, '}')
		}
		if !ok {
			if entry.Info.Strength > keyword.NotSecret {
				w.resumeOffset = memberStart
			}
			return offset, false
		}
	}
	w.secretColumns = outerColumns
	return min(offset+1, len(text)), true
}

// walkMember scans the key name, which can be a secret too, and its value at valueStart.
func (w *walker) walkMember(name jsonString, valueStart int, object scope, pairs *pairState) (end int, ok bool) {
	isExempt := object.isDocument && slices.Contains(w.exemptKeys, name.decoded)
	firstSpan := w.findings.Len()
	key := w.scanName(name.decoded, object)
	isInSecret := object.key.Strength > keyword.NotSecret && !object.skipBuiltinRules && !object.skipAllRules
	if isInSecret && shape.LooksRandom(name.decoded) && !shape.IsHexID(name.decoded) {
		w.findings.MaskSecret(name.decoded, 0, len(name.decoded), finding.Key)
	}
	w.mapStringSpans(firstSpan, name)
	if key.Strength > keyword.NotSecret && !key.Has(keyword.Configured) && keyword.HasOtherMeaning(name.decoded, w.text, valueStart) {
		key = key.WithOtherMeaning()
	}
	pathLength := len(w.path)
	if w.vocabulary.HasAllowedPaths() {
		w.path = append(w.path, name.encoded)
	}
	member := w.getMemberScope(object, key)
	member.skipBuiltinRules = member.skipBuiltinRules || isExempt
	if key.Role == keyword.NoRole {
		end, ok = w.walkValue(valueStart, &member)
	} else {
		end, ok = w.walkPairMember(valueStart, key.Role, member, pairs)
	}
	w.path = w.path[:pathLength]
	if w.findings.Len() == firstSpan && key.Topic >= keyword.SecretTopic {
		w.siblingTopic = max(w.siblingTopic, key.Topic)
	}
	return end, ok
}

// readItemSeparator reads the comma or the closing bracket after the member or element that ends at itemEnd.
func (w *walker) readItemSeparator(itemEnd int, closingBracket byte) (next int, hasMore, ok bool) {
	next = lex.Spaces.Skip(w.text, itemEnd)
	switch {
	case next == len(w.text) || w.text[next] == closingBracket:
		return next, false, true
	case w.text[next] == ',':
		return lex.Spaces.Skip(w.text, next+1), true, true
	case lex.IsOneOf(w.text[itemEnd-1], "]}"):
		w.resumeOffset = itemEnd // a container is not read twice
	}
	return next, false, false
}
