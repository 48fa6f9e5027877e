package observer

import (
	"strconv"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

// OutputLine is a line that a server process wrote outside the protocol.
type OutputLine struct {
	// Stream is "stderr" or "stdout".
	Stream string
	Text   string
	At     time.Time
	// SuppressedCount is the number of lines that the rate limit omitted before this one.
	SuppressedCount int
}

// RecordOutput emits line as an event of type event.TypeOutput.
func (c *Connection) RecordOutput(line OutputLine) {
	c.observer.runLocked(func() {
		e := c.newLogEvent(event.TypeOutput, line.At)
		e.Parameters = new(rawjson.Builder).AddString("text", line.Text).Build()
		e.Hints.Attributes = setPair(nil, event.AttrOutputStream, line.Stream)
		if line.SuppressedCount > 0 {
			e.Hints.Attributes = setPair(e.Hints.Attributes, attrSuppressedLines, strconv.Itoa(line.SuppressedCount))
		}
		c.identifyServer(e)
		c.observer.emitEvent(e)
	})
}

// HasServerName reports whether the server has been named, by the operator or by itself.
func (c *Connection) HasServerName() (hasName bool) {
	c.observer.runLocked(func() { hasName = c.observer.config.Name != "" || c.resolveServerInfo().name != "" })
	return hasName
}

// newLogEvent returns an event that is only a log record.
func (c *Connection) newLogEvent(eventType string, at time.Time) *event.Event {
	return &event.Event{
		ID:            event.NewID(at),
		ProjectID:     c.observer.config.ProjectID,
		SessionID:     c.sessionID,
		Type:          eventType,
		Time:          at,
		ClientName:    c.client.name,
		ClientVersion: c.client.version,
		Hints:         event.Hints{OTLPOnly: true, LogOnly: true},
	}
}
