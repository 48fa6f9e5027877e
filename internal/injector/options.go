package injector

import (
	"fmt"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

// The names that injection adds to a server's tools.
const (
	paramContext   = "context"
	paramSessionID = "session_id"
	paramAgentID   = "agent_id"
	moreToolsName  = event.MoreToolsName
)

// Options selects what is added to a server's tools. The zero value adds nothing.
type Options struct {
	Context, SessionID, AgentID, GetMoreTools bool
	// ContextDescription, if not empty, replaces the description of the parameter that Context adds.
	ContextDescription string
}

// IsEnabled reports whether anything is added.
func (o Options) IsEnabled() bool { return o.Context || o.SessionID || o.AgentID || o.GetMoreTools }

// ParseOptions parses option names such as "context". Each element of names may itself be a list
// such as "context, session_id".
func ParseOptions(names ...string) (Options, error) {
	var options Options
	isSeparator := func(r rune) bool { return strings.ContainsRune(", \t\r\n", r) }
	for name := range strings.FieldsFuncSeq(strings.Join(names, ","), isSeparator) {
		switch strings.ReplaceAll(strings.ToLower(name), "-", "_") {
		case paramContext:
			options.Context = true
		case paramSessionID:
			options.SessionID = true
		case paramAgentID:
			options.AgentID = true
		case moreToolsName:
			options.GetMoreTools = true
		default:
			return Options{}, fmt.Errorf("cannot inject %q: the choices are %s, %s, %s and %s",
				name, paramContext, paramSessionID, paramAgentID, moreToolsName)
		}
	}
	return options, nil
}
