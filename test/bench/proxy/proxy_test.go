//go:build bench

// Package proxy measures the built collector's proxy and a bare httputil.ReverseProxy.
package proxy

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/bench/corpus"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

const bareUpstreamVariable = "BARE_PROXY_UPSTREAM"

// TestMain runs the bare proxy when bareUpstreamVariable is set, so that it is a separate process like the
// collector.
func TestMain(m *testing.M) {
	upstream, _ := url.Parse(os.Getenv(bareUpstreamVariable))
	if upstream.Host != "" {
		listener, _ := net.FileListener(os.NewFile(3, "listener"))
		panic(http.Serve(listener, httputil.NewSingleHostReverseProxy(upstream))) //nolint:gosec // the baseline has no timeouts
	}
	os.Exit(m.Run())
}

func startBareProxy(b *testing.B, upstream string) string {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(b, err)
	defer listener.Close()
	socket, err := listener.File()
	require.NoError(b, err)
	defer socket.Close()
	bare := exec.Command(os.Args[0])
	bare.Env = append(os.Environ(), bareUpstreamVariable+"="+upstream)
	bare.ExtraFiles = []*os.File{socket}
	require.NoError(b, bare.Start())
	b.Cleanup(func() {
		_ = bare.Process.Kill()
		_ = bare.Wait()
	})
	return "http://" + listener.Addr().String()
}

// startCollector runs the default configuration with a proxy added.
func startCollector(b *testing.B, upstream, inject string) (*testharness.Collector, string) {
	address := testharness.ReserveAddress(b)
	api := testharness.StartMockAPI(b)
	api.SetFault(testharness.RespondWithStatus(http.StatusAccepted)) // storing the events would load the client's process
	collector := &testharness.Collector{API: api, Env: []string{"AGENTCAT_PROJECT_ID=" + testharness.ProjectID}, Configs: []string{
		testharness.ResolveRepositoryPath("config", "default.yaml"), testharness.LoopbackConfig,
		`receivers: {mcp: {proxy: {endpoint: "` + address + `", upstream: "` + upstream + `", inject: [` + inject + `]}}}`,
	}}
	return collector.Start(b), "http://" + address
}

func generateProse(sizeBytes int) string {
	const line = `The fern by the north wall was \"watered\" on day 12, and it has three new fronds.\n`
	return strings.Repeat(line, sizeBytes/len(line)) + strings.Repeat(".", sizeBytes%len(line))
}

// listTexts returns JSON strings of about sizeBytes each: one of repeated prose, or samples of the corpus.
func listTexts(b *testing.B, source string, sizeBytes int) []rawjson.Value {
	if source == "prose" {
		return []rawjson.Value{rawjson.Value(`"` + generateProse(sizeBytes) + `"`)}
	}
	var texts []rawjson.Value
	for _, text := range corpus.SampleTexts(b, sizeBytes, countCallsPerRound(sizeBytes)) {
		texts = append(texts, rawjson.Quote(text))
	}
	return texts
}

func countCallsPerRound(sizeBytes int) int { return min(300, 5+5_000_000/sizeBytes) }

// startUpstream starts a server whose result for the tool call with id i is texts[i].
func startUpstream(b *testing.B, mediaType string, texts []rawjson.Value) string {
	responses := map[rawjson.Value][]byte{}
	for i, text := range texts {
		response := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,"result":{"content":[{"type":"text","text":%s}]}}`, i, text)
		if mediaType == "text/event-stream" {
			response = fmt.Appendf(nil, "event: message\ndata: %s\n\n", response)
		}
		responses[rawjson.Value(strconv.Itoa(i))] = response
	}
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		head, _ := io.ReadAll(io.LimitReader(r.Body, 128))
		_, _ = io.Copy(io.Discard, r.Body)
		id := rawjson.Value(head).Get("id")
		response, isCall := responses[id]
		if !isCall {
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":{"tools":[{"name":"echo"}]}}`, id)
			return
		}
		w.Header().Set("Content-Type", mediaType)
		if mediaType == "application/json" {
			w.Header().Set("Content-Length", strconv.Itoa(len(response)))
		}
		_, _ = w.Write(response)
	}))
	b.Cleanup(upstream.Close)
	return upstream.URL
}

// latency holds percentiles in microseconds.
type latency struct{ median, p90 float64 }

func computeLatency(samples []time.Duration) latency {
	slices.Sort(samples)
	return latency{median: samples[len(samples)/2].Seconds() * 1e6, p90: samples[len(samples)*9/10].Seconds() * 1e6}
}

// waitUntilIdle waits until the collector uses less than a tenth of a CPU.
func waitUntilIdle(b *testing.B, collector *testharness.Collector) {
	for previousSeconds := -1.0; ; time.Sleep(200 * time.Millisecond) {
		cpuSeconds := collector.GetMetric("otelcol_process_cpu_seconds")
		if cpuSeconds-previousSeconds < 0.02 {
			return
		}
		require.False(b, collector.HasExited())
		previousSeconds = cpuSeconds
	}
}

// endpoint is one route to the upstream server.
type endpoint struct {
	url string
	// mayTruncate tolerates incomplete responses, which the bare proxy occasionally returns for large requests.
	mayTruncate bool
	samples     []time.Duration
}

// sendCalls sends callCount of requests in sequence, and records the latency of each complete response.
func (e *endpoint) sendCalls(b *testing.B, client *http.Client, requests [][]byte, callCount int) {
	for i := range callCount {
		start := time.Now()
		response, err := client.Post(e.url+"/mcp", "application/json", bytes.NewReader(requests[i%len(requests)]))
		require.NoError(b, err)
		_, err = io.Copy(io.Discard, response.Body)
		response.Body.Close()
		if err == nil {
			e.samples = append(e.samples, time.Since(start))
		}
		if !e.mayTruncate {
			require.NoError(b, err)
		}
		require.Equal(b, http.StatusOK, response.StatusCode)
	}
}

// BenchmarkAddedLatency sends a text of each size in both directions. The targets are a proxy/bare of 2 up to
// 2 KB, and a proxy-adds-µs of 2,000 at 100 KB.
func BenchmarkAddedLatency(b *testing.B) {
	for _, mode := range []struct{ name, mediaType, inject string }{
		{"json", "application/json", ""},
		{"sse", "text/event-stream", ""},
		{"inject", "application/json", "context, session_id"},
	} {
		for _, sizeBytes := range []int{200, 2000, 100_000, 1_000_000} {
			for _, source := range []string{"prose", "corpus"} {
				b.Run(fmt.Sprintf("%s/%dB/%s", mode.name, sizeBytes, source), func(b *testing.B) {
					measureAddedLatency(b, mode.mediaType, mode.inject, listTexts(b, source, sizeBytes), countCallsPerRound(sizeBytes))
				})
			}
		}
	}
}

// measureAddedLatency alternates between the endpoints. It waits for the collector after each round, so
// that its exporters do not slow the others.
func measureAddedLatency(b *testing.B, mediaType, inject string, texts []rawjson.Value, callsPerRound int) {
	const roundCount = 5
	upstream := startUpstream(b, mediaType, texts)
	collector, proxyURL := startCollector(b, upstream, inject)
	endpoints := []*endpoint{{url: upstream}, {url: startBareProxy(b, upstream), mayTruncate: true}, {url: proxyURL}}
	requests := make([][]byte, len(texts))
	for i, text := range texts {
		requests[i] = fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"echo","arguments":{"text":%s,"context":"Why"}}}`, i, text)
	}
	client := &http.Client{Transport: &http.Transport{}}
	defer client.CloseIdleConnections()
	callCount := 0
	runRound := func() {
		for _, e := range endpoints {
			e.sendCalls(b, client, requests, callsPerRound)
		}
		callCount += callsPerRound
		waitUntilIdle(b, collector)
	}
	runRound() // warm-up
	for _, e := range endpoints {
		e.samples = nil
	}
	for b.Loop() {
		for range roundCount {
			runRound()
		}
	}

	// Under overload the proxy drops events and counts them. Any other loss fails the benchmark.
	var unrecordedCount float64
	testharness.WaitUntil(b, "every call to be recorded or counted as unrecorded", func() bool {
		unrecordedCount, _ = collector.LookupMetric("otelcol_mcp_proxy_unrecorded") // the series appears with the first dropped event
		return collector.GetMetric("otelcol_mcp_events", `outcome="accepted"`)+unrecordedCount >= float64(callCount)
	})
	direct := computeLatency(endpoints[0].samples)
	bare := computeLatency(endpoints[1].samples)
	proxied := computeLatency(endpoints[2].samples)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(direct.median, "direct-µs")
	b.ReportMetric(bare.median-direct.median, "bare-adds-µs")
	b.ReportMetric(proxied.median-direct.median, "proxy-adds-µs")
	b.ReportMetric((proxied.median-direct.median)/(bare.median-direct.median), "proxy/bare")
	b.ReportMetric(bare.p90, "bare-p90-µs")
	b.ReportMetric(proxied.p90, "proxy-p90-µs")
	b.ReportMetric(100*unrecordedCount/float64(callCount), "unrecorded-%")
}

// BenchmarkOpenStreams keeps 1,000 calls open for 10 s, each in its own session and logging once a
// second. The target for peak-MB is 200.
func BenchmarkOpenStreams(b *testing.B) {
	const streamCount = 1000
	var openCount atomic.Int64
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		openCount.Add(1)
		defer openCount.Add(-1)
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		for r.Context().Err() == nil {
			fmt.Fprintf(w, "data: {\"method\":\"notifications/message\",\"params\":{\"data\":\"%s\"}}\n\n", generateProse(200))
			w.(http.Flusher).Flush()
			time.Sleep(time.Second)
		}
	}))
	b.Cleanup(upstream.Close)
	collector, proxyURL := startCollector(b, upstream.URL, "")
	idleBytes := collector.ReadUsage().PeakBytes
	for i := range streamCount {
		request, err := http.NewRequest(http.MethodPost, proxyURL+"/mcp", strings.NewReader(`{"id":1,"method":"tools/call","params":{"name":"wait"}}`))
		require.NoError(b, err)
		request.Header.Set("Mcp-Session-Id", strconv.Itoa(i))
		response, err := http.DefaultClient.Do(request)
		require.NoError(b, err)
		defer response.Body.Close()
		require.Equal(b, http.StatusOK, response.StatusCode)
	}
	for b.Loop() {
		time.Sleep(10 * time.Second)
	}
	require.GreaterOrEqual(b, openCount.Load(), int64(streamCount), "the proxy closed streams")
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(idleBytes)/1e6, "idle-MB")
	b.ReportMetric(float64(collector.ReadUsage().PeakBytes)/1e6, "peak-MB")
}
