# Adds the HTTP proxy on localhost:4321, beside the ingest API. Needs MCP_UPSTREAM, such as http://localhost:3000.
receivers:
  mcp:
    ingest: {}
    proxy:
      upstream: ${required:MCP_UPSTREAM}
