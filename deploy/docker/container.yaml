# A published port does not reach a container's loopback. Publish it to the host's loopback only, or
# use hardened.yaml instead of this file.
receivers:
  mcp:
    ingest:
      endpoint: ${env:OTELCOL_MCP_INGEST_ENDPOINT:-0.0.0.0:4320}

# No web UI, and no store for it, unless OTELCOL_MCP_UI_ENABLED is true.
exporters:
  mcp_store:
    enabled: ${env:OTELCOL_MCP_UI_ENABLED:-false}

extensions:
  mcp_ui:
    enabled: ${env:OTELCOL_MCP_UI_ENABLED:-false}
    endpoint: ${env:OTELCOL_MCP_UI_ENDPOINT:-0.0.0.0:4322}
