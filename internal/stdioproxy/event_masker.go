package stdioproxy

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/observer"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/fingerprint"
)

const (
	// maxStartedScans bounds the pending calls whose scan is started early, because each holds a record's buffers.
	maxStartedScans = 16
	// maxRetainedLineBytes is the capacity above which eventMasker.line is not reused.
	maxRetainedLineBytes = 1 << 20
)

// eventMasker masks events with the built-in rules, and with the secrets that the processes of this machine have found.
// Calls of scanRequest and encodeMaskedLine must not overlap.
type eventMasker struct {
	getStore func() *fingerprint.Store
	log      *logger
	// startedScans holds the scans that scanRequest has started.
	startedScans map[*event.Event]*eventScan
	// line and fields are reused for each event.
	line   []byte
	fields []maskedField
}

func newEventMasker(log *logger) *eventMasker {
	return &eventMasker{getStore: sync.OnceValue(fingerprint.GetStore), log: log, startedScans: map[*event.Event]*eventScan{}}
}

// loadState compiles the rules and reads the remembered secrets, which the first event would otherwise wait for.
func (m *eventMasker) loadState() {
	redact.GetBuiltin()
	m.getStore()
}

// scanRequest scans the parameters of a pending call while the server processes it, so that its response need not wait.
func (m *eventMasker) scanRequest(e *event.Event) {
	if len(m.startedScans) < maxStartedScans {
		store := m.getStore()
		m.startedScans[e] = startScan(newScanInput(e, store), store)
	}
}

// takeScan returns the scan that scanRequest has started for e, or a new one if that is missing or outdated.
func (m *eventMasker) takeScan(e *event.Event) *eventScan {
	scan := m.startedScans[e]
	delete(m.startedScans, e)
	store := m.getStore()
	store.Refresh()
	input := newScanInput(e, store)
	if scan == nil {
		return startScan(input, store)
	}
	if scan.input != input {
		scan.record.Release()
		return startScan(input, store)
	}
	return scan
}

// encodeMaskedLine masks e and returns it as one line of JSON, which is valid until the next call. When it returns, every
// other process can find the secrets of e, so it must be called before the client receives the response.
func (m *eventMasker) encodeMaskedLine(e *event.Event) []byte {
	m.maskEvent(e)
	for _, payload := range event.PayloadFields {
		*payload.GetPointer(e) = payload.GetPointer(e).Compact()
	}
	for i, unknown := range e.UnknownFields {
		e.UnknownFields[i].Value = unknown.Value.Compact()
	}
	if cap(m.line) > maxRetainedLineBytes {
		m.line = nil
	}
	m.line = append(e.AppendJSON(m.line[:0]), '\n')
	return m.line
}

// maskEvent masks and annotates e. A truncated result is scanned whole, once, and truncated again if it has a secret.
func (m *eventMasker) maskEvent(e *event.Event) {
	scan := m.takeScan(e)
	record := scan.record
	defer record.Release()
	truncatedResponse := e.Response
	e.Response = cmp.Or(e.UntruncatedResponse, e.Response)
	fields := appendMaskedFields(m.fields[:0], e)
	m.fields = fields
	defer clear(fields)
	for _, field := range fields[1:] {
		record.Add(redact.Field{Key: field.key, Text: *field.text, Kind: field.kind})
	}
	hasSecrets := record.Resolve()

	fingerprints, err := scan.knownSecrets.RememberSecrets(record.ListSecrets(), func(secret redact.Secret) bool {
		return fields[secret.FieldIndex].isResult || e.Type == event.TypeOutput
	})
	if err != nil {
		m.log.logWarning("fingerprints", err)
	}
	if hasSecrets {
		writeMarkers(e, fields, record)
	}
	hits := record.GetHits()
	switch {
	case e.Type == event.TypeOutput:
		hits = countMarkers(fields) // outputMasker has written most of them
	case e.UntruncatedResponse == "":
	case e.Response == e.UntruncatedResponse:
		e.Response = truncatedResponse
	default:
		e.Response = rawjson.Value(strings.ToValidUTF8(string(observer.TruncateMaskedResult(e.Response)), "\uFFFD"))
		hits = countMarkers(fields) // the truncation has removed some
	}
	addAnnotations(e, hits, fingerprints)
}

// rememberSecrets stores secrets that were masked before their event was made.
func (m *eventMasker) rememberSecrets(projectID string, secrets []redact.Secret) {
	knownSecrets := m.getStore().NewScope(nil)
	knownSecrets.SetProject(projectID)
	_, err := knownSecrets.RememberSecrets(secrets, func(redact.Secret) bool { return true })
	if err != nil {
		m.log.logWarning("fingerprints", err)
	}
}

var markerPattern = regexp.MustCompile(`\[REDACTED:([a-z0-9-]{1,64})\]`)

// countMarkers counts the markers in fields, by rule.
func countMarkers(fields []maskedField) (hits []redact.Hit) {
	counts := map[string]int{}
	for _, field := range fields {
		for _, match := range markerPattern.FindAllStringSubmatch(*field.text, -1) {
			counts[match[1]]++
		}
	}
	for _, rule := range slices.Sorted(maps.Keys(counts)) {
		hits = append(hits, redact.Hit{Rule: rule, Count: counts[rule]})
	}
	return hits
}

func writeMarkers(e *event.Event, fields []maskedField, record *redact.Record) {
	withheldMarker := ""
	for i, field := range fields {
		*field.text = record.GetMasked(i)
		if field.kind == redact.JSON && record.IsWithheld(i) {
			withheldMarker = rawjson.Value(*field.text).Str()
		}
	}
	// The intent may repeat a secret in a payload that could not be scanned.
	if withheldMarker != "" && e.UserIntent != "" {
		e.UserIntent = withheldMarker
	}
}

func addAnnotations(e *event.Event, hits []redact.Hit, fingerprints fingerprint.Lists) {
	addAttribute := func(key, value string) {
		if value != "" {
			e.Hints.Attributes = append(e.Hints.Attributes, event.Pair{Key: key, Value: value})
		}
	}
	rules, counts := fingerprint.FormatHits(hits)
	addAttribute(event.AttrRedactRules, rules)
	addAttribute(event.AttrRedactCounts, counts)
	addAttribute(event.AttrRequestSecrets, fingerprints.Request.String())
	addAttribute(event.AttrResultSecrets, fingerprints.Result.String())
}

// A maskedField is one string of an event.
type maskedField struct {
	key  string
	text *string
	kind redact.Kind
	// isResult is true for the call's result and error.
	isResult bool
}

// appendMaskedFields appends the parameters of e, and then its other non-empty strings, except those that identify it.
func appendMaskedFields(fields []maskedField, e *event.Event) []maskedField {
	fields = append(fields, maskedField{text: (*string)(&e.Parameters), kind: redact.JSON})
	addField := func(field maskedField) {
		if *field.text != "" && !isIdentityField(e, field.key) {
			fields = append(fields, field)
		}
	}
	for _, payload := range event.PayloadFields {
		value := payload.GetPointer(e)
		if value != &e.Parameters {
			addField(maskedField{payload.Key, (*string)(value), redact.JSON, value == &e.Response || value == &e.Error})
		}
	}
	for i, unknown := range e.UnknownFields {
		addField(maskedField{key: unknown.Key, text: (*string)(&e.UnknownFields[i].Value), kind: redact.JSON})
	}
	for _, text := range event.TextFields {
		field := maskedField{key: text.Key, text: text.GetPointer(e)}
		if field.text == &e.ServerName {
			field.kind = redact.Name
		}
		addField(field)
	}
	for i, tag := range e.Tags {
		addField(maskedField{key: event.AttrTagPrefix + tag.Key, text: &e.Tags[i].Value})
	}
	for i, attribute := range e.Hints.Attributes {
		field := maskedField{key: attribute.Key, text: &e.Hints.Attributes[i].Value, isResult: attribute.Key == event.AttrErrorType}
		if attribute.Key == event.AttrReportedServerName {
			field.kind = redact.Name
		}
		addField(field)
	}
	for i, attribute := range e.Hints.Resource {
		addField(maskedField{key: attribute.Key, text: &e.Hints.Resource[i].Value, kind: redact.Name})
	}
	return fields
}

// isIdentityField reports whether key identifies e. The collector also exempts these fields from the built-in rules.
func isIdentityField(e *event.Event, key string) bool {
	switch key {
	case "id", "project_id", "session_id", "event_type", "client_name", event.AttrRunID, event.AttrMCPSessionID:
		return true
	case "resource_name":
		// In other events it is a URI, which can contain a credential.
		return e.GetMethod() == mcpspec.MethodCallTool || e.GetMethod() == mcpspec.MethodGetPrompt
	}
	return false
}
