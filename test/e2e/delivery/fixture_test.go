package delivery

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// shippedFixture is a collector with the default configuration and two backend files, and its three destinations.
type shippedFixture struct {
	*testharness.Collector
	t        *testing.T
	agentCat *destination
	otlp     *destination
	jaeger   *destination
	// acknowledgedCount is the number of acknowledged events. Their indexes are consecutive from 0.
	acknowledgedCount int
}

// newShippedFixture does not start the collector.
func newShippedFixture(t *testing.T, extraConfigs ...string) *shippedFixture {
	f := &shippedFixture{
		t: t, agentCat: startDestination(t, "agentcat", eventsSignal),
		otlp: startDestination(t, "otlp", logsSignal, tracesSignal), jaeger: startDestination(t, "jaeger", tracesSignal),
	}
	f.Collector = &testharness.Collector{
		Configs: append([]string{
			testharness.ResolveRepositoryPath("config", "default.yaml"),
			testharness.ResolveRepositoryPath("config", "backends", "otlp.yaml"),
			testharness.ResolveRepositoryPath("config", "backends", "jaeger.yaml"),
			testharness.LoopbackConfig,
		}, extraConfigs...),
		Env: []string{"API_URL=" + f.agentCat.url, "OTLP_ENDPOINT=" + f.otlp.url, "JAEGER_OTLP_ENDPOINT=" + f.jaeger.url},
	}
	return f
}

func (f *shippedFixture) listDestinations() []*destination {
	return []*destination{f.agentCat, f.otlp, f.jaeger}
}

// postEvents posts the next count events in one request, and reports whether they were acknowledged.
// Otherwise the response must be a 503.
func (f *shippedFixture) postEvents(count int, result string) (isAcknowledged bool) {
	f.t.Helper()
	var lines strings.Builder
	for index := range count {
		lines.WriteString(testharness.NewEvent(f.acknowledgedCount+index, result) + "\n")
	}
	status, responseText := testharness.Post(f.GetURL()+event.EventsPath, "application/json", lines.String())
	if status != http.StatusAccepted {
		require.Equal(f.t, http.StatusServiceUnavailable, status, responseText)
		return false
	}
	f.acknowledgedCount += count
	return true
}

func (f *shippedFixture) sendEvents(count int) {
	f.t.Helper()
	require.True(f.t, f.postEvents(count, "a result"), "the ingest API responded 503")
}

// waitForDelivery waits until each destination, except the excluded one, has every acknowledged event.
func (f *shippedFixture) waitForDelivery(excluded *destination) {
	f.t.Helper()
	for _, target := range f.listDestinations() {
		if target != excluded {
			testharness.WaitUntil(f.t, "all acknowledged events at "+target.name, func() bool { return target.countMissing(f.acknowledgedCount) == 0 })
		}
	}
}

func (f *shippedFixture) assertNoDeadLetters() {
	f.t.Helper()
	journalPaths, _ := filepath.Glob(filepath.Join(f.StateDir, "journal", "pipelines", "*", "dead-letter*"))
	assert.Empty(f.t, journalPaths)
	assert.Empty(f.t, listDeadLetterFiles(f.Collector))
}

// assertExactDelivery waits for all acknowledged events, stops the collector, and asserts that no destination
// received a duplicate.
func (f *shippedFixture) assertExactDelivery() {
	f.t.Helper()
	f.waitForDelivery(nil)
	f.Stop()
	f.assertNoDeadLetters()
	for _, target := range f.listDestinations() {
		assert.Zero(f.t, target.countDuplicates(), target.name)
	}
}
