//go:generate mdatagen metadata.yaml

// Package metricsconnector derives the metrics of the OpenTelemetry MCP conventions, and token counts, from spans.
package metricsconnector
