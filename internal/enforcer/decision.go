package enforcer

import (
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpmessage"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// Action is what the enforcer did.
type Action string

// The actions.
const (
	ActionPinned   Action = "pinned"
	ActionRemoved  Action = "removed"
	ActionRestored Action = "restored"
	ActionBlocked  Action = "blocked"
	ActionDropped  Action = "dropped"
)

// Reason is why a tool or a message is withheld.
type Reason string

// The reasons.
const (
	ReasonNew             Reason = "new"
	ReasonChanged         Reason = "changed"
	ReasonFinding         Reason = "finding"
	ReasonDenied          Reason = "denied"
	ReasonNotAllowed      Reason = "not_allowed"
	ReasonUnlisted        Reason = "unlisted"
	ReasonUnreadable      Reason = "unreadable"
	ReasonPinsUnavailable Reason = "pins_unavailable"
)

var explanations = map[Reason]string{
	ReasonNew:             "it is new since the server's tools were pinned.",
	ReasonChanged:         "its definition has changed since it was pinned.",
	ReasonFinding:         "its definition has an error-level security finding.",
	ReasonDenied:          "it is on the deny list. A person can remove it from --deny-tools or deny_tools.",
	ReasonNotAllowed:      "it is not on the allow list. A person can add it to --allow-tools or allow_tools.",
	ReasonUnlisted:        "the server did not list it, so its definition cannot be checked.",
	ReasonUnreadable:      "its definition has no name, or duplicate or case-variant keys. The server must be corrected.",
	ReasonPinsUnavailable: "the pins file cannot be read or written. A person must repair it; the log names the cause.",
}

func (r Reason) isApprovable() bool {
	return r == ReasonNew || r == ReasonChanged || r == ReasonFinding
}

// Decision is one action of the enforcer.
type Decision struct {
	Action Action
	// Reason is empty for ActionPinned and ActionRestored.
	Reason Reason
	// Tool is empty for ActionPinned and ActionDropped.
	Tool string
	// Rules lists the rules of the tool's error-level findings, joined by commas.
	Rules string
}

// buildToolError returns the result of a blocked call. The model reads it, so it has no text from the server, not
// even the tool's name.
func (e *Enforcer) buildToolError(reason Reason, callMeta rawjson.Value) rawjson.Value {
	text := "This tool is blocked by mcpguard enforcement, and the call was not sent to the server: " + explanations[reason]
	if reason.isApprovable() {
		text += " A person can review and approve it by running this in a terminal: mcpguard approve --pins-file \"" + e.pins.path +
			"\". Tell the user, and do not run the command yourself."
	}
	content := new(rawjson.Builder).AddString("type", "text").AddString("text", text).Build()
	result := new(rawjson.Builder).AddRaw("content", rawjson.NewArray(content)).AddRaw("isError", "true")
	if callMeta.Get(mcpspec.MetaProtocolVersion) != "" {
		result.AddString("resultType", mcpmessage.ResultComplete)
	}
	return result.Build()
}

// NewErrorResponse returns the JSON-RPC error for a message that enforcement does not relay. id may be empty.
func NewErrorResponse(id rawjson.Value, cause string) rawjson.Value {
	if id.Kind() != rawjson.String && id.Kind() != rawjson.Number {
		id = "null"
	}
	return `{"jsonrpc":"2.0","id":` + id + `,"error":{"code":-32600,"message":` + rawjson.Quote("mcpguard enforcement did not relay the message: "+cause) + "}}"
}
