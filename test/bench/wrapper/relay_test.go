//go:build bench

package wrapper

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/test/bench/corpus"
)

// The first arguments with which this test binary runs as a subprocess of a benchmark.
const (
	bareRelayCommand  = "bare-relay"
	echoServerCommand = "echo-server"
)

var (
	mcptapPath   = flag.String("mcptap", "", "the mcptap binary to measure, instead of a new build")
	baselinePath = flag.String("baseline", "", "another mcptap binary, which BenchmarkRelayRatio measures in the same run")
)

func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 2 && os.Args[1] == bareRelayCommand:
		runBareRelay(os.Args[2:])
	case len(os.Args) == 2 && os.Args[1] == echoServerCommand:
		runEchoServer()
	default:
		os.Exit(m.Run())
	}
}

// runBareRelay runs command, and copies bytes to and from it.
func runBareRelay(command []string) {
	server := exec.Command(command[0], command[1:]...)
	input, inputErr := server.StdinPipe()
	output, outputErr := server.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, server.Start()); err != nil {
		panic(err)
	}
	// Fd switches a file to blocking mode. Beside the blocking os.Stdin, a pipe that waits in Go's network poller stalls
	// for milliseconds, which would flatter mcptap.
	_ = input.(*os.File).Fd()
	_ = output.(*os.File).Fd()
	go func() {
		_, _ = io.Copy(input, os.Stdin)
		_ = input.Close()
	}()
	_, _ = io.Copy(os.Stdout, output)
	_ = server.Wait()
}

// runEchoServer responds to each request of a session with its text argument, without parsing it.
func runEchoServer() {
	input := bufio.NewReaderSize(os.Stdin, 2<<20)
	var response []byte
	for {
		request, err := input.ReadSlice('\n')
		if err != nil {
			return
		}
		head, _, _ := bytes.Cut(request, []byte(`,"method"`))
		_, text, isEcho := bytes.Cut(request, []byte(`"text":`))
		if !isEcho {
			text = []byte(`""`)
		}
		response = fmt.Appendf(response[:0], `{"result":{"content":[{"type":"text","text":%s}]},%s}`+"\n", bytes.TrimSuffix(text, []byte("}}}\n")), head[1:])
		_, _ = os.Stdout.Write(response)
	}
}

// BenchmarkRelayRatio compares the median latency that mcptap adds with that of a bare relay, for calls that carry a
// text of the given size in each direction. The target for mcptap/bare is 2. The server "sdk" uses the official
// TypeScript SDK. The server "instant" is the worst case: it responds before mcptap has processed the request.
func BenchmarkRelayRatio(b *testing.B) {
	skipWithoutNodePackages(b)
	mcptap := buildMcptap(b)
	for _, server := range []struct {
		name    string
		command []string
	}{{"sdk", []string{"node", shopServer, "stdio"}}, {"instant", []string{os.Args[0], echoServerCommand}}} {
		for _, size := range []struct {
			name              string
			bytes, roundCount int
		}{{"200B", 200, 300}, {"2KB", 2_000, 300}, {"64KB", 64_000, 40}, {"1MB", 1_000_000, 3}} {
			b.Run(server.name+"/"+size.name, func(b *testing.B) {
				compareRelays(b, mcptap, server.command, size.bytes, size.roundCount*b.N)
			})
		}
	}
}

// compareRelays sends each round of calls to every subject in turn, so that other load on the machine affects them equally.
func compareRelays(b *testing.B, mcptap string, server []string, sizeBytes, roundCount int) {
	const callsPerRound = 10
	api := startMockAPI(b)
	prefixes := [][]string{nil, {os.Args[0], bareRelayCommand}, {mcptap, "--endpoint", api.url, "--"}}
	if *baselinePath != "" {
		prefixes = append(prefixes, []string{*baselinePath, "--endpoint", startMockAPI(b).url, "--"})
	}
	var subjects []*session
	for _, prefix := range prefixes {
		subjects = append(subjects, connectSession(b, nil, append(prefix, server...)...))
	}
	warmUpRoundCount := roundCount / 3
	texts := corpus.SampleTexts(b, sizeBytes, (warmUpRoundCount+roundCount)*callsPerRound)
	samples := make([][]time.Duration, len(subjects))
	for round := range warmUpRoundCount + roundCount {
		for turn := range subjects {
			i := (round + turn) % len(subjects)
			for _, text := range texts[round*callsPerRound:][:callsPerRound] {
				duration := subjects[i].sendCall("tools/call", `{"name":"echo","arguments":{"text":`+string(rawjson.Quote(text))+`}}`)
				if round >= warmUpRoundCount {
					samples[i] = append(samples[i], duration)
				}
			}
		}
	}
	api.waitForCalls(b, int64(len(texts)))
	direct := computeMedian(samples[0])
	bare := computeMedian(samples[1]) - direct
	wrapper := computeMedian(samples[2]) - direct
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(direct, "direct-µs")
	b.ReportMetric(bare, "bare-adds-µs")
	b.ReportMetric(wrapper, "mcptap-adds-µs")
	b.ReportMetric(wrapper/bare, "mcptap/bare")
	if *baselinePath != "" {
		b.ReportMetric(computeMedian(samples[3])-direct, "baseline-adds-µs")
	}
}
