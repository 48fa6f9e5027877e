//go:build bench && unix

package store

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/bench/corpus"
)

const (
	serverCount, toolsPerServer = 10, 20
	clientCount, userCount      = 5, 500
	eventsPerSession            = 50
	concurrentSessions          = 8
	// eventInterval spreads a million events over 29 days.
	eventInterval = 2500 * time.Millisecond
	// resultBytes makes a tool call about 2 KB.
	resultBytes = 1250
)

// workload generates a seeded recording: concurrent runs that each list the tools of a server and then make calls, of
// which 5% fail and 1% carry a credential. The definition of each server's first tool changes every 100,000 events.
type workload struct {
	rng       *rand.Rand
	texts     []string
	startTime time.Time
	index     int
}

func newWorkload(b *testing.B, eventCount int) *workload {
	return &workload{
		rng: rand.New(rand.NewPCG(1, 2)), texts: corpus.SampleTexts(b, resultBytes, 10_000),
		startTime: time.Now().Add(-time.Duration(eventCount) * eventInterval),
	}
}

func (w *workload) generateBatch(eventCount int) (events []*event.Event) {
	for range eventCount {
		events = append(events, w.generateEvent())
		w.index++
	}
	return events
}

func (w *workload) generateEvent() *event.Event {
	run := w.index/(eventsPerSession*concurrentSessions)*concurrentSessions + w.index%concurrentSessions
	step := w.index / concurrentSessions % eventsPerSession
	server := (run + step%3) % serverCount
	eventTime := w.startTime.Add(time.Duration(w.index) * eventInterval)
	e := &event.Event{
		ID: event.NewID(eventTime), Time: eventTime, SessionID: fmt.Sprintf("ses_%d_%d", run, server), ServerName: fmt.Sprint("server-", server),
		ClientName: fmt.Sprint("client-", run%clientCount), ActorID: fmt.Sprint("user-", run*7919%userCount),
		DurationMS: new(math.Exp(3 + 1.5*w.rng.NormFloat64())),
		Hints:      event.Hints{Attributes: []event.Pair{{Key: event.AttrRunID, Value: fmt.Sprint("run_", run)}}},
	}
	if step == 0 {
		e.Type = "mcp:tools/list"
		e.Response = buildListing(w.index / 100_000)
		return e
	}
	e.Type = "mcp:tools/call"
	e.ResourceName = fmt.Sprint("tool_", w.rng.IntN(toolsPerServer))
	e.UserIntent = "Looking up the records that the user asked about, to summarise them."
	e.InputTokens = new(int64(24))
	e.OutputTokens = new(event.EstimateTokens(resultBytes))
	query := fmt.Sprint("item", w.index)
	if w.rng.IntN(100) == 0 {
		query += " [REDACTED:password]"
		e.Hints.Attributes = append(e.Hints.Attributes, event.Pair{Key: event.AttrRequestSecrets, Value: fmt.Sprintf("%016x", w.rng.IntN(2000))})
	}
	e.Parameters = rawjson.Value(fmt.Sprintf(`{"request":{"method":"tools/call","params":{"name":%q,"arguments":{"query":%q,"limit":20}}},`+
		`"extra":{"requestId":%d}}`, e.ResourceName, query, step))
	e.Response = `{"content":[` + event.NewTextBlock(w.texts[w.rng.IntN(len(w.texts))]) + `]}`
	if w.rng.IntN(20) == 0 {
		e.IsError = new(true)
		e.Error = rawjson.Value(fmt.Sprintf(`{"message":"lookup of item%d failed: HTTP %d"}`, w.index, 500+w.rng.IntN(4)))
	}
	return e
}

func buildListing(version int) rawjson.Value {
	tools := make([]string, toolsPerServer)
	for i := range tools {
		tools[i] = fmt.Sprintf(`{"name":"tool_%d","description":"Looks up records, in revision %d.","inputSchema":{"type":"object"}}`, i, version)
		version = 0
	}
	return rawjson.Value(`{"tools":[` + strings.Join(tools, ",") + `]}`)
}
