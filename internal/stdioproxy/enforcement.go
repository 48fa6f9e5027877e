package stdioproxy

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/otelcolmcp/otelcol-mcp/internal/enforcer"
	"github.com/otelcolmcp/otelcol-mcp/internal/observer"
)

var errFramingNotEnforced = errors.New("--enforce discards messages with Content-Length framing; MCP requires one message for each line")

// newEnforcer returns nil if enforcement is disabled. serverName is the operator's name for the server, or "".
func newEnforcer(config Config, serverName string, log *logger) *enforcer.Enforcer {
	if config.Enforce == nil {
		return nil
	}
	// The arguments distinguish the servers of one launcher. They are hashed, because they may contain a credential.
	digest := sha256.Sum256([]byte(strings.Join(config.Command, "\x00")))
	enforce := *config.Enforce
	enforce.ServerName = cmp.Or(serverName, fmt.Sprintf("%s-%x", filepath.Base(config.Command[0]), digest[:4]))
	enforce.OnError = func(err error) { log.logWarning("pins", err) }
	return enforcer.New(enforce)
}

func (r *recorder) notifyToolsChanged() {
	notification := r.connection.BuildToolsChanged()
	if notification != "" {
		r.client.insertLine([]byte(notification + "\n"))
	}
}

// rejectOversized records message, which the relay has discarded, and sends the client an error instead.
func (r *recorder) rejectOversized(message *observer.Message) {
	action, _ := r.connection.Edit(message)
	r.connection.Observe(message)
	response := append(action.Response, action.Forward...) //nolint:gocritic // at most one of them is set
	if len(response) > 0 {
		r.client.insertLine(append(response, '\n'))
	}
}
