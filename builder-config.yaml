# The Collector Builder's manifest for bin/otelcol-mcp. `make build` runs it.
dist:
  module: github.com/otelcolmcp/otelcol-mcp/distribution
  name: otelcol-mcp
  description: OpenTelemetry Collector for MCP servers
  output_path: ./_build

receivers:
  - gomod: github.com/otelcolmcp/otelcol-mcp v0.0.0
    import: github.com/otelcolmcp/otelcol-mcp/receiver/mcpreceiver
  - gomod: go.opentelemetry.io/collector/receiver/nopreceiver v0.167.0
  - gomod: go.opentelemetry.io/collector/receiver/otlpreceiver v1.73.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/receiver/kafkareceiver v0.167.0

processors:
  - gomod: github.com/otelcolmcp/otelcol-mcp v0.0.0
    import: github.com/otelcolmcp/otelcol-mcp/processor/redactprocessor
  - gomod: github.com/otelcolmcp/otelcol-mcp v0.0.0
    import: github.com/otelcolmcp/otelcol-mcp/processor/guardprocessor
  - gomod: github.com/otelcolmcp/otelcol-mcp v0.0.0
    import: github.com/otelcolmcp/otelcol-mcp/processor/fitprocessor
  - gomod: go.opentelemetry.io/collector/processor/memorylimiterprocessor v0.167.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/processor/filterprocessor v0.167.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/processor/transformprocessor v1.6.0

exporters:
  - gomod: github.com/otelcolmcp/otelcol-mcp v0.0.0
    import: github.com/otelcolmcp/otelcol-mcp/exporter/agentcatexporter
  - gomod: github.com/otelcolmcp/otelcol-mcp v0.0.0
    import: github.com/otelcolmcp/otelcol-mcp/exporter/consoleexporter
  - gomod: github.com/otelcolmcp/otelcol-mcp v0.0.0
    import: github.com/otelcolmcp/otelcol-mcp/exporter/posthogexporter
  - gomod: github.com/otelcolmcp/otelcol-mcp v0.0.0
    import: github.com/otelcolmcp/otelcol-mcp/exporter/storeexporter
  - gomod: go.opentelemetry.io/collector/exporter/debugexporter v0.167.0
  - gomod: go.opentelemetry.io/collector/exporter/nopexporter v0.167.0
  - gomod: go.opentelemetry.io/collector/exporter/otlpexporter v0.167.0
  - gomod: go.opentelemetry.io/collector/exporter/otlphttpexporter v0.167.0
  - gomod: github.com/otelcolmcp/otelcol-mcp v0.0.0
    import: github.com/otelcolmcp/otelcol-mcp/exporter/localfileexporter
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/exporter/kafkaexporter v0.167.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/exporter/prometheusexporter v0.167.0

connectors:
  - gomod: github.com/otelcolmcp/otelcol-mcp v0.0.0
    import: github.com/otelcolmcp/otelcol-mcp/connector/journalconnector
  - gomod: go.opentelemetry.io/collector/connector/forwardconnector v0.167.0
  - gomod: github.com/otelcolmcp/otelcol-mcp v0.0.0
    import: github.com/otelcolmcp/otelcol-mcp/connector/metricsconnector
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/connector/spanmetricsconnector v0.167.0

extensions:
  - gomod: github.com/otelcolmcp/otelcol-mcp v0.0.0
    import: github.com/otelcolmcp/otelcol-mcp/extension/uiextension
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/extension/basicauthextension v0.167.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/extension/bearertokenauthextension v0.167.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/extension/healthcheckextension v0.167.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/extension/pprofextension v0.167.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/extension/storage/filestorage v0.167.0

providers:
  - gomod: github.com/otelcolmcp/otelcol-mcp v0.0.0
    import: github.com/otelcolmcp/otelcol-mcp/provider/stateprovider
  - gomod: github.com/otelcolmcp/otelcol-mcp v0.0.0
    import: github.com/otelcolmcp/otelcol-mcp/provider/requiredprovider
  - gomod: go.opentelemetry.io/collector/confmap/provider/envprovider v1.73.0
  - gomod: go.opentelemetry.io/collector/confmap/provider/fileprovider v1.73.0
  - gomod: go.opentelemetry.io/collector/confmap/provider/yamlprovider v1.73.0

converters:
  - gomod: github.com/otelcolmcp/otelcol-mcp v0.0.0
    import: github.com/otelcolmcp/otelcol-mcp/converter/extensionsconverter
  - gomod: github.com/otelcolmcp/otelcol-mcp v0.0.0
    import: github.com/otelcolmcp/otelcol-mcp/converter/receiverconverter

# Only for a build inside this checkout.
replaces:
  - github.com/otelcolmcp/otelcol-mcp => ../

# Only the Kafka components' own tests import it, and some module mirrors do not serve this pseudo-version.
excludes:
  - github.com/twmb/franz-go/pkg/kfake v0.0.0-20261109062748-d6ea02a174bc
