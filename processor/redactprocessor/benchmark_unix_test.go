//go:build unix

package redactprocessor

import (
	"crypto/rand"
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/processor/processortest"

	"github.com/otelcolmcp/otelcol-mcp/internal/redact"
	"github.com/otelcolmcp/otelcol-mcp/internal/redact/fingerprint"
	"github.com/otelcolmcp/otelcol-mcp/internal/statedir"
	"github.com/otelcolmcp/otelcol-mcp/processor/redactprocessor/internal/metadata"
)

func getCPUNanoseconds(b *testing.B) int64 {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return usage.Utime.Nano() + usage.Stime.Nano()
}

// BenchmarkKnownSecrets reports the CPU time to decode a 2 KB event, and to build and redact its log record and span.
func BenchmarkKnownSecrets(b *testing.B) {
	result := strings.Repeat("Ticket 4821 was opened by the billing team, and is waiting for a reply. ", 25)
	for _, c := range []struct {
		secretCount  int
		hasNewSecret bool
	}{{0, false}, {100, false}, {fingerprint.MaxSecrets, false}, {fingerprint.MaxSecrets, true}} {
		b.Run(fmt.Sprintf("remembered=%d/new=%t", c.secretCount, c.hasNewSecret), func(b *testing.B) {
			b.Setenv(statedir.Variable, b.TempDir())
			scope := fingerprint.GetStore().NewScope(nil)
			for range c.secretCount {
				_, err := scope.RememberSecrets([]redact.Secret{{Value: rand.Text(), Rule: "key", IsMemorable: true}}, func(redact.Secret) bool { return true })
				require.NoError(b, err)
			}
			p, err := newProcessor(processortest.NewNopSettings(metadata.Type), &Config{}, nil)
			require.NoError(b, err)
			start := getCPUNanoseconds(b)
			for b.Loop() {
				argument := `"query":"open tickets"`
				if c.hasNewSecret {
					argument = `"password":"` + rand.Text() + `"`
				}
				ctx, logs, traces := receiveEvents(b, `{"id":"evt_1","event_type":"mcp:tools/call","resource_name":"search","server_name":"library",
					"user_intent":"Looking up the tickets that the user asked about.","parameters":{"arguments":{`+argument+`}},
					"response":{"content":[{"type":"text","text":"`+result+`"}]}}`)
				_, _ = p.processLogs(ctx, logs)
				_, _ = p.processTraces(ctx, traces)
			}
			b.ReportMetric(float64(getCPUNanoseconds(b)-start)/float64(b.N), "cpu-ns/op")
		})
	}
}
