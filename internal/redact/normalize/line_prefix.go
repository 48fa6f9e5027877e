package normalize

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// LinePrefix is what tools put before each line of a file: line numbers, grep paths, diff markers,
// timestamps and container names. Without it, the rules for indentation and tables apply.
var LinePrefix = &Encoding{findLinePrefix, selectWholeText, strings.NewReplacer()}

// HasLinePrefix reports whether the line that contains offset has a prefix, or is a context line of a diff.
func HasLinePrefix(text string, offset int) bool {
	lineStart := lex.FindLineStart(text, offset)
	line := lex.Peek(text, lineStart, 2*lex.MaxLookBack)
	isListItem := strings.HasPrefix(line, "- ") && lex.GetByte(line, 2) != ' '
	if readLinePrefix(text, lineStart).size > 0 && !isListItem {
		return true
	}
	return lex.IsOneOf(line[0], " -") && lex.HasAnySubstring(line, "\n+", "\n-  ")
}

func findLinePrefix(text string, start int) escape {
	for start < len(text) {
		if start == 0 || text[start-1] == '\n' {
			if prefix := readLinePrefix(text, start); prefix.size > 0 {
				return prefix
			}
		}
		skipped := strings.IndexByte(text[start:], '\n')
		if skipped < 0 {
			break
		}
		start += skipped + 1
	}
	return escape{offset: len(text)}
}

// readLinePrefix returns the prefix of the line at lineStart. A diff marker decodes to the space
// that context lines have in its column.
func readLinePrefix(text string, lineStart int) escape {
	const maxParts = 4
	line := lex.Peek(text, lineStart, lex.MaxLookBack)
	size := 0
	for range maxParts {
		partSize := measurePrefixPart(line[size:])
		if partSize == 0 {
			break
		}
		size += partSize
	}
	switch rest := line[size:]; {
	case lex.HasAnyPrefix(rest, "> ", "< "): // a quotation, or the default format of diff
		size += len("> ")
	case lex.HasAnyPrefix(rest, "+", "-") && !lex.HasAnyPrefix(rest, "--", "+-", "+=", "++"):
		return escape{lineStart, size + 1, ' '}
	}
	return escape{lineStart, size, omitted}
}

// prefixParts each return the length of one kind of prefix at the start of line, or 0.
var prefixParts = [...]func(line string) int{
	measureTimestamp, measureLineNumber, measureLogTag, measureBuildStep, measureBlame, measureGrepPath, measureContainerName,
}

func measurePrefixPart(line string) int {
	for _, measure := range prefixParts {
		if size := measure(line); size > 0 {
			return size
		}
	}
	return 0
}

var (
	months          = lex.NewWordSet(`jan feb mar apr may jun jul aug sep oct nov dec`)
	timeSuffixBytes = lex.NewSet(lex.DigitChars + ".,Z+-:]")
	logLevels       = lex.NewWordSet(`trace debug info notice warn warning error fatal stdout stderr`)
	pathBytes       = lex.NewSet(lex.AlnumChars + "_-./@~")
)

func measureTimestamp(line string) int {
	offset := lex.SkipPrefix(line, 0, "[")
	isSyslog := lex.GetByte(line, 3) == ' ' && months.Contains(line[:3])
	switch {
	case isSyslog:
		offset = len("Jan 02 ")
	case lex.MatchesLayout(line[offset:], "0000-00-00") || lex.MatchesLayout(line[offset:], "0000/00/00"):
		offset += len("0000-00-00T")
	}
	if !lex.MatchesLayout(lex.Peek(line, offset, 8), "00:00:00") {
		return 0
	}
	offset = lex.Blanks.SkipUpTo(line, timeSuffixBytes.Skip(line, offset), 1)
	if source := strings.Index(lex.Peek(line, offset, 64), ": "); isSyslog && source >= 0 {
		return offset + source + len(": ")
	}
	return offset
}

func measureLineNumber(line string) int {
	start := lex.Blanks.SkipUpTo(line, 0, 8)
	end := lex.Digits.SkipUpTo(line, start, 7)
	if end == start {
		return 0
	}
	separator := lex.Blanks.SkipUpTo(line, end, 1)
	switch c := lex.GetByte(line, end); {
	case lex.IsOneOf(c, "\t:|>"), c == '-' && !lex.Digits[lex.GetByte(line, end+1)]:
		return end + 1
	case lex.GetByte(line, separator) == '|':
		return separator + 1
	case c == ' ' && (start > 0 || lex.GetByte(line, end+1) == ' '):
		return separator
	}
	return 0
}

// measureLogTag matches a log level, the stream of a container runtime, or a tag in brackets.
func measureLogTag(line string) int {
	if strings.HasPrefix(line, "[") && !strings.HasPrefix(line, lex.MarkerPrefix) {
		end := strings.IndexAny(line, "]\"\n")
		if end > 0 && strings.HasPrefix(line[end:], "] ") {
			return end + len("] ")
		}
		return 0
	}
	end := lex.Letters.SkipUpTo(line, 0, 8)
	if !logLevels.Contains(line[:end]) || !lex.IsUpper(line[0]) && line[0] != 's' {
		return 0
	}
	end = lex.SkipPrefix(line, lex.SkipPrefix(line, end, " F"), ":")
	if lex.GetByte(line, end) != ' ' {
		return 0
	}
	return end + 1
}

// measureBuildStep matches the step number and elapsed time of a container image build: "#8 0.412 ".
func measureBuildStep(line string) int {
	step := lex.Digits.SkipUpTo(line, 1, 4)
	if lex.GetByte(line, 0) != '#' || step == 1 || !lex.Digits[lex.GetByte(line, step+1)] {
		return 0
	}
	return lex.Blanks.SkipUpTo(line, lex.NonSpaces.Skip(line, step+1), 1)
}

// measureBlame matches the commit, author, date and line number of git blame.
func measureBlame(line string) int {
	commitEnd := lex.HexDigits.Skip(line, lex.SkipPrefix(line, 0, "^"))
	if commitEnd < 7 || lex.GetByte(line, commitEnd) != ' ' {
		return 0
	}
	end := strings.IndexAny(line, ")\n")
	if end < 0 || line[end] != ')' || !lex.Digits[line[end-1]] {
		return 0
	}
	return lex.Blanks.SkipUpTo(line, end+1, 1)
}

// measureGrepPath matches "path:" and "path-". The line number that may follow is a part of its own.
func measureGrepPath(line string) int {
	path := line[:pathBytes.Skip(line, 0)]
	if !strings.ContainsAny(path, "./") {
		return 0
	}
	for i := strings.IndexAny(path, "./"); i < len(path); i++ {
		if path[i] != '-' {
			continue
		}
		numberEnd := lex.Digits.Skip(path, i+1)
		isBeforeNumber := numberEnd > i+1 && lex.GetByte(path, numberEnd) == '-'
		isAfterExtension := lex.GetByte(path, lex.Lowers.SkipBack(path, i, 4)-1) == '.' && !strings.ContainsAny(path[i:], "./")
		if isBeforeNumber || isAfterExtension {
			return i + 1
		}
	}
	// "name.key: value" is YAML, and "host/x://" is a URL.
	isMember := lex.GetByte(line, len(path)+1) == ' ' && lex.GetByte(line, len(path)+2) != ' '
	if lex.GetByte(line, len(path)) != ':' || isMember || lex.GetByte(line, len(path)+1) == '/' {
		return 0
	}
	return len(path) + 1
}

// measureContainerName matches the prefix of Docker Compose: "web-1  | ".
func measureContainerName(line string) int {
	nameEnd := lex.NameBytes.Skip(line, 0)
	bar := lex.Blanks.Skip(line, nameEnd)
	if nameEnd == 0 || bar == nameEnd || lex.GetByte(line, bar) != '|' {
		return 0
	}
	return lex.Blanks.SkipUpTo(line, bar+1, 1)
}
