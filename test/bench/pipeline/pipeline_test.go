//go:build bench

// Package pipeline compares the built collector with a stock one, the peer. A benchmark fails if a collector
// rejects or loses an event.
package pipeline

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/bench/corpus"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

func runForEachSize(b *testing.B, measure func(b *testing.B, resultBytes int)) {
	for _, resultBytes := range []int{200, 2_000, 100_000, 1_000_000} {
		b.Run(fmt.Sprintf("%dB", resultBytes), func(b *testing.B) { measure(b, resultBytes) })
	}
}

// BenchmarkIngest measures reception and redaction, with the nop exporter.
func BenchmarkIngest(b *testing.B) {
	runForEachSize(b, func(b *testing.B, resultBytes int) {
		rates := compareSubjects(b, resultBytes,
			newProductSubject("mcp", "nop"), newPeerSubject("peer", "redaction", "nop"), newPeerSubject("unredacted-peer", "", "nop"))
		b.ReportMetric(rates[0]/rates[1], "mcp/peer")
		b.ReportMetric(rates[0]/rates[2], "mcp/unredacted-peer")
	})
}

// BenchmarkDurable measures reception, redaction and delivery through a disk queue.
func BenchmarkDurable(b *testing.B) {
	runForEachSize(b, func(b *testing.B, resultBytes int) {
		rates := compareSubjects(b, resultBytes, newProductSubject("mcp", "agentcat"), newPeerSubject("peer", "redaction", "otlp_http"))
		b.ReportMetric(rates[0]/rates[1], "mcp/peer")
	})
}

// BenchmarkBackend measures the default configuration with one backend.
func BenchmarkBackend(b *testing.B) {
	runForEachSize(b, func(b *testing.B, resultBytes int) {
		rates := compareSubjects(b, resultBytes, newBackendSubject(), newPeerSubject("peer", "redaction", "otlp_http"))
		b.ReportMetric(rates[0]/rates[1], "backend/peer")
	})
}

// BenchmarkConfigurations measures the default configuration, with and without the guard, and the other input formats.
func BenchmarkConfigurations(b *testing.B) {
	runForEachSize(b, func(b *testing.B, resultBytes int) {
		rates := compareSubjects(b, resultBytes,
			newDefaultSubject("default"),
			newDefaultSubject("unguarded", `service: {pipelines: {logs: {processors: [redact]}}}`),
			newJSONLinesSubject(), newSpanSubject())
		b.ReportMetric(100*(1-rates[0]/rates[1]), "guard-cost-%")
	})
}

// BenchmarkBurst sends 15,000 events, at an SDK's concurrency, while the API responds in 50 ms.
func BenchmarkBurst(b *testing.B) {
	const burstSize, senderCount = 15_000, 5
	api := testharness.StartMockAPI(b)
	api.SetFault(func(http.ResponseWriter, *http.Request, rawjson.Value) bool {
		time.Sleep(50 * time.Millisecond)
		return false
	})
	collector := (&testharness.Collector{Configs: newDefaultSubject("default").configs, API: api}).Start(b)
	texts := corpus.SampleTexts(b, 2000, 1000)
	var sentCount int
	var acknowledgeTime time.Duration
	for b.Loop() {
		start := time.Now()
		var senders sync.WaitGroup
		for senderIndex := range senderCount {
			senders.Go(func() {
				for n := sentCount + senderIndex; n < sentCount+burstSize; n += senderCount {
					status, response := testharness.Post(collector.GetURL()+event.EventsPath, "application/json", testharness.NewEvent(n, texts[n%len(texts)]))
					if !assert.Equal(b, http.StatusAccepted, status, response) {
						return
					}
				}
			})
		}
		senders.Wait()
		acknowledgeTime += time.Since(start)
		sentCount += burstSize
		api.WaitForEvents(b, sentCount)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(acknowledgeTime.Seconds()/float64(b.N), "acknowledge-s")
	b.ReportMetric(float64(sentCount)/b.Elapsed().Seconds(), "delivered-events/s")
	b.ReportMetric(float64(collector.ReadUsage().PeakBytes>>20), "peak-MiB")
}
