//go:build bench && unix

// Package store measures the mcp_store exporter and the web UI.
package store

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/exporter/exportertest"

	"github.com/otelcolmcp/otelcol-mcp/exporter/storeexporter"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/otelmap"
	"github.com/otelcolmcp/otelcol-mcp/test/bench/cputime"
)

// BenchmarkStoreWrite measures the exporter alone, by the size of its batches, and in a store that is at its limit.
func BenchmarkStoreWrite(b *testing.B) {
	for _, scenario := range []struct{ batchSize, eventCount, maxSizeMiB int }{{400, 40_000, 4096}, {40, 8000, 4096}, {400, 40_000, 32}} {
		b.Run(fmt.Sprintf("batch=%d/max_size_mib=%d", scenario.batchSize, scenario.maxSizeMiB), func(b *testing.B) {
			factory := storeexporter.NewFactory()
			cfg := factory.CreateDefaultConfig().(*storeexporter.Config)
			cfg.Directory = b.TempDir()
			cfg.MaxSizeMiB = int64(scenario.maxSizeMiB)
			exporter, err := factory.CreateLogs(b.Context(), exportertest.NewNopSettings(factory.Type()), cfg)
			require.NoError(b, err)
			require.NoError(b, exporter.Start(b.Context(), componenttest.NewNopHost()))
			recording := newWorkload(b, scenario.eventCount)
			var cpuTime time.Duration
			for range scenario.eventCount / scenario.batchSize {
				var entries []*otelmap.Entry
				for _, e := range recording.generateBatch(scenario.batchSize) {
					entries = append(entries, otelmap.NewEntry(e))
				}
				logs := otelmap.BuildLogs(entries, time.Now())
				cpuTime += cputime.Measure(b, func() { require.NoError(b, exporter.ConsumeLogs(b.Context(), logs)) })
			}
			require.NoError(b, exporter.Shutdown(b.Context()))
			b.ReportMetric(float64(scenario.eventCount)/cpuTime.Seconds(), "events/cpu-s")
		})
	}
}
