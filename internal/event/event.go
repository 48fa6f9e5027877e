// Package event defines the MCP event and its AgentCat JSON encoding. It imports no Collector package, to keep the
// stdio wrapper small; package otelmap implements the OpenTelemetry mapping.
package event

import (
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// Event types that are not "mcp:" followed by a method.
const (
	TypeCustom = "agentcat:custom"
	// TypeServerInfo is the type of a request body of the server-info endpoint. It is represented as an event whose
	// UnknownFields hold server_title, instructions and features.
	TypeServerInfo = "agentcat:server_info"
	// TypeOutput is the type of a line of a server's standard error, or of its standard output that is not JSON-RPC.
	// Parameters is an object whose member "text" holds the line.
	TypeOutput = "mcptap:output"
	// TypeDecision is the type of a decision of the enforcer.
	TypeDecision = "mcp_guard:decision"
	// MethodPrefix is the prefix of the type of every event that represents an MCP message.
	MethodPrefix = "mcp:"
)

// MoreToolsName is the tool that the SDKs and the injector add, with which an agent asks for a missing capability.
const MoreToolsName = "get_more_tools"

// ObserverLanguage is the SDKLanguage of the events that the proxy and mcptap record.
const ObserverLanguage = "otelcol-mcp"

// Values of Hints.SDK.
const (
	// SDKSuspected means that the server's tools have parameters of the kind that an AgentCat SDK injects.
	SDKSuspected = "suspected"
	// SDKExcluded means that the operator has stated that no SDK reports the server's calls.
	SDKExcluded = "excluded"
)

// Event is one MCP operation in the schema of AgentCat's SDKs. An empty or nil field is absent.
type Event struct {
	ID, ProjectID, SessionID, Type string
	// Time is the start time of the operation.
	Time time.Time
	// DurationMS is the duration in milliseconds, possibly fractional.
	DurationMS                *float64
	InputTokens, OutputTokens *int64
	IsError                   *bool

	// ResourceName is the tool name, prompt name or resource URI.
	ResourceName string
	// UserIntent is the reason that the model gave for the call.
	UserIntent string
	// ActorID, ActorName and IPAddress identify the end user.
	ActorID, ActorName, IPAddress string
	ServerName, ServerVersion     string
	ClientName, ClientVersion     string
	// SDKLanguage and SDKVersion identify the instrumentation that produced the event.
	SDKLanguage, SDKVersion string
	Tags                    []Pair

	// The payload fields hold JSON verbatim.
	Parameters, Response, Error, IdentifyData, Properties rawjson.Value
	// UntruncatedResponse is the whole result if Response is truncated, or empty. It is never encoded. Redaction reads it
	// to remember the secrets that the client has seen.
	UntruncatedResponse rawjson.Value
	// UnknownFields holds unrecognized members, and recognized members whose value has the wrong type.
	UnknownFields []Field

	Hints Hints
}

// Pair is a tag or an attribute.
type Pair struct{ Key, Value string }

// Field is a top-level member of an event.
type Field struct {
	Key   string
	Value rawjson.Value
}

// Hints is event metadata outside AgentCat's schema. This project's components exchange it as the JSON member
// "otelcol_mcp"; it is never sent to AgentCat.
type Hints struct {
	// Attributes are set on the span and the log record, and override those derived from the payload.
	Attributes []Pair
	// Resource holds additional resource attributes. It cannot override the server's name.
	Resource []Pair
	// SDK is SDKSuspected, SDKExcluded or empty.
	SDK string
	// OTLPOnly excludes the event from export to AgentCat.
	OTLPOnly bool
	// LogOnly means that the event has no span.
	LogOnly bool
	// FromServer marks a message that the server sent to the client, whose span is of kind CLIENT.
	FromServer bool
	// Level is the MCP level of a server's log message, such as "warning".
	Level string
	// DeadLetterReason records when and why the exporter wrote the event to its dead-letter file. Its JSON key is
	// "set_aside".
	DeadLetterReason string
}

// GetMethod returns the MCP method of the event, or "" if it is not an MCP message.
func (e *Event) GetMethod() string {
	if method, ok := strings.CutPrefix(e.Type, MethodPrefix); ok {
		return method
	}
	return ""
}

// HasFailed reports whether the event is marked as an error.
func (e *Event) HasFailed() bool { return e.IsError != nil && *e.IsError }

// HasSpan reports whether the event maps to a span in addition to a log record.
func (e *Event) HasSpan() bool { return e.Type != TypeServerInfo && !e.Hints.LogOnly }

// MarkReportedBySDK withholds the event from AgentCat, which receives the same call from an SDK in the server.
func (e *Event) MarkReportedBySDK() {
	e.Hints.OTLPOnly = true
	e.Hints.Attributes = append(e.Hints.Attributes, Pair{Key: AttrReportedBySDK, Value: "true"})
}

// GetDuration returns DurationMS as a Duration, or zero if it is absent, negative or longer than 365 days.
func (e *Event) GetDuration() time.Duration {
	const maxDurationMS = float64(365 * 24 * time.Hour / time.Millisecond)
	if e.DurationMS == nil || *e.DurationMS < 0 || *e.DurationMS > maxDurationMS {
		return 0
	}
	return time.Duration(*e.DurationMS * float64(time.Millisecond))
}

// FillDefaults sets ID, Type and Time if they are empty. AgentCat discards an event without them.
func (e *Event) FillDefaults(now time.Time) {
	if e.Time.IsZero() {
		e.Time = now
	}
	if e.ID == "" {
		e.ID = NewID(now)
	}
	if e.Type == "" {
		e.Type = TypeCustom
	}
}

// TextField is one of the event's string fields.
type TextField struct {
	// Key is the field's name in AgentCat's JSON.
	Key string
	// Attribute is the field's name on a span or log record. It is empty for a field that maps to a resource attribute
	// or to an attribute that depends on the method.
	Attribute string
	// Limit is the maximum number of characters that AgentCat stores, or 0 for no limit.
	Limit int
	// GetPointer returns the address of the field in an event.
	GetPointer func(*Event) *string
}

// TextFields lists the string fields. All encoders and decoders share this table.
var TextFields = [...]TextField{
	{"id", AttrEventID, 31, func(e *Event) *string { return &e.ID }},
	{"project_id", AttrProjectID, 0, func(e *Event) *string { return &e.ProjectID }},
	{"session_id", AttrSessionID, 31, func(e *Event) *string { return &e.SessionID }},
	{"event_type", AttrEventType, 50, func(e *Event) *string { return &e.Type }},
	{"resource_name", "", 255, func(e *Event) *string { return &e.ResourceName }},
	{"user_intent", AttrUserIntent, 0, func(e *Event) *string { return &e.UserIntent }},
	{"identify_actor_given_id", AttrUserID, 255, func(e *Event) *string { return &e.ActorID }},
	{"identify_actor_name", AttrUserName, 255, func(e *Event) *string { return &e.ActorName }},
	{"ip_address", "agentcat.ip_address", 0, func(e *Event) *string { return &e.IPAddress }},
	{"server_name", "", 255, func(e *Event) *string { return &e.ServerName }},
	{"server_version", "", 50, func(e *Event) *string { return &e.ServerVersion }},
	{"client_name", AttrClientName, 255, func(e *Event) *string { return &e.ClientName }},
	{"client_version", AttrClientVersion, 50, func(e *Event) *string { return &e.ClientVersion }},
	{"sdk_language", AttrSDKLanguage, 50, func(e *Event) *string { return &e.SDKLanguage }},
	{"agentcat_version", "agentcat.agentcat_version", 50, func(e *Event) *string { return &e.SDKVersion }},
}

// PayloadField is one of the event's raw JSON fields.
type PayloadField struct {
	// Key is the field's name in AgentCat's JSON.
	Key string
	// GetPointer returns the address of the field in an event.
	GetPointer func(*Event) *rawjson.Value
}

// PayloadFields lists the raw JSON fields, in the order of a log record's body.
var PayloadFields = [...]PayloadField{
	{"parameters", func(e *Event) *rawjson.Value { return &e.Parameters }},
	{"response", func(e *Event) *rawjson.Value { return &e.Response }},
	{"error", func(e *Event) *rawjson.Value { return &e.Error }},
	{"identify_data", func(e *Event) *rawjson.Value { return &e.IdentifyData }},
	{"properties", func(e *Event) *rawjson.Value { return &e.Properties }},
}
