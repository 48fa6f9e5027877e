package journalconnector

import (
	"context"
	"errors"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/connector"
	"go.opentelemetry.io/collector/consumer"

	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/delivery"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/metadata"
	"github.com/otelcolmcp/otelcol-mcp/connector/journalconnector/internal/otlpwire"
	"github.com/otelcolmcp/otelcol-mcp/internal/collector/sharedcomponent"
)

var errNoRouter = errors.New("the next consumer must be a router with one consumer for each pipeline")

// NewFactory returns the factory of the journal connector.
func NewFactory() connector.Factory {
	return connector.NewFactory(metadata.Type, createDefaultConfig,
		connector.WithLogsToLogs(createLogsToLogs, metadata.LogsToLogsStability),
		connector.WithTracesToTraces(createTracesToTraces, metadata.TracesToTracesStability))
}

// journals holds one instance for each configuration, so that logs and traces share one append.
var journals sharedcomponent.Map[*Config, *sharedJournal]

func createLogsToLogs(_ context.Context, set connector.Settings, cfg component.Config, next consumer.Logs) (connector.Logs, error) {
	router, isRouter := next.(connector.LogsRouterAndConsumer)
	if !isRouter {
		return nil, errNoRouter
	}
	var pipelines []delivery.Pipeline
	for _, id := range router.PipelineIDs() {
		downstream, err := router.Consumer(id)
		if err != nil {
			return nil, err
		}
		send := func(ctx context.Context, items otlpwire.Items) error { return downstream.ConsumeLogs(ctx, items.Logs) }
		pipelines = append(pipelines, delivery.Pipeline{Signal: otlpwire.Logs, Name: id.String(), Send: send})
	}
	return newSignalConnector(set, cfg.(*Config), otlpwire.Logs, pipelines)
}

func createTracesToTraces(_ context.Context, set connector.Settings, cfg component.Config, next consumer.Traces) (connector.Traces, error) {
	router, isRouter := next.(connector.TracesRouterAndConsumer)
	if !isRouter {
		return nil, errNoRouter
	}
	var pipelines []delivery.Pipeline
	for _, id := range router.PipelineIDs() {
		downstream, err := router.Consumer(id)
		if err != nil {
			return nil, err
		}
		send := func(ctx context.Context, items otlpwire.Items) error {
			return downstream.ConsumeTraces(ctx, items.Traces)
		}
		pipelines = append(pipelines, delivery.Pipeline{Signal: otlpwire.Traces, Name: id.String(), Send: send})
	}
	return newSignalConnector(set, cfg.(*Config), otlpwire.Traces, pipelines)
}
