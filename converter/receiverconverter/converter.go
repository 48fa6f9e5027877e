// Package receiverconverter inspects how a configuration uses its mcp receivers, and changes nothing in it. It warns
// of mistakes that no component can see, and releases the ports of the receivers that a reload removes.
package receiverconverter

import (
	"context"
	"maps"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/confmap"
	"go.uber.org/zap"

	"github.com/otelcolmcp/otelcol-mcp/internal/collector/reload"
)

// NewFactory returns the factory of the receiver converter.
func NewFactory() confmap.ConverterFactory {
	return confmap.NewConverterFactory(func(settings confmap.ConverterSettings) confmap.Converter { return converter{settings.Logger} })
}

type converter struct{ logger *zap.Logger }

func (c converter) Convert(_ context.Context, conf *confmap.Conf) error {
	var graph pipelineGraph
	if conf.Unmarshal(&graph, confmap.WithIgnoreUnused()) != nil {
		return nil //nolint:nilerr // the Collector reports a malformed configuration with more context
	}
	reload.ReleaseUnused(graph.isInPipeline)
	for _, id := range slices.Sorted(maps.Keys(graph.Receivers)) {
		if hasType(id, "mcp") {
			c.checkReceiver(&graph, id)
		}
	}
	return nil
}

func (c converter) checkReceiver(graph *pipelineGraph, id string) {
	if !graph.isInPipeline(id) {
		c.logger.Warn("The receiver " + id + " is in no pipeline, so it does not listen; " +
			"add it to service::pipelines::logs::receivers and service::pipelines::traces::receivers, or remove it")
		return
	}
	exporterIDs, pipelineIDs := graph.findUnredactedExporters(id)
	if len(exporterIDs) > 0 {
		c.logger.Warn("The receiver "+id+" reaches exporters without the redact processor, so credentials in MCP traffic are exported; "+
			"add redact to the processors of these pipelines: "+strings.Join(pipelineIDs, ", "), zap.Strings("exporters", exporterIDs))
	}
}
