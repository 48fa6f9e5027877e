display_name: MCP Store Exporter
type: mcp_store
github_project: otelcolmcp/otelcol-mcp

status:
  disable_codecov_badge: true
  class: exporter
  stability:
    alpha: [traces, logs]

tests:
  config:
    enabled: false
