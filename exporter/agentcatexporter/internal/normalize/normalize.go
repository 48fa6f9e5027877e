// Package normalize converts an event to a form that AgentCat stores. The API responds with 202 and then
// silently discards an event with a field that is too long, empty or of the wrong type.
package normalize

import (
	"math"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// MaxBytes is the maximum size of an event's JSON encoding.
const MaxBytes = 100 << 10

const (
	maxTagCount      = 50
	maxTagKeyBytes   = 32
	maxTagValueRunes = 200
	sdkTagPrefix     = "agentcat_"
)

// Event returns the request body for e. It modifies e.
func Event(e *event.Event) rawjson.Value {
	e.Hints = event.Hints{}
	coerceMistypedFields(e)
	e.FillDefaults(time.Now())
	clampFields(e)
	e.Parameters = replaceBase64(e.Parameters)
	e.Response = replaceBinaryResult(e.Response)
	e.Error = removeErrorMarkers(e.Error)
	prioritizeSDKTags(e.Tags)
	body := e.Encode()
	if len(body) > MaxBytes {
		truncateEvent(e)
		e.Error = removeErrorMarkers(e.Error)
		body = e.Encode()
	}
	return repairSurrogates(body)
}

// ServerInfo returns the request body for a server-info event.
func ServerInfo(e *event.Event) rawjson.Value {
	coerceMistypedFields(e)
	clampFields(e)
	info := &event.Event{ProjectID: e.ProjectID, ServerName: e.ServerName, ServerVersion: e.ServerVersion, UnknownFields: e.UnknownFields}
	return repairSurrogates(info.Encode())
}

// WithoutSchemas returns info without its tool schemas, for the retry after a 413 response.
func WithoutSchemas(info rawjson.Value) rawjson.Value {
	features := info.Get("features")
	var tools []rawjson.Value
	for tool := range features.Get("tools").Elements() {
		tools = append(tools, tool.Without("inputSchema").Without("outputSchema"))
	}
	return info.With("features", features.With("tools", rawjson.NewArray(tools...)))
}

// coerceMistypedFields converts known fields of the wrong JSON type. A field that cannot be
// converted gets the prefix "original_", so that the API ignores it.
func coerceMistypedFields(e *event.Event) {
	var unknownFields []event.Field
	for _, field := range e.UnknownFields {
		switch field.Key {
		case "duration", "input_tokens", "output_tokens":
			number, err := strconv.ParseFloat(field.Value.Text(), 64)
			if err == nil && math.Abs(number) < math.MaxInt64 {
				e.Merge(new(rawjson.Builder).AddRaw(field.Key, rawjson.Value(strconv.FormatInt(int64(math.Round(number)), 10))).Build())
				continue
			}
			field.Key = "original_" + field.Key
		case "is_error", "tags", "timestamp":
			isError, err := strconv.ParseBool(field.Value.Text())
			if err == nil && field.Key == "is_error" {
				e.IsError = &isError
				continue
			}
			field.Key = "original_" + field.Key
		}
		fieldIndex := slices.IndexFunc(event.TextFields[:], func(text event.TextField) bool { return text.Key == field.Key })
		if fieldIndex >= 0 && *event.TextFields[fieldIndex].GetPointer(e) == "" {
			*event.TextFields[fieldIndex].GetPointer(e) = string(field.Value.Compact())
			continue
		}
		unknownFields = append(unknownFields, field)
	}
	e.UnknownFields = unknownFields
}

// clampFields restricts each field of e to the length or range that AgentCat stores.
func clampFields(e *event.Event) {
	for i := range event.TextFields {
		text := &event.TextFields[i]
		field := text.GetPointer(e)
		if text.Limit == 0 || len(*field) <= text.Limit {
			continue
		}
		// Truncated IDs could collide, so an oversized ID is replaced with one derived from it.
		switch field {
		case &e.ID:
			e.ID = event.DeriveID(e.ID)
		case &e.SessionID:
			e.SessionID = event.DeriveSessionID(e.SessionID, e.ProjectID)
		default:
			*field = truncateRunes(*field, text.Limit)
		}
	}
	if e.IPAddress != "" {
		address, _ := netip.ParseAddr(strings.TrimSpace(e.IPAddress))
		e.IPAddress = ""
		if address.Unmap().Is4() {
			e.IPAddress = address.Unmap().String()
		}
	}
	if e.DurationMS != nil {
		e.DurationMS = new(min(max(math.Round(*e.DurationMS), 0), math.MaxInt32))
	}
	for _, count := range []*int64{e.InputTokens, e.OutputTokens} {
		if count != nil {
			*count = min(max(*count, 0), math.MaxInt32)
		}
	}
	for i := range e.Tags {
		e.Tags[i].Value = truncateRunes(e.Tags[i].Value, maxTagValueRunes)
	}
}

// prioritizeSDKTags moves the SDKs' own tags, which they add last, to the front if there are more than
// maxTagCount tags. Both AgentCat and truncateEvent keep only the first maxTagCount.
func prioritizeSDKTags(tags []event.Pair) {
	if len(tags) <= maxTagCount {
		return
	}
	getRank := func(tag event.Pair) int {
		if strings.HasPrefix(tag.Key, sdkTagPrefix) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(tags, func(a, b event.Pair) int { return getRank(a) - getRank(b) })
}

func truncateRunes(text string, limit int) string {
	if len(text) > limit {
		for i := range text {
			limit--
			if limit < 0 {
				return text[:i]
			}
		}
	}
	return text
}

// repairSurrogates replaces each unpaired surrogate escape with U+FFFD. An SDK's truncation can
// produce one, and databases reject it.
func repairSurrogates(body rawjson.Value) rawjson.Value {
	text := string(body)
	if !strings.Contains(text, `\ud`) && !strings.Contains(text, `\uD`) {
		return body
	}
	var repaired []byte
	for i := 0; ; {
		escapeOffset := strings.IndexByte(text[i:], '\\')
		if escapeOffset < 0 {
			break
		}
		i += escapeOffset
		r, size := rawjson.DecodeEscape(text[i:])
		if r == '\uFFFD' {
			if repaired == nil {
				repaired = []byte(text)
			}
			copy(repaired[i:], `\ufffd`)
		}
		i += size
	}
	if repaired == nil {
		return body
	}
	return rawjson.Value(repaired)
}
