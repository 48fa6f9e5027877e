display_name: MCP Console Exporter
type: mcp_console
github_project: otelcolmcp/otelcol-mcp

status:
  disable_codecov_badge: true
  class: exporter
  stability:
    beta: [logs]
