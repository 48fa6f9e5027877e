package proxy

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// handoffTimeout is the documented time for which a response waits for the pipelines.
const handoffTimeout = 50 * time.Millisecond

// callLoad sends tool calls with distinct names until stop is called.
type callLoad struct {
	senders sync.WaitGroup
	stopped chan struct{}

	mu sync.Mutex
	// durations has an entry for the tool name of each call that received its whole response.
	durations map[string]time.Duration
	errs      []error
}

func startCallLoad(url string, senderCount int) *callLoad {
	load := &callLoad{stopped: make(chan struct{}), durations: map[string]time.Duration{}}
	for senderIndex := range senderCount {
		load.senders.Go(func() {
			for callIndex := 0; ; callIndex++ {
				select {
				case <-load.stopped:
					return
				case <-time.After(2 * time.Millisecond):
					load.sendCall(url, fmt.Sprint("tool-", senderIndex, "-", callIndex))
				}
			}
		})
	}
	return load
}

func (l *callLoad) sendCall(url, tool string) {
	start := time.Now()
	_, err := postCall(url, buildCall(tool, ""))
	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil {
		l.errs = append(l.errs, err)
		return
	}
	l.durations[tool] = time.Since(start)
}

// listCalls returns the tool names of the calls that were answered within maxDuration.
func (l *callLoad) listCalls(maxDuration time.Duration) (toolNames []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for tool, duration := range l.durations {
		if duration < maxDuration {
			toolNames = append(toolNames, tool)
		}
	}
	return toolNames
}

func (l *callLoad) waitForMoreCalls(t *testing.T, count int, maxDuration time.Duration) {
	expectedCount := len(l.listCalls(maxDuration)) + count
	testharness.WaitUntil(t, "answered calls", func() bool { return len(l.listCalls(maxDuration)) >= expectedCount })
}

func (l *callLoad) stop() {
	close(l.stopped)
	l.senders.Wait()
}

func TestSIGKILLLosesNoAnsweredCall(t *testing.T) {
	for contentType, body := range map[string]string{"application/json": emptyResult, "text/event-stream": "data: " + emptyResult + "\n\n"} {
		for _, hasLength := range []bool{true, false} {
			t.Run(fmt.Sprint(contentType, ",hasLength=", hasLength), func(t *testing.T) {
				upstream := startUpstream(t, func(w http.ResponseWriter, r *http.Request) {
					if hasLength {
						w.Header().Set("Content-Length", strconv.Itoa(len(body)))
					}
					respondWith(contentType, body)(w, r)
					w.(http.Flusher).Flush()
				})
				collector, proxyURL := startDefaultProxy(t, upstream)
				load := startCallLoad(proxyURL, 4)
				load.waitForMoreCalls(t, 100, handoffTimeout)
				collector.Kill()
				load.stop()
				collector.Start(t)
				// On a loaded machine, a slower response may have been released by the timeout.
				waitForCalls(t, collector.API, load.listCalls(handoffTimeout))
			})
		}
	}
}

func TestLargeConcurrentCalls(t *testing.T) {
	const connectionCount, callsPerConnection = 8, 40
	text := strings.Repeat("The quick brown fox. ", 50_000)
	result := `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"` + text + `"}]}}`
	collector, proxyURL := startDefaultProxy(t, startUpstream(t, respondWith("application/json", result)))
	var senders sync.WaitGroup
	for range connectionCount {
		senders.Go(func() {
			for range callsPerConnection {
				response, err := postCall(proxyURL, buildCall("echo", text))
				assert.NoError(t, err)
				assert.True(t, response == result)
			}
		})
	}
	senders.Wait()
	collector.API.WaitForToolCalls(t, connectionCount*callsPerConnection)
	assert.NotContains(t, collector.GetOutput(), "could not record")
}

func TestRetryAfterPipelineError(t *testing.T) {
	backendAddress := testharness.ReserveAddress(t)
	collector, proxyURL := newCollector(t, "upstream: "+startUpstream(t, respondWith("application/json", emptyResult)))
	collector.Configs = append(collector.Configs, `exporters::otlp_http: {endpoint: "http://`+backendAddress+`", retry_on_failure: {enabled: false}}`,
		"service::pipelines::logs::exporters: [otlp_http]")
	collector.Start(t)
	_, err := postCall(proxyURL, buildCall("retried", ""))
	require.NoError(t, err)
	collector.WaitForOutput("retrying from memory")

	backend := &testharness.Collector{API: collector.API, Env: collector.Env, Configs: []string{testharness.StandardConfig,
		`receivers::otlp::protocols::http::endpoint: ` + backendAddress, "service::pipelines::logs: {receivers: [otlp], exporters: [agentcat]}"}}
	backend.Start(t)
	waitForCalls(t, collector.API, []string{"retried"})
}
