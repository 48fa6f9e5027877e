package fitprocessor

import (
	"context"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/processor"
	"go.opentelemetry.io/collector/processor/processorhelper"

	"github.com/otelcolmcp/otelcol-mcp/processor/fitprocessor/internal/metadata"
)

// NewFactory returns the factory of the fit processor.
func NewFactory() processor.Factory {
	return processor.NewFactory(metadata.Type, createDefaultConfig,
		processor.WithTraces(createTraces, metadata.TracesStability),
		processor.WithLogs(createLogs, metadata.LogsStability))
}

// withoutMutation spares the pipeline a clone of each shared batch. The processor clones one that it truncates.
var withoutMutation = processorhelper.WithCapabilities(consumer.Capabilities{MutatesData: false})

func createTraces(ctx context.Context, set processor.Settings, cfg component.Config, next consumer.Traces) (processor.Traces, error) {
	return processorhelper.NewTraces(ctx, set, cfg, next, fitProcessor{limitBytes: cfg.(*Config).MaxBytes}.processTraces, withoutMutation)
}

func createLogs(ctx context.Context, set processor.Settings, cfg component.Config, next consumer.Logs) (processor.Logs, error) {
	return processorhelper.NewLogs(ctx, set, cfg, next, fitProcessor{limitBytes: cfg.(*Config).MaxBytes}.processLogs, withoutMutation)
}
