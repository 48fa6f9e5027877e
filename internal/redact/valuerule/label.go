package valuerule

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/table"
)

// label is the name that precedes a candidate.
type label struct {
	kind  keyword.Label
	topic keyword.Topic
	// start is the offset of the name if it is on the candidate's line, and otherwise that of the candidate.
	start int
	// isSecretName is true if the name is that of a secret, and does not only contain a keyword.
	isSecretName bool
	// isSeparated is true if a separator or a linking word is between the name and the candidate.
	isSeparated bool
	// isFormField is true for the content of a form field in a page snapshot or an automation call.
	isFormField bool
	// isUserName is true if the name can be a user name in "user:password" or "user / password".
	isUserName bool
}

var (
	// linkingWords connect a name to its value in a sentence.
	linkingWords = lex.NewWordSet(`is was are to as be been now provided given with use using currently still it its it's the of ist lautet est es é è era är er w -`)
	// conversions are calls that only change the type of a value.
	conversions = lex.NewWordSet(`string str from of ptr some`)
	typingVerbs = lex.NewWordSet(`fill type sendkeys send_keys presssequentially typetext setvalue send sendline`)
	// punctuationBytes can be between a name and its value.
	punctuationBytes = lex.NewSet(" \t\"'`:=>|([{*\\/<~#$@")
)

// findLabel returns the label of the candidate r: the name before it, its column header, the heading
// above it, or the key of the text.
func (s *Scanner) findLabel(r lex.Range) label {
	found := s.readLabelBefore(r.Start)
	isCellBoundary := found.isSeparated && !strings.ContainsAny(s.text[found.start:r.Start], ":=")
	if found.kind == keyword.CredentialLabel && !isCellBoundary {
		return found
	}
	if header, isCell := s.findColumnHeader(r); isCell && s.overridesRowLabel(header, found) {
		return label{kind: header.Label, topic: header.Topic, start: r.Start, isSeparated: true}
	}
	if found.kind == keyword.UnrelatedLabel && r.Len() >= shape.MinRandomBytes {
		if block := s.findBlockName(r.Start); block.Label == keyword.CredentialLabel {
			return label{kind: block.Label, topic: block.Topic, start: found.start, isSeparated: true}
		}
	}
	if found.kind != keyword.NoLabel || found.start < r.Start {
		return found
	}
	isErrorCode := lex.Digits.MatchesAll(r.Slice(s.text)) && !s.endsValue(r.End)
	if heading := s.findHeading(r.Start); heading.kind != keyword.NoLabel && !isErrorCode {
		heading.start = r.Start
		return heading
	}
	isOnFirstLine := r.Start < maxLineDistance && !strings.Contains(s.text[:r.Start], "\n")
	if isOnFirstLine && s.context.Label != keyword.NoLabel && s.context.Label != keyword.CommandLabel {
		return label{kind: s.context.Label, topic: s.context.LabelTopic, start: r.Start, isSeparated: true}
	}
	return found
}

// overridesRowLabel reports whether a column header says more about a cell than the cell before it does.
func (s *Scanner) overridesRowLabel(header keyword.Info, row label) bool {
	if row.kind == keyword.CredentialLabel {
		return header.Label == keyword.IdentifierLabel && s.table.IsCertain
	}
	return row.kind != keyword.IdentifierLabel || header.Label != keyword.GenericLabel || len(s.table.Header) > 2
}

// readLabelBefore reads backward from offset over punctuation, attributes in brackets and linking words.
func (s *Scanner) readLabelBefore(offset int) label {
	const maxSkippedWords = 4
	found := label{start: offset}
	end := offset
	for range maxSkippedWords {
		nameEnd := punctuationBytes.SkipBack(s.text, end, maxLineDistance)
		between := s.text[nameEnd:end]
		found.isSeparated = found.isSeparated || strings.ContainsAny(between, ":=>|(\t") || strings.Contains(between, "  ")
		if open := findAttributeStart(s.text, nameEnd); open >= 0 {
			found.isFormField = s.text[open] == '[' && strings.Contains(between, ":")
			end = open
			continue
		}
		isAfterComma := lex.GetByte(s.text, nameEnd-1) == ','
		if isAfterComma {
			nameEnd = lex.Quotes.SkipBack(s.text, nameEnd-1, 1)
		}
		name := s.names.ClassifyRange(s.text, lex.NewRange(keyword.FindNameStart(s.text, nameEnd), nameEnd))
		word := name.Slice(s.text)
		switch {
		case word == "":
			return found
		case isAfterComma && name.Info.Label != keyword.CredentialLabel:
			found.start = name.Start
			return found
		case between == `" "` && lex.FindLineStart(s.text, name.Start) == name.Start-1 && name.Info.Label != keyword.CredentialLabel:
			found.start = name.Start // the first field of a row of quoted values, which is data and not a label
			return found
		case lex.GetByte(s.text, name.End) == '(' && conversions.Contains(word[strings.LastIndexByte(word, '.')+1:]):
			end = name.Start
			continue
		case linkingWords.Contains(word) || len(word) <= 2 && lex.Digits.MatchesAll(word):
			found.isSeparated = found.isSeparated || word != "-"
			end = name.Start
			continue
		}
		found.start = name.LabelStart
		found.isUserName = end == offset && (between == ":" || between == "/" || between == " / ")
		s.classifyLabel(&found, name, end < offset)
		if found.isUserName && found.kind != keyword.CredentialLabel && s.followsIdentifierLabel(name.Start) {
			found.kind = keyword.IdentifierLabel
		}
		found.isUserName = found.isUserName || end == offset && lex.GetByte(s.text, name.Start-1) == '@' && strings.Trim(between, " \"'") == ""
		return found
	}
	return found
}

// followsIdentifierLabel reports whether the value at offset is assigned to a name such as "public_keys".
func (s *Scanner) followsIdentifierLabel(offset int) bool {
	nameEnd := punctuationBytes.SkipBack(s.text, offset, 4)
	name := s.text[lex.NameBytes.SkipBack(s.text, nameEnd, keyword.MaxNameBytes):nameEnd]
	return strings.Contains(s.text[nameEnd:offset], "=") && s.names.Classify(name).Label == keyword.IdentifierLabel
}

// applyComment replaces an uninformative label of an assigned value with a keyword in a short comment
// after the value or on the line above it.
func (s *Scanner) applyComment(l *label, c candidate) {
	isInformative := l.kind == keyword.CredentialLabel || l.kind == keyword.IdentifierLabel
	if isInformative || !l.isSeparated || c.kind < shape.Passphrase || c.kind == shape.Number {
		return
	}
	for _, m := range s.mentions[max(0, s.nextMention-1):min(len(s.mentions), s.nextMention+1)] {
		if m.topic >= keyword.KeyTopic && s.isInAdjacentComment(m, c, l.kind) {
			l.kind = keyword.CredentialLabel
			l.topic = max(l.topic, m.topic)
		}
	}
}

func (s *Scanner) isInAdjacentComment(m mention, c candidate, kind keyword.Label) bool {
	const maxCommentBytes = 48
	if int(m.start) >= c.End {
		comment := strings.TrimLeft(s.text[c.End:m.start], " \t\"'`,;)]}")
		return isComment(comment) && len(comment) <= maxCommentBytes && lex.LineBytes.MatchesAll(comment)
	}
	if int(m.end) > c.Start || c.Start-int(m.end) > maxLineDistance || kind == keyword.SubjectLabel || c.kind.IsHumanChosen() {
		return false
	}
	comment := strings.TrimSpace(s.text[lex.FindLineStart(s.text, int(m.start)):m.start])
	return isComment(comment) && len(comment) <= maxCommentBytes && countLineBreaks(s.text[m.end:c.Start]) == 1
}

func isComment(text string) bool { return lex.HasAnyPrefix(text, "#", "//", "/*", "-- ", "<!--") }

// findAttributeStart returns the offset of the bracket of "[ref=e5]" or "(required)" that ends at end, or -1.
func findAttributeStart(text string, end int) int {
	bracket := strings.IndexByte(")]", lex.GetByte(text, end-1))
	if bracket < 0 {
		return -1
	}
	before := lex.PeekBack(text, end, 48)
	open := strings.LastIndexByte(before, "(["[bracket])
	if open < 0 || strings.ContainsAny(before[open:], "\"'\n") || strings.HasPrefix(before[open:], lex.MarkerPrefix) {
		return -1
	}
	return end - len(before) + open
}

func (s *Scanner) classifyLabel(found *label, name keyword.Name, isIndirect bool) {
	word := name.Slice(s.text)
	found.kind = name.Info.Label
	found.topic = name.Info.Topic
	found.isSecretName = name.Info.Strength >= keyword.Likely
	switch {
	case typingVerbs.Contains(word[strings.LastIndexByte(word, '.')+1:]) && lex.IsOneOf(lex.GetByte(s.text, name.End), "( "):
		found.kind = keyword.GenericLabel
		found.isFormField = s.text[name.End] == '('
	case found.kind != keyword.CredentialLabel && s.modifiesKeyword(name):
		*found = s.readLabelBefore(name.LabelStart)
		found.isSeparated = true
	case s.isSecretID(name):
		found.kind = keyword.CredentialLabel
		found.topic = keyword.SecretTopic
	case name.Info.Role == keyword.ValueRole:
		s.applyPairName(found, name.Start)
	case len(strings.TrimLeft(word, "-")) == 1 && !lex.Quotes[lex.GetByte(s.text, name.End)] && word != "h":
		found.kind = keyword.NoLabel // a flag or a variable, and not a member of a JSON Web Key
	case found.kind == keyword.UnrelatedLabel && !s.isAssigned(name, isIndirect):
		found.kind = keyword.NoLabel
	}
}

// isSecretID reports whether name ends "Secret ID" next to an accessor, where HashiCorp's tools print a credential.
func (s *Scanner) isSecretID(name keyword.Name) bool {
	before := s.text[:name.End]
	isNamed := lex.HasSuffixFold(before, "secret id") || lex.HasSuffixFold(before, "secret_id")
	around := lex.Peek(s.text, max(0, name.Start-maxLineDistance), 2*maxLineDistance)
	return isNamed && (lex.ContainsFold(around, "accessor") || strings.Contains(around, "secret_id_ttl"))
}

// modifierWords are between a keyword and its value: "key content", "key 1 md5".
var modifierWords = lex.NewWordSet(`content value string md5 sha1 sha hmac-sha-256 ascii plain plaintext --plaintext cleartext reg_sz`)

// modifiesKeyword reports whether name is a modifier that a keyword directly precedes.
func (s *Scanner) modifiesKeyword(name keyword.Name) bool {
	if !modifierWords.Contains(name.Slice(s.text)) {
		return false
	}
	previousEnd := keyNumberBytes.SkipBack(s.text, name.LabelStart, 8)
	previous := s.text[lex.NameBytes.SkipBack(s.text, previousEnd, keyword.MaxNameBytes):previousEnd]
	return previousEnd < name.LabelStart && s.names.Classify(previous).Label == keyword.CredentialLabel
}

var keyNumberBytes = lex.NewSet(" " + lex.DigitChars)

// isAssigned reports whether name is a key or a variable, as opposed to the previous word of a sentence or a command.
func (s *Scanner) isAssigned(name keyword.Name, isIndirect bool) bool {
	separator := lex.GetByte(s.text, labelCloserBytes.SkipUpTo(s.text, name.End, 4))
	if isIndirect || separator != '=' && separator != ':' {
		return false
	}
	previousEnd := lex.Blanks.SkipBack(s.text, name.LabelStart, 1)
	isSpeaker := name.Len() == 1 // "C:" and "S:" in a protocol trace
	return separator == '=' || !isSpeaker && !lex.Letters[lex.GetByte(s.text, previousEnd-1)]
}

var labelCloserBytes = lex.NewSet(" \"'\\")

// applyPairName replaces the label "value" at offset with the value of the "name" or "key" member before it.
func (s *Scanner) applyPairName(found *label, offset int) {
	before := lex.PeekBack(s.text, offset, maxLineDistance/2)
	member := max(strings.LastIndex(before, "name"), strings.LastIndex(before, "Name"), strings.LastIndex(before, "key"))
	if member < 0 {
		return
	}
	memberEnd := lex.Letters.Skip(before, member)
	start := punctuationBytes.Skip(before, memberEnd)
	if !strings.ContainsAny(before[memberEnd:start], ":=") {
		return
	}
	if info := s.names.Classify(before[start:lex.NameBytes.Skip(before, start)]); info.Label != keyword.GenericLabel {
		found.kind = info.Label
		found.topic = info.Topic
	}
}

// findBlockName classifies the name of the indented block or the INI section that contains offset, if
// that name is a plural such as "tokens", whose members are named after their owners.
func (s *Scanner) findBlockName(offset int) keyword.Info {
	const maxLineCount = 8
	lineStart := lex.FindLineStart(s.text, offset)
	indentation := lex.Blanks.Skip(s.text, lineStart) - lineStart
	for range maxLineCount {
		if lex.GetByte(s.text, lineStart-1) != '\n' {
			break
		}
		line := lex.FindPreviousLine(s.text, lineStart, lex.MaxLookBack)
		content := strings.TrimLeft(line.Slice(s.text), " \t")
		if line.Len()-len(content) < indentation || strings.HasPrefix(content, "[") {
			name := strings.Trim(content, " []{=:\"")
			if !strings.HasSuffix(name, "s") || !lex.NameBytes.MatchesAll(name) {
				break
			}
			return s.names.Classify(name)
		}
		lineStart = line.Start
	}
	return keyword.Info{}
}

// findHeading returns the label that ends a line above offset, with only list items, single words and
// blank lines between them.
func (s *Scanner) findHeading(offset int) label {
	const maxLineCount = 10
	lineStart := lex.FindLineStart(s.text, offset)
	if lex.Letters.CountIn(s.text[lineStart:offset]) > 0 {
		return label{}
	}
	for range maxLineCount {
		if lex.GetByte(s.text, lineStart-1) != '\n' {
			break
		}
		line := lex.FindPreviousLine(s.text, lineStart, lex.MaxLookBack)
		content := strings.Trim(line.Slice(s.text), " \t*")
		if lex.HasAnySuffix(content, ":", "=", "[", " is") {
			heading := s.readLabelBefore(line.End)
			if heading.kind == keyword.UnrelatedLabel || heading.kind == keyword.SubjectLabel && strings.Count(content, " ") > 1 {
				return label{}
			}
			return heading
		}
		if strings.Contains(strings.TrimLeft(content, "-*.) "+lex.DigitChars), " ") {
			break
		}
		lineStart = line.Start
	}
	return label{}
}

// findColumnHeader returns the classification of the header above r, if r is in a cell of a table.
func (s *Scanner) findColumnHeader(r lex.Range) (header keyword.Info, isCell bool) {
	line := lex.NewRange(lex.LineBytes.SkipBack(s.text, r.Start, table.MaxHeaderBytes), lex.LineBytes.SkipUpTo(s.text, r.End, table.MaxHeaderBytes))
	if !s.findTable(line) {
		return header, false
	}
	for column, cell := range s.table.SplitRow(s.text, line) {
		if cell.Contains(r.Start) {
			header = s.names.ClassifyValue(s.table.Header[column].Slice(s.text))
			return header, header.Label != keyword.NoLabel && (s.table.IsCertain || header.Label != keyword.UnrelatedLabel)
		}
	}
	return header, false
}

// findTable reports whether line is a row of a table, whose header it parses into s.table. It reads each line once.
func (s *Scanner) findTable(line lex.Range) bool {
	const maxRowCount = 200
	if s.tableRows.Contains(line.Start) || line.Start < s.headerSearchEnd {
		return s.tableRows.Contains(line.Start)
	}
	var header lex.Range
	current := line
	for range maxRowCount {
		if lex.GetByte(s.text, current.Start-1) != '\n' || !table.MayBeRow(current.Slice(s.text)) {
			break
		}
		previous := lex.FindPreviousLine(s.text, current.Start, table.MaxHeaderBytes)
		if s.tableRows.Contains(previous.Start) {
			s.tableRows.End = line.End
			return true
		}
		if previous.Start < s.headerSearchEnd {
			break
		}
		current = previous
		if table.MayBeRow(current.Slice(s.text)) && !table.IsRule(current.Slice(s.text)) {
			header = current
		}
	}
	s.headerSearchEnd = line.End
	s.tableRows = lex.Range{}
	if header.Len() == 0 || !s.table.ParseHeader(s.text, header) {
		return false
	}
	s.tableRows = lex.NewRange(header.End, line.End)
	return true
}

// FindLabelBefore returns the classification of the name that precedes offset in text.
func (s *Scanner) FindLabelBefore(text string, offset int) (keyword.Label, keyword.Topic) {
	s.text = text
	found := s.readLabelBefore(offset)
	if found.kind != keyword.CredentialLabel {
		return found.kind, keyword.NoTopic
	}
	return found.kind, found.topic
}
