//go:build bench

package pipeline

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/bench/corpus"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

const (
	connectionCount = 8
	// Each subject is loaded roundCount times for roundDuration. The subjects alternate, so that other
	// load on the machine affects them equally.
	roundCount    = 3
	roundDuration = time.Second
	// placeholder marks where a prepared body gets the sequence number that makes its event ids unique.
	placeholder = "%%%%%%%%%%"
	// backendPath is the mock's path for OTLP batches, which do not count as delivered events.
	backendPath = "/backend"
)

// subjectRun is a started subject and its measurements.
type subjectRun struct {
	subject
	collector *testharness.Collector
	// bodyParts holds the prepared request bodies, each split at placeholder.
	bodyParts [][]string
	// requestCount and deliveredCount include the warm-up.
	requestCount, deliveredCount atomic.Int64
	measurements
}

// measurements are the totals of the rounds after the warm-up.
type measurements struct {
	eventCount int64
	// initialCPUTime precedes the first round. The time between rounds counts, because some destinations lag.
	initialCPUTime time.Duration
	latencies      []time.Duration
}

func (s subject) startRun(b *testing.B, resultBytes int) *subjectRun {
	api := testharness.StartMockAPI(b)
	run := &subjectRun{subject: s}
	api.SetFault(run.countDelivery)
	run.collector = s.startCollector(b, api)
	run.batchSize = max(min(s.batchSize, (4<<20)/resultBytes), 1)
	texts := corpus.SampleTexts(b, resultBytes, min(max((8<<20)/resultBytes, 16), 1000))
	for chunk := range slices.Chunk(texts[:len(texts)/run.batchSize*run.batchSize], run.batchSize) {
		events := make([]string, len(chunk))
		for i, text := range chunk {
			encoded := testharness.NewEvent(i, strings.ReplaceAll(text, "%%", "%"))
			events[i] = strings.Replace(encoded, testharness.FormatEventID(i), fmt.Sprintf("evt_%017d%s", i, placeholder), 1)
		}
		run.bodyParts = append(run.bodyParts, strings.Split(s.encodeBody(events), placeholder))
	}
	return run
}

// countDelivery accepts a request to the mock without parsing or storing its body.
func (r *subjectRun) countDelivery(w http.ResponseWriter, request *http.Request, _ rawjson.Value) bool {
	if !strings.HasPrefix(request.URL.Path, backendPath) {
		r.deliveredCount.Add(1)
	}
	w.WriteHeader(http.StatusAccepted)
	return true
}

// applyLoad sends requests for duration and updates the measurements. It fails the benchmark if the
// collector rejects a request or loses an event.
func (r *subjectRun) applyLoad(b *testing.B, duration time.Duration) {
	initialRequestCount := r.requestCount.Load()
	deadline := time.Now().Add(duration)
	var mu sync.Mutex
	var senders sync.WaitGroup
	for range connectionCount {
		senders.Go(func() {
			for time.Now().Before(deadline) {
				sequence := r.requestCount.Add(1)
				body := strings.Join(r.bodyParts[int(sequence)%len(r.bodyParts)], fmt.Sprintf("%010d", sequence))
				start := time.Now()
				status, response := testharness.Post(r.collector.GetURL()+r.path, "application/json", body)
				if status/100 != 2 {
					b.Errorf("%s: expected a 2xx status, got %d: %s", r.name, status, response)
					return
				}
				mu.Lock()
				r.latencies = append(r.latencies, time.Since(start))
				mu.Unlock()
			}
		})
	}
	senders.Wait()
	if b.Failed() {
		b.FailNow()
	}
	sentCount := r.requestCount.Load() * int64(r.batchSize)
	if r.hasBackend {
		testharness.WaitUntil(b, "the delivery of all events", func() bool { return r.deliveredCount.Load() >= sentCount })
	}
	r.eventCount += sentCount - initialRequestCount*int64(r.batchSize)
	if !r.hasBackend {
		r.collector.WaitForMetric(float64(sentCount), "otelcol_receiver_accepted_log_records")
	}
}

// reportMetrics reports the measurements under the subject's name, and returns its events per CPU-second.
func (r *subjectRun) reportMetrics(b *testing.B) float64 {
	slices.Sort(r.latencies)
	rate := float64(r.eventCount) / (r.collector.ReadUsage().CPU - r.initialCPUTime).Seconds()
	b.ReportMetric(rate, r.name+"-events/CPU-s")
	b.ReportMetric(r.latencies[len(r.latencies)/2].Seconds()*1e3, r.name+"-p50-ms")
	b.ReportMetric(r.latencies[len(r.latencies)*99/100].Seconds()*1e3, r.name+"-p99-ms")
	b.ReportMetric(float64(r.collector.ReadUsage().PeakBytes>>20), r.name+"-peak-MiB")
	return rate
}

// compareSubjects measures the subjects on tool results of resultBytes, reports their metrics, and
// returns their events per CPU-second in the same order.
func compareSubjects(b *testing.B, resultBytes int, subjects ...subject) (rates []float64) {
	var runs []*subjectRun
	for _, s := range subjects {
		run := s.startRun(b, resultBytes)
		run.applyLoad(b, roundDuration/4)
		runs = append(runs, run)
	}
	for _, run := range runs {
		run.measurements = measurements{initialCPUTime: run.collector.ReadUsage().CPU}
	}
	for b.Loop() {
		for range roundCount {
			for _, run := range runs {
				run.applyLoad(b, roundDuration)
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	for _, run := range runs {
		rates = append(rates, run.reportMetrics(b))
	}
	return rates
}
