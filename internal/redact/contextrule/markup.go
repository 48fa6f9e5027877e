package contextrule

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

// This file reads XML and HTML elements.

// isElementName reports whether the name is that of an opening tag.
func (a *assignment) isElementName() bool {
	start := a.name.Start
	if a.getPreviousByte() == ':' {
		start = lex.NameBytes.SkipBack(a.text, start-1, 32)
	}
	return a.getByte(start-1) == '<' && lex.IsOneOf(a.getByte(a.name.End), "> ")
}

var layoutTags = lex.NewWordSet(`b i em strong span label code td th dt dd`)

// skipLayoutTags returns the offset after the HTML tags at offset that close a label and open its value.
func skipLayoutTags(text string, offset int) int {
	const maxTagCount = 4
	for range maxTagCount {
		open := lex.Blanks.SkipUpTo(text, offset, 2)
		if lex.GetByte(text, open) != '<' {
			break
		}
		nameStart := lex.SkipPrefix(text, open+1, "/")
		nameEnd := lex.Letters.SkipUpTo(text, nameStart, 8)
		if lex.GetByte(text, nameEnd) != '>' || !layoutTags.Contains(text[nameStart:nameEnd]) {
			break
		}
		offset = nameEnd + 1
	}
	return offset
}

// readAfterLabelElement reads the value after a name that is the text of an element, such as a table cell.
func (a *assignment) readAfterLabelElement(closingTag int) int {
	start := skipLayoutTags(a.text, closingTag)
	if a.getByte(start) == ':' {
		return a.readAfterSeparator(':', start, start+1)
	}
	lastTag := a.text[closingTag+strings.LastIndexByte(a.text[closingTag:start], '<')+1 : max(start, closingTag+1)]
	if start == closingTag || strings.HasPrefix(lastTag, "/") || strings.HasPrefix(lastTag, "th") {
		return 0
	}
	a.needsEvidence = !a.key.Has(keyword.Password) || syntaxWords.Contains(a.text[start:lex.Letters.SkipUpTo(a.text, start, 16)])
	return a.readElementText(start)
}

// readElement reads the value attribute of the element whose tag contains the name, or else its text.
func (a *assignment) readElement() int {
	const attribute = " value="
	tag, _, isClosed := strings.Cut(lex.Peek(a.text, a.name.End, 2*maxConstructBytes), ">")
	if !isClosed {
		return 0
	}
	if offset := lex.IndexFold(tag, attribute); offset >= 0 {
		return a.readLiteral(a.name.End + offset + len(attribute))
	}
	return a.readElementText(a.name.End + len(tag) + 1)
}

// readElementText reads the text from tagEnd to a closing tag.
func (a *assignment) readElementText(tagEnd int) int {
	start := lex.SkipPrefix(a.text, lex.Spaces.SkipUpTo(a.text, tagEnd, lex.MaxLookBack), "<value>")
	var size int
	if content := lex.SkipPrefix(a.text, start, "<![CDATA["); content > start {
		start = content
		size = strings.Index(lex.Peek(a.text, start, maxLiteralBytes), "]]>")
	} else {
		size = measureElementText(a.text, start, start == tagEnd)
	}
	if size < 0 {
		return 0
	}
	end := lex.Spaces.SkipBack(a.text, start+size, size)
	if !a.isSecretLiteral(a.text[start:end]) {
		return 0
	}
	return a.maskValue(start, end)
}

// measureElementText returns the length of the element text at start, or -1 if there is none.
func measureElementText(text string, start int, followsTag bool) int {
	rest := lex.Peek(text, start, maxLiteralBytes)
	size := strings.IndexByte(rest, '<')
	if size < 0 {
		// Without a closing tag, <password> is a placeholder, unless the text is truncated.
		isTruncated := followsTag && len(rest) <= maxConstructBytes && shape.LooksSecret(rest) && lex.Alnums[rest[0]]
		if isTruncated {
			return len(rest)
		}
		return -1
	}
	if strings.HasPrefix(rest[size:], "</") {
		return size
	}
	// An unescaped < can be a part of the secret, but not the start of a child element.
	word, _, isClosed := strings.Cut(rest[:lex.NonSpaces.SkipUpTo(rest, 0, maxConstructBytes)], "</")
	if !isClosed || size == 0 || strings.Contains(word, ">") && shape.IsNaturalLanguage(word) {
		return -1
	}
	return len(word)
}
