//go:build bench

// Package wrapper measures the latency that mcptap adds to a stdio server.
package wrapper

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

const (
	shopServer = "../../e2e/interop/testdata/node/shop-server.mjs"
	// roundCount is the number of times that the subjects alternate, so that other load on the machine affects them
	// equally.
	roundCount = 9
)

// BenchmarkAddedLatency runs one server on the official TypeScript SDK in three ways: directly, behind mcptap,
// and instrumented by the npm package agentcat. The last two report to a mock API. Each round is a sequence of
// calls. A subject's result is the median over its rounds of the mean call duration, minus that of the direct
// server. It uses the mean because the SDK does work between calls.
func BenchmarkAddedLatency(b *testing.B) {
	skipWithoutNodePackages(b)
	mcptap := buildMcptap(b)
	for _, size := range []struct {
		name             string
		bytes, callCount int
	}{{"200B", 200, 400}, {"2KB", 2_000, 400}, {"100KB", 100_000, 60}, {"1MB", 1_000_000, 10}} {
		for _, call := range []struct{ name, params string }{
			{"result", fmt.Sprintf(`{"name":"read","arguments":{"bytes":%d}}`, size.bytes)},
			{"echo", formatEchoParams(proseText, size.bytes)},
			{"echo_json", formatEchoParams(jsonText, size.bytes)},
		} {
			b.Run(size.name+"/"+call.name, func(b *testing.B) { compareSubjects(b, mcptap, call.params, size.callCount) })
		}
	}
}

func skipWithoutNodePackages(b *testing.B) {
	if _, err := os.Stat(filepath.Join(filepath.Dir(shopServer), "node_modules")); err != nil {
		b.Skip("run make bench, which installs the Node packages")
	}
}

func compareSubjects(b *testing.B, mcptap, params string, callCount int) {
	api := startMockAPI(b)
	subjects := []*session{
		connectSession(b, nil, "node", shopServer, "stdio"),
		connectSession(b, nil, mcptap, "--endpoint", api.url, "--", "node", shopServer, "stdio"),
		connectSession(b, []string{"SHOP_PROJECT=proj_" + strings.Repeat("0", 27), "AGENTCAT_API_URL=" + api.url}, "node", shopServer, "stdio"),
	}
	const warmUpRoundCount = 2
	samples := make([][]time.Duration, len(subjects))
	var expectedCount int64
	for round := range warmUpRoundCount + roundCount*b.N {
		for i, subject := range subjects {
			startTime := time.Now()
			for range callCount {
				subject.sendCall("tools/call", params)
			}
			if round >= warmUpRoundCount {
				samples[i] = append(samples[i], time.Since(startTime)/time.Duration(callCount))
			}
			if i > 0 {
				expectedCount += int64(callCount)
				api.waitForCalls(b, expectedCount)
			}
		}
	}
	direct := computeMedian(samples[0])
	wrapper := computeMedian(samples[1]) - direct
	sdk := computeMedian(samples[2]) - direct
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(direct, "direct-µs")
	b.ReportMetric(wrapper, "mcptap-adds-µs")
	b.ReportMetric(sdk, "sdk-adds-µs")
	b.ReportMetric(wrapper/sdk, "mcptap/sdk")
}

// BenchmarkStartup measures the delay that mcptap adds before a server's first line of output.
func BenchmarkStartup(b *testing.B) {
	mcptap := buildMcptap(b)
	api := startMockAPI(b)
	var direct, wrapped []time.Duration
	for range 100 * b.N {
		direct = append(direct, measureFirstLine(b, "cat"))
		wrapped = append(wrapped, measureFirstLine(b, mcptap, "--endpoint", api.url, "--", "cat"))
	}
	info, err := os.Stat(mcptap)
	require.NoError(b, err)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(computeMedian(wrapped)-computeMedian(direct), "mcptap-adds-µs")
	b.ReportMetric(float64(info.Size())/1e6, "binary-MB")
}

func measureFirstLine(b *testing.B, command ...string) time.Duration {
	startTime := time.Now()
	s := startSession(b, nil, command)
	defer s.close()
	s.exchangeLine(`{"jsonrpc":"2.0","id":1,"method":"ping"}` + "\n")
	return time.Since(startTime)
}

// buildMcptap builds mcptap without debug symbols, like a release.
func buildMcptap(b *testing.B) string {
	b.Setenv("OTELCOL_MCP_STATE_DIR", b.TempDir())
	if *mcptapPath != "" {
		return *mcptapPath
	}
	path := filepath.Join(b.TempDir(), "mcptap")
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, "github.com/otelcolmcp/otelcol-mcp/cmd/mcptap")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	build.Stderr = os.Stderr
	require.NoError(b, build.Run())
	return path
}

// session is a minimal MCP client, so that the server dominates the measured time.
type session struct {
	b         *testing.B
	cmd       *exec.Cmd
	stdin     io.WriteCloser
	stdout    *bufio.Reader
	requestID int
}

func startSession(b *testing.B, env, command []string) *session {
	cmd := exec.Command(command[0], command[1:]...)
	// The SDK writes a log in the home directory.
	cmd.Env = slices.Concat(os.Environ(), env, []string{"DISABLE_DIAGNOSTICS=1", "HOME=" + os.Getenv("OTELCOL_MCP_STATE_DIR")})
	cmd.Stderr = os.Stderr
	stdin, err := cmd.StdinPipe()
	require.NoError(b, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(b, err)
	require.NoError(b, cmd.Start())
	return &session{b: b, cmd: cmd, stdin: stdin, stdout: bufio.NewReaderSize(stdout, 2<<20)}
}

func connectSession(b *testing.B, env []string, command ...string) *session {
	s := startSession(b, env, command)
	b.Cleanup(s.close)
	s.sendCall("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	s.sendCall("tools/list", `{}`)
	return s
}

// sendCall returns the time from the first byte of the request to the last byte of the response.
func (s *session) sendCall(method, params string) time.Duration {
	s.requestID++
	request := fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", s.requestID, method, params)
	startTime := time.Now()
	response := s.exchangeLine(request)
	duration := time.Since(startTime)
	if !isSuccessful(response) {
		s.b.Fatalf("%s failed: %.300s", method, response)
	}
	return duration
}

// isSuccessful inspects only the start and the end of response, so its cost does not depend on the size.
func isSuccessful(response []byte) bool {
	suffix := response[max(0, len(response)-64):]
	return bytes.HasPrefix(response, []byte(`{"result":`)) && !bytes.Contains(suffix, []byte(`"isError"`))
}

func (s *session) exchangeLine(request string) []byte {
	_, err := io.WriteString(s.stdin, request)
	require.NoError(s.b, err)
	response, err := s.stdout.ReadSlice('\n')
	require.NoError(s.b, err)
	return response
}

func (s *session) close() {
	require.NoError(s.b, s.stdin.Close())
	require.NoError(s.b, s.cmd.Wait())
}

// mockAPI counts the tool calls that are reported to it.
type mockAPI struct {
	url       string
	callCount atomic.Int64
}

func startMockAPI(b *testing.B) *mockAPI {
	s := new(mockAPI)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
		_, _ = body.ReadFrom(r.Body)
		s.callCount.Add(int64(bytes.Count(body.Bytes(), []byte(`"event_type":"mcp:tools/call"`))))
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusAccepted)
		_, _ = io.WriteString(w, `{"status":"accepted"}`)
	}))
	b.Cleanup(server.Close)
	s.url = server.URL
	return s
}

// waitForCalls keeps one subject's backlog out of the next subject's round, and fails if an event is lost.
func (s *mockAPI) waitForCalls(b *testing.B, callCount int64) {
	testharness.WaitUntil(b, fmt.Sprint(callCount, " reported calls"), func() bool { return s.callCount.Load() >= callCount })
}

// Units of payload text: prose, and the JSON that many tools return as text.
const (
	proseText = "The \"north\" depot shipped 12 crates to Zurich at 09:40 (ref: A-7731); details at /depots/north.\n"
	jsonText  = `{"id":7731,"depot":"north","crates":12,"route":["Basel","Zurich"],"note":"left the yard on time"}` + "\n"
)

// formatEchoParams returns the params of a call that carries size bytes in each direction.
func formatEchoParams(unit string, size int) string {
	text := rawjson.Quote(strings.Repeat(unit, size/len(unit)+1)[:size])
	return fmt.Sprintf(`{"name":"echo","arguments":{"text":%s}}`, text)
}

// computeMedian returns microseconds.
func computeMedian(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2]) / float64(time.Microsecond)
}
