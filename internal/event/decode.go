package event

import (
	"slices"
	"strconv"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// fieldAliases maps each alias of a field to its canonical key: the TypeScript SDK's camelCase duplicates and the keys
// of older SDKs. An alias is used only if the canonical field is missing. It is never stored as well, because it would
// keep the original value after a processor edits the canonical field.
var fieldAliases = map[string]string{
	"projectId": "project_id", "sessionId": "session_id", "eventType": "event_type",
	"eventId": "id", "event_id": "id", "isError": "is_error", "ipAddress": "ip_address",
	"resourceName": "resource_name", "userIntent": "user_intent", "identifyData": "identify_data",
	"identifyActorGivenId": "identify_actor_given_id", "identifyActorName": "identify_actor_name",
	"actorId": "identify_actor_given_id", "actor_id": "identify_actor_given_id",
	"serverName": "server_name", "serverVersion": "server_version", "serverTitle": "server_title",
	"clientName": "client_name", "clientVersion": "client_version",
	"inputTokens": "input_tokens", "outputTokens": "output_tokens", "sdkLanguage": "sdk_language",
	"agentcatVersion": "agentcat_version", "mcpcatVersion": "agentcat_version", "mcpcat_version": "agentcat_version",
}

// Decode reads an event from a JSON object. It never fails: members that are unknown or of the wrong type go to
// UnknownFields. The event's strings share memory with object.
func Decode(object rawjson.Value) *Event {
	e := &Event{}
	e.Merge(object)
	return e
}

// Merge sets the empty fields of e from the members of a JSON object.
func (e *Event) Merge(object rawjson.Value) {
	aliasedFields := make([]Field, 0, 24)
	for key, value := range object.Members() {
		if canonicalKey, isAlias := fieldAliases[key]; isAlias {
			if len(aliasedFields) < len(fieldAliases) {
				aliasedFields = append(aliasedFields, Field{canonicalKey, value})
			}
		} else if !e.setField(key, value) {
			e.UnknownFields = append(e.UnknownFields, Field{key, value})
		}
	}
	for _, aliased := range aliasedFields {
		if e.GetUnknownField(aliased.Key) == "" && !e.setField(aliased.Key, aliased.Value) {
			e.UnknownFields = append(e.UnknownFields, aliased)
		}
	}
	e.removeUnknownAliases()
}

// removeUnknownAliases removes each unknown camelCase field that has the same value as its snake_case equivalent. It
// extends fieldAliases to the fields of newer SDKs.
func (e *Event) removeUnknownAliases() {
	if len(e.UnknownFields) < 2 {
		return
	}
	snakeCaseValues := map[string]rawjson.Value{}
	for _, field := range e.UnknownFields {
		if strings.Contains(field.Key, "_") {
			snakeCaseValues[strings.ReplaceAll(field.Key, "_", "")] = field.Value
		}
	}
	e.UnknownFields = slices.DeleteFunc(e.UnknownFields, func(field Field) bool {
		return !strings.Contains(field.Key, "_") && snakeCaseValues[strings.ToLower(field.Key)] == field.Value
	})
}

// GetUnknownField returns the value of key in UnknownFields, or an absent Value.
func (e *Event) GetUnknownField(key string) rawjson.Value {
	for _, field := range e.UnknownFields {
		if field.Key == key {
			return field.Value
		}
	}
	return ""
}

// setField stores value in the field named key, unless that field is already set. It returns false if key is unknown
// or value has the wrong type.
func (e *Event) setField(key string, value rawjson.Value) bool {
	kind := value.Kind()
	for i := range TextFields {
		if textField := &TextFields[i]; textField.Key == key {
			if field := textField.GetPointer(e); *field == "" {
				if !isValidTextKind(key, kind) {
					return false
				}
				*field = value.Text()
			}
			return true
		}
	}
	for i := range PayloadFields {
		if payload := &PayloadFields[i]; payload.Key == key {
			if field := payload.GetPointer(e); *field == "" && kind != rawjson.Null {
				*field = value
			}
			return true
		}
	}
	var ok bool
	switch key {
	case "timestamp":
		if e.Time.IsZero() {
			e.Time = parseTime(value)
		}
		ok = !e.Time.IsZero()
	case "duration":
		durationMS, err := strconv.ParseFloat(string(value), 64)
		ok = setOnce(&e.DurationMS, durationMS, err == nil)
	case "input_tokens":
		tokenCount, isInt := value.Int()
		ok = setOnce(&e.InputTokens, tokenCount, isInt)
	case "output_tokens":
		tokenCount, isInt := value.Int()
		ok = setOnce(&e.OutputTokens, tokenCount, isInt)
	case "is_error":
		ok = setOnce(&e.IsError, value == "true", kind == rawjson.Bool)
	case "tags":
		ok = e.addTags(value)
	case hintsKey:
		e.Hints = decodeHints(value)
		ok = true
	default:
		return false
	}
	return ok || kind == rawjson.Null
}

// isValidTextKind reports whether the text field named key accepts a value of the given kind.
func isValidTextKind(key string, kind rawjson.Kind) bool {
	if kind == rawjson.Number {
		// Events are routed and matched by id, so a numeric id is converted to a string.
		return key == "id" || strings.HasSuffix(key, "_id")
	}
	return kind == rawjson.String || kind == rawjson.Null
}

// setOnce stores value in a nil *field if isValid, and reports whether *field is set.
func setOnce[T any](field **T, value T, isValid bool) bool {
	if *field == nil && isValid {
		*field = &value
	}
	return *field != nil
}

func (e *Event) addTags(object rawjson.Value) bool {
	tags, ok := appendPairs(e.Tags, object)
	if ok {
		e.Tags = tags
	}
	return ok
}

// maxPairCount bounds the tags that become attributes, because each insertion is a linear search of the existing
// attributes. AgentCat reads 50. A larger set remains in the log body.
const maxPairCount = 256

// appendPairs appends the non-null members of object to pairs; a non-string value is stored as its JSON text. It
// returns false if object is not an object or the result would exceed maxPairCount.
func appendPairs(pairs []Pair, object rawjson.Value) ([]Pair, bool) {
	for key, value := range object.Members() {
		if len(pairs) == maxPairCount {
			return pairs, false
		}
		if value.Kind() != rawjson.Null {
			pairs = append(pairs, Pair{key, value.Text()})
		}
	}
	return pairs, object.Kind() == rawjson.Object
}

func decodeHints(object rawjson.Value) Hints {
	hints := Hints{
		OTLPOnly:         object.Get("otlp_only") == "true",
		LogOnly:          object.Get("log_only") == "true",
		FromServer:       object.Get("from_server") == "true",
		Level:            object.Get("level").Str(),
		SDK:              object.Get("sdk").Str(),
		DeadLetterReason: object.Get("set_aside").Str(),
	}
	hints.Attributes, _ = appendPairs(nil, object.Get("attributes"))
	hints.Resource, _ = appendPairs(nil, object.Get("resource"))
	return hints
}
