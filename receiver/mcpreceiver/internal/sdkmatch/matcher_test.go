package sdkmatch

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
)

const (
	toolCall = "mcp:tools/call"
	listing  = "mcp:tools/list"
)

func newSDKEvent(eventType string) *event.Event {
	return &event.Event{Type: eventType, ServerName: "shop", ResourceName: "find", SDKLanguage: "TypeScript", Time: time.Now()}
}

// isMatched passes m a recorded event of a server that the operator has renamed.
func isMatched(m *Matcher, eventType, sessionID, hint string) bool {
	e := newSDKEvent(eventType)
	e.SDKLanguage = event.ObserverLanguage
	e.ServerName = "renamed"
	e.SessionID = sessionID
	e.Hints = event.Hints{SDK: hint, Attributes: []event.Pair{{Key: event.AttrReportedServerName, Value: "shop"}}}
	m.MatchEvent(e)
	return e.Hints.OTLPOnly
}

func TestSuspectedServerWithoutReportsWaitsOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := New()
		startTime := time.Now()
		for _, sessionID := range []string{"a", "a", "b"} {
			assert.False(t, isMatched(m, listing, sessionID, event.SDKSuspected))
			assert.False(t, isMatched(m, toolCall, sessionID, event.SDKSuspected))
		}
		assert.Equal(t, matchTimeout, time.Since(startTime))
	})
}

func TestSuspectedCallWaitsForReport(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := New()
		report := newSDKEvent(toolCall)
		time.AfterFunc(matchTimeout/2, func() { m.MatchEvent(report) })
		assert.True(t, isMatched(m, toolCall, "a", event.SDKSuspected))
		assert.False(t, report.Hints.OTLPOnly)
		assert.False(t, isMatched(m, listing, "a", event.SDKSuspected), "version 2 reports no listings")
		assert.False(t, isMatched(m, toolCall, "a", event.SDKExcluded))
	})
}

func TestLateReportConfirmsOneConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := New()
		assert.False(t, isMatched(m, listing, "a", ""))
		m.MatchEvent(newSDKEvent(listing))
		synctest.Sleep(time.Hour)
		assert.True(t, isMatched(m, toolCall, "a", ""))
		assert.False(t, isMatched(m, toolCall, "b", ""), "another server with the same name")
	})
}

func TestEvidenceExpiresWhenReportsStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := New()
		m.MatchEvent(newSDKEvent(toolCall))
		for range 5 {
			assert.True(t, isMatched(m, toolCall, "a", ""))
			m.MatchEvent(newSDKEvent(toolCall))
			synctest.Sleep(2 * evidenceTTL)
		}
		assert.True(t, isMatched(m, toolCall, "a", ""))
		synctest.Sleep(2 * evidenceTTL)
		assert.False(t, isMatched(m, toolCall, "a", ""))
	})
}

func TestWithheldCallIsDuplicateOnlyWithReport(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := New()
		for _, expected := range []string{"", "true"} {
			e := newSDKEvent(toolCall)
			e.SDKLanguage = event.ObserverLanguage
			e.MarkReportedBySDK()
			m.MatchEvent(e)
			assert.Equal(t, expected, getAttribute(e, event.AttrDuplicate))
			m.MatchEvent(newSDKEvent(toolCall))
		}
	})
}
