// Package sdkmatch detects that an AgentCat SDK reports the calls that the proxy or mcptap records too.
//
// A listing cannot show this: an SDK injects the same parameters whether or not it reports. The evidence is an SDK
// event at the ingest API with the server name, method, tool and time of a recorded event. The later calls of that
// connection are then withheld from AgentCat, for as long as they keep matching.
package sdkmatch

import (
	"cmp"
	"hash/maphash"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/mcpspec"
)

const (
	// timeBucket is the resolution of the comparison of timestamps. Adjacent buckets match too.
	timeBucket = 250 * time.Millisecond
	// anyTimeBucket is the bucket of the report that stands for every event of an operation.
	anyTimeBucket = -1
	// matchTimeout is how long after its end a call to a suspected server waits for the SDK's event.
	matchTimeout = time.Second
	// evidenceTTL is how long calls are withheld after one that has found no match.
	evidenceTTL = 10 * time.Second

	maxReports     = 1 << 14
	maxConnections = 1 << 14
	maxServers     = 1 << 10
)

var hashSeed = maphash.MakeSeed()

// report identifies the SDK events of one operation in one time bucket.
type report struct {
	// operation is the hash of the server name, the method and the tool.
	operation uint64
	bucket    int64
}

// call is what a match needs of a recorded event. The zero value matches nothing.
type call struct {
	operation          uint64
	startTime, endTime time.Time
}

// connection is the state of one session, or of all of a server's calls that have none.
type connection struct {
	isConfirmed bool
	// previous is the latest call, whose SDK event may arrive after it.
	previous call
	// oldestUnmatched is the first call that was withheld since the last match, or zero.
	oldestUnmatched call
}

// Matcher is safe for concurrent use.
type Matcher struct {
	mu          sync.Mutex
	reports     *simplelru.LRU[report, struct{}]
	connections *simplelru.LRU[uint64, *connection]
	// timedOutServers holds the hashed names of the servers for which a wait has timed out, and which have had no
	// match since. Their calls do not wait.
	timedOutServers *simplelru.LRU[uint64, struct{}]
	// reportAdded is closed by the next SDK event. It is nil while no call waits.
	reportAdded chan struct{}
}

// New returns an empty Matcher. It starts no goroutine.
func New() *Matcher {
	m := new(Matcher)
	// NewLRU fails only for a size that is not positive.
	m.reports, _ = simplelru.NewLRU[report, struct{}](maxReports, nil)
	m.connections, _ = simplelru.NewLRU[uint64, *connection](maxConnections, nil)
	m.timedOutServers, _ = simplelru.NewLRU[uint64, struct{}](maxServers, nil)
	return m
}

// MatchEvent remembers an SDK's event, and marks a recorded event that an SDK reports. It blocks for up to
// matchTimeout on a call to a server that looks instrumented and has not been matched yet.
func (m *Matcher) MatchEvent(e *event.Event) {
	if !isMatchable(e) {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if e.SDKLanguage != event.ObserverLanguage {
		m.addReport(e)
	} else if m.isReported(e) {
		markDuplicate(e)
	}
}

func isMatchable(e *event.Event) bool {
	if !isSDKMethod(e.GetMethod()) || e.Hints.SDK == event.SDKExcluded {
		return false
	}
	return !e.Hints.OTLPOnly || isWithheld(e) && getAttribute(e, event.AttrDuplicate) == ""
}

// isWithheld reports whether e is known to be reported by an SDK, though not necessarily to this collector.
func isWithheld(e *event.Event) bool { return getAttribute(e, event.AttrReportedBySDK) != "" }

func markDuplicate(e *event.Event) {
	if !isWithheld(e) {
		e.MarkReportedBySDK()
	}
	e.Hints.Attributes = append(e.Hints.Attributes, event.Pair{Key: event.AttrDuplicate, Value: "true"})
}

func isSDKMethod(method string) bool {
	return method == mcpspec.MethodCallTool || method == mcpspec.MethodListTools || method == mcpspec.MethodInitialize
}

func (m *Matcher) addReport(e *event.Event) {
	operation := hashOperation(e.ServerName, e)
	m.reports.Add(report{operation, getBucket(e.Time)}, struct{}{})
	m.reports.Add(report{operation, anyTimeBucket}, struct{}{})
	if m.reportAdded != nil {
		close(m.reportAdded)
		m.reportAdded = nil
	}
}

func (m *Matcher) isReported(e *event.Event) bool {
	serverName := cmp.Or(getAttribute(e, event.AttrReportedServerName), e.ServerName)
	current := call{operation: hashOperation(serverName, e), startTime: e.Time, endTime: e.Time.Add(e.GetDuration())}
	state := m.getConnection(serverName, e)
	isSuspected := e.Hints.SDK == event.SDKSuspected || isWithheld(e)
	m.updateEvidence(state, current)
	if e.GetMethod() != mcpspec.MethodCallTool {
		// Only version 1 reports these methods, so the evidence of another method does not apply.
		isPlausible := isSuspected || state.isConfirmed
		return isPlausible && m.reports.Contains(report{current.operation, anyTimeBucket})
	}
	server := maphash.String(hashSeed, serverName)
	if state.isConfirmed {
		m.timedOutServers.Remove(server)
	} else if isSuspected {
		m.waitForMatch(server, state, current)
	}
	if state.isConfirmed && state.oldestUnmatched.startTime.IsZero() {
		state.oldestUnmatched = current
	}
	return state.isConfirmed
}

func (m *Matcher) getConnection(serverName string, e *event.Event) *connection {
	key := maphash.Comparable(hashSeed, [...]string{serverName, e.ServerName, e.SessionID, getAttribute(e, event.AttrRunID)})
	state, ok := m.connections.Get(key)
	if !ok {
		state = new(connection)
		m.connections.Add(key, state)
	}
	return state
}

// updateEvidence confirms a connection that has a match, and revokes a confirmation after evidenceTTL without one.
func (m *Matcher) updateEvidence(state *connection, current call) {
	hasMatch := m.hasReport(current) || m.hasReport(state.previous) || m.hasReport(state.oldestUnmatched)
	isExpired := !state.oldestUnmatched.endTime.IsZero() && current.startTime.Sub(state.oldestUnmatched.endTime) > evidenceTTL
	if hasMatch || isExpired {
		*state = connection{isConfirmed: hasMatch}
	}
	state.previous = current
}

// hasReport compares both ends of the call, because some SDKs record the end as the timestamp.
func (m *Matcher) hasReport(c call) bool {
	if !m.reports.Contains(report{c.operation, anyTimeBucket}) {
		return false
	}
	for _, bucket := range [...]int64{getBucket(c.startTime), getBucket(c.endTime)} {
		for offset := int64(-1); offset <= 1; offset++ {
			if m.reports.Contains(report{c.operation, bucket + offset}) {
				return true
			}
		}
	}
	return false
}

// waitForMatch releases m.mu while it waits.
func (m *Matcher) waitForMatch(server uint64, state *connection, current call) {
	timeout := min(matchTimeout, time.Until(current.endTime.Add(matchTimeout)))
	if timeout <= 0 || m.timedOutServers.Contains(server) {
		return
	}
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	for !state.isConfirmed {
		if !m.waitForReport(timer.C) {
			m.timedOutServers.Add(server, struct{}{})
			return
		}
		m.updateEvidence(state, current)
	}
}

func (m *Matcher) waitForReport(timeout <-chan time.Time) (hasArrived bool) {
	if m.reportAdded == nil {
		m.reportAdded = make(chan struct{})
	}
	reportAdded := m.reportAdded
	m.mu.Unlock()
	defer m.mu.Lock()
	select {
	case <-reportAdded:
		return true
	case <-timeout:
		return false
	}
}

func hashOperation(serverName string, e *event.Event) uint64 {
	toolName := ""
	if e.GetMethod() == mcpspec.MethodCallTool {
		toolName = e.ResourceName
	}
	return maphash.Comparable(hashSeed, [...]string{serverName, e.Type, toolName})
}

func getBucket(at time.Time) int64 { return at.UnixMilli() / timeBucket.Milliseconds() }

func getAttribute(e *event.Event, key string) string {
	for _, attribute := range e.Hints.Attributes {
		if attribute.Key == key {
			return attribute.Value
		}
	}
	return ""
}
