# The stock collector that `make bench` compares with otelcol-mcp.
dist:
  name: otelcol-stock
  output_path: ./_build/peer

receivers:
  - gomod: go.opentelemetry.io/collector/receiver/otlpreceiver v1.73.0
processors:
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/processor/redactionprocessor v0.167.0
exporters:
  - gomod: go.opentelemetry.io/collector/exporter/nopexporter v0.167.0
  - gomod: go.opentelemetry.io/collector/exporter/otlphttpexporter v0.167.0
extensions:
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/extension/storage/filestorage v0.167.0

# The same version as in our collector; see internal/collector/minimum_versions.go.
replaces:
  - golang.org/x/exp => golang.org/x/exp v0.0.0-20261211212107-2c960c75c82f
