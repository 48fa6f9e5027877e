package dryrun

import (
	"maps"
	"slices"
	"strconv"
)

// maxInputBytes is the maximum size of the events file.
const maxInputBytes = 256 << 20

// configMap is a mapping in a collector configuration.
type configMap = map[string]any

// buildDryRunConfig returns a configuration with the operator's pipelines, processors and connectors,
// and without their receivers, exporters, extensions and telemetry settings. An mcp receiver on
// socketPath replaces receiverID.
func (c *operatorConfig) buildDryRunConfig(receiverID, socketPath string, sink *sink) configMap {
	receivers := configMap{"nop": nil, "mcp": configMap{
		"span_payloads": c.expanded.Get("receivers::"+receiverID+"::span_payloads") == true,
		"ingest": configMap{
			"transport": "unix", "endpoint": socketPath,
			"max_request_body_size": maxInputBytes, "read_timeout": 0, "write_timeout": 0,
		},
	}}
	exporters := configMap{}
	pipelines := configMap{}
	stubIDs := map[string]string{}
	needsNopReceiver := false
	for _, pipelineID := range slices.Sorted(maps.Keys(c.pipelines)) {
		var exporterIDs []string
		for _, id := range c.pipelines[pipelineID].Exporters {
			if c.isConnector(id) {
				stubIDs[id] = replaceJournalID(id)
			} else if stubIDs[id] == "" {
				stubID, settings := c.buildStubExporter(id, len(exporters), sink)
				stubIDs[id] = stubID
				exporters[stubID] = settings
			}
			exporterIDs = append(exporterIDs, stubIDs[id])
		}
		receiverIDs := c.replaceReceivers(pipelineID, receiverID)
		needsNopReceiver = needsNopReceiver || slices.Contains(receiverIDs, "nop")
		pipelines[pipelineID] = configMap{"receivers": receiverIDs, "processors": c.pipelines[pipelineID].Processors, "exporters": exporterIDs}
	}
	if !needsNopReceiver {
		delete(receivers, "nop") // a custom build may not have it
	}
	return configMap{
		"receivers": receivers, "exporters": exporters,
		"processors": c.unexpanded.Get("processors"), "connectors": c.buildConnectors(),
		"service": configMap{"pipelines": pipelines, "telemetry": buildTelemetryConfig(sink)},
	}
}

// buildConnectors returns the operator's connectors with each journal replaced.
func (c *operatorConfig) buildConnectors() configMap {
	connectors := configMap{}
	configured, _ := c.expanded.Get("connectors").(configMap)
	for id := range configured {
		if hasType(id, "journal") {
			connectors[replaceJournalID(id)] = nil
		} else {
			connectors[id] = c.getSetting("connectors::" + id)
		}
	}
	return connectors
}

// replaceJournalID maps a journal to a forward connector, which passes the same data to the same pipelines.
// It does so synchronously, and without access to the journal's directories.
func replaceJournalID(connectorID string) string {
	if hasType(connectorID, "journal") {
		return "forward/" + connectorID
	}
	return connectorID
}

// replaceReceivers returns the receivers of pipelineID with receiverID replaced by mcp, and every
// other receiver by nop. Connectors stay.
func (c *operatorConfig) replaceReceivers(pipelineID, receiverID string) []string {
	var receiverIDs []string
	for _, id := range c.pipelines[pipelineID].Receivers {
		switch {
		case c.isConnector(id):
			id = replaceJournalID(id)
		case id == receiverID && !hasType(pipelineID, "metrics"):
			id = "mcp"
		default:
			id = "nop"
		}
		if !slices.Contains(receiverIDs, id) {
			receiverIDs = append(receiverIDs, id)
		}
	}
	return receiverIDs
}

// buildStubExporter returns the ID and settings of an exporter that replaces exporterID and sends
// synchronously to sink. An agentcat exporter keeps its type, because it normalizes and skips events.
func (c *operatorConfig) buildStubExporter(exporterID string, index int, sink *sink) (string, configMap) {
	settings := configMap{
		"endpoint": sink.registerExporter(exporterID), "timeout": "10m",
		"sending_queue": configMap{"enabled": false}, "retry_on_failure": configMap{"enabled": false},
	}
	if !hasType(exporterID, "agentcat") {
		settings["compression"] = "none"
		return "otlp_http/" + strconv.Itoa(index), settings
	}
	settings["project_id"] = c.getSetting("exporters::" + exporterID + "::project_id")
	return exporterID, settings
}

// buildTelemetryConfig makes the collector log only warnings and errors, and export its counters to sink.
func buildTelemetryConfig(sink *sink) configMap {
	otlp := configMap{"endpoint": sink.getCountersURL(), "protocol": "http/protobuf"}
	reader := configMap{"interval": counterExportInterval.Milliseconds(), "exporter": configMap{"otlp": otlp}}
	return configMap{
		"logs":    configMap{"level": "warn", "disable_caller": true, "disable_stacktrace": true, "disable_zap_resource": true},
		"metrics": configMap{"readers": []configMap{{"periodic": reader}}},
	}
}
