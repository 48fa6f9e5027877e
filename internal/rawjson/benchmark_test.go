//go:build unix

package rawjson

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// lenientOptions makes jsontext accept the same input as this package, and skip the checks that this package omits.
var lenientOptions = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// benchmarkInput is a tool call event. The byte slices are copies for jsontext, made outside the measurement.
type benchmarkInput struct {
	event      Value
	eventBytes []byte
	// resultText is the decoded text of the tool's result; quotedText is its JSON encoding.
	resultText  string
	quotedText  Value
	quotedBytes []byte
}

// Package-level sinks keep the compiler from eliminating the measured calls.
var (
	stringSink string
	valueSink  Value
	bytesSink  []byte
)

func BenchmarkValidate(b *testing.B) {
	compareImplementations(b,
		func(input *benchmarkInput) { valueSink, _ = Parse(string(input.event)) },
		func(input *benchmarkInput) {
			if jsontext.Value(input.eventBytes).IsValid(lenientOptions) {
				bytesSink = input.eventBytes
			}
		})
}

// BenchmarkMembers visits every top-level member, as Get does for the last or a missing key.
func BenchmarkMembers(b *testing.B) {
	var reader reusableDecoder
	compareImplementations(b,
		func(input *benchmarkInput) {
			for key, value := range input.event.Members() {
				stringSink = key
				valueSink = value
			}
		},
		func(input *benchmarkInput) {
			decoder := reader.reset(input.eventBytes)
			_, err := decoder.ReadToken()
			for err == nil && decoder.PeekKind() != '}' {
				bytesSink, err = decoder.ReadValue()
			}
		})
}

func BenchmarkTokens(b *testing.B) {
	var reader reusableDecoder
	compareImplementations(b,
		func(input *benchmarkInput) {
			for token := range input.event.Tokens() {
				valueSink = token.Text
			}
		},
		func(input *benchmarkInput) {
			decoder := reader.reset(input.eventBytes)
			for err := error(nil); err == nil; {
				_, err = decoder.ReadToken()
			}
		})
}

func BenchmarkQuote(b *testing.B) {
	compareImplementations(b,
		func(input *benchmarkInput) { bytesSink = AppendQuoted(bytesSink[:0], input.resultText) },
		func(input *benchmarkInput) { bytesSink, _ = jsontext.AppendQuote(bytesSink[:0], input.resultText) })
}

// BenchmarkUnquote lets jsontext reuse its buffer, so that each side allocates only the resulting string.
func BenchmarkUnquote(b *testing.B) {
	compareImplementations(b,
		func(input *benchmarkInput) { stringSink = input.quotedText.Str() },
		func(input *benchmarkInput) {
			bytesSink, _ = jsontext.AppendUnquote(bytesSink[:0], input.quotedBytes)
			stringSink = string(bytesSink)
		})
}

// BenchmarkCompact uses events without white space, as SDKs send them, so neither side modifies the input.
func BenchmarkCompact(b *testing.B) {
	compareImplementations(b,
		func(input *benchmarkInput) { valueSink = input.event.Compact() },
		func(input *benchmarkInput) { _ = (*jsontext.Value)(&input.eventBytes).Compact() })
}

// reusableDecoder decodes a byte slice in place, without allocating: jsontext does not copy from a bytes.Buffer.
type reusableDecoder struct {
	decoder jsontext.Decoder
	buffer  bytes.Buffer
}

func (r *reusableDecoder) reset(text []byte) *jsontext.Decoder {
	r.buffer = *bytes.NewBuffer(text)
	r.decoder.Reset(&r.buffer, lenientOptions)
	return &r.decoder
}

// compareImplementations runs both operations on each kind of result text, at each size.
func compareImplementations(b *testing.B, runRawjson, runJsontext func(*benchmarkInput)) {
	corpora := []struct{ name, text string }{
		{"source", readGoFile(b, "src/net/http/server.go")},
		{"prose", readGoFile(b, "src/testdata/Isaac.Newton-Opticks.txt")},
		{"json", generateRows(2000)},
	}
	for _, corpus := range corpora {
		for _, sizeBytes := range []int{200, 2_000, 100_000} {
			const headerBytes = 4000 // the licence or title page
			input := newBenchmarkInput(b, corpus.text[headerBytes:headerBytes+sizeBytes])
			prefix := fmt.Sprintf("text=%s/bytes=%d/", corpus.name, sizeBytes)
			b.Run(prefix+"impl=rawjson", func(b *testing.B) { measureCPUTime(b, runRawjson, input) })
			b.Run(prefix+"impl=jsontext", func(b *testing.B) { measureCPUTime(b, runJsontext, input) })
		}
	}
}

func measureCPUTime(b *testing.B, run func(*benchmarkInput), input *benchmarkInput) {
	bytesSink = nil // may alias the input of the previous benchmark
	startNS := readCPUTimeNS(b)
	for b.Loop() {
		run(input)
	}
	b.ReportMetric(float64(readCPUTimeNS(b)-startNS)/float64(b.N), "cpu-ns/op")
}

func readCPUTimeNS(b *testing.B) int64 {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return usage.Utime.Nano() + usage.Stime.Nano()
}

func newBenchmarkInput(b *testing.B, resultText string) *benchmarkInput {
	quotedText := Quote(resultText)
	event := `{"id":"evt_1","session_id":"ses_1","event_type":"mcp:tools/call","timestamp":"2026-03-04T05:06:07.123Z",` +
		`"duration":8,"resource_name":"read_file","parameters":{"request":{"method":"tools/call","params":{"name":"read_file",` +
		`"arguments":{"path":"docs/index.md","limit":200}}}},"response":{"content":[{"type":"text","text":` + quotedText +
		`}]},"is_error":false,"server_name":"files","client_name":"editor"}`
	require.True(b, jsontext.Value(event).IsValid())
	return &benchmarkInput{
		event: event, eventBytes: []byte(event),
		resultText: resultText, quotedText: quotedText, quotedBytes: []byte(quotedText),
	}
}

func readGoFile(b *testing.B, path string) string {
	content, err := os.ReadFile(filepath.Join(build.Default.GOROOT, path))
	require.NoError(b, err)
	return string(content)
}

// generateRows returns rowCount JSON objects, as a database tool returns them.
func generateRows(rowCount int) string {
	var rows strings.Builder
	for i := range rowCount {
		fmt.Fprintf(&rows, `{"id":%d,"name":"Customer %d","status":"active","tags":["retail","eu"],"balance":%d.50},`, i, i*7919, i*31)
	}
	return rows.String()
}
