package contextrule

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/finding"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/shape"
)

// MaskArgument masks text[start:end] without the quotes around it, unless it is a placeholder.
func (s *Scanner) MaskArgument(text string, start, end int) {
	content := lex.TrimQuotes(text, lex.NewRange(start, end))
	argument := strings.TrimSuffix(content.Slice(text), ":")
	// An argument with escaped quotes is read after decoding.
	if !shape.IsSubstitute(argument) && !shape.SamplePasswords.Contains(argument) && !strings.HasPrefix(argument, `\"`) {
		s.findings.MaskSecret(text, content.Start, content.Start+len(argument), finding.Command)
	}
}

// argumentReader splits a command that is written for a shell, or as a list of literals.
type argumentReader struct {
	text   string
	offset int
	// terminator is the quote of the string that contains the command, or a line feed.
	terminator byte
	isList     bool
}

// findCommand masks the secret arguments of the command at offset.
func (s *Scanner) findCommand(text string, offset int) int {
	nameEnd := lex.NameBytes.SkipUpTo(text, offset, 32)
	command := CommandLine{Program: FindProgram(text[offset:nameEnd])}
	reader := argumentReader{text: text, offset: nameEnd, terminator: '\n'}
	reader.isList = lex.Quotes[lex.GetByte(text, nameEnd)] && lex.GetByte(text, nameEnd+1) == ','
	isInsideWord := lex.TokenBytes[lex.GetByte(text, offset-1)] && lex.GetByte(text, offset-2) != '\\'
	if command.Program == nil || isInsideWord || !reader.isList && !lex.Blanks[lex.GetByte(text, nameEnd)] {
		return offset
	}
	if reader.isList {
		reader.offset++
	} else if open := lex.FindOpenQuote(text, offset); open >= 0 {
		reader.terminator = text[open]
	}
	for command.Program != nil {
		word := reader.readArgument()
		if word.Len() == 0 {
			break
		}
		argument := lex.TrimQuotes(text, word)
		secretStart := command.FindSecret(argument.Slice(text))
		if secretStart >= 0 && !strings.Contains(argument.Slice(text), `\"`) {
			s.MaskArgument(text, argument.Start+secretStart, argument.End)
		}
	}
	return reader.offset
}

// readArgument returns the next argument, or an empty range at the end of the command.
func (r *argumentReader) readArgument() lex.Range {
	start := r.skipSeparators()
	isOperator := lex.IsOneOf(lex.GetByte(r.text, start), "|&;#") && !lex.Alnums[lex.GetByte(r.text, start+1)]
	if isOperator {
		return lex.Range{}
	}
	end := start
	for end < len(r.text) && !r.isArgumentEnd(end) {
		switch r.text[end] {
		case '\\':
			end = min(end+2, len(r.text))
		case '"', '\'':
			end += max(0, lex.FindClosingQuote(lex.Peek(r.text, end, maxLiteralBytes), 0)) + 1
		default:
			end++
		}
	}
	if end > start+1 && r.text[end-1] == ';' {
		end--
	}
	r.offset = end
	return lex.NewRange(start, end)
}

func (r *argumentReader) skipSeparators() int {
	offset := r.offset
	for offset < len(r.text) {
		switch c := r.text[offset]; {
		case lex.HasAnyPrefix(r.text[offset:], "\\\n", "\\\r"):
			offset = lex.FindNextLine(r.text, offset+1)
		case lex.Blanks[c], r.isList && (c == ',' || lex.Spaces[c]):
			offset++
		default:
			return offset
		}
	}
	return offset
}

func (r *argumentReader) isArgumentEnd(offset int) bool {
	c := r.text[offset]
	isEscapedLineFeed := r.terminator != '\n' && strings.HasPrefix(r.text[offset:], `\n`)
	return lex.Spaces[c] || c == r.terminator || isEscapedLineFeed || r.isList && lex.IsOneOf(c, ",])}")
}

// stdinAnchors occur in commands that read a secret from standard input.
var stdinAnchors = []string{"--password-stdin", "--with-token", "chpasswd", "sudo -s", "passwd --stdin", "kinit ", "--passphrase-fd"}

// findStandardInput masks the secret in "echo … | command" and in "command <<< …".
func (s *Scanner) findStandardInput(text string, offset int) int {
	input := findPipedInput(text, offset)
	line := text[:lex.LineBytes.SkipUpTo(text, offset, maxConstructBytes)]
	if hereString := strings.Index(line[offset:], "<<<"); hereString >= 0 {
		reader := argumentReader{text: line, offset: offset + hereString + len("<<<"), terminator: '\n'}
		input = reader.readArgument()
	}
	input = lex.TrimQuotes(text, input)
	if lex.HasPrefixFold(text[offset:], "chpasswd") {
		input.Start += strings.IndexByte(input.Slice(text), ':') + 1
	}
	if !strings.Contains(input.Slice(text), `\"`) {
		s.MaskArgument(text, input.Start, input.End)
	}
	return offset
}

// findPipedInput returns the argument of the echo or printf that is piped into the command at offset.
func findPipedInput(text string, offset int) lex.Range {
	lineStart := lex.LineBytes.SkipBack(text, offset, 2*maxConstructBytes)
	producer, _, _ := strings.CutLast(text[lineStart:offset], "|")
	if len(producer) == offset-lineStart {
		return lex.Range{}
	}
	for _, command := range [...]string{"echo -n ", "echo -e ", "echo ", "printf '%s' ", `printf "%s" `, "printf %s ", `printf '%s\n' `, `printf "%s\n" `} {
		if start := strings.LastIndex(producer, command); start >= 0 {
			return lex.NewRange(lineStart+start+len(command), lineStart+len(producer))
		}
	}
	return lex.Range{}
}
