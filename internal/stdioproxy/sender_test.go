package stdioproxy

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
	"github.com/otelcolmcp/otelcol-mcp/internal/stdioproxy/activity"
	"github.com/otelcolmcp/otelcol-mcp/internal/stdioproxy/ingesttest"
	"github.com/otelcolmcp/otelcol-mcp/internal/stdioproxy/spool"
)

// senderFixture is a state directory and a mock ingest API on an in-memory network, for use with synctest.
type senderFixture struct {
	ingesttest.Handler
	server *httptest.Server
}

func newSenderFixture(t *testing.T, selectStatus ingesttest.StatusFunc) *senderFixture {
	t.Setenv(statedir.Variable, t.TempDir())
	fixture := new(senderFixture)
	fixture.SelectStatus = selectStatus
	fixture.Header = http.Header{"Location": {"/redirected"}}
	fixture.server = httptest.NewTestServer(t, fixture)
	return fixture
}

// runSender starts a sender, enqueues lines, and closes the sender once the mock has accepted
// expectedLineCount lines in total. It returns the log output.
func (f *senderFixture) runSender(t *testing.T, expectedLineCount int, lines ...string) string {
	baseURL, err := ParseEndpoint("127.0.0.1:4320")
	require.NoError(t, err)
	client := newCollectorClient(CollectorConfig{Endpoint: baseURL})
	client.baseTransport = f.server.Client().Transport.(*http.Transport)
	var stderr bytes.Buffer
	log := newLogger(&stderr)
	sender := startSender(client, log)
	for _, line := range lines {
		sender.enqueueLine([]byte(line + "\n"))
	}
	if expectedLineCount > 0 {
		assert.Eventually(t, func() bool { return len(f.GetAcceptedLines()) >= expectedLineCount }, 5*time.Minute, 50*time.Millisecond)
	}
	sender.close(func() bool { return false })
	log.close()
	<-log.done
	return stderr.String()
}

func TestSenderRequiresStatus202(t *testing.T) {
	for _, statusCode := range []int{200, 307, 400, 401, 404, 429, 500, 503} {
		t.Run(strconv.Itoa(statusCode), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var isRecovered atomic.Bool
				fixture := newSenderFixture(t, func(request *http.Request, _ string) int {
					assert.Equal(t, "/v1/public/events/", request.URL.Path)
					if isRecovered.Load() {
						return http.StatusAccepted
					}
					return statusCode
				})
				stderr := fixture.runSender(t, 0, `{"id":1}`, `{"id":2}`)
				assert.Contains(t, stderr, fmt.Sprint("HTTP status ", statusCode))
				assert.Equal(t, 1, strings.Count(stderr, "\n"))
				isRecovered.Store(true)
				assert.Empty(t, fixture.runSender(t, 2))
				assert.Equal(t, []string{`{"id":1}`, `{"id":2}`}, fixture.GetAcceptedLines())
			})
		})
	}
}

func TestSenderRetryDelay(t *testing.T) {
	const failureCount = 7
	for name, testCase := range map[string]struct {
		retryAfter         string
		minDelay, maxDelay time.Duration
	}{
		"backoff limit":     {"", 3*time.Second - time.Millisecond, 4 * time.Second},
		"Retry-After":       {"7", 7 * time.Second, 7 * time.Second},
		"Retry-After limit": {"3600", maxRetryAfter, maxRetryAfter},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var requestTimes []time.Time
				fixture := newSenderFixture(t, func(*http.Request, string) int {
					requestTimes = append(requestTimes, time.Now())
					if len(requestTimes) <= failureCount {
						return http.StatusServiceUnavailable
					}
					return http.StatusAccepted
				})
				fixture.Header.Set("Retry-After", testCase.retryAfter)
				stderr := fixture.runSender(t, 1, `{"id":1}`)
				assert.Regexp(t, `^mcptap: cannot deliver .*\nmcptap: resumed delivery .*\n$`, stderr)
				require.Len(t, requestTimes, failureCount+1)
				lastDelay := requestTimes[failureCount].Sub(requestTimes[failureCount-1])
				assert.GreaterOrEqual(t, lastDelay, testCase.minDelay)
				assert.LessOrEqual(t, lastDelay, testCase.maxDelay)
			})
		})
	}
}

func TestSenderFlushTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fixture := newSenderFixture(t, func(request *http.Request, _ string) int {
			<-request.Context().Done()
			return http.StatusServiceUnavailable
		})
		startTime := time.Now()
		assert.Contains(t, fixture.runSender(t, 0, `{"id":1}`), "the flush at exit timed out; events remain in the spool")
		assert.Equal(t, flushTimeout, time.Since(startTime))
	})
}

func TestSenderExtendsFlushOnProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const lineCount = 24
		var isRecovered atomic.Bool
		fixture := newSenderFixture(t, func(*http.Request, string) int {
			if !isRecovered.Load() {
				return http.StatusServiceUnavailable
			}
			time.Sleep(flushTimeout / 20)
			return http.StatusAccepted
		})
		fixture.runSender(t, 0, slices.Repeat([]string{`"` + strings.Repeat("x", 300_000) + `"`}, lineCount)...)
		isRecovered.Store(true)
		fixture.runSender(t, 0)
		assert.Equal(t, lineCount, len(fixture.GetAcceptedLines()))
	})
}

func TestSenderIsolatesRejectedLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fixture := newSenderFixture(t, func(_ *http.Request, body string) int {
			for line := range strings.Lines(body) {
				if _, err := rawjson.Parse(line); err != nil {
					return http.StatusBadRequest
				}
			}
			switch {
			case len(body) > 100:
				return http.StatusRequestEntityTooLarge
			case strings.Contains(body, "rejected"):
				return http.StatusUnprocessableEntity
			}
			return http.StatusAccepted
		})
		lines := []string{
			`{"id":1}`, "\x00\x00\x00", `{"id":"rejected"}`,
			`{"id":2,"parameters":{},"response":"` + strings.Repeat("x", 100) + `"}`,
			`{"id":3,"response":` + strings.Repeat("[", rawjson.MaxDepth) + strings.Repeat("]", rawjson.MaxDepth) + `}`,
			`{"id":4}`,
		}
		stderr := fixture.runSender(t, 4, lines...)
		assert.Equal(t, []string{`{"id":1}`, `{"id":2,"parameters":{}}`, `{"id":3}`, `{"id":4}`}, fixture.GetAcceptedLines())
		assert.Contains(t, stderr, "kept as a dead letter")
		statuses, err := spool.ListStatus()
		require.NoError(t, err)
		assert.Zero(t, statuses[0].EventCount)
		deadLetters, err := os.ReadFile(statuses[0].DeadLetterPath)
		require.NoError(t, err)
		assert.Equal(t, strings.Join(lines[1:5], "\n")+"\n", string(deadLetters))
	})
}

func TestSenderMarksDeliveredServers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fixture := newSenderFixture(t, func(*http.Request, string) int { return http.StatusAccepted })
		fixture.runSender(t, 3, `{"server_name":"a \"b\"","response":{"server_name":"c"}}`, `{"id":1}`, `{"server_name":"d"}`)
		servers, err := activity.ListServers()
		require.NoError(t, err)
		require.Len(t, servers, 2)
		assert.Equal(t, `a "b"`, servers[0].Name)
		assert.NotZero(t, servers[0].LastDelivered)
	})
}

func TestErrorMessageSanitization(t *testing.T) {
	assert.Empty(t, extractErrorMessage("bad token plum", "plum"))
	statusErr := &statusError{statusCode: 400, message: extractErrorMessage(`{"error":"\u001b[2J"}`, "")}
	assert.NotContains(t, statusErr.Error(), "\x1b")
}
