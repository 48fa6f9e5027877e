// Package sample generates a synthetic day of agent runs, as events for the ingest API. The events are not redacted
// and carry no findings: the collector that receives them does that work.
package sample

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
)

const (
	routineRunCount = 260
	// revisionRun is the first run that lists revisedSearchIssues.
	revisionRun = 180
)

var clients = []string{"editor-agent", "editor-agent", "desktop-assistant", "ci-agent"}

type generator struct {
	rng           *rand.Rand
	toolsByServer map[string][]tool
	// searchFailureRate replaces that of searchIssues after the revision.
	searchFailureRate float64
	lines             strings.Builder
}

// GenerateRecording returns JSON Lines for the 24 hours before endTime.
func GenerateRecording(endTime time.Time) string {
	g := &generator{rng: rand.New(rand.NewPCG(1, 1)), toolsByServer: maps.Clone(toolsByServer)}
	for i := range routineRunCount {
		if i == revisionRun {
			g.toolsByServer["tracker"] = slices.Concat([]tool{revisedSearchIssues}, toolsByServer["tracker"][1:])
			g.searchFailureRate = 0.25
		}
		// The sine makes some hours busier than others.
		progress := float64(i) / routineRunCount
		progress += 0.05*math.Sin(4*math.Pi*progress) + g.rng.Float64()/routineRunCount/4
		startTime := endTime.Add(-24*time.Hour + time.Duration(progress*float64(23*time.Hour+20*time.Minute)))
		g.addRun(startTime, routineScenarios[g.rng.IntN(len(routineScenarios))])
	}
	for i, scenario := range listNotableScenarios() {
		g.addRun(endTime.Add(time.Duration(7*i-35)*time.Minute), scenario)
	}
	return g.lines.String()
}

// run is the state that the events of one run share.
type run struct {
	*generator
	id, client, user string
	now              time.Time
}

func (g *generator) addRun(startTime time.Time, scenario []step) {
	r := &run{
		generator: g, id: fmt.Sprintf("run_%016x", g.rng.Uint64()), now: startTime,
		client: clients[g.rng.IntN(len(clients))], user: fmt.Sprint("sample-user-", 1+min(g.rng.IntN(6), g.rng.IntN(6))),
	}
	var listedServers []string
	for _, s := range scenario {
		if !slices.Contains(listedServers, s.server) {
			listedServers = append(listedServers, s.server)
			r.addListing(s.server)
		}
	}
	substitution := strings.NewReplacer("$N", strconv.Itoa(100+g.rng.IntN(900)))
	for _, s := range scenario {
		r.now = r.now.Add(time.Duration(1500+g.rng.IntN(9000)) * time.Millisecond)
		r.addCall(s, substitution)
	}
}

func (r *run) newEvent(server, eventType string) *event.Event {
	return &event.Event{
		ID: event.NewID(r.now), Type: eventType, Time: r.now, SessionID: event.DeriveSessionID(r.id, server),
		ServerName: server, ClientName: r.client, ActorID: r.user,
		Hints: event.Hints{Attributes: []event.Pair{{Key: event.AttrRunID, Value: r.id}}},
	}
}

func (g *generator) writeEvent(e *event.Event) { g.lines.WriteString(string(e.Encode()) + "\n") }

func (r *run) addListing(server string) {
	var tools []rawjson.Value
	for _, t := range r.toolsByServer[server] {
		tools = append(tools, t.encode())
	}
	e := r.newEvent(server, "mcp:tools/list")
	e.DurationMS = new(float64(2 + r.rng.IntN(7)))
	e.Response = `{"tools":` + rawjson.NewArray(tools...) + `}`
	r.writeEvent(e)
	r.now = r.now.Add(e.GetDuration())
}

func (r *run) addCall(s step, substitution *strings.Replacer) {
	tools := r.toolsByServer[s.server]
	medianMS := tools[slices.IndexFunc(tools, func(t tool) bool { return t.name == s.tool })].medianMS
	if s.tool == searchIssues.tool {
		s.failureRate = max(s.failureRate, r.searchFailureRate)
	}
	isError := r.rng.Float64() < s.failureRate
	text := substitution.Replace(s.result)
	e := r.newEvent(s.server, "mcp:tools/call")
	if isError {
		text = substitution.Replace(s.failure)
		e.Error = new(rawjson.Builder).AddString("message", text).Build()
	}
	e.ResourceName = s.tool
	e.UserIntent = s.intent
	e.IsError = &isError
	e.DurationMS = new(math.Ceil(medianMS * math.Exp(0.45*r.rng.NormFloat64())))
	e.InputTokens = new(event.EstimateTokens(len(s.arguments)))
	e.OutputTokens = new(event.EstimateTokens(len(text)))
	e.Parameters = rawjson.Value(fmt.Sprintf(`{"request":{"method":"tools/call","params":{"name":%q,"arguments":%s}}}`, s.tool, substitution.Replace(s.arguments)))
	e.Response = rawjson.Value(fmt.Sprintf(`{"content":[%s],"isError":%t}`, event.NewTextBlock(text), isError))
	r.writeEvent(e)
	if s.logLine != "" && (isError || s.failure == "") {
		output := r.newEvent(s.server, event.TypeOutput)
		output.Time = r.now.Add(e.GetDuration() / 2)
		output.Parameters = new(rawjson.Builder).AddString("text", substitution.Replace(s.logLine)).Build()
		output.Hints.LogOnly = true
		output.Hints.OTLPOnly = true
		output.Hints.Attributes = append(output.Hints.Attributes, event.Pair{Key: event.AttrOutputStream, Value: "stderr"})
		r.writeEvent(output)
	}
	r.now = r.now.Add(e.GetDuration())
}
