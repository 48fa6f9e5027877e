package contextrule

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// This file reads pairs in which the name of the secret is itself a value, in any syntax.

var (
	labelCloserBytes = lex.NewSet(" \"'=")
	memberGapBytes   = lex.NewSet(" ,")
)

// readPairedValue reads the value of a pair such as <add key="Password" value="…"/> or
// "- name: DB_PASSWORD". isPair is true if the name is a member of such a pair.
func (a *assignment) readPairedValue() (end int, isPair bool) {
	start := a.name.Start
	isQuoted := lex.Quotes[a.getPreviousByte()]
	if isQuoted {
		start--
	}
	separatorEnd := lex.Blanks.SkipBack(a.text, start, 4)
	if isQuoted && strings.HasSuffix(a.text[:separatorEnd], "variable") { // Terraform
		a.readMember("default")
		return a.name.End, true
	}
	separator := a.getByte(separatorEnd - 1)
	if !lex.IsOneOf(separator, "=:>") || lex.IsOneOf(a.getByte(a.name.End), "=:(") {
		return 0, false
	}
	labelEnd := labelCloserBytes.SkipBack(a.text, separatorEnd-1, 4)
	labelStart := lex.WordBytes.SkipBack(a.text, labelEnd, 32)
	role := a.names.Classify(a.text[labelStart:labelEnd]).Role
	if role != keyword.NameRole && (role != keyword.HintRole || a.key.Strength < keyword.Certain) {
		return 0, false
	}
	nameEnd := lex.Quotes.SkipUpTo(a.text, a.name.End, 1)
	if separator == '=' && a.getByte(nameEnd) == '>' {
		return max(a.name.End, a.readElementText(nameEnd+1)), true
	}
	if strings.HasSuffix(a.text[:labelStart], "form-data; ") && lex.HasAnyPrefix(a.text[nameEnd:], "\r\n\r\n", "\n\n") {
		return max(a.name.End, a.readLine(lex.Spaces.SkipUpTo(a.text, nameEnd, 4))), true
	}
	a.readMember("value")
	a.readMember("content")
	a.readEarlierValueMember(labelStart)
	return a.name.End, true // other names may precede the value
}

// readLine reads the rest of the line from start as a literal.
func (a *assignment) readLine(start int) int {
	end := lex.FindLineEnd(a.text, start)
	if !a.isSecretLiteral(a.text[start:end]) {
		return 0
	}
	return a.maskValue(start, end)
}

// readMember reads the member named label that follows the name in the same pair.
func (a *assignment) readMember(label string) {
	rest := lex.Peek(a.text, a.name.End, maxConstructBytes)
	if strings.HasPrefix(rest, "</key>") { // a property list
		tag := lex.Spaces.Skip(rest, len("</key>"))
		if strings.HasPrefix(rest[tag:], "<string>") {
			a.readElementText(a.name.End + tag + len("<string>"))
			return
		}
	}
	offset := lex.IndexFold(rest, label)
	if offset < 0 || containsPairEnd(rest[:offset]) {
		return
	}
	start := a.name.End + offset
	end := lex.SkipPrefix(a.text, start+len(label), "s")
	if !lex.Alnums[a.getByte(end)] {
		a.readValueOfMember(lex.NewRange(lex.WordBytes.SkipBack(a.text, start, 16), end))
	}
}

// containsPairEnd reports whether the text between a name and a value member starts another pair.
func containsPairEnd(between string) bool {
	if strings.HasPrefix(between, "</") {
		between = between[strings.IndexByte(between, '>')+1:]
	}
	hasNameMember := lex.HasAnySubstring(between, "name", "Name") && !strings.Contains(between, `name="`)
	return hasNameMember || lex.HasAnySubstring(between, "}", "/>", listItemPrefix, "\n\n")
}

// readEarlierValueMember reads a value member that directly precedes the name member at labelStart.
func (a *assignment) readEarlierValueMember(labelStart int) {
	before := lex.PeekBack(a.text, labelStart, maxConstructBytes)
	offset := max(strings.LastIndex(before, "value"), strings.LastIndex(before, "Value"))
	if offset < 0 {
		return
	}
	member := before[offset:]
	endsWithLiteral := lex.Quotes[member[memberGapBytes.SkipBack(member, len(member), 4)-1]]
	if endsWithLiteral && lex.Quotes.CountIn(member) <= 4 && !lex.HasAnySubstring(member, "\n", "}, {") {
		start := labelStart - len(member)
		a.readValueOfMember(lex.NewRange(start, start+len("value")))
	}
}

// readValueOfMember reads the value after memberName as if it followed the name of the secret.
func (a *assignment) readValueOfMember(memberName lex.Range) {
	member := *a
	member.name = memberName
	member.labelStart = memberName.Start
	member.readAfterName()
}
