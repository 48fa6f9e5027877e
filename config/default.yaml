# Needs no account or backend. It listens on loopback, serves a web UI, prints a line for each event,
# keeps spans and logs in rotated files, and forwards to AgentCat every event that has a project.
receivers:
  mcp: # the ingest API, on localhost:4320

processors:
  mcp_guard: # reports poisoned tool descriptions and results; it blocks nothing
  redact:
  mcp_guard/credentials: {credential_flows: true} # reports a credential that passes from one server to another

connectors:
  forward/redacted: # everything behind it is redacted
  # Stores each event before it is acknowledged, and delivers it to each pipeline independently.
  # The files in backends/ attach to it.
  journal:
    import_directory: ${state:queues}
    pipelines: # a slow or failing store must not fill the journal
      logs/store: {drop_oldest: true}
      traces/store: {drop_oldest: true}

exporters:
  agentcat:
  mcp_console:
  mcp_store: # what the web UI shows
    enabled: ${env:OTELCOL_MCP_UI_ENABLED:-true}
  file/logs:
    path: ${state:files/logs.jsonl}
    create_directory: true
    directory_permissions: "0700"
    rotation: {max_megabytes: 100, max_backups: 3}
  file/traces:
    path: ${state:files/traces.jsonl}
    create_directory: true
    directory_permissions: "0700"
    rotation: {max_megabytes: 100, max_backups: 3}

extensions:
  # Storage for a stock exporter of your own that keeps a persistent queue. It starts only if you enable it.
  file_storage/queues: {directory: "${state:queues}", create_directory: true, directory_permissions: "0700"}
  mcp_ui: # prints its URL, with the token, at start-up
    enabled: ${env:OTELCOL_MCP_UI_ENABLED:-true}
    endpoint: ${env:OTELCOL_MCP_UI_ENDPOINT:-localhost:4322}

service:
  extensions/ui: [mcp_ui]
  telemetry:
    logs:
      disable_stacktrace: true # an exporter would log one for each failed request
      disable_zap_resource: true # keeps the resource attributes out of every line
  pipelines:
    logs:
      receivers: [mcp]
      processors: [mcp_guard, redact, mcp_guard/credentials]
      exporters: [forward/redacted]
    traces:
      receivers: [mcp]
      processors: [redact]
      exporters: [forward/redacted]
    logs/journal: {receivers: [forward/redacted], exporters: [journal]}
    traces/journal: {receivers: [forward/redacted], exporters: [journal]}
    logs/agentcat: {receivers: [journal], exporters: [agentcat]}
    logs/console: {receivers: [journal], exporters: [mcp_console]}
    logs/local: {receivers: [journal], exporters: [file/logs]}
    traces/local: {receivers: [journal], exporters: [file/traces]}
    logs/store: {receivers: [journal], exporters: [mcp_store]}
    traces/store: {receivers: [journal], exporters: [mcp_store]}
