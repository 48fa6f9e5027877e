# Opens the ingest API to other machines, behind TLS and a bearer token. Needs OTELCOL_MCP_TOKEN,
# OTELCOL_MCP_CERT_FILE and OTELCOL_MCP_KEY_FILE.
receivers:
  mcp:
    ingest:
      endpoint: ${env:OTELCOL_MCP_INGEST_ENDPOINT:-0.0.0.0:4320}
      auth: {authenticator: bearertokenauth/ingest}
      tls:
        cert_file: ${required:OTELCOL_MCP_CERT_FILE}
        key_file: ${required:OTELCOL_MCP_KEY_FILE}
        reload_interval: 1h # picks up a renewed certificate

# No web UI, and no store for it, unless OTELCOL_MCP_UI_ENABLED is true.
exporters:
  mcp_store:
    enabled: ${env:OTELCOL_MCP_UI_ENABLED:-false}

extensions:
  mcp_ui:
    enabled: ${env:OTELCOL_MCP_UI_ENABLED:-false}
  bearertokenauth/ingest:
    token: ${required:OTELCOL_MCP_TOKEN}

service:
  extensions/hardened: [bearertokenauth/ingest]
