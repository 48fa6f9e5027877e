package receiverconverter

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/confmap"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
)

func TestWarnings(t *testing.T) {
	const components = "receivers: {mcp/a: , otlp: , mcpx: }\nconnectors: {forward: , journal: , span_metrics: }\n"
	const toForward = `logs: {receivers: [mcp/a], exporters: [forward]}, `
	for pipelines, expected := range map[string]string{
		`logs: {receivers: [mcp/a], processors: [batch, redact/x], exporters: [file]}`:                                                           "",
		`logs: {receivers: [mcp/a], exporters: [nop]}`:                                                                                           "",
		`logs: {receivers: [otlp], exporters: [file]}`:                                                                                           "mcp/a is in no pipeline",
		`logs: {receivers: [mcp/a], exporters: [file]}, traces: {receivers: [mcp/a], exporters: [file]}`:                                         "these pipelines: logs, traces",
		`logs: {receivers: [mcp/a], exporters: [journal]}, logs/b: {receivers: [journal], processors: [redact], exporters: [file]}`:              "these pipelines: logs",
		`traces: {receivers: [mcp/a], exporters: [span_metrics]}, metrics: {receivers: [span_metrics], exporters: [file]}`:                       "these pipelines: traces",
		toForward + `logs/b: {receivers: [forward], exporters: [file, forward]}`:                                                                 "these pipelines: logs",
		toForward + `logs/b: {receivers: [forward], processors: [redact], exporters: [file]}, traces: {receivers: [forward], exporters: [file]}`: "",
		`logs: 7`: "",
	} {
		retrieved, err := confmap.NewRetrievedFromYAML([]byte(components + "service: {pipelines: {" + pipelines + "}}"))
		require.NoError(t, err)
		conf, err := retrieved.AsConf()
		require.NoError(t, err)
		core, logs := observer.New(zap.WarnLevel)
		require.NoError(t, NewFactory().Create(confmap.ConverterSettings{Logger: zap.New(core)}).Convert(t.Context(), conf))
		if expected == "" {
			assert.Empty(t, logs.All(), pipelines)
		} else if assert.Equal(t, 1, logs.Len(), pipelines) {
			assert.Contains(t, logs.All()[0].Message, expected)
		}
	}
}
