package receiverconverter

import (
	"maps"
	"slices"
	"strings"
)

// pipelineGraph is the part of a Collector configuration that determines where data flows.
type pipelineGraph struct {
	Receivers  map[string]any `mapstructure:"receivers"`
	Connectors map[string]any `mapstructure:"connectors"`
	Service    struct {
		Pipelines map[string]pipeline `mapstructure:"pipelines"`
	} `mapstructure:"service"`
}

type pipeline struct {
	Receivers  []string `mapstructure:"receivers"`
	Processors []string `mapstructure:"processors"`
	Exporters  []string `mapstructure:"exporters"`
}

// hasType reports whether id, such as "mcp/a", is a component or pipeline of the type expected.
func hasType(id, expected string) bool {
	actual, _, _ := strings.Cut(id, "/")
	return actual == expected
}

// listPipelines returns the sorted ids of the pipelines that receive from sourceID, a receiver or connector.
func (g *pipelineGraph) listPipelines(sourceID string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(g.Service.Pipelines)), func(id string) bool {
		return !slices.Contains(g.Service.Pipelines[id].Receivers, sourceID)
	})
}

func (g *pipelineGraph) isInPipeline(receiverID string) bool {
	return len(g.listPipelines(receiverID)) > 0
}

// findUnredactedExporters returns the exporters that receiverID reaches without redact, and the receiver's own
// pipelines from which it does.
func (g *pipelineGraph) findUnredactedExporters(receiverID string) (exporterIDs, pipelineIDs []string) {
	for _, pipelineID := range g.listPipelines(receiverID) {
		if reached := g.walkUnredacted(pipelineID, map[string]bool{}); len(reached) > 0 {
			exporterIDs = append(exporterIDs, reached...)
			pipelineIDs = append(pipelineIDs, pipelineID)
		}
	}
	slices.Sort(exporterIDs)
	return slices.Compact(exporterIDs), pipelineIDs
}

// walkUnredacted returns the exporters that unredacted data in pipelineID reaches.
func (g *pipelineGraph) walkUnredacted(pipelineID string, visited map[string]bool) (exporterIDs []string) {
	current := g.Service.Pipelines[pipelineID]
	isRedact := func(id string) bool { return hasType(id, "redact") }
	if visited[pipelineID] || slices.ContainsFunc(current.Processors, isRedact) {
		return nil
	}
	visited[pipelineID] = true
	for _, id := range current.Exporters {
		_, isConnector := g.Connectors[id]
		switch {
		case hasType(id, "nop"):
		case !isConnector || hasType(id, "journal"): // a journal writes its input to disk
			exporterIDs = append(exporterIDs, id)
		default:
			for _, nextID := range g.listPipelines(id) {
				if carriesSignal(id, pipelineID, nextID) {
					exporterIDs = append(exporterIDs, g.walkUnredacted(nextID, visited)...)
				}
			}
		}
	}
	return exporterIDs
}

// carriesSignal reports whether connectorID may pass data from one pipeline to another. forward keeps the signal.
func carriesSignal(connectorID, fromPipelineID, toPipelineID string) bool {
	signal, _, _ := strings.Cut(fromPipelineID, "/")
	return !hasType(connectorID, "forward") || hasType(toPipelineID, signal)
}
