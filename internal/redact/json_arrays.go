package redact

import (
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact/contextrule"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/format"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/keyword"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/lex"
)

// arrayState is what the elements of an array say about those that follow.
type arrayState struct {
	index int
	// nextKey is the classification of the previous element as a name.
	nextKey keyword.Info
	// isAfterFlag is true if the previous element is a flag, so that a value certainly follows.
	isAfterFlag bool
	command     contextrule.CommandLine
	// isInPrivateKey is true between the first and the last line of a key that is split into elements.
	isInPrivateKey bool
	// isRow is true for an array inside an array.
	isRow bool
	// secretColumns has a bit for each element that is a secret, and secretNames for each that names one.
	secretColumns, secretNames uint64
}

func (w *walker) walkArray(open int, array scope) (end int, ok bool) {
	text := w.text
	state := arrayState{command: contextrule.CommandLine{Program: w.program}, isRow: array.isArrayElement, secretColumns: w.secretColumns}
	array.isArrayElement = true
	array.isDocument = false
	previousStart := open
	outerMessageTopic := w.messageTopic
	w.messageTopic = keyword.NoTopic
	offset := lex.Spaces.Skip(text, open+1)
	for hasMore := lex.GetByte(text, offset) != ']'; hasMore && offset < len(text); state.index++ {
		// After a syntax error, a flag and its value are read again together.
		w.resumeOffset = previousStart
		previousStart = offset
		isContainer := text[offset] == '{' || text[offset] == '['
		element := array
		if state.nextKey.Strength > keyword.NotSecret || state.secretColumns != 0 {
			element = state.getElementScope(array, isContainer)
		}
		if w.messageTopic > keyword.NoTopic {
			element.enclosingTopic = max(element.enclosingTopic, w.messageTopic)
			w.messageTopic = keyword.NoTopic
		}
		switch {
		case text[offset] == '"':
			offset, ok = w.walkStringElement(offset, element, &state)
		case isContainer:
			state.nextKey = keyword.Info{}
			w.resumeOffset = offset
			offset, ok = w.walkValue(offset, &element)
			previousStart = offset
		default:
			state.nextKey = keyword.Info{}
			offset, ok = w.walkValue(offset, &element)
		}
		if ok {
			offset, hasMore, ok = w.readItemSeparator(offset, ']')
		}
		if !ok {
			return offset, false
		}
	}
	w.program = nil
	w.messageTopic = outerMessageTopic
	if array.isColumnList || state.isHeaderRow() {
		w.secretColumns = state.secretNames
	} else if !state.isRow && state.secretColumns == 0 {
		w.secretColumns = 0
	}
	return min(offset+1, len(text)), true
}

// isHeaderRow reports whether the array names the columns of a table. A name and its value do not.
func (state *arrayState) isHeaderRow() bool {
	return state.isRow && state.secretColumns == 0 && state.secretNames > 1 && state.secretNames&1 == 0
}

func (state *arrayState) getElementScope(array scope, isContainer bool) scope {
	element := array.withKey(state.nextKey)
	switch {
	case array.key.Strength >= keyword.Likely || array.isColumnList:
		return array
	case state.isRow && !isContainer && state.secretColumns>>state.index&1 != 0:
		return array.withKey(keyword.Info{Strength: keyword.Certain})
	case state.nextKey.Strength == keyword.NotSecret:
		return array
	case state.isAfterFlag && !isContainer:
	case state.isRow && state.index == 1:
		element.mayBeName = true
	case isContainer:
		return array
	default:
		// A list of names, such as the "required" of a schema, has the same form as one of names and values.
		element.needsEvidence = true
	}
	return element
}

// walkStringElement scans a string that can be an argument, a header name or a column name.
func (w *walker) walkStringElement(start int, element scope, state *arrayState) (end int, ok bool) {
	str, ok := w.readString(start)
	if !ok {
		return str.end, false
	}
	text := str.decoded
	isFlag := strings.HasPrefix(text, "-")
	isInSequence := state.command != (contextrule.CommandLine{}) || state.isInPrivateKey
	if !isFlag && !isInSequence && !element.hasEvidence() && w.isNeutralValue(text) {
		state.nextKey = keyword.Info{}
		return str.end, true
	}
	isNextFlag := isFlag && state.isAfterFlag && (len(text) == 2 || lex.GetByte(text, 1) == '-')
	if isNextFlag && element.key == state.nextKey {
		element.key = keyword.Info{}
	}
	if element.mayBeName && lex.GetByte(w.text, lex.Spaces.Skip(w.text, str.end)) != ']' {
		element.needsEvidence = true
	}
	state.nextKey = keyword.Info{}
	if keyword.HasShortWordSuffix(text) || len(text) <= keyword.MaxCachedNameBytes && w.filter.HasAnchor(text) {
		state.nextKey = w.names.ClassifyValue(text)
	}
	state.isAfterFlag = isFlag
	if state.nextKey.Strength >= keyword.Likely {
		state.secretNames |= 1 << state.index
	}
	firstSpan := w.findings.Len()
	if !element.skipBuiltinRules && !element.skipAllRules {
		if secretStart := state.command.FindSecret(text); secretStart >= 0 {
			w.getLayer().contextRules.MaskArgument(text, secretStart, len(text))
		}
		if state.isInPrivateKey || strings.HasPrefix(text, format.PEMHeaderPrefix) {
			state.isInPrivateKey = format.MaskKeyLine(w.findings, text, state.isInPrivateKey)
		}
	}
	w.scanString(text, element)
	w.mapStringSpans(firstSpan, str)
	return str.end, true
}
