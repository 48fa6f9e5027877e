package fleet_test

import (
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// startBalancer returns the URL of a round-robin load balancer without health checks.
func startBalancer(t *testing.T, replicas ...*testharness.Collector) string {
	var requestCount atomic.Int64
	balancer := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme = "http"
			r.Out.URL.Host = replicas[int(requestCount.Add(1))%len(replicas)].Address
		},
		ErrorLog: log.New(new(testharness.SyncBuffer), "", 0),
	})
	t.Cleanup(balancer.Close)
	return balancer.URL
}

func startReplicas(t *testing.T, api *testharness.MockAPI) (first, second *testharness.Collector, address string) {
	configs := []string{testharness.ResolveRepositoryPath("config", "default.yaml"), testharness.LoopbackConfig}
	first = (&testharness.Collector{Configs: configs, API: api}).Start(t)
	second = (&testharness.Collector{Configs: configs, API: api}).Start(t)
	return first, second, startBalancer(t, first, second)
}

// sendWithRetry resends until the nth event is acknowledged, as the SDKs and mcptap do.
func sendWithRetry(address string, n int) bool {
	for deadline := time.Now().Add(testharness.DefaultTimeout); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if status, _ := testharness.Post(address+event.EventsPath, "application/json", testharness.NewEvent(n, "pears")); status == http.StatusAccepted {
			return true
		}
	}
	return false
}

func TestReplicaKilledUnderLoad(t *testing.T) {
	t.Parallel()
	api := testharness.StartMockAPI(t)
	killedReplica, _, address := startReplicas(t, api)
	var sentCount atomic.Int64
	var isDone atomic.Bool
	var senders sync.WaitGroup
	defer senders.Wait()
	defer isDone.Store(true)
	for range 4 {
		senders.Go(func() {
			for !isDone.Load() {
				assert.True(t, sendWithRetry(address, int(sentCount.Add(1))))
				time.Sleep(5 * time.Millisecond)
			}
		})
	}
	for _, step := range []func(){killedReplica.Kill, func() { killedReplica.Start(t) }, func() { isDone.Store(true) }} {
		targetCount := sentCount.Load() + 200
		testharness.WaitUntil(t, "more events to be sent", func() bool { return sentCount.Load() >= targetCount })
		step()
	}
	senders.Wait()

	// A POST that SIGKILL interrupts is retried with the same event id, by which AgentCat deduplicates it.
	eventCount := int(sentCount.Load())
	assert.Len(t, api.WaitForEvents(t, eventCount), eventCount)
	for n := 1; n <= eventCount; n++ {
		assert.Positive(t, api.CountCopies(testharness.FormatEventID(n)))
	}
}

func TestReplicaBacklogRecovery(t *testing.T) {
	t.Parallel()
	api := testharness.StartMockAPI(t)
	api.SetFault(testharness.RespondWithStatus(http.StatusServiceUnavailable))
	killedReplica, otherReplica, address := startReplicas(t, api)
	const eventCount = 300
	for n := range eventCount {
		switch n {
		case 100:
			// A batch on its way from the journal to the exporter's queue would be delivered twice.
			killedReplica.WaitForMetric(0, "otelcol_journal_backlog_items", "logs/agentcat")
			killedReplica.Kill()
		case 200:
			killedReplica.Start(t)
		}
		assert.True(t, sendWithRetry(address, n))
	}
	api.SetFault(nil)
	api.WaitForEvents(t, eventCount)
	killedReplica.Stop()
	otherReplica.Stop()
	for n := range eventCount {
		assert.Equal(t, 1, api.CountCopies(testharness.FormatEventID(n)))
	}
}
