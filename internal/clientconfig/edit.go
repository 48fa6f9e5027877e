package clientconfig

import (
	"slices"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// Wrapping moves the program's literal, as written, into args, and changes no other existing byte. An
// entry without arguments has three forms. The padding inside the brackets records which, so that
// unwrapping restores the text without a backup, which would copy the credentials in the file:
//
//	no args member    "args": ["--", "server"]
//	"args": []        "args": ["--", "server" ]
//	"args": null      "args": [ "--", "server"]

// Edit replaces a range of a File's text.
type Edit struct {
	start, end  int
	replacement string
}

// Wrap returns the edits that put wrapper in front of the command of server, which must have a Command.
func (f *File) Wrap(server Server, wrapper Wrapper) []Edit {
	program := server.programNode
	arguments := server.argumentsNode
	literals := append(quoteAll(wrapper.Options), `"--"`, f.text[program.start:program.end])
	singleLine := strings.Join(literals, ", ")

	var argumentsEdit Edit
	switch {
	case arguments == nil:
		offset, prefix := f.formatArgumentsKey(program)
		argumentsEdit = Edit{offset, offset, prefix + "[" + singleLine + "]"}
	case arguments.kind == kindNull:
		argumentsEdit = Edit{arguments.start, arguments.end, "[ " + singleLine + "]"}
	case len(arguments.children) == 0:
		argumentsEdit = Edit{arguments.start + 1, arguments.start + 1, singleLine + " "}
	default:
		offset := arguments.children[0].start
		separator := f.formatSeparator(offset)
		argumentsEdit = Edit{offset, offset, strings.Join(literals, separator) + separator}
	}
	return []Edit{replaceString(program, wrapper.Program), argumentsEdit}
}

// Rewrap returns the edits that change the wrapper of server from current, which has options, to wrapper.
func (f *File) Rewrap(server Server, current, wrapper Wrapper) []Edit {
	var edits []Edit
	if wrapper.Program != current.Program {
		edits = append(edits, replaceString(server.programNode, wrapper.Program))
	}
	if !slices.Equal(wrapper.Options, current.Options) {
		elements := server.argumentsNode.children
		options := strings.Join(quoteAll(wrapper.Options), f.formatSeparator(elements[0].start))
		edits = append(edits, Edit{elements[0].start, elements[len(current.Options)-1].end, options})
	}
	return edits
}

// Unwrap returns the inverse of Wrap's edits. The command of server must continue after wrapper and "--".
func (f *File) Unwrap(server Server, wrapper Wrapper) []Edit {
	program := server.programNode
	arguments := server.argumentsNode
	programIndex := len(wrapper.Options) + 1
	first := arguments.children[0]
	original := arguments.children[programIndex]
	programEdit := Edit{program.start, program.end, f.text[original.start:original.end]}
	if programIndex+1 < len(arguments.children) {
		return []Edit{programEdit, {first.start, arguments.children[programIndex+1].start, ""}}
	}

	leadingPadding := f.text[arguments.start+1 : first.start]
	trailingPadding := f.text[original.end : arguments.end-1]
	keyOffset, prefix := f.formatArgumentsKey(program)
	isAddedMember := keyOffset+len(prefix) == arguments.start && strings.HasPrefix(f.text[keyOffset:], prefix)
	var argumentsEdit Edit
	switch {
	case leadingPadding == "" && trailingPadding == "" && isAddedMember:
		argumentsEdit = Edit{keyOffset, arguments.end, ""}
	case leadingPadding == " " && trailingPadding == "" && !f.isTOML:
		argumentsEdit = Edit{arguments.start, arguments.end, "null"}
	case leadingPadding == "" && strings.HasPrefix(trailingPadding, " ") && !strings.HasPrefix(strings.TrimSpace(trailingPadding), ","):
		argumentsEdit = Edit{first.start, original.end + 1, ""}
	default: // the user or the client has reformatted the array
		argumentsEdit = Edit{arguments.start, arguments.end, "[]"}
	}
	return []Edit{programEdit, argumentsEdit}
}

// formatArgumentsKey returns where a new args member goes, and its text up to the value, in the style of program's member.
func (f *File) formatArgumentsKey(program *node) (offset int, prefix string) {
	keyText := f.text[program.keyStart:program.start]
	beforeName, afterName, isUnescaped := strings.CutLast(keyText, program.key)
	hasComment := !f.isTOML && strings.Contains(keyText, "/")
	keyText = beforeName + "args" + afterName
	if !isUnescaped || hasComment {
		keyText = `"args"` + f.selectAssignmentOperator()
	}
	if !program.isLineMember {
		return program.end, f.formatSeparator(program.keyStart) + keyText
	}
	offset = len(f.text)
	if length := strings.IndexAny(f.text[program.end:], "\r\n"); length >= 0 {
		offset = program.end + length
	}
	return offset, f.getLineBreakBefore(program.keyStart) + keyText
}

func (f *File) selectAssignmentOperator() string {
	if f.isTOML {
		return " = "
	}
	return ": "
}

// formatSeparator returns a comma and the white space that suits the item at offset.
func (f *File) formatSeparator(offset int) string {
	if strings.HasSuffix(strings.TrimRight(f.text[:offset], " \t"), "\n") {
		return "," + f.getLineBreakBefore(offset)
	}
	return ", "
}

// getLineBreakBefore returns the line break and the indentation of the item at offset, which starts a line.
func (f *File) getLineBreakBefore(offset int) string {
	lineStart := len(strings.TrimRight(f.text[:offset], " \t"))
	indentation := f.text[lineStart:offset]
	if strings.HasSuffix(f.text[:lineStart], "\r\n") || lineStart == 0 && strings.Contains(f.text, "\r\n") {
		return "\r\n" + indentation
	}
	return "\n" + indentation
}

func replaceString(target *node, value string) Edit {
	return Edit{target.start, target.end, string(rawjson.Quote(value))}
}

// quoteAll returns JSON strings, which are TOML basic strings too.
func quoteAll(values []string) []string {
	literals := make([]string, len(values))
	for i, value := range values {
		literals[i] = string(rawjson.Quote(value))
	}
	return literals
}
