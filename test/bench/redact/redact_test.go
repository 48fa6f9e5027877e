//go:build bench && unix

// Package redact compares the CPU time of the redact processor with that of betterleaks.
package redact

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/betterleaks/betterleaks/detect"
	"github.com/betterleaks/betterleaks/regexp"
	"github.com/betterleaks/betterleaks/regexp/re2"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/processor"
	"go.opentelemetry.io/collector/processor/processortest"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/otelmap"
	"github.com/otelcolmcp/otelcol-mcp/internal/event"
	"github.com/otelcolmcp/otelcol-mcp/internal/rawjson"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
	"github.com/otelcolmcp/otelcol-mcp/processor/redactprocessor"
	"github.com/otelcolmcp/otelcol-mcp/test/bench/corpus"
	"github.com/otelcolmcp/otelcol-mcp/test/bench/cputime"
	"github.com/otelcolmcp/otelcol-mcp/test/e2e/testharness"
)

// allRulesConfig enables each kind of rule that is disabled by default.
var allRulesConfig = redactprocessor.Config{
	Keys:     []string{"ssn"},
	Patterns: map[string]string{"employee_id": `EMP-\d{6}`},
	PII:      []string{"email", "card", "phone", "ip", "iban"},
	HashKey:  "a key for the benchmark alone",
	Drop:     []redactprocessor.DropRule{{Method: "ping"}, {Tool: "vault_*", Fields: []string{"response"}}},
}

func newProcessor(t testing.TB, cfg redactprocessor.Config) processor.Logs {
	t.Setenv(statedir.Variable, t.TempDir())
	factory := redactprocessor.NewFactory()
	logs, err := factory.CreateLogs(t.Context(), processortest.NewNopSettings(factory.Type()), &cfg, consumertest.NewNop())
	require.NoError(t, err)
	require.NoError(t, logs.Start(t.Context(), componenttest.NewNopHost()))
	t.Cleanup(func() { require.NoError(t, logs.Shutdown(context.Background())) })
	return logs
}

// generateEvents returns tool calls that carry a bearer header and a result of real text.
func generateEvents(t testing.TB, resultBytes, count int) []string {
	texts := corpus.SampleTexts(t, resultBytes, count)
	for i := range texts {
		texts[i] = testharness.NewEvent(i, texts[i])
	}
	return texts
}

// buildLogs returns one plog.Logs for each event, as the receiver emits them.
func buildLogs(events []string) []plog.Logs {
	logs := make([]plog.Logs, len(events))
	for i, text := range events {
		logs[i] = otelmap.BuildLogs([]*otelmap.Entry{otelmap.NewEntry(event.Decode(rawjson.Value(text)))}, time.Time{})
	}
	return logs
}

// measureProcessor returns the CPU time that masking the events takes.
func measureProcessor(t testing.TB, p processor.Logs, events []string) time.Duration {
	logs := buildLogs(events)
	ctx := t.Context()
	var err error
	cpuTime := cputime.Measure(t, func() {
		for i := 0; i < len(logs) && err == nil; i++ {
			err = p.ConsumeLogs(ctx, logs[i])
		}
	})
	require.NoError(t, err)
	body := logs[0].ResourceLogs().At(0).ScopeLogs().At(0).LogRecords().At(0).Body().Str()
	require.True(t, strings.Contains(body, `"Bearer [REDACTED:`), "the bearer token is not masked")
	return cpuTime
}

// subject is one way to scan events.
type subject struct {
	name string
	// measure returns the CPU time of scanning events.
	measure func(t testing.TB, events []string) time.Duration
}

// newSubjects returns betterleaks first, then the processor's configurations.
func newSubjects(b *testing.B) []subject {
	regexp.SetEngine(re2.RE2{})
	detector, err := detect.NewDetectorDefaultConfig()
	require.NoError(b, err)
	measureDetector := func(t testing.TB, events []string) time.Duration {
		return cputime.Measure(t, func() {
			for _, text := range events {
				detector.DetectString(text)
			}
		})
	}
	newProcessorSubject := func(name string, cfg redactprocessor.Config) subject {
		p := newProcessor(b, cfg)
		return subject{name, func(t testing.TB, events []string) time.Duration { return measureProcessor(t, p, events) }}
	}
	return []subject{
		{"betterleaks", measureDetector},
		newProcessorSubject("defaults", redactprocessor.Config{}),
		newProcessorSubject("all-rules", allRulesConfig),
	}
}

// measureChunk alternates between the subjects, and adds each one's median CPU time for chunk to totals.
func measureChunk(b *testing.B, subjects []subject, chunk []string, totals []time.Duration) {
	const roundCount = 5
	samples := make([][roundCount]time.Duration, len(subjects))
	for round := range roundCount {
		for i, s := range subjects {
			samples[i][round] = s.measure(b, chunk)
		}
	}
	for i := range subjects {
		slices.Sort(samples[i][:])
		totals[i] += samples[i][roundCount/2]
	}
}

// BenchmarkRedactComparison runs all subjects on the same events. betterleaks only detects secrets; the
// processor also writes the masked record.
func BenchmarkRedactComparison(b *testing.B) {
	const chunksPerSize = 16
	subjects := newSubjects(b)
	for _, input := range []struct {
		name        string
		resultSizes []int
	}{{"200B", []int{200}}, {"2KiB", []int{2 << 10}}, {"30KiB", []int{30 << 10}}, {"overall", []int{200, 2 << 10, 30 << 10}}} {
		b.Run(input.name, func(b *testing.B) {
			var chunks [][]string
			var totalBytes, eventCount int
			for _, resultBytes := range input.resultSizes {
				texts := generateEvents(b, resultBytes, 8<<20/(resultBytes+1000))
				chunks = slices.AppendSeq(chunks, slices.Chunk(texts, len(texts)/chunksPerSize+1))
				totalBytes += len(strings.Join(texts, ""))
				eventCount += len(texts)
			}
			totals := make([]time.Duration, len(subjects))
			for b.Loop() {
				for _, chunk := range chunks {
					measureChunk(b, subjects, chunk, totals)
				}
			}
			b.ReportMetric(0, "ns/op")
			for i, s := range subjects {
				cpuSeconds := totals[i].Seconds() / float64(b.N)
				b.ReportMetric(float64(totalBytes)/1e6/cpuSeconds, s.name+"-MB/CPU-s")
				b.ReportMetric(1e6*cpuSeconds/float64(eventCount), s.name+"-CPU-µs/event")
				if i > 0 {
					b.ReportMetric(totals[0].Seconds()/totals[i].Seconds(), s.name+"/betterleaks")
				}
			}
		})
	}
}

// BenchmarkRedactProcessor runs only the processor, for CPU and allocation profiles.
func BenchmarkRedactProcessor(b *testing.B) {
	for name, cfg := range map[string]redactprocessor.Config{"defaults": {}, "all-rules": allRulesConfig} {
		for _, resultBytes := range []int{200, 2 << 10, 30 << 10} {
			b.Run(fmt.Sprintf("%s/%d", name, resultBytes), func(b *testing.B) {
				p := newProcessor(b, cfg)
				texts := generateEvents(b, resultBytes, 512)
				var logs []plog.Logs
				b.ReportAllocs()
				for b.Loop() {
					if len(logs) == 0 {
						b.StopTimer()
						logs = buildLogs(texts)
						b.StartTimer()
					}
					if err := p.ConsumeLogs(b.Context(), logs[0]); err != nil {
						b.Fatal(err)
					}
					logs = logs[1:]
				}
			})
		}
	}
}
