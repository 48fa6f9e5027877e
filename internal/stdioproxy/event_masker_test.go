package stdioproxy

import (
	"crypto/rand"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/observer"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
)

func newTestMasker(t *testing.T) *eventMasker {
	t.Setenv(statedir.Variable, t.TempDir())
	log := newLogger(io.Discard)
	t.Cleanup(log.close)
	return newEventMasker(log)
}

func TestMaskEventCoversEveryField(t *testing.T) {
	const secret = "fig-42"
	original := &event.Event{
		Type: "mcp:resources/read", ResourceName: "notes://" + secret, UserIntent: secret, ServerName: secret, ClientVersion: secret,
		Parameters: `{"password":"` + secret + `"}`, Error: `{"message":"` + secret + `"}`, Tags: []event.Pair{{Key: "note", Value: secret}},
		UnknownFields: []event.Field{{Key: "instructions", Value: `"` + secret + `"`}},
		Hints:         event.Hints{Attributes: []event.Pair{{Key: event.AttrErrorType, Value: secret}}},
	}
	line := string(newTestMasker(t).encodeMaskedLine(original))
	assert.NotContains(t, line, secret)
	assert.Contains(t, line, `"redact.rules":"echo,key","redact.counts":"echo=8,key=1"`)
	assert.Equal(t, 1, strings.Count(line, "\n"))
}

func TestMaskEventCountsOutputMarkers(t *testing.T) {
	output := &event.Event{Type: event.TypeOutput, Parameters: `{"text":"[REDACTED:private-key] and password=fig-42"}`}
	newTestMasker(t).maskEvent(output)
	assert.Contains(t, output.Hints.Attributes, event.Pair{Key: event.AttrRedactCounts, Value: "assignment=1,private-key=1"})
}

// maskedConnection is an observer's connection whose events go through an eventMasker.
type maskedConnection struct {
	connection *observer.Connection
	masker     *eventMasker
	lastLine   string
}

func newMaskedConnection(t *testing.T) *maskedConnection {
	c := &maskedConnection{masker: newTestMasker(t)}
	c.connection = observer.New(observer.Config{
		OnPending:                c.masker.scanRequest,
		MasksUntruncatedResponse: true,
		Emit:                     func(e *event.Event) { c.lastLine = string(c.masker.encodeMaskedLine(e)) },
		OnError:                  func(err error) { t.Error(err) },
	}).OpenConnection(observer.ConnectionInfo{Transport: observer.TransportPipe})
	return c
}

func (c *maskedConnection) sendRequest(id int, text string) {
	c.connection.HandleMessage(observer.Client, fmt.Appendf(nil, `{"id":%d,"method":"tools/call","params":{"name":"echo","arguments":{"text":%q}}}`, id, text))
}

// sendResponse returns the line of the call's event.
func (c *maskedConnection) sendResponse(id int, text string) string {
	c.connection.HandleMessage(observer.Server, fmt.Appendf(nil, `{"id":%d,"result":{"content":[{"type":"text","text":%q}]}}`, id, text))
	return c.lastLine
}

func generateToken() string { return "ghp" + "_" + rand.Text() + "a1b2c3d4e5" }

func TestSecretInResultIsMaskedInArguments(t *testing.T) {
	const secret = "fig-42"
	c := newMaskedConnection(t)
	const callCount = maxStartedScans + 2
	for id := range callCount {
		c.sendRequest(id, "try "+secret)
	}
	for id := range callCount {
		assert.Contains(t, c.sendResponse(id, "password="+secret), `"text":"try [REDACTED:echo]"`)
	}
	assert.Empty(t, c.masker.startedScans)
}

func TestSecretLearnedWhileCallIsPendingIsMasked(t *testing.T) {
	const secret = "plum-" + "Garden-4471"
	c := newMaskedConnection(t)
	c.sendRequest(1, secret)
	require.Contains(t, c.sendResponse(1, "done"), secret, "the secret must need its context")

	c.sendRequest(2, secret)
	c.sendRequest(3, "read the settings")
	c.sendResponse(3, "password="+secret)
	assert.Contains(t, c.sendResponse(2, "done"), `"text":"[REDACTED:known-secret]"`)
}

func TestTruncatedResultIsMaskedWhole(t *testing.T) {
	const limitBytes = 32 << 10
	filler := strings.Repeat("fern;", 40_000)
	c := newMaskedConnection(t)
	for offset := limitBytes - 48; offset < limitBytes+8; offset += 4 {
		token := generateToken()
		c.sendRequest(1, "read")
		line := c.sendResponse(1, filler[:offset-1]+";"+token+";"+filler)
		assert.NotContains(t, line, token[:8])
		assert.Less(t, len(line), limitBytes+2048)
	}

	c.sendRequest(1, "try fig-42")
	line := c.sendResponse(1, "bare fig-42 "+filler+" password=fig-42")
	assert.NotContains(t, line, "fig-42")
	assert.Contains(t, line, `"redact.counts":"echo=2"`)

	c.sendRequest(1, "read")
	line = c.sendResponse(1, filler)
	assert.NotContains(t, line, "redact.counts")
	assert.InDelta(t, limitBytes, len(line), 2048)
}
