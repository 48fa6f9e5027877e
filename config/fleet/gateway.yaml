# Reads what the edges wrote to Kafka and delivers it, in place of default.yaml. The files in backends/
# attach to it. Needs KAFKA_BROKERS, as host:port,host:port.
receivers:
  # AgentCat has a consumer group of its own, so its full queue holds up no other backend.
  kafka/agentcat: &kafka
    group_id: otelcol-mcp-agentcat
    brokers: ${required:KAFKA_BROKERS}
    logs: {topics: [mcp_logs]}
    traces: {topics: [mcp_spans]}
    initial_offset: earliest
    # Commit once the message is on disk, and retry until it is. Skip only what can never
    # be read, which would block its partition for good.
    message_marking: {after: true, on_error: false, on_permanent_error: true}
    error_backoff: {enabled: true, initial_interval: 1s, multiplier: 2, max_interval: 10s, max_elapsed_time: 0}
  kafka/backends:
    <<: *kafka
    group_id: otelcol-mcp-backends

connectors:
  forward/redacted:
  journal: # when it is full, the backlog stays in Kafka
    import_directory: ${state:queues}

exporters:
  agentcat:
  nop:

# Storage for a stock exporter of your own that keeps a persistent queue. It starts only if you enable it.
extensions:
  file_storage/queues: {directory: "${state:queues}", create_directory: true, directory_permissions: "0700"}

service:
  telemetry:
    logs: {disable_stacktrace: true} # an exporter would log one for each failed request
  pipelines:
    logs/agentcat: {receivers: [kafka/agentcat], exporters: [agentcat]}
    logs: {receivers: [kafka/backends], exporters: [forward/redacted]}
    traces: {receivers: [kafka/backends], exporters: [forward/redacted]}
    logs/journal: {receivers: [forward/redacted], exporters: [journal]}
    traces/journal: {receivers: [forward/redacted], exporters: [journal]}
    # A connector needs a pipeline behind it, also when no backend is added.
    logs/none: {receivers: [journal], exporters: [nop]}
    traces/none: {receivers: [journal], exporters: [nop]}
