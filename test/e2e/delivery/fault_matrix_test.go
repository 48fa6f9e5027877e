package delivery

import (
	"context"
	"flag"
	"hash/crc64"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

var faultSeed = flag.Uint64("fault-seed", 1, "seed of the event counts and the order of faults")

// shortTimeoutConfig shortens the delays of the shipped configurations, and changes nothing else.
const shortTimeoutConfig = `
connectors::journal: {max_retry_interval: 50ms, flush_interval: 10ms}
exporters::agentcat::retry_on_failure: {initial_interval: 50ms, max_interval: 100ms}
`

// newSeededRandom returns a generator that depends only on faultSeed and the test's name.
func newSeededRandom(t *testing.T) *rand.Rand {
	return rand.New(rand.NewPCG(*faultSeed, crc64.Checksum([]byte(t.Name()), crc64.MakeTable(crc64.ISO))))
}

func startMatrixFixture(t *testing.T, extraConfigs ...string) (*shippedFixture, *rand.Rand) {
	t.Parallel()
	f := newShippedFixture(t, append([]string{shortTimeoutConfig}, extraConfigs...)...)
	f.Start(t)
	return f, newSeededRandom(t)
}

func (f *shippedFixture) sendRandomBatches(r *rand.Rand) {
	f.t.Helper()
	for range 2 + r.IntN(4) {
		f.sendEvents(1 + r.IntN(12))
	}
}

func (f *shippedFixture) shuffleDestinations(r *rand.Rand) []*destination {
	targets := f.listDestinations()
	r.Shuffle(len(targets), func(i, j int) { targets[i], targets[j] = targets[j], targets[i] })
	return targets
}

// runOutage fails target for at least requestCount requests, and verifies that the other destinations receive
// everything meanwhile. The fault is still active on return.
func (f *shippedFixture) runOutage(r *rand.Rand, target *destination, injectedFault testharness.Fault, requestCount int) {
	f.t.Helper()
	f.sendRandomBatches(r)
	f.waitForDelivery(nil)
	target.setFault(injectedFault)
	f.sendRandomBatches(r)
	target.waitForRequests(f.t, requestCount)
	f.sendRandomBatches(r)
	f.waitForDelivery(target)
	require.NotZero(f.t, target.countMissing(f.acknowledgedCount))
}

func TestMatrixFailedRequests(t *testing.T) {
	t.Parallel()
	faults := map[string]testharness.Fault{"reset": testharness.ResetConnection}
	for _, status := range []int{400, 401, 403, 404, 408, 413, 429, 500, 503, 520, 530} {
		faults[strconv.Itoa(status)] = testharness.RespondWithStatus(status)
	}
	for name, injectedFault := range faults {
		t.Run(name, func(t *testing.T) {
			f, r := startMatrixFixture(t)
			for _, target := range f.shuffleDestinations(r) {
				f.runOutage(r, target, injectedFault, 40)
				target.setFault(nil)
			}
			f.assertExactDelivery()
		})
	}
}

// newHangFault returns a Fault that never responds, and a function that resets the hanging requests.
func newHangFault() (injectedFault testharness.Fault, resetRequests func()) {
	ctx, cancel := context.WithCancel(context.Background())
	return func(w http.ResponseWriter, r *http.Request, body rawjson.Value) bool {
		select {
		case <-r.Context().Done():
		case <-ctx.Done():
		}
		return testharness.ResetConnection(w, r, body)
	}, cancel
}

func TestMatrixHang(t *testing.T) {
	f, r := startMatrixFixture(t)
	for _, target := range f.shuffleDestinations(r) {
		injectedFault, resetRequests := newHangFault()
		f.runOutage(r, target, injectedFault, 1)
		target.setFault(nil)
		resetRequests()
	}
	f.assertExactDelivery()
}

func TestMatrixSignalDuringHang(t *testing.T) {
	t.Parallel()
	const maxShutdownDuration = 10 * time.Second
	for name, restartCollector := range map[string]func(*shippedFixture){
		"SIGTERM": func(f *shippedFixture) {
			assert.Less(f.t, f.Stop(), maxShutdownDuration)
			f.Start(f.t)
		},
		"SIGHUP": func(f *shippedFixture) {
			startTime := time.Now()
			f.reloadCollector()
			assert.Less(f.t, time.Since(startTime), maxShutdownDuration)
		},
	} {
		t.Run(name, func(t *testing.T) {
			f, r := startMatrixFixture(t)
			f.runOutage(r, f.otlp, testharness.HangRequest, 1)
			f.agentCat.setFault(testharness.HangRequest)
			f.sendRandomBatches(r)
			f.agentCat.waitForRequests(t, 1)
			restartCollector(f)
			f.sendRandomBatches(r)
			testharness.WaitUntil(t, "all events at jaeger", func() bool { return f.jaeger.countMissing(f.acknowledgedCount) == 0 })
			f.otlp.setFault(nil)
			f.agentCat.setFault(nil)
			restartCollector(f) // cancels the requests that hang
			f.assertExactDelivery()
		})
	}
}

func (f *shippedFixture) reloadCollector() {
	f.t.Helper()
	const readyMessage = "Everything is ready"
	readyCount := strings.Count(f.GetOutput(), readyMessage)
	require.NoError(f.t, f.GetProcess().Signal(syscall.SIGHUP))
	testharness.WaitUntil(f.t, "the reload", func() bool { return strings.Count(f.GetOutput(), readyMessage) > readyCount })
}

func TestMatrixRestartsDuringDelivery(t *testing.T) {
	// A reload resends the requests that outlast shutdown_timeout, as one can under the race detector.
	f, r := startMatrixFixture(t, `connectors::journal::shutdown_timeout: 20s`)
	// Only a SIGKILL may cause duplicates, and only of the events in flight. For AgentCat, an event can be in
	// flight twice: from the journal to the queue, and from the queue to the API.
	maxDuplicateCount := 0
	for range 3 {
		f.sendEvents(200)
		f.reloadCollector()
		f.waitForDelivery(nil)
		f.WaitForMetric(0, "otelcol_journal_backlog_items")
		f.WaitForMetric(0, "otelcol_agentcat_queue_events")
		inFlightCount := 1 + r.IntN(20)
		f.sendEvents(inFlightCount)
		maxDuplicateCount += 2 * inFlightCount
		time.Sleep(time.Duration(r.Int64N(int64(5 * time.Millisecond))))
		f.Kill()
		f.Start(t)
	}
	f.waitForDelivery(nil)
	f.Stop()
	f.assertNoDeadLetters()
	for _, target := range f.listDestinations() {
		assert.LessOrEqual(t, target.countDuplicates(), maxDuplicateCount, target.name)
	}
}

// The exporter accepts events without a project even then, which must not count as evidence against the others.
func TestMatrixFullAgentCatQueue(t *testing.T) {
	f, r := startMatrixFixture(t, `exporters::agentcat::sending_queue: {sizer: bytes, queue_size: 20000}`)
	f.agentCat.setFault(testharness.RespondWithStatus(http.StatusServiceUnavailable))
	testharness.WaitUntil(t, "200 refusals of the full queue", func() bool {
		f.sendEvents(1)
		f.Send(strings.Repeat(`{"event_type":"mcp:ping"}`, r.IntN(20)+1))
		failureCount, _ := f.LookupMetric("otelcol_journal_requests_failed")
		return failureCount >= 200
	})
	f.waitForDelivery(f.agentCat)
	f.agentCat.setFault(nil)
	f.assertExactDelivery()
}

func TestMatrixFullJournal(t *testing.T) {
	f, r := startMatrixFixture(t, `connectors::journal::max_bytes: 500000`)
	f.otlp.setFault(testharness.ResetConnection)
	f.sendUntilRefused(r, "a result")
	f.waitForDelivery(f.otlp)
	f.otlp.setFault(nil)
	testharness.WaitUntil(t, "an acknowledgement", func() bool { return f.postEvents(5, "a result") })
	f.assertExactDelivery()
}

func (f *shippedFixture) sendUntilRefused(r *rand.Rand, result string) {
	f.t.Helper()
	testharness.WaitUntil(f.t, "a 503", func() bool { return !f.postEvents(1+r.IntN(12), result) })
}

func TestMatrixUnwritableLocalFile(t *testing.T) {
	t.Parallel()
	f := newShippedFixture(t, shortTimeoutConfig)
	f.StateDir = t.TempDir()
	path := filepath.Join(f.StateDir, "files", "logs.jsonl")
	require.NoError(t, os.MkdirAll(path, 0o700)) // unlike file permissions, this also fails for root
	f.Start(t)
	f.sendRandomBatches(newSeededRandom(t))
	f.waitForDelivery(nil)
	f.WaitForMetricAtLeast(20, "otelcol_journal_requests_failed")

	require.NoError(t, os.Remove(path))
	testharness.WaitUntil(t, "all events in the local file", func() bool {
		content, _ := os.ReadFile(path)
		return strings.Count(string(content), `"evt_`) == f.acknowledgedCount
	})
	f.assertExactDelivery()
}

// mountSmallDisk returns a directory on a file system of that size, or skips the test.
func mountSmallDisk(t *testing.T, size string) string {
	directory := t.TempDir()
	if exec.Command("mount", "-t", "tmpfs", "-o", "size="+size, "tmpfs", directory).Run() != nil {
		t.Skip("requires permission to mount a tmpfs")
	}
	t.Cleanup(func() { assert.NoError(t, exec.Command("umount", directory).Run()) })
	return directory
}

// The sender keeps the disk full during the recovery, so the journal competes with AgentCat's queue for the freed space.
func TestMatrixFullDisk(t *testing.T) {
	t.Parallel()
	result := strings.Repeat("some words ", 2000)
	for index, name := range []string{"agentcat", "otlp"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newShippedFixture(t, shortTimeoutConfig)
			f.StateDir = mountSmallDisk(t, "12m")
			f.Start(t)
			r := newSeededRandom(t)
			target := f.listDestinations()[index]
			target.setFault(testharness.ResetConnection)
			for range 20 {
				f.sendUntilRefused(r, result)
			}
			target.setFault(nil)
			finalCount := f.acknowledgedCount + 300
			testharness.WaitUntil(t, "acknowledgements after the outage", func() bool {
				return f.postEvents(1+r.IntN(12), result) && f.acknowledgedCount >= finalCount
			})
			f.assertExactDelivery()
		})
	}
}

// A limit on file size fails writes as a full disk does, and needs no privilege.
func TestMatrixFailedWrites(t *testing.T) {
	t.Parallel()
	f := newShippedFixture(t, shortTimeoutConfig)
	f.Prefix = []string{"sh", "-c", `ulimit -f 1000 && exec "$@"`, "sh"}
	f.Start(t)
	f.otlp.setFault(testharness.ResetConnection)
	f.sendUntilRefused(newSeededRandom(t), strings.Repeat("some words ", 1000))
	f.Stop()
	f.otlp.setFault(nil)
	f.Prefix = nil
	f.Start(t)
	f.sendEvents(5)
	f.assertExactDelivery()
}

// The store's backlog alone would fill the disk several times.
func TestMatrixFailingStoreOnSmallDisk(t *testing.T) {
	t.Parallel()
	f := newShippedFixture(t, shortTimeoutConfig, `exporters::mcp_store::directory: ${env:STORE_DIRECTORY}`)
	obstacle := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(obstacle, nil, 0o600))
	f.Env = append(f.Env, "STORE_DIRECTORY="+obstacle)
	f.StateDir = mountSmallDisk(t, "12m")
	f.Start(t)
	result := strings.Repeat("some words ", 2000)
	testharness.WaitUntil(t, "acknowledgements past the size of the disk", func() bool {
		return f.postEvents(10, result) && f.acknowledgedCount >= 1000
	})
	f.assertExactDelivery()
}
