display_name: MCP Web UI Extension
type: mcp_ui
github_project: otelcolmcp/otelcol-mcp

status:
  disable_codecov_badge: true
  class: extension
  stability:
    alpha: [extension]

tests:
  config:
    endpoint: 127.0.0.1:0
