//go:build soak

package delivery

import (
	"flag"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/journal"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

var soakScale = flag.Float64("soak-scale", 1, "fraction of the 1,000,000 events and 100 SIGKILLs")

const (
	soakSenderCount = 8
	// soakRequestEvents is the number of events in each request to the ingest API.
	soakRequestEvents = 10
	// maxPeakMiB bounds the memory of every run, regardless of the size of its backlog.
	maxPeakMiB = 256
	// maxDuplicatesPerKill exceeds the events in flight at one time: a batch of the journal, the exporter's
	// concurrent requests, and the unacknowledged requests of the senders.
	maxDuplicatesPerKill = 1000
	// stallTimeout is the time without progress after which the test fails.
	stallTimeout = 2 * time.Minute
)

// newRandomFault randomly fails, delays and resets requests, and fails all of them while isOutage is set.
func newRandomFault(seed uint64, isOutage *atomic.Bool) testharness.Fault {
	statuses := []int{400, 401, 403, 404, 408, 413, 500, 503, 520, 530}
	var mu sync.Mutex
	r := rand.New(rand.NewPCG(seed, seed))
	return func(w http.ResponseWriter, request *http.Request, body rawjson.Value) bool {
		mu.Lock()
		sample := r.IntN(10_000)
		mu.Unlock()
		switch {
		case sample < 500 || isOutage.Load():
			return testharness.RespondWithStatus(statuses[sample%len(statuses)])(w, request, body)
		case sample < 700:
			return testharness.ResetConnection(w, request, body)
		case sample < 800:
			time.Sleep(200 * time.Millisecond)
		case sample < 803:
			return testharness.HangRequest(w, request, body)
		}
		return false
	}
}

// runSoakSender claims ranges of event indexes from nextIndex, and posts each until it is acknowledged.
func runSoakSender(t *testing.T, url string, nextIndex *atomic.Int64, eventCount int) {
	result := strings.Repeat("an ordinary result ", 50)
	for t.Context().Err() == nil {
		endIndex := int(nextIndex.Add(soakRequestEvents))
		var lines strings.Builder
		for index := endIndex - soakRequestEvents; index < min(endIndex, eventCount); index++ {
			lines.WriteString(testharness.NewEvent(index, result) + "\n")
		}
		if lines.Len() == 0 {
			return
		}
		for t.Context().Err() == nil {
			status, _ := testharness.Post(url, "application/json", lines.String())
			if status == http.StatusAccepted {
				break
			}
			time.Sleep(10 * time.Millisecond)
		}
	}
}

// waitForZero waits until countRemaining is 0, and fails if it does not decrease for stallTimeout.
func waitForZero(t *testing.T, description string, countRemaining func() int) {
	t.Helper()
	progressTime := time.Now()
	for previous := countRemaining(); previous > 0; time.Sleep(50 * time.Millisecond) {
		remaining := countRemaining()
		if remaining < previous {
			progressTime = time.Now()
		}
		require.Less(t, time.Since(progressTime), stallTimeout, "%d %s", remaining, description)
		previous = remaining
	}
}

func measureSegmentBytes(stateDirectory string) (sizeBytes int64) {
	_ = filepath.WalkDir(stateDirectory, func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Stat(path); err == nil && filepath.Ext(path) == journal.SegmentSuffix {
			sizeBytes += info.Size()
		}
		return nil
	})
	return sizeBytes
}

func TestSoak(t *testing.T) {
	eventCount := int(1_000_000 * *soakScale)
	killCount := max(int(100**soakScale), 1)
	// The console's line for each event would accumulate in the test's memory.
	f := newShippedFixture(t, `{exporters::nop: {}, service::pipelines::logs/console::exporters: [nop]}`)
	r := newSeededRandom(t)
	isOutage := make([]atomic.Bool, len(f.listDestinations()))
	for index, target := range f.listDestinations() {
		target.setFault(newRandomFault(r.Uint64(), &isOutage[index]))
	}
	f.Start(t)

	var nextIndex atomic.Int64
	var senders sync.WaitGroup
	t.Cleanup(senders.Wait)
	for range soakSenderCount {
		senders.Go(func() { runSoakSender(t, f.GetURL()+event.EventsPath, &nextIndex, eventCount) })
	}
	var peaksMiB []int64
	eventsPerRun := eventCount / killCount
	for run := range killCount {
		killIndex := run*eventsPerRun + r.IntN(eventsPerRun)
		waitForZero(t, "events are unsent before the next SIGKILL", func() int { return killIndex - int(nextIndex.Load()) })
		peaksMiB = append(peaksMiB, f.ReadUsage().PeakBytes>>20)
		f.Kill()
		for index := range isOutage {
			if r.IntN(4) == 0 {
				isOutage[index].Store(!isOutage[index].Load())
			}
		}
		f.Start(t)
	}
	senders.Wait()
	for index := range isOutage {
		isOutage[index].Store(false)
	}
	for _, target := range f.listDestinations() {
		waitForZero(t, "acknowledged events are missing at "+target.name, func() int { return target.countMissing(eventCount) })
		t.Logf("%s: %d events, none missing, %d duplicates", target.name, eventCount, target.countDuplicates())
		assert.LessOrEqual(t, target.countDuplicates(), killCount*maxDuplicatesPerKill, target.name)
	}
	testharness.WaitUntil(t, "the delivered segments to be deleted", func() bool { return measureSegmentBytes(f.StateDir) < 1<<20 })
	peaksMiB = append(peaksMiB, f.ReadUsage().PeakBytes>>20)
	t.Logf("%d SIGKILLs; peak MiB of each run: %v", killCount, peaksMiB)
	assert.Less(t, slices.Max(peaksMiB), int64(maxPeakMiB))
	f.assertNoDeadLetters()
}
