display_name: MCP Metrics Connector
type: mcp_metrics
github_project: otelcolmcp/otelcol-mcp

status:
  disable_codecov_badge: true
  class: connector
  stability:
    alpha: [traces_to_metrics]
