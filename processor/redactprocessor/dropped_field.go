package redactprocessor

import (
	"fmt"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
)

// A droppedField is an event field that a rule removes, with every location that has a copy of it.
type droppedField struct {
	// rule is the name of the drop rule.
	rule string
	// path is the dotted path in the rule.
	path string
	// bodyPaths are the paths to remove from the body of the log record.
	bodyPaths [][]string
	// attributes are removed, or pruned if they contain JSON and have a path.
	attributes []attributeCopy
	// tag is the name of the tag to remove, "*" for all tags, or "" for none.
	tag string
	// masksEchoes is true if other occurrences of the removed value are masked too.
	masksEchoes bool
	// masksErrorMessage replaces the error message, which repeats the response, with a marker.
	masksErrorMessage bool
	// clearsSpanStatus removes the span's status message and exception events, which repeat the error.
	clearsSpanStatus bool
	// masksErrorType replaces an application-defined error.type with _OTHER.
	masksErrorType bool
	// resetsSpanName reduces the span name, which repeats resource_name, to the method.
	resetsSpanName bool
}

// An attributeCopy is an attribute that repeats a field, at path if the attribute contains JSON.
type attributeCopy struct {
	name string
	path []string
}

var (
	// argumentPaths are the two paths at which the SDKs store a call's arguments. A rule may use either.
	argumentPaths = [][]string{{"parameters", "request", "params", "arguments"}, {"parameters", "arguments"}}
	// scalarAttributes maps the fields that have no attribute in event.TextFields to their attributes.
	scalarAttributes = map[string][]string{
		"resource_name": {event.AttrToolName, event.AttrPromptName, event.AttrResourceURI, event.AttrResourceName},
		"duration":      {event.AttrDuration}, "input_tokens": {event.AttrInputTokens}, "output_tokens": {event.AttrOutputTokens},
	}
	serverInfoFields = []string{"server_title", "instructions", "features"}
	// requiredFields are needed to deliver an event, or belong to a resource that other events share.
	requiredFields = []string{"id", "event_type", "timestamp", "is_error", "server_name", "server_version"}
)

func newDroppedField(rule, dottedPath string) (*droppedField, error) {
	path := strings.Split(dottedPath, ".")
	f := &droppedField{rule: rule, path: dottedPath}
	name := path[0]
	text := slices.IndexFunc(event.TextFields[:], func(text event.TextField) bool { return text.Key == dottedPath })
	switch {
	case slices.Contains(path, ""):
		return nil, fmt.Errorf("%q has an empty path segment", dottedPath)
	case slices.Contains(requiredFields, dottedPath):
		return nil, fmt.Errorf("%q cannot be dropped from an event; drop the whole event, or use the transform processor", dottedPath)
	case name == "tags":
		f.tag = "*"
		if len(path) > 1 {
			f.tag = strings.Join(path[1:], ".")
		}
	case scalarAttributes[dottedPath] != nil:
		for _, attribute := range scalarAttributes[dottedPath] {
			f.attributes = append(f.attributes, attributeCopy{name: attribute})
		}
		f.resetsSpanName = dottedPath == "resource_name"
		f.masksEchoes = f.resetsSpanName
	case text >= 0:
		f.attributes = []attributeCopy{{name: event.TextFields[text].Attribute}}
		f.masksEchoes = !strings.HasSuffix(dottedPath, "_version")
	case isPayloadField(name):
		f.addPayload(path)
	default:
		return nil, fmt.Errorf("%q is not a field of an event; a path starts with a name such as parameters, response, error, "+
			"user_intent or tags", dottedPath)
	}
	return f, nil
}

func isPayloadField(name string) bool {
	return slices.Contains(serverInfoFields, name) ||
		slices.ContainsFunc(event.PayloadFields[:], func(payload event.PayloadField) bool { return payload.Key == name })
}

func (f *droppedField) addPayload(path []string) {
	f.bodyPaths = [][]string{path}
	f.masksEchoes = len(path) > 1
	overlapsPath := func(target ...string) bool {
		_, ok := matchPathPrefix(path, target)
		return ok
	}
	for i, target := range argumentPaths {
		rest, ok := matchPathPrefix(path, target)
		if !ok {
			continue
		}
		f.bodyPaths = append(f.bodyPaths, slices.Concat(argumentPaths[1-i], rest))
		f.attributes = append(f.attributes, attributeCopy{event.AttrArguments, rest}, attributeCopy{event.AttrPromptVariables, rest})
		if slices.Equal(rest, []string{"context"}) {
			f.attributes = append(f.attributes, attributeCopy{name: event.AttrUserIntent})
		}
	}
	if path[len(path)-1] == "uri" && (overlapsPath("parameters", "request", "params", "uri") || overlapsPath("parameters", "uri")) {
		f.attributes = append(f.attributes, attributeCopy{name: event.AttrResourceURI})
	}
	if path[0] == "response" {
		f.attributes = append(f.attributes, attributeCopy{event.AttrResult, path[1:]})
		f.masksErrorMessage = overlapsPath("response", "content", "text") || overlapsPath("response", "content", "0", "text")
	}
	if len(path) > 1 && overlapsPath("error", "message") {
		// An error must have a message, so the message is masked and not removed.
		f.bodyPaths = nil
		f.masksErrorMessage = true
	}
	f.clearsSpanStatus = f.masksErrorMessage || overlapsPath("error", "message")
	f.masksErrorType = overlapsPath("error", "type")
	f.masksEchoes = f.masksEchoes && path[0] != "error"
}

// matchPathPrefix reports whether path equals target, or is a descendant or an ancestor of it. rest is
// the part of path below target.
func matchPathPrefix(path, target []string) (rest []string, ok bool) {
	shared := min(len(path), len(target))
	return path[shared:], slices.EqualFunc(path[:shared], target[:shared], func(a, b string) bool { return a == b || a == "*" })
}

// removeFrom removes the field and its copies from it, and reports whether anything was removed.
func (f *droppedField) removeFrom(it logOrSpan, record *redact.Record) bool {
	p := pruner{}
	if f.masksEchoes {
		p.onRemove = record.AddSecret
	}
	f.removeAttributes(it.getAttributes(), &p)
	if it.isSpan {
		f.removeFromSpan(it.span, &p)
	} else if (len(f.bodyPaths) > 0 || f.masksErrorMessage) && !it.isFinding() {
		f.removeFromBody(it.log.Body(), &p)
	}
	return p.removedCount > 0
}

func (f *droppedField) removeAttributes(attributes pcommon.Map, p *pruner) {
	attributes.RemoveIf(func(key string, value pcommon.Value) bool {
		if f.matchesTag(key) {
			p.removedCount++
			return true
		}
		for _, attribute := range f.attributes {
			if attribute.name != key {
				continue
			}
			if len(attribute.path) > 0 && p.pruneValue(value, attribute.path) {
				continue
			}
			p.recordRemoval(rawjson.Quote(value.Str()))
			return true
		}
		return false
	})
	if f.masksErrorType {
		maskErrorType(attributes)
	}
}

// maskErrorType keeps tool_error and JSON-RPC error codes, which come from the conventions and contain no application data.
func maskErrorType(attributes pcommon.Map) {
	errorType, exists := attributes.Get(event.AttrErrorType)
	if exists && errorType.Str() != "tool_error" && !strings.HasPrefix(errorType.Str(), "-") {
		errorType.SetStr("_OTHER")
	}
}

func (f *droppedField) matchesTag(attributeKey string) bool {
	tag, isTag := strings.CutPrefix(attributeKey, event.AttrTagPrefix)
	return isTag && f.tag != "" && (f.tag == "*" || f.tag == tag)
}

var droppedMarker = redact.FormatMarker(redact.Dropped)

func (f *droppedField) removeFromSpan(span ptrace.Span, p *pruner) {
	if f.clearsSpanStatus {
		message := ""
		if f.masksErrorMessage {
			message = droppedMarker
		}
		if status := span.Status(); status.Message() != "" && status.Message() != message {
			status.SetMessage(message)
			p.removedCount++
		}
		span.Events().RemoveIf(func(e ptrace.SpanEvent) bool { return e.Name() == "exception" })
	}
	if method, ok := span.Attributes().Get(event.AttrMethod); ok && f.resetsSpanName {
		span.SetName(method.AsString())
	}
}

func (f *droppedField) removeFromBody(body pcommon.Value, p *pruner) {
	doc, err := rawjson.Parse(body.AsString())
	if err != nil {
		// A body that is not valid JSON may still contain the field, so it is cleared.
		if body.AsString() != "" {
			body.SetStr("{}")
			p.removedCount++
		}
		return
	}
	pruned := doc
	for _, path := range f.bodyPaths {
		pruned = p.pruneJSON(pruned, path, 0)
	}
	if errorValue := pruned.Get("error"); f.masksErrorMessage && errorValue != "" && errorValue.Kind() != rawjson.Null {
		if masked := maskErrorText(errorValue); masked != errorValue {
			pruned = pruned.With("error", masked)
			p.removedCount++
		}
	}
	if pruned != doc {
		body.SetStr(string(pruned))
	}
}

// maskErrorText keeps the members that errors are grouped by, and removes those that repeat the message.
func maskErrorText(errorValue rawjson.Value) rawjson.Value {
	var kept rawjson.Builder
	kept.AddString("message", droppedMarker)
	for _, key := range [...]string{"type", "platform", "code", "frames"} {
		kept.AddRaw(key, errorValue.Get(key))
	}
	return kept.Build()
}
