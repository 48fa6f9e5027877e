package metricsconnector

import (
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/otelcolmcp/otelcol-mcp/connector/metricsconnector/internal/metadata"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/otelmap"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

const (
	// maxOpenSessions bounds the session table. The least recently active session ends early.
	maxOpenSessions    = 50_000
	tokenTypeAttribute = "gen_ai.token.type" //nolint:gosec // an attribute name
)

var (
	// connectionAttributes are the conventions' attributes of all four duration metrics.
	connectionAttributes = []string{event.AttrProtocolVersion, event.AttrTransport, event.AttrProtocolName, "network.protocol.version"}
	operationAttributes  = []string{event.AttrMethod, event.AttrToolName, event.AttrPromptName, event.AttrOperation, event.AttrErrorType}
	// clientAttributes are those of the two client metrics only.
	clientAttributes = []string{"server.address", "server.port"}
)

type sessionKey struct {
	// identity holds the server's name and the session id.
	identity labelSet
	isClient bool
}

// session is the extent of the spans that share a session id.
type session struct {
	labels             labelSet
	startTime, endTime pcommon.Timestamp
	// updateTime is when the connector last saw a span of the session.
	updateTime time.Time
}

// aggregator turns spans into series. It is not safe for concurrent use.
type aggregator struct {
	config                             *Config
	serverOperations, clientOperations *seriesTable
	serverSessions, clientSessions     *seriesTable
	tokens                             *seriesTable
	openSessions                       *simplelru.LRU[sessionKey, *session]
}

func newAggregator(config *Config) *aggregator {
	newTable := func(name, unit, description string) *seriesTable {
		return &seriesTable{
			name: name, unit: unit, description: description, isHistogram: unit == "s",
			cardinalityLimit: config.CardinalityLimit, seriesByLabels: map[labelSet]*series{},
		}
	}
	a := &aggregator{
		config:           config,
		serverOperations: newTable("mcp.server.operation.duration", "s", "Duration of MCP requests and notifications at their receiver."),
		clientOperations: newTable("mcp.client.operation.duration", "s", "Duration of MCP requests and notifications at their sender."),
		serverSessions:   newTable("mcp.server.session.duration", "s", "Duration of MCP sessions at the server."),
		clientSessions:   newTable("mcp.client.session.duration", "s", "Duration of MCP sessions at the client."),
		tokens:           newTable("mcp.tokens", "{token}", "Estimated tokens in MCP requests and results."),
	}
	a.openSessions, _ = simplelru.NewLRU(maxOpenSessions, a.recordSession) // fails only for a size below 1
	return a
}

func (a *aggregator) recordSpan(resource pcommon.Resource, span ptrace.Span, now time.Time) {
	attributes := span.Attributes()
	if otelmap.GetText(attributes, event.AttrMethod) == "" {
		return
	}
	serverLabels := addAttributes("", resource.Attributes(), event.AttrServerName)
	connectionLabels := addAttributes(serverLabels, attributes, connectionAttributes...)
	clientLabels := addAttributes(connectionLabels, attributes, clientAttributes...)

	operations := a.serverOperations
	operationLabels := connectionLabels
	isClient := span.Kind() == ptrace.SpanKindClient
	if isClient {
		operations = a.clientOperations
		operationLabels = clientLabels
	}
	operationLabels = addAttributes(operationLabels, attributes, operationAttributes...)
	operationLabels = operationLabels.addLabel(event.AttrStatusCode, otelmap.GetText(attributes, event.AttrStatusCode, event.AttrLegacyStatusCode))
	operations.recordValue(operationLabels, measureSeconds(span.StartTimestamp(), span.EndTimestamp()), now)
	a.recordTokens(serverLabels, attributes, now)

	sessionID := otelmap.GetText(attributes, event.AttrMCPSessionID, event.AttrSessionID)
	if sessionID == "" {
		return
	}
	// The mcp receiver's client spans are the server's own requests, so they belong to the server's session.
	key := sessionKey{identity: serverLabels.addLabel(event.AttrSessionID, sessionID), isClient: isClient && !otelmap.IsEvent(attributes)}
	if key.isClient {
		connectionLabels = clientLabels
	}
	a.extendSession(key, connectionLabels, span, now)
}

func (a *aggregator) recordTokens(serverLabels labelSet, attributes pcommon.Map, now time.Time) {
	labels := addAttributes(serverLabels, attributes, event.AttrMethod, event.AttrToolName)
	if a.config.TokensByUser {
		labels = addAttributes(labels, attributes, event.AttrUserID)
	}
	for _, token := range []struct{ tokenType, attribute string }{{"input", event.AttrInputTokens}, {"output", event.AttrOutputTokens}} {
		if count, found := attributes.Get(token.attribute); found && count.Int() > 0 {
			a.tokens.recordValue(labels.addLabel(tokenTypeAttribute, token.tokenType), float64(count.Int()), now)
		}
	}
}

func (a *aggregator) extendSession(key sessionKey, labels labelSet, span ptrace.Span, now time.Time) {
	s, found := a.openSessions.Get(key)
	if !found {
		s = &session{startTime: span.StartTimestamp()}
		a.openSessions.Add(key, s)
	}
	// The first spans of a session may precede the negotiation of the protocol version.
	if len(labels) > len(s.labels) {
		s.labels = labels
	}
	s.startTime = min(s.startTime, span.StartTimestamp())
	s.endTime = max(s.endTime, span.EndTimestamp())
	s.updateTime = now
}

// recordSession is called when a session leaves openSessions.
func (a *aggregator) recordSession(key sessionKey, s *session) {
	table := a.serverSessions
	if key.isClient {
		table = a.clientSessions
	}
	table.recordValue(s.labels, measureSeconds(s.startTime, s.endTime), time.Now())
}

// buildMetrics ends the idle sessions and returns all series.
func (a *aggregator) buildMetrics(now time.Time) pmetric.Metrics {
	for {
		_, oldest, found := a.openSessions.GetOldest()
		if !found || now.Sub(oldest.updateTime) < a.config.SessionTimeout {
			break
		}
		a.openSessions.RemoveOldest()
	}
	metrics := pmetric.NewMetrics()
	scopeMetrics := metrics.ResourceMetrics().AppendEmpty().ScopeMetrics().AppendEmpty()
	scopeMetrics.Scope().SetName(metadata.ScopeName)
	for _, table := range []*seriesTable{a.serverOperations, a.clientOperations, a.serverSessions, a.clientSessions, a.tokens} {
		table.appendMetric(scopeMetrics.Metrics(), now)
	}
	return metrics
}

func addAttributes(labels labelSet, attributes pcommon.Map, keys ...string) labelSet {
	for _, key := range keys {
		labels = labels.addLabel(key, otelmap.GetText(attributes, key))
	}
	return labels
}

func measureSeconds(startTime, endTime pcommon.Timestamp) float64 {
	return max(endTime.AsTime().Sub(startTime.AsTime()), 0).Seconds()
}
