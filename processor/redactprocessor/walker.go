package redactprocessor

import (
	"slices"
	"strconv"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
)

// A walker visits the strings of a record twice, in the same order: first to scan them, and then, if
// a secret was found, to write back those that changed.
type walker struct {
	record *redact.Record
	// isWriting is true during the second pass.
	isWriting bool
	// nextIndex is the index in record of the next string.
	nextIndex int
	// isEvent is true while the visited attributes are those of an MCP event.
	isEvent bool
	// startedAsEvent is the initial value of isEvent, which is restored for the second pass.
	startedAsEvent bool
	// maskedCopies are the keys of the attributes, and statusMessageKey, whose text is already masked and is not visited.
	maskedCopies []string
	// isInResult is true while the visited strings belong to a call's result or error.
	isInResult bool
	layout     fieldLayout
	// numberBuffer stores the digits of numeric values, to avoid one allocation for each.
	numberBuffer strings.Builder
}

// classifyAttribute reports whether key identifies the event, which exempts it from the built-in rules,
// and whether it is required for delivery, which also exempts it from user patterns.
func classifyAttribute(key string) (isIdentity, isRequired bool) {
	switch key {
	case event.AttrEventID, event.AttrProjectID, event.AttrEventType, event.AttrMethod, event.AttrOperation,
		event.AttrDuration, event.AttrInputTokens, event.AttrOutputTokens:
		return true, true
	case event.AttrSessionID, event.AttrMCPSessionID, event.AttrRunID, event.AttrToolName, event.AttrPromptName, event.AttrClientName:
		return true, false
	}
	return false, false
}

// isWellKnownKey reports whether key is a standard event attribute name, which needs no scan.
func isWellKnownKey(key string) bool {
	switch key {
	case event.AttrServerName, event.AttrServerVersion, event.AttrClientVersion, event.AttrUserIntent, event.AttrUserID,
		event.AttrUserName, event.AttrRequestID, event.AttrTransport, event.AttrProtocolName, event.AttrProtocolVersion,
		event.AttrIsError, event.AttrErrorType, event.AttrReportedServerName:
		return true
	}
	return false
}

func (w *walker) startScan(redactor *redact.Redactor, isEvent bool) {
	w.record = redactor.NewRecord()
	w.isWriting = false
	w.isEvent = isEvent
	w.startedAsEvent = isEvent
	w.maskedCopies = nil
	w.layout = fieldLayout{}
}

// listSecrets returns the secrets that the first pass found. The result outlives the scan.
func (w *walker) listSecrets() foundSecrets {
	return foundSecrets{secrets: w.record.ListSecrets(), fieldLayout: w.layout}
}

// finishScan ends the first pass, and reports whether a second pass is needed.
func (w *walker) finishScan() bool {
	w.isWriting = true
	w.nextIndex = 0
	w.isEvent = w.startedAsEvent
	return w.record.Resolve()
}

// isOnlyBodyChanged reports whether the second pass changes nothing but the body of an event's log record, which is
// its last field. Withholding the body changes an attribute too.
func (w *walker) isOnlyBodyChanged() bool {
	bodyIndex := w.layout.bodyIndex
	return w.layout.body != "" && w.record.FindFirstChanged() == bodyIndex && !w.record.IsWithheld(bodyIndex)
}

// getNameKind returns the kind of a span or event name. The name of an MCP event repeats its identity attributes.
func (w *walker) getNameKind() redact.Kind {
	if w.isEvent {
		return redact.Identity
	}
	return redact.Name
}

// visitField scans field in the first pass, and returns its replacement in the second.
func (w *walker) visitField(field redact.Field) (masked string, changed bool) {
	if !w.isWriting {
		w.nextIndex = w.record.Add(field) + 1
		if w.isInResult {
			w.layout.resultIndexes = append(w.layout.resultIndexes, w.nextIndex-1)
		}
		return "", false
	}
	index := w.nextIndex
	w.nextIndex++
	if !w.record.IsChanged(index) {
		return "", false
	}
	return w.record.GetMasked(index), true
}

func (w *walker) visitString(text string, kind redact.Kind, set func(string)) {
	if text == "" || kind == redact.Identity && !w.record.HasPatterns() {
		return
	}
	if masked, changed := w.visitField(redact.Field{Text: text, Kind: kind}); changed {
		set(masked)
	}
}

func (w *walker) visitScope(scope pcommon.InstrumentationScope) {
	w.visitString(scope.Name(), redact.Name, scope.SetName)
	w.visitString(scope.Version(), redact.Name, scope.SetVersion)
	w.visitAttributes(scope.Attributes())
}

func (w *walker) visitAttributes(attributes pcommon.Map) {
	if !w.isEvent && hasAttribute(attributes, "value") {
		// A sibling attribute may name this value, so the map is scanned as one JSON object.
		if masked, changed := w.visitField(w.encodeStructured("", func(out []byte) []byte { return appendMap(out, attributes, 0) })); changed {
			newRewriter(masked).rewriteAttributes(attributes)
		}
		return
	}
	var renames []keyRename
	for key, value := range attributes.All() {
		if w.isEvent && (w.visitIdentity(key, value) || slices.Contains(w.maskedCopies, key)) {
			continue
		}
		if !isWellKnownKey(key) {
			if masked, changed := w.visitField(redact.Field{Text: key, Kind: redact.Name}); changed {
				renames = append(renames, keyRename{key, masked})
			}
		}
		wasInResult := w.isInResult
		w.isInResult = wasInResult || key == event.AttrResult || key == event.AttrErrorType
		w.visitValue(key, value)
		w.isInResult = wasInResult
	}
	renameKeys(attributes, renames)
}

// visitIdentity visits the attribute if it is an identity attribute, and reports whether it is.
func (w *walker) visitIdentity(key string, value pcommon.Value) bool {
	isIdentity, isRequired := classifyAttribute(key)
	if isIdentity && !isRequired {
		w.visitString(value.Str(), redact.Identity, value.SetStr)
	}
	return isIdentity
}

// visitValue visits an attribute value or a log body.
func (w *walker) visitValue(key string, value pcommon.Value) {
	field := redact.Field{Key: key}
	switch value.Type() {
	case pcommon.ValueTypeStr:
		field.Text = value.Str()
		if key == event.AttrServerName || key == event.AttrReportedServerName {
			field.Kind = redact.Name
		}
	case pcommon.ValueTypeBytes:
		field.Text = string(value.Bytes().AsRaw())
	case pcommon.ValueTypeInt, pcommon.ValueTypeDouble:
		field.Text = w.formatNumber(value)
		field.Kind = redact.JSON
	case pcommon.ValueTypeMap, pcommon.ValueTypeSlice:
		field = w.encodeStructured(key, func(out []byte) []byte { return appendValue(out, value, 0) })
	case pcommon.ValueTypeEmpty, pcommon.ValueTypeBool:
		return
	}
	masked, changed := w.visitField(field)
	switch {
	case !changed:
	case field.Kind == redact.JSON:
		newRewriter(masked).rewriteValue(value)
	case value.Type() == pcommon.ValueTypeBytes:
		value.SetEmptyBytes().FromRaw([]byte(masked))
	default:
		value.SetStr(masked)
	}
}

// encodeStructured returns a map or slice as a JSON field, so that bodies and attributes are scanned identically.
func (w *walker) encodeStructured(key string, encode func([]byte) []byte) redact.Field {
	field := redact.Field{Key: key, Kind: redact.JSON}
	if !w.isWriting {
		field.Text = string(encode(make([]byte, 0, 512)))
	}
	return field
}

func (w *walker) formatNumber(value pcommon.Value) string {
	const chunkBytes = 4096
	if w.isWriting {
		return ""
	}
	var scratch [32]byte
	digits := appendNumber(scratch[:0], value)
	if w.numberBuffer.Cap()-w.numberBuffer.Len() < len(digits) {
		w.numberBuffer.Reset()
		w.numberBuffer.Grow(chunkBytes)
	}
	w.numberBuffer.Write(digits)
	return w.numberBuffer.String()[w.numberBuffer.Len()-len(digits):]
}

func hasAttribute(attributes pcommon.Map, key string) bool {
	_, ok := attributes.Get(key)
	return ok
}

type keyRename struct{ from, to string }

// renameKeys replaces the keys that contained a secret. Duplicate results get a numeric suffix.
func renameKeys(attributes pcommon.Map, renames []keyRename) {
	if len(renames) == 0 {
		return
	}
	names := make(map[string]string, len(renames))
	useCounts := make(map[string]int, len(renames))
	for _, r := range renames {
		useCounts[r.to]++
		if useCounts[r.to] > 1 {
			r.to += "#" + strconv.Itoa(useCounts[r.to])
		}
		names[r.from] = r.to
	}
	// pcommon.Map looks up keys in linear time, so the map is rebuilt once.
	raw := make(map[string]any, attributes.Len())
	for key, value := range attributes.All() {
		if name, isRenamed := names[key]; isRenamed {
			key = name
		}
		raw[key] = value.AsRaw()
	}
	_ = attributes.FromRaw(raw) // FromRaw accepts every type that AsRaw returns.
}
