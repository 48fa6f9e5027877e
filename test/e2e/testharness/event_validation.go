package testharness

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"net/netip"
	"strings"
	"time"
	"unicode/utf8"
)

const maxEventBytes = 100 << 10

// maxFieldLengths holds the API's limit, in characters, for each string field.
var maxFieldLengths = map[string]int{
	"id": 31, "session_id": 31, "event_type": 50, "resource_name": 255, "identify_actor_given_id": 255, "identify_actor_name": 255,
	"sdk_language": 50, "agentcat_version": 50, "server_name": 255, "client_name": 255, "server_version": 50, "client_version": 50,
}

// requestFields holds the top-level members of a request body.
type requestFields map[string]jsontext.Value

// parseFields returns nil unless body is a JSON object in valid UTF-8. It accepts duplicate names and
// escaped lone surrogates, as most JSON parsers do.
func parseFields(body []byte) (fields requestFields) {
	if !utf8.Valid(body) || json.Unmarshal(body, &fields, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) != nil {
		return nil
	}
	return fields
}

// getString returns "" if the member is missing or is not a string.
func (f requestFields) getString(key string) (value string) {
	_ = json.Unmarshal(f[key], &value, jsontext.AllowInvalidUTF8(true))
	return value
}

// validateEvent returns the reason why the API would discard the event, or nil.
func validateEvent(body []byte, fields requestFields) error {
	for _, key := range []string{"id", "event_type"} {
		if fields[key] == nil {
			return fmt.Errorf("%s is missing", key)
		}
	}
	if _, err := time.Parse(time.RFC3339, fields.getString("timestamp")); err != nil {
		return fmt.Errorf("timestamp must be in RFC 3339 format: %w", err)
	}
	if projectID := fields.getString("project_id"); len(projectID) != 32 || !strings.HasPrefix(projectID, "proj_") {
		return fmt.Errorf(`project_id must be "proj_" followed by 27 characters, got %q`, projectID)
	}
	for key, maxLength := range maxFieldLengths {
		isSet := fields[key] != nil && string(fields[key]) != "null"
		length := utf8.RuneCountInString(fields.getString(key))
		if isSet && (length == 0 || length > maxLength) {
			return fmt.Errorf("%s must have 1 to %d characters, got %d", key, maxLength, length)
		}
	}
	for _, key := range []string{"duration", "input_tokens", "output_tokens"} {
		if fields[key] != nil && json.Unmarshal(fields[key], new(int32)) != nil {
			return fmt.Errorf("%s must be a 32-bit integer, got %s", key, fields[key])
		}
	}
	address, _ := netip.ParseAddr(fields.getString("ip_address"))
	if fields["ip_address"] != nil && !address.Is4() {
		return fmt.Errorf("ip_address must be an IPv4 address, got %s", fields["ip_address"])
	}
	if len(body) > maxEventBytes {
		return fmt.Errorf("the event must be at most %d bytes, got %d", maxEventBytes, len(body))
	}
	if internalMember := `"otelcol_mcp":`; bytes.Contains(body, []byte(internalMember)) {
		return fmt.Errorf("the event must not contain the collector's internal member %s", internalMember)
	}
	return nil
}
